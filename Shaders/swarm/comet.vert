#version 450
// A quad around each particle and its tail, which points back along its velocity.
#define ACCESS readonly
#include "swarm.glsl"

uniform vec2 u_resolution;
// Of a particle's head, in pixels.
uniform float radius;

in vec2 a_position;
// Along and across the comet from its head, in radii.
out vec2 v_place;
flat out float v_tail;
flat out vec3 v_colour;

void main() {
    Particle p = particle[gl_InstanceID];
    Genome g = genome[p.genome];
    float speed = length(p.velocity);
    vec2 along = speed > 1e-6 ? p.velocity / speed : vec2(1.0, 0.0);
    v_tail = 0.1 + min(0.9 * speed, 8.0);
    v_colour = vec3(g.red, g.green, g.blue);
    v_place = vec2(a_position.x > 0.0 ? 2.0 : -2.0 - v_tail, 2.0 * a_position.y);
    vec2 pixel = (p.position - centre) * (0.5 * min(u_resolution.x, u_resolution.y) / reach);
    pixel += radius * (v_place.x * along + v_place.y * vec2(-along.y, along.x));
    gl_Position = vec4(2.0 * pixel / u_resolution * vec2(1.0, -1.0), 0.0, 1.0);
}

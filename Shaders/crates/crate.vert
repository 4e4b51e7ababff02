#version 450
// A quad for each body, a pixel wider all round so that its edge can fade.

// x, y, angle and size.
layout(std430) readonly buffer bodies { vec4 body[]; };
uniform vec2 u_resolution;
uniform float world;

in vec2 a_position;
// From the crate's centre along its own axes, and its side, in pixels.
out vec2 v_place;
flat out float v_side;

void main() {
    vec4 b = body[gl_InstanceID];
    float scale = min(u_resolution.x, u_resolution.y) / world;
    v_side = b.w * scale;
    v_place = a_position * (0.5 * v_side + 1.0);
    vec2 pixel = (b.xy - 0.5 * world) * scale + mat2(cos(b.z), sin(b.z), -sin(b.z), cos(b.z)) * v_place;
    gl_Position = vec4(2.0 * pixel / u_resolution, 0.0, 1.0);
}

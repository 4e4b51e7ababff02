#version 330
// A 30×30 sprite falls through a 300×300 world, with y down.
#include "easing.glsl"

uniform vec2 u_resolution;
uniform float u_time;
uniform float duration;
uniform int easing;
uniform sampler2D image;

out vec4 colour;

void main() {
    vec2 world = 150.0 + (gl_FragCoord.xy - 0.5 * u_resolution) * vec2(300.0, -300.0) / min(u_resolution.x, u_resolution.y);
    vec2 centre = vec2(150.0, mix(32.0, 268.0, ease(easing, u_time / duration)));
    vec2 uv = 0.5 + (world - centre) * vec2(1.0, -1.0) / 30.0;
    vec4 sprite = texture(image, uv);
    bool isInside = max(abs(uv.x - 0.5), abs(uv.y - 0.5)) <= 0.5 && abs(world.y - 150.0) <= 150.0;
    colour = vec4(isInside ? sprite.rgb * sprite.a : vec3(0.0), 1.0);
}

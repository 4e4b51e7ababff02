#version 450

layout(std430) readonly buffer results { uint result[]; };
uniform ivec2 u_resolution;
uniform int iterations;

out vec4 colour;

#include "palettes.glsl"

// cos(n/12 + phase) and its kin for n in the millions, where a float32 argument would have lost its fraction.
// `rate` is the turns for each step, in units of 2⁻³² and 2⁻⁶⁴.
float angle(uint n, uvec2 rate) {
    return 6.2831853 / 4294967296.0 * float(int(n * rate.x + uint(float(n) * (float(rate.y) / 4294967296.0))));
}

void main() {
    // While the frame is refined, an unfinished pixel borrows from the corner of its block.
    uint known = 0u;
    for (int block = 1; block <= 8 && known == 0u; block *= 2) {
        ivec2 place = ivec2(gl_FragCoord.xy) & -block;
        known = result[place.y * u_resolution.x + place.x];
    }
    uint n = known - 1u;
    // One turn in 24π steps.
    const uvec2 rate = uvec2(56963772u, 4143366256u);
    vec3 shade = vec3(sin(angle(4u * n, rate)), cos(angle(2u * n, rate)), cos(angle(n, rate) + 0.785));
    if (palette != 0) shade = gradient(float(n));
    colour = vec4(known == 0u ? vec3(0.08) : n < iterations ? clamp(shade, 0.0, 1.0) : vec3(0.0), 1.0);
}

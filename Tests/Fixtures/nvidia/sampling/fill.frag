#version 450
#include "../hash.glsl"
uniform float face;
out vec4 o;

void main() {
    uvec2 tile = uvec2(gl_FragCoord.xy) / uvec2(32, 8);
    o = vec4(scrambled(tile.x + 8u * tile.y + 1000u * uint(face)) >> 9) / 8388608.0;
}

#version 450
// A band of 8 rows for each kind of lookup, from the bottom up. The first 12 show the last bits of their answers.
#include "../hash.glsl"
uniform sampler2D bytes, halves, floats, nearest, clamped, mirrored, levels, floatLevels, oddLevels;
uniform sampler3D volume;
uniform samplerCube cube;
out vec4 o;

vec4 lastBits(vec4 answer) {
    uvec4 bits = floatBitsToUint(answer);
    return vec4(vec3((bits.rgb ^ bits.gba >> 8 ^ bits.rgb >> 13) & 255u) / 255.0, 1);
}

void main() {
    vec4 p = operands(1u);
    vec2 slope = gl_FragCoord.xy * gl_FragCoord.yx * 0.0002 + gl_FragCoord.xy * 0.003;
    bool isChosen = operands(2u).x > -0.5;
    switch (int(gl_FragCoord.y) / 8) {
    case 0: o = lastBits(texture(bytes, p.xy)); break;
    case 1: o = lastBits(texture(halves, p.xy)); break;
    case 2: o = lastBits(texture(floats, p.xy)); break;
    case 3: o = lastBits(texture(nearest, floor(p.xy * 50.0) * vec2(0.025, 0.04))); break;
    case 4: o = lastBits(texture(clamped, p.xy * 0.5)); break;
    case 5: o = lastBits(texture(mirrored, p.xy)); break;
    case 6: o = lastBits(textureLod(levels, p.xy, abs(p.z))); break;
    case 7: o = lastBits(texture(volume, p.xyz)); break;
    case 8: o = lastBits(textureGather(bytes, p.xy, 1)); break;
    case 9: o = lastBits(textureOffset(bytes, p.xy, ivec2(3, -2))); break;
    case 10: o = vec4(0, 0, 0, 1); if (isChosen) o = lastBits(dFdx(sin(p))); break;
    case 11: if (!isChosen) discard; o = lastBits(dFdy(p)); break;
    case 12: o = texture(levels, slope); break;
    case 13: o = textureGrad(floatLevels, p.xy, operands(3u).xy * 0.01, operands(3u).zw * 0.01); break;
    case 14: o = textureLod(oddLevels, p.xy, abs(p.z)); break;
    case 15: o = texture(cube, p.xyz); break;
    }
    o.a = 1.0;
}

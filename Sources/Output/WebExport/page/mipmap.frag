#version 300 es
// A mipmap level with the same bits on every driver: the arithmetic of ExactMipmaps.
precision highp float;
precision highp int;
uniform highp sampler2D near, far;
uniform ivec2 large, small;
uniform int depthSteps, bits, zero;
out vec4 colour;

vec4 rounded(vec4 x) { return intBitsToFloat(floatBitsToInt(x) ^ zero); }
vec4 between(vec4 a, vec4 b, int steps) {
    return steps == 0 ? a : rounded(a + rounded(rounded(b - a) * (float(steps) * 0.00390625)));
}
vec4 load(highp sampler2D image, ivec2 at) {
    vec4 texel = texelFetch(image, min(at, large - 1), 0);
    return bits == 8 ? roundEven(texel * 255.0) : texel;
}
vec4 slice(highp sampler2D image, ivec2 at, ivec2 w) {
    vec4 below = between(load(image, at), load(image, at + ivec2(1, 0)), w.x);
    return between(below, between(load(image, at + ivec2(0, 1)), load(image, at + 1), w.x), w.y);
}
void main() {
    ivec2 at = ivec2(gl_FragCoord.xy);
    ivec2 steps = 512 * at + 128 + (large & 1) * (2 * at + 1) * 128 / small;
    if (large.x == small.x) steps.x = 256 * at.x;
    if (large.y == small.y) steps.y = 256 * at.y;
    vec4 mean = between(slice(near, steps >> 8, steps & 255), slice(far, steps >> 8, steps & 255), depthSteps);
    vec4 halves = mix(intBitsToFloat(floatBitsToInt(mean) & -8192), vec4(0), lessThan(abs(mean), vec4(6.103515625e-5)));
    colour = bits == 8 ? roundEven(mean) / 255.0 : bits == 16 ? halves : mean;
}

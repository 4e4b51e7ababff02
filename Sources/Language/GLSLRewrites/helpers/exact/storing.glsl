uint _packBytes(vec4 v) { uvec4 b = uvec4(ivec4(v) & 255); return b.x | b.y << 8 | b.z << 16 | b.w << 24; }
uint _packShorts(vec2 v) { uvec2 s = uvec2(ivec2(v) & 65535); return s.x | s.y << 16; }
uint _packUnorm4x8(vec4 v) { return _packBytes(_nearestStep(v, 0.0, 255.0)); }
uint _packSnorm4x8(vec4 v) { return _packBytes(_nearestStep(v, -1.0, 127.0)); }
uint _packUnorm2x16(vec2 v) { return _packShorts(_nearestStep(v, 0.0, 65535.0)); }
uint _packSnorm2x16(vec2 v) { return _packShorts(_nearestStep(v, -1.0, 32767.0)); }
// Drivers give a NaN different bits.
uint _packHalf2x16(vec2 v) {
    return packHalf2x16(mix(_nearestHalf(v), vec2(0), _isnan(v))) | _packShorts(vec2(_isnan(v)) * 32256.0);
}
vec4 _unpackUnorm4x8(uint p) { return _divide(vec4(uvec4(p) >> uvec4(0, 8, 16, 24) & 255u), vec4(255)); }
vec2 _unpackUnorm2x16(uint p) { return _divide(vec2(p & 65535u, p >> 16), vec2(65535)); }
vec4 _unpackSnorm4x8(uint p) {
    return max(_divide(vec4(ivec4(p) << ivec4(24, 16, 8, 0) >> 24), vec4(127)), -1.0);
}
vec2 _unpackSnorm2x16(uint p) { return max(_divide(vec2(ivec2(p) << ivec2(16, 0) >> 16), vec2(32767)), -1.0); }

int _withinLength(int index, int count) { return clamp(index, 0, count - 1); }

// As an image of so many bits a channel stores it, which leaves the driver nothing to round.
vec4 _stored(vec4 colour, int bits) {
    if (bits == 8) return _nearestStep(colour, 0.0, 255.0) * 0.00392156886;
    if (bits == 16) return _nearestHalf(colour);
    return colour;
}

vec4 _inBytes(vec4 texel, ivec3 state) { return mix(texel, roundEven(texel * 255.0), bvec4(state.z == 8)); }
// 1/255 in two parts, which gives each byte its correctly rounded share.
vec4 _fromBytes(vec4 c, ivec3 state) {
    return mix(c, c * 0.0039215087890625 + c * 5.983839e-8, bvec4(state.z == 8));
}
// A neighbour of no weight stays out, even if it is NaN.
vec4 _between(vec4 a, vec4 b, int steps) {
    return mix(a + (b - a) * (float(steps) * 0.00390625), a, bvec4(steps == 0));
}

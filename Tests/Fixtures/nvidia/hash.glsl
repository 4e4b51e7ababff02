// Numbers from a pixel's position, made with integers alone so that every driver has the same.
uvec4 scrambled(uint seed) {
    uvec4 v = uvec4(uvec2(gl_FragCoord.xy) & uvec2(31, 7), seed, 7u) * 1664525u + 1013904223u;
    v.x += v.y * v.w; v.y += v.z * v.x; v.z += v.x * v.y; v.w += v.y * v.z;
    v ^= v >> 16u;
    v.x += v.y * v.w; v.y += v.z * v.x; v.z += v.x * v.y; v.w += v.y * v.z;
    return v ^ v >> 15u;
}

// Of either sign, from 1/4 to 4.
vec4 operands(uint seed) { return uintBitsToFloat((scrambled(seed) & 0x81FFFFFFu) + 0x3E800000u); }

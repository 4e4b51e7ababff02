vec4 _textureInBranch(S image, T point) { return _quadIsSplit ? textureLod(image, point, 0.0) : texture(image, point); }
vec4 _textureInBranch(S image, T point, float bias) {
    return _quadIsSplit ? textureLod(image, point, bias) : texture(image, point, bias);
}

#if SIZE == 2
// llvmpipe's texelFetch() goes wrong where the level differs between neighbouring pixels.
vec4 _texelAt(sampler2D image, ivec2 texel, ivec2 size, int level, bool repeats) {
    texel = repeats ? (texel + 4 * size) % size : clamp(texel, ivec2(0), size - 1);
    return level == 0 ? texelFetch(image, texel, 0) : textureLod(image, (vec2(texel) + 0.5) / vec2(size), float(level));
}
/// Filters as the GPU whose picture this keeps does: in fixed point, with weights in 256ths that add up to `whole`.
vec4 _textureBilinear(sampler2D image, vec2 point, int level, int whole, bool repeats) {
    ivec2 size = max(textureSize(image, 0) >> level, 1);
    ivec2 fine = ivec2(floor((repeats ? point - trunc(point) : clamp(point, -1.0, 2.0)) * COORDINATE_STEPS));
    ivec2 at = (fine >> SPARE_BITS) * size + ((fine & (1 << SPARE_BITS) - 1) * size + (1 << SPARE_BITS - 1) >> SPARE_BITS) - 128;
    ivec2 low = at >> 8, share = at & 255;
    int right = whole * share.x + 128 >> 8, first = (whole - right) * (256 - share.y) + 128 >> 8, last = right * share.y + 128 >> 8;
    return (float(first) * _texelAt(image, low, size, level, repeats)
        + float(right - last) * _texelAt(image, low + ivec2(1, 0), size, level, repeats)
        + float(whole - right - first) * _texelAt(image, low + ivec2(0, 1), size, level, repeats)
        + float(last) * _texelAt(image, low + 1, size, level, repeats)) / 256.0;
}
vec4 _textureLinear(sampler2D image, vec2 point, bool repeats) { return _textureBilinear(image, point, 0, 256, repeats); }
vec4 _textureLinear(sampler2D image, vec2 point, float unused, bool repeats) { return _textureLinear(image, point, repeats); }
vec4 _textureTrilinear(sampler2D image, vec2 point, float level, bool repeats) {
    ivec2 size = textureSize(image, 0);
    int steps = int(256.0 * clamp(level, 0.0, floor(log2(float(max(size.x, size.y)) + 0.5))) + 0.15);
    vec4 finer = _textureBilinear(image, point, steps >> 8, 256 - (steps & 255), repeats);
    return finer + _textureBilinear(image, point, steps + 255 >> 8, steps & 255, repeats);
}
float _roughLength(vec2 v) { return max(abs(v.x), abs(v.y)) + SECOND_SHARE * min(abs(v.x), abs(v.y)); }
/// Chooses the mip level as the GPU whose picture this keeps does.
float _mipLevel(sampler2D image, vec2 point) {
    vec2 texels = vec2(textureSize(image, 0)), across = dFdx(point) * texels, up = dFdy(point) * texels;
    float diagonal = DIAGONAL_SCALE * max(_roughLength(across + up), _roughLength(across - up));
    return log2(max(max(_roughLength(across), _roughLength(up)), max(diagonal, 1e-9)));
}
vec4 _textureMipmapped(sampler2D image, vec2 point, bool repeats) {
    return _textureTrilinear(image, point, _mipLevel(image, point), repeats);
}
vec4 _textureMipmapped(sampler2D image, vec2 point, float bias, bool repeats) {
    return _textureTrilinear(image, point, _mipLevel(image, point) + bias, repeats);
}
#endif

vec4 _textureInBranch(S image, T point) { return _quadIsSplit ? textureLod(image, point, 0.0) : texture(image, point); }
vec4 _textureInBranch(S image, T point, float bias) {
    return _quadIsSplit ? textureLod(image, point, bias) : texture(image, point, bias);
}

#if SIZE == 2
/// Filters in floats. Drivers' own filters round to 8 bits, each in its own way.
vec4 _textureBilinear(sampler2D image, vec2 point, float level) {
    vec2 texels = vec2(textureSize(image, int(level))), at = point * texels - 0.5, share = fract(at);
    vec2 low = (floor(at) + 0.5) / texels, high = low + 1.0 / texels;
    vec4 below = mix(textureLod(image, low, level), textureLod(image, vec2(high.x, low.y), level), share.x);
    vec4 above = mix(textureLod(image, vec2(low.x, high.y), level), textureLod(image, high, level), share.x);
    return mix(below, above, share.y);
}
vec4 _textureLinear(sampler2D image, vec2 point) { return _textureBilinear(image, point, 0.0); }
vec4 _textureLinear(sampler2D image, vec2 point, float unused) { return _textureBilinear(image, point, 0.0); }
vec4 _textureTrilinear(sampler2D image, vec2 point, float level) {
    ivec2 size = textureSize(image, 0);
    level = clamp(level, 0.0, floor(log2(float(max(size.x, size.y)) + 0.5)));
    return mix(_textureBilinear(image, point, floor(level)), _textureBilinear(image, point, ceil(level)), fract(level));
}
/// Chooses the mip level in one way on every driver.
float _mipLevel(sampler2D image, vec2 point) {
    vec2 texels = vec2(textureSize(image, 0));
    return log2(max(max(length(dFdx(point) * texels), length(dFdy(point) * texels)), 1e-9));
}
vec4 _textureMipmapped(sampler2D image, vec2 point) { return _textureTrilinear(image, point, _mipLevel(image, point)); }
vec4 _textureMipmapped(sampler2D image, vec2 point, float bias) {
    return _textureTrilinear(image, point, _mipLevel(image, point) + bias);
}
vec4 _textureByLevel(sampler2D image, vec2 point) { return textureLod(image, point, _mipLevel(image, point)); }
vec4 _textureByLevel(sampler2D image, vec2 point, float bias) { return textureLod(image, point, _mipLevel(image, point) + bias); }
#endif

#ifndef CUBE
/// texelFetch() outside the image is undefined.
vec4 _texelFetchOrZero(S image, I texel, int level) {
    bool isInside = all(greaterThanEqual(texel, I(0))) && all(lessThan(texel, textureSize(image, level)));
    return mix(vec4(0), texelFetch(image, isInside ? texel : I(0), level), bvec4(isInside));
}
vec4 _texelFetchOrZero(S image, I texel, int level, I offset) { return _texelFetchOrZero(image, texel + offset, level); }
#endif

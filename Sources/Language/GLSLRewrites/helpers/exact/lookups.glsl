// Texture filtering from single texels. As on GPUs, weights are in 256ths. The texels of an 8-bit image are filtered as
// whole numbers, for which that arithmetic is exact. Every lookup takes a `state` after its sampler: see SamplerStates.
#define IS_NEAREST (state.x % 3 == 0)
#define HAS_LEVELS (state.x >= 2)
#define REPEATS (state.y == 1)
#define MIRRORS (state.y == 2)
#if SIZE == 2
#define LARGEST(v) max(v.x, v.y)
#else
#define LARGEST(v) max(v.x, max(v.y, v.z))
#endif

// With EXTRAS, the bits of `state.y` above its three wraps choose a row of the tables in extras.glsl.
#define ROW_OF(table) table[state.y >> 6]
#ifdef EXTRAS
#define COMPARED(texel) _compared(texel, state)
#define SETTLE(detail) _settle(state, detail, textureQueryLevels(s) - 1);
#define NEEDS_DETAIL (HAS_LEVELS || ROW_OF(_modes).x != 0)
#else
#define COMPARED(texel) texel
#define SETTLE(detail)
#define NEEDS_DETAIL HAS_LEVELS
#endif
#ifdef LAYERED
#define FETCH(at, level) texelFetch(s, ivec3(at, clamp(_layer, 0, textureSize(s, 0).z - 1)), level)
#else
#define FETCH(at, level) texelFetch(s, at, level)
#endif

#ifndef CUBE
#ifndef LAYERED
#ifdef VERTICAL_WRAPS
#define STEPS _stepsAlike
#define WRAPPED _wrappedAlike
#else
#define STEPS _steps
#define WRAPPED _wrapped
#endif
// The position in 256ths of a texel, within one period of the wrap.
I STEPS(ivec3 state, T p, I size) {
    T inside = REPEATS ? p - floor(p) : MIRRORS ? p - 2.0 * floor(0.5 * p) : p;
#ifdef EXTRAS
    if (state.y == 3) return I(roundEven(min(max(p, -1.0), 2.0) * T(size << 8))) - (IS_NEAREST ? 0 : 128);
#endif
    return I(roundEven(min(max(inside, 0.0), MIRRORS ? 2.0 : 1.0) * T(size << 8))) - (IS_NEAREST ? 0 : 128);
}
I WRAPPED(ivec3 state, I at, I size) {
    I inside = at;
#ifdef EXTRAS
    if (state.y == 3) return mix(at, I(-1), greaterThanEqual(at, size));
#endif
    if (REPEATS) inside = mix(mix(at, at + size, lessThan(at, I(0))), at - size, greaterThanEqual(at, size));
    if (MIRRORS) inside = min(at, 2 * size - 1 - at);
    return clamp(inside, I(0), size - 1);
}
#ifdef VERTICAL_WRAPS
// Each axis has two bits for its wrap.
#define ALONG(axis) ivec3(state.x, state.y >> 2 * axis & 3, state.z)
#if SIZE == 2
#define EACH_WAY(f, at) I(f(ALONG(0), at, size).x, f(ALONG(1), at, size).y)
#else
#define EACH_WAY(f, at) I(f(ALONG(0), at, size).x, f(ALONG(1), at, size).y, f(ALONG(2), at, size).z)
#endif
I _steps(ivec3 state, T p, I size) { return EACH_WAY(STEPS, p); }
I _wrapped(ivec3 state, I place, I size) { return EACH_WAY(WRAPPED, place); }
#endif
#endif
#ifdef EXTRAS
#define STORED(at) (any(lessThan(at, I(0))) ? ROW_OF(_borders) : FETCH(max(at, 0), level))
#else
#define STORED(at) FETCH(at, level)
#endif
#define TEXEL(at) _inBytes(COMPARED(STORED(at)), state)
vec4 _filtered(S s, ivec3 state, T p, int level) {
    I size = max(I(textureSize(s, 0)) >> level, 1);
    I steps = _steps(state, p, size);
    I a = _wrapped(state, steps >> 8, size);
    if (IS_NEAREST) return TEXEL(a);
    I b = _wrapped(state, (steps >> 8) + 1, size);
    I w = steps & 255;
#if SIZE == 2
#define ROW(y) _between(TEXEL(I(a.x, y)), TEXEL(I(b.x, y)), w.x)
    return _between(ROW(a.y), ROW(b.y), w.y);
#else
#define ROW(y, z) _between(TEXEL(I(a.x, y, z)), TEXEL(I(b.x, y, z)), w.x)
#define SLICE(z) _between(ROW(a.y, z), ROW(b.y, z), w.y)
    return _between(SLICE(a.z), SLICE(b.z), w.z);
#endif
}
int _lastLevel(S s) { I size = I(textureSize(s, 0)); return findMSB(LARGEST(size)); }
T _inTexels(S s, T p, T change) { return change * T(textureSize(s, 0)); }

#if SIZE == 2
vec4 _textureGather(S s, ivec3 state, T p, int channel) {
    I size = I(textureSize(s, 0));
    I first = _steps(ivec3(1, state.yz), p, size) >> 8;
    I a = _wrapped(state, first, size), b = _wrapped(state, first + 1, size);
    int level = 0;
    vec4 found = vec4(
        TEXEL(I(a.x, b.y))[channel], TEXEL(b)[channel], TEXEL(I(b.x, a.y))[channel], TEXEL(a)[channel]);
    return _fromBytes(found, state);
}
vec4 _textureGather(S s, ivec3 state, T p) { return _textureGather(s, state, p, 0); }
#endif
#else
// A cube has no `texelFetch`, so each texel is looked up by the direction of its centre.
// Faces lie as in table 8.19 of OpenGL 4.5. The rows give s, t, and the distance along the face's axis.
mat3 _face(vec3 v) {
    vec3 a = abs(v);
    vec3 way = mix(vec3(1), vec3(-1), lessThan(v, vec3(0)));
    if (a.z >= a.x && a.z >= a.y) return mat3(way.z, 0, 0, 0, -1, 0, 0, 0, way.z);
    if (a.y >= a.x) return mat3(1, 0, 0, 0, 0, way.y, 0, way.y, 0);
    return mat3(0, 0, way.x, 0, -1, 0, -way.x, 0, 0);
}
// Past a face's edge lies the first texel of its neighbour, and past a corner that of the one beside it.
vec4 _cubeTexel(S s, ivec3 state, mat3 face, ivec2 at, int side, int level) {
    ivec3 centre = ivec3(2 * at + 1 - side, side);
    if (abs(centre.x) > side) centre = ivec3(sign(centre.x) * side, clamp(centre.y, 1 - side, side - 1), side - 1);
    if (abs(centre.y) > side) centre = ivec3(centre.x, sign(centre.y) * side, side - 1);
    return _inBytes(COMPARED(textureLod(s, vec3(centre) * face, float(level))), state);
}
#define TEXEL(x, y) _cubeTexel(s, state, face, at + ivec2(x, y), side, level)
vec4 _filtered(S s, ivec3 state, T p, int level) {
    int side = max(textureSize(s, 0).x >> level, 1);
    mat3 face = _face(p);
    vec3 turned = face * p;
    vec2 point = min(max(0.5 * _divide(turned.xy, turned.zz) + 0.5, 0.0), 1.0);
    ivec2 steps = ivec2(roundEven(point * float(side << 8))) - (IS_NEAREST ? 0 : 128);
    ivec2 at = min(steps >> 8, side - 1), w = steps & 255;
    vec4 first = TEXEL(0, 0);
    if (IS_NEAREST) return first;
    return _between(_between(first, TEXEL(1, 0), w.x), _between(TEXEL(0, 1), TEXEL(1, 1), w.x), w.y);
}
int _lastLevel(S s) { return findMSB(textureSize(s, 0).x); }
T _inTexels(S s, T p, T change) {
    mat3 face = _face(p);
    vec3 at = face * p, by = face * change;
    return _divide(by * at.z - at * by.z, vec3(at.z * at.z)) * (0.5 * float(textureSize(s, 0).x));
}
#endif

int _levelSteps(S s, float detail) { return int(roundEven(min(max(detail, 0.0), float(_lastLevel(s))) * 256.0)); }
// All four pixels of a quad must ask for the same level.
vec4 _atLevel(S s, ivec3 state, T p, int level, int steps) {
    vec4 colour = _filtered(s, state, p, level);
#ifdef MIPMAPS
    if (steps != 0) colour = _between(colour, _filtered(s, state, p, level + 1), steps);
#endif
    return _fromBytes(colour, state);
}
vec4 _textureLodShared(S s, ivec3 state, T p, float detail) {
    SETTLE(detail)
    int steps = HAS_LEVELS ? _levelSteps(s, detail) : 0;
    return _atLevel(s, state, p, steps >> 8, steps & 255);
}
vec4 _textureLod(S s, ivec3 state, T p, float detail) {
    SETTLE(detail)
#ifdef MIPMAPS
    int steps = _levelSteps(s, detail);
    vec4 colour = vec4(0);
    bool isDone = false;
    while (!isDone) {
        int level = HAS_LEVELS ? _sharedLevel(steps >> 8) : 0;
        isDone = !HAS_LEVELS || level == steps >> 8;
        if (isDone) colour = _atLevel(s, state, p, level, HAS_LEVELS ? steps & 255 : 0);
    }
    return colour;
#else
    return _atLevel(s, state, p, 0, 0);
#endif
}
float _detail(S s, T p, T alongX, T alongY) {
    T x = _inTexels(s, p, alongX), y = _inTexels(s, p, alongY);
    return 0.5 * _log2(max(_dot(x, x), _dot(y, y)));
}
vec4 _textureGrad(S s, ivec3 state, T p, T alongX, T alongY) {
    return _textureLod(s, state, p, _detail(s, p, alongX, alongY));
}
// As on GPUs a quad has one level of detail. It is 0 where a neighbour took another path.
float _implicitDetail(S s, ivec3 state, T p) {
#ifdef GRADIENTS
    if (NEEDS_DETAIL) {
        float own = roundEven(min(max(_detail(s, p, dFdxFine(p), dFdyFine(p)), -32.0), 32.0) * 256.0);
        // Whole numbers pass through a derivative unchanged, which lets each pixel read its quad's first.
        vec2 rise = vec2(dFdxFine(_parity.x), dFdyFine(_parity.y));
        float left = own - float((_parity.x > 0.0) == (rise.x > 0.0)) * dFdxFine(own);
        float first = left - float((_parity.y > 0.0) == (rise.y > 0.0)) * dFdyFine(left);
        return mix(0.0, first * 0.00390625, _isQuadWhole());
    }
#endif
    return 0.0;
}
vec4 _texture(S s, ivec3 state, T p) { return _textureLodShared(s, state, p, _implicitDetail(s, state, p)); }
vec4 _textureShared(S s, ivec3 state, T p, float bias) {
    return _textureLodShared(s, state, p, _implicitDetail(s, state, p) + bias);
}
vec4 _texture(S s, ivec3 state, T p, float bias) {
    return _textureLod(s, state, p, _implicitDetail(s, state, p) + bias);
}
vec2 _textureQueryLod(S s, ivec3 state, T p) {
    float detail = _detail(s, p, _dFdx(p), _dFdy(p));
    return vec2(HAS_LEVELS ? min(max(detail, 0.0), float(_lastLevel(s))) : 0.0, detail);
}

#ifndef CUBE
// Outside the image it gives zero, as in WebGL 2.
vec4 _texelFetchShared(S s, ivec3 state, I at, int wanted) {
    int level = HAS_LEVELS ? clamp(wanted, 0, _lastLevel(s)) : 0;
    I inside = clamp(at, I(0), max(I(textureSize(s, 0)) >> level, 1) - 1);
    vec4 texel = _fromBytes(_inBytes(FETCH(inside, level), state), state);
    return mix(vec4(0), texel, bvec4(inside == at && level == wanted));
}
vec4 _texelFetch(S s, ivec3 state, I at, int wanted) {
    vec4 texel = vec4(0);
    bool isDone = false;
    while (!isDone) {
        int level = HAS_LEVELS ? _sharedLevel(wanted) : wanted;
        isDone = level == wanted;
        if (isDone) texel = _texelFetchShared(s, state, at, level);
    }
    return texel;
}
vec4 _texelFetchOffset(S s, ivec3 state, I at, int level, I by) { return _texelFetch(s, state, at + by, level); }

T _moved(S s, ivec3 state, T p, I by, float detail) {
    int level = HAS_LEVELS ? int(min(max(detail, 0.0), float(_lastLevel(s)))) : 0;
    return p + _divide(T(by), T(max(I(textureSize(s, 0)) >> level, 1)));
}
vec4 _textureLodOffset(S s, ivec3 state, T p, float detail, I by) {
    return _textureLod(s, state, _moved(s, state, p, by, detail), detail);
}
vec4 _textureGradOffset(S s, ivec3 state, T p, T alongX, T alongY, I by) {
    return _textureLodOffset(s, state, p, _detail(s, p, alongX, alongY), by);
}
vec4 _textureOffset(S s, ivec3 state, T p, I by, float bias) {
    return _textureLodOffset(s, state, p, _implicitDetail(s, state, p) + bias, by);
}
vec4 _textureOffset(S s, ivec3 state, T p, I by) { return _textureOffset(s, state, p, by, 0.0); }
#if SIZE == 2
vec4 _textureGatherOffset(S s, ivec3 state, T p, I by, int channel) {
    return _textureGather(s, state, _moved(s, state, p, by, 0.0), channel);
}
vec4 _textureGatherOffset(S s, ivec3 state, T p, I by) { return _textureGatherOffset(s, state, p, by, 0); }
#ifndef LAYERED
T _projected2(vec3 p) { return _divide(p.xy, p.zz); }
T _projected2(vec4 p) { return _divide(p.xy, p.ww); }
#endif
#else
T _projected3(vec4 p) { return _divide(p.xyz, p.www); }
#endif
#endif

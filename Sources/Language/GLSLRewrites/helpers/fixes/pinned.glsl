// Arithmetic that gives the same bits on every GPU. Only what reads a table needs integers. A model of a GPU defines those.

/// No compiler can fuse or rearrange arithmetic across this.
T _pinned(T value) { return min(value, 3e38); }

// Veltkamp's split and Dekker's product. All their sums are exact.
T _highBits(T x) { T large = _pinned(x * 4097.0); return _pinned(large - _pinned(large - x)); }
/// What rounding takes from a * b.
T _productError(T a, T b) {
    T a1 = _highBits(a), a2 = _pinned(a - a1), b1 = _highBits(b), b2 = _pinned(b - b1);
    return _pinned(_pinned(_pinned(_pinned(a1 * b1 - _pinned(a * b)) + a1 * b2) + a2 * b1) + a2 * b2);
}
/// a * b + c with one rounding.
T _fused(T a, T b, T c) {
    T p = _pinned(a * b), sum = _pinned(p + c), part = _pinned(sum - p);
    T lost = _pinned(_pinned(p - _pinned(sum - part)) + _pinned(c - part));
    return _pinned(sum + _pinned(lost + _productError(a, b)));
}

#if SIZE == 2
float _dotFused(T a, T b) { return _fused(a.y, b.y, _pinned(a.x * b.x)); }
float _dotPinned(T a, T b) { T p = _pinned(a * b); return _pinned(p.x + p.y); }
float _dotBackwards(T a, T b) { return _dotPinned(a, b); }
#elif SIZE == 3
float _dotFused(T a, T b) { return _fused(a.z, b.z, _dotFused(a.xy, b.xy)); }
float _dotPinned(T a, T b) { T p = _pinned(a * b); return _pinned(_pinned(p.x + p.y) + p.z); }
float _dotBackwards(T a, T b) { T p = _pinned(a * b); return _pinned(_pinned(p.z + p.y) + p.x); }
#elif SIZE == 4
float _dotFused(T a, T b) { return _fused(a.w, b.w, _dotFused(a.xyz, b.xyz)); }
float _dotPinned(T a, T b) { return _pinned(_dotPinned(a.xyz, b.xyz) + _pinned(a.w * b.w)); }
float _dotBackwards(T a, T b) { return _pinned(_dotBackwards(a.yzw, b.yzw) + _pinned(a.x * b.x)); }
#endif

T _mixFused(T a, T b, T share) { return _fused(share, _pinned(b - a), a); }
T _mixPinned(T a, T b, T share) { return _pinned(_pinned(share * _pinned(b - a)) + a); }
T _modFused(T x, T y, T reciprocal) { return _fused(-y, floor(_pinned(x * reciprocal)), x); }
T _modPinned(T x, T y, T reciprocal) { return _pinned(x - _pinned(y * floor(_pinned(x * reciprocal)))); }

/// Rounded to the nearest, whatever the GPU's own division gives.
T _reciprocalPinned(T x) { T guess = _pinned(1.0 / x); return _fused(_fused(-x, guess, T(1)), guess, guess); }

/// For up to a quarter of a turn either way.
T _sineOfTurns(T t) {
    T s = _pinned(t * t), p = _pinned(s * (_pinned(s * 39.867455) - 76.599597));
    p = _pinned(s * (_pinned(s * (p + 81.603579)) - 41.341707));
    return _pinned(_pinned(t * p) + _pinned(t * 6.2831855));
}
/// An angle's size as a fraction of a turn, from a product that is rounded toward zero.
T _turnsOf(T angle) {
    T size = abs(angle), factor = T(0.15915494);
    return fract(_pinned(_pinned(size * factor) * max(step(0.0, _productError(size, factor)), 0.99999994)));
}
/// As a GPU's, to within the last two or three bits.
T _sinInTurns(T x) {
    T t = _pinned(0.5 - _turnsOf(x));
    return _pinned(sign(x) * sign(t) * _sineOfTurns(min(abs(t), 0.5 - abs(t))));
}
T _cosInTurns(T x) { return _sineOfTurns(_pinned(abs(0.5 - _turnsOf(x)) - 0.25)); }

/// An angle in turns, less the nearest whole number of half turns beyond `start`. Its sign changes with each of those.
T _trueTurns(T angle, float start) {
    T factor = T(0.15915494), t = _pinned(angle * factor), halves = floor(_pinned(t + start) * 2.0 + 0.5);
    T rest = _pinned(_productError(angle, factor) + _pinned(angle * 6.4206382e-9));
    return _pinned(_pinned(_pinned(t - _pinned(0.5 * halves - start)) + rest) * (1.0 - 4.0 * fract(0.5 * halves)));
}
/// The true sine, to seven places.
T _sinPinned(T x) { return _sineOfTurns(_trueTurns(x, 0.0)); }
T _cosPinned(T x) { return _sineOfTurns(_trueTurns(x, 0.25)); }

// These follow TableFunctions.swift. A test holds them to it.
#if SIZE == 1
/// A GPU's parabola through one row of its table: the sum without its last 11 bits, and those bits.
ivec2 _parabola(int base, int shape, int x, int wide, int bias) {
    int copies = (wide >> 2 & 127) * 0x204081 & 0x0F1F3F7F, top = wide >> 9, slope = shape >> 13;
    int mixed = ((wide >> 13) * 0x204081 & 0x01010101) * copies;
    mixed += ((wide >> 10 & 7) * 0x204081 & 0x010101) * (copies << 4 & 0x01030700);
    int small = slope * (x & 2047) + (shape << 19 >> 19) * ((top * top >> 1) + (mixed >> 24 & 255)) + bias;
    return ivec2(base + slope * (x >> 11) + (small >> 11), small & 2047);
}
const int _sineRows[128] = int[](SINE_ROWS);
/// The sine of the GPU whose picture this keeps, bit for bit.
float _sineByTable(float turns, int quarters) {
    int phase = int(turns * 33554432.0) + (quarters << 23), at = (phase ^ phase << 8 >> 31) & 0x7FFFFF, row = at >> 17 << 1;
    ivec2 sum = _parabola(_sineRows[row], _sineRows[row + 1], at & 0x1FFFF, at & 0x1FFFF, SINE_BIAS);
    float high = float(sum.x >> 11), low = _pinned(float((sum.x & 2047) << 11 | sum.y) / 4194304.0), size = _pinned(high + low);
    size = _pinned(size * (low < _pinned(size - high) ? 0.99999994 : 1.0)) / 32768.0;
    return _pinned((phase & 0x1000000) == 0 ? size : -size);
}
float _sinByTable(float x) { return _pinned(sign(x) * _sineByTable(_turnsOf(x), 0)); }
float _cosByTable(float x) { return _sineByTable(_turnsOf(x), 1); }

const int _reciprocalRows[256] = int[](RECIPROCAL_ROWS);
/// 1 / x on the GPU whose picture this keeps, bit for bit.
float _reciprocalByTable(float x) {
    int bits = floatBitsToInt(x), row = (bits >> 16 & 127) << 1, at = bits & 0xFFFF;
    int sum = _parabola(_reciprocalRows[row], _reciprocalRows[row + 1], at, 2 * at, RECIPROCAL_BIAS).x;
    float size = intBitsToFloat((sum >> 4) + (252 - (bits >> 23 & 255) << 23));
    return abs(x) > 1e-37 && abs(x) < 1e37 ? _pinned(sign(x) * size) : 1.0 / x;
}
float _tanByTable(float x) { return _pinned(_sinByTable(x) * _reciprocalByTable(_cosByTable(x))); }

const int _rootRows[256] = int[](SQUARE_ROOT_ROWS);
/// sqrt() on the GPU whose picture this keeps, bit for bit.
float _sqrtByTable(float x) {
    int bits = floatBitsToInt(x) - 0x3F800000, row = (bits >> 17 & 127) << 1, at = bits & 0x1FFFF;
    int sum = _parabola(_rootRows[row], _rootRows[row + 1], at, at, SQUARE_ROOT_BIAS).x;
    return x > 1e-37 && x < 3e38 ? intBitsToFloat((sum >> 6) + (126 + (bits >> 24) << 23)) : sqrt(x);
}
const int _inverseRootRows[256] = int[](INVERSE_ROOT_ROWS);
/// inversesqrt() on the GPU whose picture this keeps, bit for bit.
float _inversesqrtByTable(float x) {
    int bits = floatBitsToInt(x) - 0x3F800000, row = (bits >> 17 & 127) << 1, at = bits & 0x1FFFF;
    int sum = _parabola(_inverseRootRows[row], _inverseRootRows[row + 1], at, at, INVERSE_ROOT_BIAS).x;
    sum = (bits & 0xFFFFFF) == 0 ? 0x1000000 : sum >> 5;
    return x > 1e-37 && x < 3e38 ? intBitsToFloat(sum + (125 - (bits >> 24) << 23)) : inversesqrt(x);
}
#else
#define OF_COMPONENT(i, f) f(x[i])
#define OF_EACH(f) T f(T x) { return T(EACH(OF_COMPONENT, f)); }
OF_EACH(_sinByTable) OF_EACH(_cosByTable) OF_EACH(_tanByTable)
OF_EACH(_reciprocalByTable) OF_EACH(_sqrtByTable) OF_EACH(_inversesqrtByTable)
float _lengthByTable(T v) { return _sqrtByTable(_dotFused(v, v)); }
float _distanceByTable(T a, T b) { return _lengthByTable(_pinned(a - b)); }
T _normalizeByTable(T v) { return _pinned(v * _inversesqrtByTable(_dotFused(v, v))); }
#endif

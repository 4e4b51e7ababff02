// Sums, differences and products are correctly rounded on every driver, and so are `floor`, `min` and their like.
// Everything here is made of those and of integer operations. A driver's own division or root is used only for zeros,
// infinities and NaNs, on which all agree.
#if SIZE == 1
// A zero that the compiler cannot see.
uniform float _zero;
// Whether the pixel's column and row are odd.
vec2 _parity = vec2(0);
// A back end replaces these two where it can do better.
bool _isQuadWhole() { return true; }
int _sharedLevel(int level) { return level; }
#endif

B _isnan(T x) { return LESS(I(0x7F800000), BITS(x) & 0x7FFFFFFF); }
B _isinf(T x) { return EQUAL(I(0x7F800000), BITS(x) & 0x7FFFFFFF); }
// Positive, finite, and not subnormal.
B _isOrdinary(T x) { return LESS(floatBitsToUint(x) - 0x00800000u, U(0x7F000000u)); }

// Newton's method, then a correction. Factors of 12 bits make the remainder exact, so 6/3 is 2.
T _divide(T a, T b) {
    T y = FLOAT(0x7EF311C7 - BITS(b));
    y = y * (2.0 - b * y);
    y = y * (2.0 - b * y);
    y = y * (2.0 - b * y);
    T rough = FLOAT(BITS(a * y) & -4096);
    T high = FLOAT(BITS(b) & -4096);
    T quotient = rough + ((a - rough * high) - rough * (b - high)) * y;
    // Compilers lose the sign of a zero, and llvmpipe must not see that a divisor is one.
    T special = a / mix(b, T(_zero), EQUAL(BITS(b) << 1, I(0)));
    return mix(special, quotient, LESS(max(BITS(quotient) & 0x7FFFFFFF, BITS(b) & 0x7FFFFFFF), I(0x7E000000)));
}
T _inverseRoot(T x) {
    T h = 0.5 * x;
    T y = FLOAT(0x5F375A86 - (BITS(x) >> 1));
    y = y * (1.5 - h * y * y);
    y = y * (1.5 - h * y * y);
    return y;
}
T _inversesqrt(T x) {
    T y = _inverseRoot(x);
    return mix(inversesqrt(x), y + y * (0.5 - 0.5 * x * y * y), _isOrdinary(x));
}
T _sqrt(T x) {
    T y = _inverseRoot(x);
    T rough = FLOAT(BITS(x * y) & -4096);
    T root = x * y;
    T better = root + ((x - rough * rough) - (rough + root) * (root - rough)) * (0.5 * y);
    return mix(sqrt(x), better, _isOrdinary(x));
}

T _min(T a, T b) { return min(a, b); }
T _max(T a, T b) { return max(a, b); }
T _clamp(T x, T least, T greatest) { return min(max(x, least), greatest); }
T _sign(T x) { return T(LESS(T(0), x)) - T(LESS(x, T(0))); }
T _round(T x) { return roundEven(x); }
T _fract(T x) { return x - floor(x); }
// A large multiple is taken off in parts, so that something is left for a hash to use.
T _mod(T x, T y) {
    T n = floor(_divide(x, y));
    T many = FLOAT(BITS(n) & -4096), high = FLOAT(BITS(y) & -4096);
    T careful = (((x - many * high) - many * (y - high)) - (n - many) * high) - (n - many) * (y - high);
    return mix(x - y * n, careful, LESS(T(65536), abs(n)));
}
T _fma(T a, T b, T c) { return a * b + c; }
T _mix(T a, T b, T share) { return a * (1.0 - share) + b * share; }
T _step(T edge, T x) { return mix(T(1), T(0), LESS(x, edge)); }
T _smoothstep(T low, T high, T x) {
    T t = min(max(_divide(x - low, high - low), 0.0), 1.0);
    return t * t * (3.0 - 2.0 * t);
}
// 2ⁿ in two halves, since 2¹²⁸ itself is no float.
T _scaled(T x, I n) { return x * FLOAT((n >> 1) + 127 << 23) * FLOAT(n - (n >> 1) + 127 << 23); }
T _ldexp(T x, I n) { return _scaled(x, clamp(n, -252, 254)); }
// Drivers differ on infinities and NaNs. Here their bits are split like any others.
T _frexp(T x, out I n) {
    B isZero = EQUAL(x, T(0));
    n = ((BITS(x) >> 23 & 255) - 126) * (1 - I(isZero));
    return mix(FLOAT(BITS(x) & ~0x7F800000 | 0x3F000000), x, isZero);
}
T _radians(T x) { return x * 0.0174532924; }
T _degrees(T x) { return x * 57.2957802; }
#if SIZE > 1
T _min(T a, float b) { return min(a, b); }
T _max(T a, float b) { return max(a, b); }
T _clamp(T x, float least, float greatest) { return min(max(x, least), greatest); }
T _mod(T x, float y) { return _mod(x, T(y)); }
T _mix(T a, T b, float share) { return a * (1.0 - share) + b * share; }
T _step(float edge, T x) { return _step(T(edge), x); }
T _smoothstep(float low, float high, T x) { return _smoothstep(T(low), T(high), x); }
#endif

// What an integer can hold, with NaN as 0.
T _withinInt(T x) { return mix(min(max(x, -2147483648.0), 2147483520.0), T(0), _isnan(x)); }
T _withinUInt(T x) { return mix(min(max(x, 0.0), 4294967040.0), T(0), _isnan(x)); }
T _nearestStep(T x, float least, float steps) { return roundEven(min(max(x, least), 1.0) * steps); }

// The quotient is cut toward zero. What a divisor of 0 gives comes from UndefinedOperation.
U _quotient(U a, U b) { return mix(a / max(b, 1u), U(UNSIGNED_QUOTIENT_BY_ZERO), EQUAL(b, U(0))); }
I _quotient(I a, I b) {
    I size = I(_quotient(U(abs(a)), U(abs(b))));
    return mix(mix(size, -size, LESS(a ^ b, I(0))), I(SIGNED_QUOTIENT_BY_ZERO), EQUAL(b, I(0)));
}
// Desktop drivers take the remainder of the bits, as if they had no sign.
U _remainder(U a, U b) { return mix(a % max(b, 1u), U(REMAINDER_BY_ZERO), EQUAL(b, U(0))); }
I _remainder(I a, I b) { return I(_remainder(U(a), U(b))); }

// A field is cut to what lies within the word.
#define FIELD int from = clamp(offset, 0, 31), count = clamp(bits, 0, 32 - from)
#define FIELDS(N) \
    N _bitfieldExtract(N a, int offset, int bits) { FIELD; return bitfieldExtract(a, from, count); } \
    N _bitfieldInsert(N a, N b, int offset, int bits) { FIELD; return bitfieldInsert(a, b, from, count); }
FIELDS(I) FIELDS(U)
// Mesa mixes the components up when it folds these.
void _umulExtended(U a, U b, out U high, out U low) { umulExtended(a + U(_zero), b, high, low); }
void _imulExtended(I a, I b, out I high, out I low) { imulExtended(a + I(_zero), b, high, low); }

// A derivative is 0 where a neighbour took another path.
T _dFdx(T x) { return mix(T(0), dFdxFine(x), B(_isQuadWhole())); }
T _dFdy(T x) { return mix(T(0), dFdyFine(x), B(_isQuadWhole())); }
T _fwidth(T x) { return mix(T(0), abs(dFdxFine(x)) + abs(dFdyFine(x)), B(_isQuadWhole())); }

#if SIZE == 1
float _dot(T a, T b) { return a * b; }
float _length(T v) { return abs(v); }
#else
float _dot(T a, T b) {
    T p = a * b;
#if SIZE == 2
    return p.x + p.y;
#elif SIZE == 3
    return p.x + p.y + p.z;
#else
    return p.x + p.y + p.z + p.w;
#endif
}
float _length(T v) { return _sqrt(_dot(v, v)); }
#endif
float _distance(T a, T b) { T gap = a - b; return _length(gap); }
T _normalize(T v) { return v * _inversesqrt(_dot(v, v)); }
T _faceforward(T n, T incident, T reference) { return mix(-n, n, B(_dot(reference, incident) < 0.0)); }
T _reflect(T incident, T n) { return incident - 2.0 * _dot(n, incident) * n; }
T _refract(T incident, T n, float eta) {
    float cosine = _dot(n, incident);
    float k = 1.0 - eta * eta * (1.0 - cosine * cosine);
    return mix(eta * incident - (eta * cosine + _sqrt(k)) * n, T(0), B(k < 0.0));
}
#if SIZE == 3
T _cross(T a, T b) { return a.yzx * b.zxy - b.yzx * a.zxy; }
#endif

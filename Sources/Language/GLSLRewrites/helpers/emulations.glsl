// Built-in functions, and the operator %, for the versions of GLSL that lack them.
#ifdef M
#define COLUMN(c, a) T(NUMBERED(ROWS, SIZE)(c))
#define ROWS2(c) a[0][c], a[1][c]
#define ROWS3(c) ROWS2(c), a[2][c]
#define ROWS4(c) ROWS3(c), a[3][c]
M _transpose(TRANSPOSED a) { return M(EACH_COLUMN(COLUMN)); }
#define SCALED(c, a) a * b[c]
M _outerProduct(T a, ROW b) { return M(EACH_COLUMN(SCALED)); }
#if SIZE == COLUMNS
M _inverse(M a) { return _adjugate(a) / _determinant(a); }
#endif
#else

T _round(T a) { return floor(a + 0.5); }
T _roundEven(T a) { T r = floor(a + 0.5); return r - mod(r, 2.0) * step(0.5, r - a); }
T _trunc(T a) { return sign(a) * floor(abs(a)); }
T _modf(T a, out T b) { b = sign(a) * floor(abs(a)); return a - b; }
T _sinh(T a) { return 0.5 * (exp(a) - exp(-a)); }
T _cosh(T a) { return 0.5 * (exp(a) + exp(-a)); }
T _tanh(T a) { T e = exp(2.0 * clamp(a, -5.0, 5.0)); return (e - 1.0) / (e + 1.0); }
T _asinh(T a) { return sign(a) * log(abs(a) + sqrt(a * a + 1.0)); }
T _acosh(T a) { return log(a + sqrt(a * a - 1.0)); }
T _atanh(T a) { return 0.5 * log((1.0 + a) / (1.0 - a)); }
T _fma(T a, T b, T c) { return a * b + c; }
T _ldexp(T a, I b) { return a * exp2(T(b)); }
#define DERIVATIVE(f) T _##f##Fine(T a) { return f(a); } T _##f##Coarse(T a) { return f(a); }
DERIVATIVE(dFdx) DERIVATIVE(dFdy) DERIVATIVE(fwidth)
#define FIELDS(N) \
    N _bitfieldExtract(N a, int b, int c) { return c == 0 ? N(0) : (a << (32 - b - c)) >> (32 - c); } \
    N _bitfieldInsert(N a, N b, int c, int d) { N mask = N(d == 0 ? 0u : 0xFFFFFFFFu >> (32 - d) << c); return (a & ~mask) | (b << c & mask); }
FIELDS(I) FIELDS(U)
I _remainder(I a, I b) { return a - a / b * b; }

#if SIZE == 1
uint _packBytes(uvec4 v) { return v.x | v.y << 8 | v.z << 16 | v.w << 24; }
uint _packUnorm4x8(vec4 a) { return _packBytes(uvec4(round(clamp(a, 0.0, 1.0) * 255.0))); }
uint _packSnorm4x8(vec4 a) { return _packBytes(uvec4(ivec4(round(clamp(a, -1.0, 1.0) * 127.0)) & 255)); }
vec4 _unpackUnorm4x8(uint a) { return vec4(uvec4(a) >> uvec4(0, 8, 16, 24) & 255u) / 255.0; }
vec4 _unpackSnorm4x8(uint a) { return max(vec4(ivec4(a) << ivec4(24, 16, 8, 0) >> 24) / 127.0, -1.0); }

int _abs(int a) { return a < 0 ? -a : a; }
int _sign(int a) { return a < 0 ? -1 : a > 0 ? 1 : 0; }
int _min(int a, int b) { return b < a ? b : a; }
int _max(int a, int b) { return a < b ? b : a; }
int _clamp(int a, int b, int c) { return a < b ? b : a > c ? c : a; }
bool _isnan(float a) { return !(a <= 0.0 || a >= 0.0); }
bool _isinf(float a) { return a != 0.0 && a * 2.0 == a; }
#define MIX(N) N _mix(N a, N b, bool c) { return c ? b : a; }
// With the bit below the highest cleared, the conversion in findMSB cannot round up to the next power.
#define BIT_FUNCTIONS(N) \
    int _bitCount(N a) { int count = 0; for (uint v = uint(a); v != 0u; v &= v - 1u) count++; return count; } \
    N _bitfieldReverse(N a) { uint r = 0u; for (int i = 0; i < 32; i++) r = r << 1 | (uint(a) >> i & 1u); return N(r); } \
    int _findLSB(N a) { uint v = uint(a) & (0u - uint(a)); return v == 0u ? -1 : (BITS(float(v)) >> 23) - 127; } \
    int _findMSB(N a) { uint v = a < N(0) ? ~uint(a) : uint(a); return v == 0u ? -1 : (BITS(float(v & ~(v >> 1))) >> 23) - 127; }
#else
// A vector calls the scalar function for each component.
#define ONE(i, f) f(a[i])
#define TWO(i, f) f(a[i], b[i])
#define THREE(i, f) f(a[i], b[i], c[i])
#define UNARY(R, f, N) R f(N a) { return R(EACH(ONE, f)); }
UNARY(I, _abs, I) UNARY(I, _sign, I) UNARY(B, _isnan, T) UNARY(B, _isinf, T)
I _min(I a, I b) { return I(EACH(TWO, _min)); }
I _max(I a, I b) { return I(EACH(TWO, _max)); }
I _clamp(I a, I b, I c) { return I(EACH(THREE, _clamp)); }
I _min(I a, int b) { return _min(a, I(b)); }
I _max(I a, int b) { return _max(a, I(b)); }
I _clamp(I a, int b, int c) { return _clamp(a, I(b), I(c)); }
I _remainder(I a, int b) { return a - a / b * b; }
I _remainder(int a, I b) { return a - a / b * b; }
#define MIX(N) N _mix(N a, N b, B c) { return N(EACH(THREE, _mix)); }
#define BIT_FUNCTIONS(N) UNARY(I, _bitCount, N) UNARY(N, _bitfieldReverse, N) UNARY(I, _findLSB, N) UNARY(I, _findMSB, N)
#endif
MIX(T) MIX(I) MIX(U) MIX(B) BIT_FUNCTIONS(I) BIT_FUNCTIONS(U)
#endif

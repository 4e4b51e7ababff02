// Each gives just what the built-in function does, wherever that is defined, and a huge number for an infinity.
// 1.1754944e-38 is the least normal float.

#if SIZE == 1
#define OF_ONE(f, value) T f(T x, float otherwise) { return value; }
#define OF_TWO(f, value) T f(T x, T y, float otherwise) { return value; }
#else
#define ONE_PART(i, f) f(x[i], otherwise)
#define TWO_PARTS(i, f) f(x[i], y[i], otherwise)
#define OF_ONE(f, value) T f(T x, float otherwise) { return T(EACH(ONE_PART, f)); }
#define OF_TWO(f, value) T f(T x, T y, float otherwise) { return T(EACH(TWO_PARTS, f)); }
#endif
OF_ONE(_sqrtOr, x >= 0.0 ? sqrt(x) : otherwise)
OF_ONE(_inversesqrtOr, x > 0.0 ? inversesqrt(x) : x == 0.0 ? 1e19 : otherwise)
OF_ONE(_logOr, x > 0.0 ? log(x) : x == 0.0 ? -1e9 : otherwise)
OF_ONE(_log2Or, x > 0.0 ? log2(x) : x == 0.0 ? -1e9 : otherwise)
OF_ONE(_asinOr, abs(x) <= 1.0 ? asin(x) : otherwise)
OF_ONE(_acosOr, abs(x) <= 1.0 ? acos(x) : otherwise)
OF_ONE(_acoshOr, x >= 1.0 ? acosh(x) : otherwise)
OF_ONE(_atanhOr, abs(x) < 1.0 ? atanh(x) : otherwise)
OF_ONE(_nonZeroOr, x != 0.0 ? x : otherwise)
OF_ONE(_finiteOr, abs(x) <= 3.4028235e38 ? x : sign(x) * otherwise)
#if SIZE == 1
float _powOr(float x, float y, float otherwise) {
    if (x == 0.0 && y < 0.0) return 1e9;
    return x > 0.0 || x == 0.0 && y > 0.0 ? pow(x, y) : otherwise;
}
/// GPUs multiply out a constant exponent of -1, 1, 2 or 3, whatever the base's sign.
float _powOfAnySignOr(float x, float y, float otherwise) {
    if (y == -1.0 && x != 0.0) return 1.0 / x;
    return y == 1.0 ? x : y == 2.0 ? x * x : y == 3.0 ? x * (x * x) : _powOr(x, y, otherwise);
}
#else
OF_TWO(_powOr, ) OF_TWO(_powOfAnySignOr, )
#endif
OF_TWO(_atanOr, x != 0.0 || y != 0.0 ? atan(x, y) : otherwise)
OF_TWO(_quotientOr, y != 0.0 ? x / y : otherwise)

/// normalize() of a zero vector is undefined.
T _normalizeOrZero(T vector) { return vector * inversesqrt(max(dot(vector, vector), 1.1754944e-38)); }
T _normalizeOr(T vector, float otherwise) { return dot(vector, vector) > 0.0 ? normalize(vector) : T(otherwise); }

/// smoothstep() is undefined unless its edges rise.
T _smoothstepAnyEdges(T from, T to, T value) {
    T share = clamp((value - from) / _nonZeroOr(to - from, 1e-30), 0.0, 1.0);
    return share * share * (3.0 - 2.0 * share);
}
#if SIZE > 1
T _smoothstepAnyEdges(float from, float to, T value) { return _smoothstepAnyEdges(T(from), T(to), value); }
#endif

#define VALUE_NOW(N) N _valueNow(N value) { return value; }
/// Reads a variable before the operands after it can change it.
VALUE_NOW(T) VALUE_NOW(I) VALUE_NOW(U) VALUE_NOW(B)

// What a divisor of 0 gives comes from UndefinedOperation.
#if SIZE == 1
#define GUARDED(N, f, operator, otherwise) N f(N a, N b) { return b == N(0) ? N(otherwise) : a operator b; }
#else
#define PAIR(i, f) f(a[i], b[i])
#define GUARDED(N, f, operator, otherwise) N f(N a, N b) { return N(EACH(PAIR, f)); }
#endif
/// Dividing an integer by 0 is undefined.
GUARDED(I, _quotientOf, /, SIGNED_QUOTIENT_BY_ZERO) GUARDED(U, _quotientOf, /, UNSIGNED_QUOTIENT_BY_ZERO)
/// Dividing an integer by 0 is undefined.
GUARDED(I, _remainderOf, %, REMAINDER_BY_ZERO) GUARDED(U, _remainderOf, %, REMAINDER_BY_ZERO)
I _quotientInto(inout I a, I b) { return a = _quotientOf(a, b); }
U _quotientInto(inout U a, U b) { return a = _quotientOf(a, b); }
I _remainderInto(inout I a, I b) { return a = _remainderOf(a, b); }
U _remainderInto(inout U a, U b) { return a = _remainderOf(a, b); }

/// Drops the last bits of a float, in which GPUs differ.
T _roundedTo(T value, int bits) { return FLOAT((BITS(value) + (0x400000 >> bits)) & -(0x800000 >> bits)); }

#if SIZE == 1
#define CONVERSION(N, f, value) N f(T x) { return value; }
#else
#define CONVERTED(i, f) f(x[i])
#define CONVERSION(N, f, value) N f(T x) { return N(EACH(CONVERTED, f)); }
#endif
/// Converting a number that does not fit is undefined.
CONVERSION(I, _saturatedInt, x < 2147483648.0 ? int(max(x, -2147483648.0)) : 2147483647)
/// Converting a number that does not fit is undefined.
CONVERSION(U, _saturatedUint, x < 4294967296.0 ? uint(max(x, 0.0)) : 4294967295u)
CONVERSION(U, _wrappedUint, x < 0.0 ? uint(_saturatedInt(x)) : _saturatedUint(x))

#if SIZE == 1
int _indexOr(int index, int count, int otherwise) { return index >= 0 && index < count ? index : otherwise; }
#endif

// The coefficients are those of Abramowitz and Stegun's formula 4.4.46.
/// Good to about seven places. A driver's own may have three or four.
T _acosPrecise(T x) {
    T a = min(abs(x), 1.0), p = 0.030891881 - a * (0.0170881256 - a * (0.0066700901 - a * 0.0012624911));
    p = 1.570796305 - a * (0.2145988016 - a * (0.0889789874 - a * (0.0501743046 - a * p)));
    return 1.5707963 + sign(x) * (sqrt(1.0 - a) * p - 1.5707963);
}
T _asinPrecise(T x) { return 1.5707963 - _acosPrecise(x); }

#if SIZE == 1
/// Derivatives are undefined once the 2x2 pixels of a quad have taken different branches.
bool _quadIsSplit = false;
bool _noteBranch(bool taken) {
    if (_quadIsSplit) return taken;
    bool differs = fwidth(float(taken)) > 0.0;
    _quadIsSplit = fwidth(float(differs)) > 0.0 || differs;
    return taken;
}
#endif
#define IN_BRANCH(f) T _##f##InBranch(T value) { return _quadIsSplit ? T(0) : f(value); }
#define ALL_IN_BRANCH(f) IN_BRANCH(f) IN_BRANCH(f##Fine) IN_BRANCH(f##Coarse)
ALL_IN_BRANCH(dFdx) ALL_IN_BRANCH(dFdy) ALL_IN_BRANCH(fwidth)

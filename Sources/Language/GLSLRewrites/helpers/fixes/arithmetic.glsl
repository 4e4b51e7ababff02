/// normalize() of a zero vector is undefined.
T _normalizeOrZero(T vector) { return vector * inversesqrt(max(dot(vector, vector), 1e-36)); }

/// smoothstep() is undefined unless its edges rise.
T _smoothstepAnyEdges(T from, T to, T value) {
    T share = clamp((value - from) / (to - from + 1e-30), 0.0, 1.0);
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

// π is split in two, so that the first product is exact.
/// Good to about seven digits. A driver's own may have three or four.
T _sinPrecise(T x) {
    T halves = floor(x * 0.31830989 + 0.5), a = x - halves * 3.140625 - halves * 9.6765359e-4, s = a * a;
    a *= 1.0 - s * (0.16666667 - s * (8.3333333e-3 - s * (1.984127e-4 - s * (2.7557319e-6 - s * 2.5052108e-8))));
    return a * (1.0 - 4.0 * fract(0.5 * halves));
}
T _cosPrecise(T x) { return _sinPrecise(1.5707963 - x); }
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

// Products of a square matrix and a vector, after pinned.glsl.
#if COLUMNS == SIZE
#define FUSED_COLUMN(i, v) _dotFused(v, m[i])
#define PINNED_COLUMN(i, v) _dotPinned(v, m[i])
T _timesFused(T v, M m) { return T(EACH(FUSED_COLUMN, v)); }
T _timesPinned(T v, M m) { return T(EACH(PINNED_COLUMN, v)); }
T _timesFused(M m, T v) {
    T sum = _pinned(m[0] * v[0]);
    for (int i = 1; i < SIZE; i++) sum = _fused(m[i], T(v[i]), sum);
    return sum;
}
T _timesPinned(M m, T v) {
    T sum = _pinned(m[0] * v[0]);
    for (int i = 1; i < SIZE; i++) sum = _pinned(_pinned(m[i] * v[i]) + sum);
    return sum;
}
#endif

#ifdef M
#define COLUMN(c, a) _rounded(a[c])
M _rounded(M a) { return M(EACH_COLUMN(COLUMN)); }
#else
#if SIZE == 1
uniform int _hidden_zero;
#endif
// WebGL has no `precise`. A compiler cannot fuse or reorder across bits that pass through a uniform, though that is 0.
T _rounded(T x) { return FLOAT(BITS(x) ^ _hidden_zero); }

// These pass over a NaN, as GPUs do. A browser may be drawing on a processor.
#define IS_NAN(x) LESS(I(0x7F800000), BITS(x) & 0x7FFFFFFF)
T _min(T a, T b) { return mix(mix(min(a, b), a, IS_NAN(b)), b, IS_NAN(a)); }
T _max(T a, T b) { return mix(mix(max(a, b), a, IS_NAN(b)), b, IS_NAN(a)); }
#if SIZE > 1
T _min(T a, float b) { return _min(a, T(b)); }
T _max(T a, float b) { return _max(a, T(b)); }
#endif
#endif

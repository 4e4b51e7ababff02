// Rounds to 16 bits. When probing, each call also names its site, and a uniform says which sites round and how.
#ifdef PROBING
#define SITE , int site
#define H(x) _half(x, site)
#define PROBE(type) if (site < _sites.x || site >= _sites.y) return x; type value_to_round = x;
#define OR_UNROUNDED(rounded) _sites.z == 1 ? mix(rounded, x, LESS(abs(x), T(65520))) : rounded
#else
#define SITE
#define H(x) _half(x)
#define PROBE(type)
#define OR_UNROUNDED(rounded) rounded
#endif

#ifdef M
#define COLUMN(c, a) H(a[c])
M _half(M a SITE) { return M(EACH_COLUMN(COLUMN)); }
#else
#if SIZE == 1 && defined(PROBING)
uniform ivec3 _sites;
#endif
T _half(T x SITE) { PROBE(T) T rounded = _nearestHalf(x); return OR_UNROUNDED(rounded); }
I _half(I x SITE) { PROBE(I) return x << 16 >> 16; }
U _half(U x SITE) { PROBE(U) return x << 16 >> 16; }

// The built-in functions that may overflow or cancel on the way.
float _length(T a SITE) { return H(sqrt(H(dot(a, a)))); }
float _distance(T a, T b SITE) { return H(sqrt(H(dot(H(a - b), H(a - b))))); }
T _normalize(T a SITE) { return H(a * H(inversesqrt(H(dot(a, a))))); }
T _mod(T a, T b SITE) { return H(a - H(b * floor(H(a / b)))); }
#if SIZE > 1
T _mod(T a, float b SITE) { return H(a - H(b * floor(H(a / b)))); }
#endif
#endif

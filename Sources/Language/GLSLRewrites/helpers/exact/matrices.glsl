#define PRODUCT(c, a) a[c] * b[c]
M _matrixCompMult(M a, M b) { return M(EACH_COLUMN(PRODUCT)); }
#define SCALED(c, a) a * b[c]
M _outerProduct(T a, ROW b) { return M(EACH_COLUMN(SCALED)); }
#if SIZE == COLUMNS
#define DIVIDED(c, a) _divide(cofactors[c], whole)
M _inverse(M a) { T whole = T(_determinant(a)); M cofactors = _adjugate(a); return M(EACH_COLUMN(DIVIDED)); }
#endif

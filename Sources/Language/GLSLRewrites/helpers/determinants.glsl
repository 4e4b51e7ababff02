// The determinant of the columns c, d, … and the rows r, s, … of a matrix a, by its first column.
#define MINOR2(c, d, r, s) (a[c][r] * a[d][s] - a[c][s] * a[d][r])
#define MINOR3(c, d, e, r, s, t) \
    (a[c][r] * MINOR2(d, e, s, t) - a[c][s] * MINOR2(d, e, r, t) + a[c][t] * MINOR2(d, e, r, s))
#define COFACTORS3(r, s) vec3(MINOR2(1, 2, r, s), -MINOR2(0, 2, r, s), MINOR2(0, 1, r, s))
#define COFACTORS4(r, s, t) \
    vec4(MINOR3(1, 2, 3, r, s, t), -MINOR3(0, 2, 3, r, s, t), MINOR3(0, 1, 3, r, s, t), -MINOR3(0, 1, 2, r, s, t))

float _determinant(mat2 a) { return MINOR2(0, 1, 0, 1); }
float _determinant(mat3 a) { return MINOR3(0, 1, 2, 0, 1, 2); }
float _determinant(mat4 a) {
    return a[0][0] * MINOR3(1, 2, 3, 1, 2, 3) - a[0][1] * MINOR3(1, 2, 3, 0, 2, 3)
        + a[0][2] * MINOR3(1, 2, 3, 0, 1, 3) - a[0][3] * MINOR3(1, 2, 3, 0, 1, 2);
}
mat2 _adjugate(mat2 a) { return mat2(a[1][1], -a[0][1], -a[1][0], a[0][0]); }
mat3 _adjugate(mat3 a) { return mat3(COFACTORS3(1, 2), -COFACTORS3(0, 2), COFACTORS3(0, 1)); }
mat4 _adjugate(mat4 a) { return mat4(COFACTORS4(1, 2, 3), -COFACTORS4(0, 2, 3), COFACTORS4(0, 1, 3), -COFACTORS4(0, 1, 2)); }

// Metal's functions, by the formulas of its specification, in IEEE arithmetic.
#pragma once
#include "vectors.h"

/// In quads.cpp: the difference across the 2x2 pixels that run together, along x (0) or down y (1).
extern "C" float quad_difference(float value, int axis);
extern "C" void quad_discard();

namespace metal {

#define SIZES(F, ...) F(2, __VA_ARGS__) F(3, __VA_ARGS__) F(4, __VA_ARGS__)
#define VECTOR1(N, R, T, name) inline R##N name(T##N x) { EACH(R##N, N, name(x[i])) }
#define VECTOR2(N, T, name) inline T##N name(T##N x, T##N y) { EACH(T##N, N, name(x[i], y[i])) }
#define VECTOR3(N, T, name) inline T##N name(T##N x, T##N y, T##N z) { EACH(T##N, N, name(x[i], y[i], z[i])) }
#define UNARY(R, T, name, value) inline R name(T x) { return value; } SIZES(VECTOR1, R, T, name)
#define BINARY(T, name, value) inline T name(T x, T y) { return value; } SIZES(VECTOR2, T, name)
#define TERNARY(T, name, value) inline T name(T x, T y, T z) { return value; } SIZES(VECTOR3, T, name)
#define LIBM(name) UNARY(float, float, name, __builtin_##name##f(x))

LIBM(sin) LIBM(cos) LIBM(tan) LIBM(asin) LIBM(acos) LIBM(atan) LIBM(sinh) LIBM(cosh) LIBM(tanh) LIBM(asinh)
LIBM(acosh) LIBM(atanh) LIBM(exp) LIBM(exp2) LIBM(log) LIBM(log2) LIBM(sqrt) LIBM(floor) LIBM(ceil) LIBM(trunc)
LIBM(round) LIBM(rint) LIBM(fabs)
UNARY(float, float, abs, fabs(x))
UNARY(float, float, rsqrt, 1 / sqrt(x))
UNARY(float, float, fract, __builtin_fminf(x - floor(x), 0x1.fffffep-1f))
UNARY(float, float, sign, x > 0 ? 1 : x < 0 ? -1 : 0)
UNARY(bool, float, isnan, __builtin_isnan(x))
UNARY(bool, float, isinf, __builtin_isinf(x))
UNARY(float, float, dfdx, quad_difference(x, 0))
UNARY(float, float, dfdy, quad_difference(x, 1))
UNARY(float, float, fwidth, abs(dfdx(x)) + abs(dfdy(x)))
BINARY(float, pow, __builtin_powf(x, y))
BINARY(float, powr, x < 0 ? __builtin_nanf("") : pow(x, y))
BINARY(float, atan2, __builtin_atan2f(x, y))
BINARY(float, fmod, __builtin_fmodf(x, y))
BINARY(float, min, __builtin_fminf(x, y))
BINARY(float, max, __builtin_fmaxf(x, y))
BINARY(float, step, y < x ? 0 : 1)
TERNARY(float, clamp, min(max(x, y), z))
UNARY(float, float, saturate, clamp(x, 0, 1))
TERNARY(float, fma, __builtin_fmaf(x, y, z))
TERNARY(float, mix, x + (y - x) * z)
inline float hermite_(float t) { return t * t * (3 - 2 * t); }
TERNARY(float, smoothstep, hermite_(saturate((z - x) / (y - x))))

UNARY(int, int, abs, x < 0 ? -x : x)
#define INTEGER(T) \
    BINARY(T, min, y < x ? y : x) \
    BINARY(T, max, x < y ? y : x) \
    TERNARY(T, clamp, min(max(x, y), z)) \
    UNARY(T, T, popcount, __builtin_popcount(x)) \
    UNARY(T, T, reverse_bits, __builtin_bitreverse32(x)) \
    UNARY(T, T, clz, x ? __builtin_clz(x) : 32) \
    UNARY(T, T, ctz, x ? __builtin_ctz(x) : 32) \
    inline T extract_bits(T x, uint offset, uint bits) { return bits ? T(uint(x) << (32 - offset - bits)) >> (32 - bits) : 0; }
INTEGER(int) INTEGER(uint)

inline float modf(float x, float &whole) { return __builtin_modff(x, &whole); }
inline float ldexp(float x, int exponent) { return __builtin_ldexpf(x, exponent); }
inline float frexp(float x, int &exponent) { return __builtin_frexpf(x, &exponent); }
inline bool all(bool x) { return x; }
inline bool any(bool x) { return x; }
template <typename T> T select(T a, T b, bool takesB) { return takesB ? b : a; }

#define GEOMETRY(N, T) \
    inline T##N frexp(T##N x, int##N &exponent) { EACH(T##N, N, frexp(x[i], exponent[i])) } \
    inline T##N modf(T##N x, T##N &whole) { EACH(T##N, N, modf(x[i], whole[i])) } \
    template <typename U> vec<U, N> select(vec<U, N> a, vec<U, N> b, bool##N takesB) { EACH(decltype(a), N, takesB[i] ? b[i] : a[i]) } \
    inline bool any(bool##N x) { \
        for (int i = 0; i < N; i++) \
            if (x[i]) return true; \
        return false; \
    } \
    inline bool all(bool##N x) { return !any(!x); } \
    inline T dot(T##N a, T##N b) { \
        T sum = a[0] * b[0]; \
        _Pragma("unroll") for (int i = 1; i < N; i++) sum += a[i] * b[i]; \
        return sum; \
    } \
    inline T length(T##N v) { return sqrt(dot(v, v)); } \
    inline T distance(T##N a, T##N b) { return length(a - b); } \
    inline T##N normalize(T##N v) { return v * rsqrt(dot(v, v)); } \
    inline T##N reflect(T##N v, T##N n) { return v - 2 * dot(n, v) * n; } \
    inline T##N faceforward(T##N n, T##N v, T##N reference) { return dot(reference, v) < 0 ? n : -n; } \
    inline T##N refract(T##N v, T##N n, T eta) { \
        T k = 1 - eta * eta * (1 - dot(n, v) * dot(n, v)); \
        return k < 0 ? T##N(0) : eta * v - (eta * dot(n, v) + sqrt(k)) * n; \
    }
SIZES(GEOMETRY, float)

inline float3 cross(float3 a, float3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }

template <int C, int R> matrix<R, C> transpose(matrix<C, R> m) {
    matrix<R, C> result;
    for (int c = 0; c < C; c++)
        for (int r = 0; r < R; r++) result[r][c] = m[c][r];
    return result;
}

inline float determinant(float2x2 m) { return m[0].x * m[1].y - m[1].x * m[0].y; }
inline float determinant(float3x3 m) { return dot(m[0], cross(m[1], m[2])); }
inline float determinant(float4x4 m) {
    auto minor = [&](int a, int b, int c) { return determinant(float3x3(m[a].yzw, m[b].yzw, m[c].yzw)); };
    return m[0].x * minor(1, 2, 3) - m[1].x * minor(0, 2, 3) + m[2].x * minor(0, 1, 3) - m[3].x * minor(0, 1, 2);
}

template <typename To, typename From> To as_type(From value) { return __builtin_bit_cast(To, value); }

inline uint pack_float_to_unorm4x8(float4 v) {
    uint4 bytes = uint4(rint(saturate(v) * 255));
    return bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24;
}
inline float4 unpack_unorm4x8_to_float(uint word) { return float4(uint4(word) >> uint4(0, 8, 16, 24) & 255) / 255; }

template <bool Holds, typename T = void> struct enable_if {};
template <typename T> struct enable_if<true, T> { using type = T; };
template <typename T> struct is_integral { static constexpr bool value = __is_integral(T); };
template <typename T, int N> struct is_integral<vec<T, N>> : is_integral<T> {};

inline void discard_fragment() { quad_discard(); }

namespace fast = ::metal;
namespace precise = ::metal;

}  // namespace metal

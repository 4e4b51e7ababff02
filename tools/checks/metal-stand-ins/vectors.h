// Metal's vectors and matrices, with its sizes and alignments. Clang's own vectors will not do: their comparisons give -1.
#pragma once

using uint = unsigned;
using half = _Float16;
using size_t = decltype(sizeof 0);

namespace metal {

template <typename T, int N> struct vec;

#define SWIZZLE2(a, b) \
    vec<T, 2> get_##a##b() const { return {a, b}; } \
    __declspec(property(get = get_##a##b)) vec<T, 2> a##b;
#define SWIZZLE3(a, b, c) \
    vec<T, 3> get_##a##b##c() const { return {a, b, c}; } \
    __declspec(property(get = get_##a##b##c)) vec<T, 3> a##b##c;
#define SWIZZLE4(a, b, c, d) \
    vec<T, 4> get_##a##b##c##d() const { return {a, b, c, d}; } \
    __declspec(property(get = get_##a##b##c##d)) vec<T, 4> a##b##c##d;

// A macro cannot expand inside itself, so each letter of a swizzle has a loop of its own.
#define FROM2(F, ...) F(__VA_ARGS__, x) F(__VA_ARGS__, y)
#define FROM3(F, ...) FROM2(F, __VA_ARGS__) F(__VA_ARGS__, z)
#define FROM4(F, ...) FROM3(F, __VA_ARGS__) F(__VA_ARGS__, w)
#define THIRD2(F, ...) F(__VA_ARGS__, x) F(__VA_ARGS__, y)
#define THIRD3(F, ...) THIRD2(F, __VA_ARGS__) F(__VA_ARGS__, z)
#define THIRD4(F, ...) THIRD3(F, __VA_ARGS__) F(__VA_ARGS__, w)
#define SECOND2(F, ...) F(__VA_ARGS__, x) F(__VA_ARGS__, y)
#define SECOND3(F, ...) SECOND2(F, __VA_ARGS__) F(__VA_ARGS__, z)
#define SECOND4(F, ...) SECOND3(F, __VA_ARGS__) F(__VA_ARGS__, w)
#define AFTER_THREE(N, a, b, c) SWIZZLE3(a, b, c) FROM##N(SWIZZLE4, a, b, c)
#define AFTER_TWO(N, a, b) SWIZZLE2(a, b) THIRD##N(AFTER_THREE, N, a, b)
#define SWIZZLES(N, a) SECOND##N(AFTER_TWO, N, a)

#define EACH(Result, N, value) \
    Result result; \
    _Pragma("unroll") for (int i = 0; i < N; i++) result[i] = value; \
    return result;
#define ARITHMETIC(N, op) \
    friend vec operator op(vec a, vec b) { EACH(vec, N, a[i] op b[i]) } \
    vec &operator op##=(vec b) { return *this = *this op b; }
#define COMPARISON(N, op) friend mask operator op(vec a, vec b) { EACH(mask, N, a[i] op b[i]) }
#define OPERATORS(N) \
    using mask = vec<bool, N>; \
    vec() = default; \
    T &operator[](int i) { return (&x)[i]; } \
    const T &operator[](int i) const { return (&x)[i]; } \
    vec operator-() const { EACH(vec, N, -(*this)[i]) } \
    vec operator~() const { EACH(vec, N, ~(*this)[i]) } \
    mask operator!() const { EACH(mask, N, !(*this)[i]) } \
    ARITHMETIC(N, +) ARITHMETIC(N, -) ARITHMETIC(N, *) ARITHMETIC(N, /) ARITHMETIC(N, %) \
    ARITHMETIC(N, &) ARITHMETIC(N, |) ARITHMETIC(N, ^) ARITHMETIC(N, <<) ARITHMETIC(N, >>) \
    template <typename U> vec operator<<(vec<U, N> b) const { EACH(vec, N, (*this)[i] << b[i]) } \
    template <typename U> vec operator>>(vec<U, N> b) const { EACH(vec, N, (*this)[i] >> b[i]) } \
    COMPARISON(N, ==) COMPARISON(N, !=) COMPARISON(N, <) COMPARISON(N, <=) COMPARISON(N, >) COMPARISON(N, >=) \
    COMPARISON(N, &&) COMPARISON(N, ||)

template <typename T> struct alignas(2 * sizeof(T)) vec<T, 2> {
    T x, y;
    constexpr vec(T s) : x(s), y(s) {}
    constexpr vec(T x, T y) : x(x), y(y) {}
    template <typename U> explicit vec(vec<U, 2> v) : x(v.x), y(v.y) {}
    OPERATORS(2) SWIZZLES(2, x) SWIZZLES(2, y)
};

template <typename T> struct alignas(4 * sizeof(T)) vec<T, 3> {
    T x, y, z;
    constexpr vec(T s) : x(s), y(s), z(s) {}
    constexpr vec(T x, T y, T z) : x(x), y(y), z(z) {}
    vec(vec<T, 2> v, T z) : vec(v.x, v.y, z) {}
    vec(T x, vec<T, 2> v) : vec(x, v.x, v.y) {}
    template <typename U> explicit vec(vec<U, 3> v) : x(v.x), y(v.y), z(v.z) {}
    OPERATORS(3) SWIZZLES(3, x) SWIZZLES(3, y) SWIZZLES(3, z)
};

template <typename T> struct alignas(4 * sizeof(T)) vec<T, 4> {
    T x, y, z, w;
    constexpr vec(T s) : x(s), y(s), z(s), w(s) {}
    constexpr vec(T x, T y, T z, T w) : x(x), y(y), z(z), w(w) {}
    vec(vec<T, 2> a, vec<T, 2> b) : vec(a.x, a.y, b.x, b.y) {}
    vec(vec<T, 2> v, T z, T w) : vec(v.x, v.y, z, w) {}
    vec(T x, vec<T, 2> v, T w) : vec(x, v.x, v.y, w) {}
    vec(T x, T y, vec<T, 2> v) : vec(x, y, v.x, v.y) {}
    vec(vec<T, 3> v, T w) : vec(v.x, v.y, v.z, w) {}
    vec(T x, vec<T, 3> v) : vec(x, v.x, v.y, v.z) {}
    template <typename U> explicit vec(vec<U, 4> v) : x(v.x), y(v.y), z(v.z), w(v.w) {}
    OPERATORS(4) SWIZZLES(4, x) SWIZZLES(4, y) SWIZZLES(4, z) SWIZZLES(4, w)
};

template <typename T> struct packed3 {
    T parts[3];
    operator vec<T, 3>() const { return {parts[0], parts[1], parts[2]}; }
    T operator[](int i) const { return parts[i]; }
};

/// C columns of R rows.
template <int C, int R> struct matrix {
    using column = vec<float, R>;
    using row = vec<float, C>;
    column columns[C];
    matrix() = default;
    template <typename... Rest> matrix(column a, column b, Rest... rest) : columns{a, b, rest...} {
        static_assert(sizeof...(rest) + 2 == C);
    }
    column &operator[](int i) { return columns[i]; }
    const column &operator[](int i) const { return columns[i]; }
    friend column operator*(matrix m, row v) {
        column sum = m[0] * v[0];
        for (int i = 1; i < C; i++) sum += m[i] * v[i];
        return sum;
    }
    friend row operator*(column v, matrix m) { EACH(row, C, dot(v, m[i])) }
    template <int K> matrix<K, R> operator*(matrix<K, C> b) const {
        using product = matrix<K, R>;
        EACH(product, K, *this * b[i])
    }
    friend matrix operator*(matrix m, float s) { EACH(matrix, C, m[i] * s) }
    friend matrix operator*(float s, matrix m) { return m * s; }
    friend matrix operator+(matrix a, matrix b) { EACH(matrix, C, a[i] + b[i]) }
    friend matrix operator-(matrix a, matrix b) { EACH(matrix, C, a[i] - b[i]) }
    friend column &operator*=(column &v, matrix m) { return v = v * m; }
};

#define VECTORS(T) \
    using T##2 = vec<T, 2>; \
    using T##3 = vec<T, 3>; \
    using T##4 = vec<T, 4>; \
    using packed_##T##3 = packed3<T>;
VECTORS(bool) VECTORS(int) VECTORS(uint) VECTORS(half) VECTORS(float)

#define MATRICES(C) \
    using float##C##x2 = matrix<C, 2>; \
    using float##C##x3 = matrix<C, 3>; \
    using float##C##x4 = matrix<C, 4>;
MATRICES(2) MATRICES(3) MATRICES(4)

}  // namespace metal

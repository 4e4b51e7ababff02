// The nearest float16, and the even one of two. Below 2⁻¹⁴ those are 2⁻²⁴ apart, as floats are near 0.75.
T _nearestHalf(T x) {
    T normal = FLOAT((BITS(x) + 0xFFF + (BITS(x) >> 13 & 1)) & -8192);
#ifdef EXACT
    // This loses the sign of a zero, as some compilers would anyway.
    T small = (x + 0.75) - 0.75;
#else
    T small = roundEven(x * 16777216.0) * 5.9604644775390625e-8;
#endif
    T finite = mix(normal, small, LESS(abs(x), T(0.00006103515625)));
    return mix(x * 1e38, finite, LESS(abs(x), T(65520)));
}

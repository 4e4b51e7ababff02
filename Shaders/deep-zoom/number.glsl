// Complex numbers m·2^e. Unless WIDE is defined, every e is 0 and they are plain doubles.

struct Number {
    dvec2 m;
    int e;
};

dvec2 product(dvec2 a, dvec2 b) {
    return dvec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

#ifdef WIDE

// Zero below the range of a double.
double powerOfTwo(int e) {
    return packDouble2x32(uvec2(0u, uint(clamp(e + 1023, 0, 2046)) << 20));
}

Number number(dvec2 m, int e) {
    int biased = int(unpackDouble2x32(max(abs(m.x), abs(m.y))).y >> 20) & 2047;
    if (biased == 0) return Number(dvec2(0.0), -(1 << 28));
    return Number(m * powerOfTwo(1023 - biased), max(e + biased - 1023, -(1 << 28)));
}

Number times(Number a, Number b) {
    return number(product(a.m, b.m), a.e + b.e);
}

Number plus(Number a, Number b) {
    int e = max(a.e, b.e);
    return number(a.m * powerOfTwo(a.e - e) + b.m * powerOfTwo(b.e - e), e);
}

bool isSmaller(Number a, Number b) {
    return dot(a.m, a.m) * powerOfTwo(2 * clamp(a.e - b.e, -9, 9)) < dot(b.m, b.m);
}

#else

Number number(dvec2 m, int e) { return Number(m, 0); }
Number times(Number a, Number b) { return Number(product(a.m, b.m), 0); }
Number plus(Number a, Number b) { return Number(a.m + b.m, 0); }
bool isSmaller(Number a, Number b) { return dot(a.m, a.m) < dot(b.m, b.m); }

#endif

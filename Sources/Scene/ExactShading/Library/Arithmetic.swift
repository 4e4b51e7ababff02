/// Sums, differences and products are correctly rounded on every driver, and so are `floor`, `min` and their like.
/// Everything here is made of those and of integer operations. A driver's own division or root is used only for zeros,
/// infinities and NaNs, on which all agree.
extension FunctionLibrary {
    static let arithmetic = """
        B $isnan(T x) { return LESS(I(0x7F800000), BITS(x) & 0x7FFFFFFF); }
        B $isinf(T x) { return EQUAL(I(0x7F800000), BITS(x) & 0x7FFFFFFF); }
        // Positive, finite, and not subnormal.
        B $isOrdinary(T x) { return LESS(floatBitsToUint(x) - 0x00800000u, U(0x7F000000u)); }

        // Newton's method, then a correction. Factors of 12 bits make the remainder exact, so 6/3 is 2.
        T $divide(T a, T b) {
            T y = FLOAT(0x7EF311C7 - BITS(b));
            y = y * (2.0 - b * y);
            y = y * (2.0 - b * y);
            y = y * (2.0 - b * y);
            T rough = FLOAT(BITS(a * y) & -4096);
            T high = FLOAT(BITS(b) & -4096);
            T quotient = rough + ((a - rough * high) - rough * (b - high)) * y;
            // Compilers lose the sign of a zero.
            T special = a / mix(b, T(0), EQUAL(BITS(b) << 1, I(0)));
            return mix(special, quotient, LESS(max(BITS(quotient) & 0x7FFFFFFF, BITS(b) & 0x7FFFFFFF), I(0x7E000000)));
        }
        T $inverseRoot(T x) {
            T h = 0.5 * x;
            T y = FLOAT(0x5F375A86 - (BITS(x) >> 1));
            y = y * (1.5 - h * y * y);
            y = y * (1.5 - h * y * y);
            return y;
        }
        T $inversesqrt(T x) {
            T y = $inverseRoot(x);
            return mix(inversesqrt(x), y + y * (0.5 - 0.5 * x * y * y), $isOrdinary(x));
        }
        T $sqrt(T x) {
            T y = $inverseRoot(x);
            T rough = FLOAT(BITS(x * y) & -4096);
            T root = x * y;
            T better = root + ((x - rough * rough) - (rough + root) * (root - rough)) * (0.5 * y);
            return mix(sqrt(x), better, $isOrdinary(x));
        }

        T $min(T a, T b) { return min(a, b); }
        T $max(T a, T b) { return max(a, b); }
        T $clamp(T x, T least, T greatest) { return min(max(x, least), greatest); }
        T $sign(T x) { return T(LESS(T(0), x)) - T(LESS(x, T(0))); }
        T $round(T x) { return roundEven(x); }
        T $fract(T x) { return x - floor(x); }
        // A large multiple is taken off in parts, so that something is left for a hash to use.
        T $mod(T x, T y) {
            T n = floor($divide(x, y));
            T many = FLOAT(BITS(n) & -4096), high = FLOAT(BITS(y) & -4096);
            T careful = (((x - many * high) - many * (y - high)) - (n - many) * high) - (n - many) * (y - high);
            return mix(x - y * n, careful, LESS(T(65536), abs(n)));
        }
        T $fma(T a, T b, T c) { return a * b + c; }
        T $mix(T a, T b, T share) { return a * (1.0 - share) + b * share; }
        T $step(T edge, T x) { return mix(T(1), T(0), LESS(x, edge)); }
        T $smoothstep(T low, T high, T x) {
            T t = min(max($divide(x - low, high - low), 0.0), 1.0);
            return t * t * (3.0 - 2.0 * t);
        }
        T $radians(T x) { return x * 0.0174532924; }
        T $degrees(T x) { return x * 57.2957802; }
        #if SIZE > 1
        T $min(T a, float b) { return min(a, b); }
        T $max(T a, float b) { return max(a, b); }
        T $clamp(T x, float least, float greatest) { return min(max(x, least), greatest); }
        T $mod(T x, float y) { return $mod(x, T(y)); }
        T $mix(T a, T b, float share) { return a * (1.0 - share) + b * share; }
        T $step(float edge, T x) { return $step(T(edge), x); }
        T $smoothstep(float low, float high, T x) { return $smoothstep(T(low), T(high), x); }
        #endif

        // What an integer can hold, with NaN as 0.
        T $withinInt(T x) { return mix(min(max(x, -2147483648.0), 2147483520.0), T(0), $isnan(x)); }
        T $withinUInt(T x) { return mix(min(max(x, 0.0), 4294967040.0), T(0), $isnan(x)); }
        // The nearest float16. Below 2⁻¹⁴ those are 2⁻²⁴ apart, as floats are near 0.75.
        T $nearestHalf(T x) {
            T normal = FLOAT((BITS(x) + 0xFFF + (BITS(x) >> 13 & 1)) & -8192);
            T small = (x + 0.75) - 0.75;
            T finite = mix(normal, small, LESS(abs(x), T(0.00006103515625)));
            return mix(x * 1e38, finite, LESS(abs(x), T(65520)));
        }
        T $nearestStep(T x, float least, float steps) { return roundEven(min(max(x, least), 1.0) * steps); }

        // The quotient is cut toward zero. A divisor of 0 gives 0.
        U $quotient(U a, U b) { return mix(a / max(b, 1u), U(0), EQUAL(b, U(0))); }
        I $quotient(I a, I b) {
            I size = I($quotient(U(abs(a)), U(abs(b))));
            return mix(size, -size, LESS(a ^ b, I(0)));
        }
        // Desktop drivers take the remainder of the bits, as if they had no sign.
        U $remainder(U a, U b) { return a % max(b, 1u); }
        I $remainder(I a, I b) { return I($remainder(U(a), U(b))); }

        // A derivative is 0 where a neighbour took another path.
        T $dFdx(T x) { return mix(T(0), dFdxFine(x), B($isQuadWhole())); }
        T $dFdy(T x) { return mix(T(0), dFdyFine(x), B($isQuadWhole())); }
        T $fwidth(T x) { return mix(T(0), abs(dFdxFine(x)) + abs(dFdyFine(x)), B($isQuadWhole())); }
        """

    static let geometry = """
        #if SIZE == 1
        float $dot(T a, T b) { return a * b; }
        float $length(T v) { return abs(v); }
        #else
        float $dot(T a, T b) {
            T p = a * b;
        #if SIZE == 2
            return p.x + p.y;
        #elif SIZE == 3
            return p.x + p.y + p.z;
        #else
            return p.x + p.y + p.z + p.w;
        #endif
        }
        float $length(T v) { return $sqrt($dot(v, v)); }
        #endif
        float $distance(T a, T b) { T gap = a - b; return $length(gap); }
        T $normalize(T v) { return v * $inversesqrt($dot(v, v)); }
        T $faceforward(T n, T incident, T reference) { return mix(-n, n, B($dot(reference, incident) < 0.0)); }
        T $reflect(T incident, T n) { return incident - 2.0 * $dot(n, incident) * n; }
        T $refract(T incident, T n, float eta) {
            float cosine = $dot(n, incident);
            float k = 1.0 - eta * eta * (1.0 - cosine * cosine);
            return mix(eta * incident - (eta * cosine + $sqrt(k)) * n, T(0), B(k < 0.0));
        }
        #if SIZE == 3
        T $cross(T a, T b) { return a.yzx * b.zxy - b.yzx * a.zxy; }
        #endif
        """

    static let packing = """
        uint $packBytes(vec4 v) { uvec4 b = uvec4(ivec4(v) & 255); return b.x | b.y << 8 | b.z << 16 | b.w << 24; }
        uint $packShorts(vec2 v) { uvec2 s = uvec2(ivec2(v) & 65535); return s.x | s.y << 16; }
        uint $packUnorm4x8(vec4 v) { return $packBytes($nearestStep(v, 0.0, 255.0)); }
        uint $packSnorm4x8(vec4 v) { return $packBytes($nearestStep(v, -1.0, 127.0)); }
        uint $packUnorm2x16(vec2 v) { return $packShorts($nearestStep(v, 0.0, 65535.0)); }
        uint $packSnorm2x16(vec2 v) { return $packShorts($nearestStep(v, -1.0, 32767.0)); }
        uint $packHalf2x16(vec2 v) { return packHalf2x16($nearestHalf(v)); }
        vec4 $unpackUnorm4x8(uint p) { return $divide(vec4(uvec4(p) >> uvec4(0, 8, 16, 24) & 255u), vec4(255)); }
        vec2 $unpackUnorm2x16(uint p) { return $divide(vec2(p & 65535u, p >> 16), vec2(65535)); }
        vec4 $unpackSnorm4x8(uint p) {
            return max($divide(vec4(ivec4(p) << ivec4(24, 16, 8, 0) >> 24), vec4(127)), -1.0);
        }
        vec2 $unpackSnorm2x16(uint p) { return max($divide(vec2(ivec2(p) << ivec2(16, 0) >> 16), vec2(32767)), -1.0); }

        // As an image of so many bits a channel stores it, which leaves the driver nothing to round.
        vec4 $stored(vec4 colour, int bits) {
            if (bits == 8) return $nearestStep(colour, 0.0, 255.0) * 0.00392156886;
            if (bits == 16) return $nearestHalf(colour);
            return colour;
        }
        """
}

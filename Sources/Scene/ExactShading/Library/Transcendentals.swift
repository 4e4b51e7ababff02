/// Minimax polynomials, each good to a few ulps on its range. Outside its domain a function gives NaN, as it does on
/// desktop drivers.
extension FunctionLibrary {
    static let transcendentals = """
        // What is left of an angle after whole half turns. π is in three parts, so that the first products are exact.
        T $reduced(T x, out I flip) {
            T shifted = x * 0.318309873 + ROUNDER;
            T k = shifted - ROUNDER;
            T r = ((x - k * 3.140625) - k * 9.67502594e-4) - k * 1.509958e-7;
            flip = BITS(shifted) << 31;
            // Past 10⁷ or so, floats are further apart than half a turn.
            return mix(r, T(0), LESS(T(2), abs(r)));
        }
        T $sin(T x) {
            I flip;
            T r = $reduced(x, flip);
            T s = r * r;
            T wave = r + r * s * (-0.16666657 + s * (0.008333005 + s * (-0.0001980574 + s * 2.5981208e-6)));
            return FLOAT(BITS(wave) ^ flip);
        }
        T $cos(T x) {
            I flip;
            T r = $reduced(x, flip);
            T s = r * r;
            T wave = 1.0 + s * (-0.5 + s * (0.041666638 + s * (-0.0013888385 + s * (2.4760884e-5 - s * 2.6058686e-7))));
            return FLOAT(BITS(wave) ^ flip);
        }
        T $tan(T x) { return $divide($sin(x), $cos(x)); }

        T $atan(T y, T x) {
            T large = max(abs(x), abs(y));
            T t = mix($divide(min(abs(x), abs(y)), large), T(0), EQUAL(large, T(0)));
            T s = t * t;
            T tail = 0.09995456 + s * (-0.06060978 + s * (0.025035448 - s * 0.004909852));
            T angle = t + t * s * (-0.33332464 + s * (0.19975609 + s * (-0.14050376 + s * tail)));
            angle = mix(angle, HALF_PI - angle, LESS(abs(x), abs(y)));
            angle = mix(angle, PI - angle, LESS(x, T(0)));
            return mix(angle, -angle, LESS(y, T(0)));
        }
        T $atan(T x) { return $atan(x, T(1)); }
        // The dot product of two unit vectors may pass 1 by rounding alone, which is forgiven.
        T $acosOfSize(T x) {
            T a = mix(abs(x), min(abs(x), 1.0), LESS(abs(x), T(1.00001)));
            T tail = 0.031454775 + a * (-0.017982284 + a * (0.0073722126 - a * 0.0014782441));
            T rest = 1.0 - a;
            return $sqrt(rest) * (HALF_PI + a * (-0.2146005 + a * (0.08900717 + a * (-0.050356112 + a * tail))));
        }
        T $acos(T x) { T angle = $acosOfSize(x); return mix(angle, PI - angle, LESS(x, T(0))); }
        T $asin(T x) { T angle = HALF_PI - $acosOfSize(x); return mix(angle, -angle, LESS(x, T(0))); }

        T $exp2(T x) {
            T limited = min(max(x, -127.0), 128.0);
            T shifted = limited + ROUNDER;
            T f = limited - (shifted - ROUNDER);
            T tail = 0.009618437 + f * (0.0013398874 + f * 0.00015353362);
            T power = 1.0 + f * (0.6931472 + f * (0.24022648 + f * (0.055503324 + f * tail)));
            // 2ⁿ in two halves, since 2¹²⁸ itself is no float.
            I n = BITS(shifted) - 0x4B400000;
            T scaled = power * FLOAT((n >> 1) + 127 << 23) * FLOAT(n - (n >> 1) + 127 << 23);
            return mix(mix(scaled, T(0), LESS(x, T(-126))), x, $isnan(x));
        }
        T $log2(T x) {
            // x is (1 + f)·2ⁿ, with 1 + f from √½ to √2.
            I n = BITS(x) - 0x3F3504F3 >> 23;
            T f = FLOAT(BITS(x) - (n << 23)) - 1.0;
            T tail = 0.2879391 + f * (-0.23867568 + f * (0.21521226 + f * (-0.20893382 + f * 0.1292643)));
            T ordinary = T(n) + f * (1.442695 + f * (-0.7213472 + f * (0.48091027 + f * (-0.36071625 + f * tail))));
            T special = mix(sqrt(x), FLOAT(I(0xFF800000)), LESS(BITS(x) & 0x7FFFFFFF, I(0x00800000)));
            return mix(special, ordinary, $isOrdinary(x));
        }
        T $exp(T x) { T power = x * 1.44269502; return $exp2(power); }
        T $log(T x) { return $log2(x) * 0.693147182; }
        T $pow(T x, T y) { T power = y * $log2(x); return mix($exp2(power), T(1), EQUAL(y, T(0))); }
        // Drivers multiply out these constant exponents, whatever the sign of the base.
        T $pow1(T x, T y) { return x; }
        T $pow2(T x, T y) { return x * x; }
        T $pow3(T x, T y) { return x * x * x; }
        T $pow4(T x, T y) { return (x * x) * (x * x); }

        T $sinh(T x) { return ($exp(x) - $exp(-x)) * 0.5; }
        T $cosh(T x) { return ($exp(x) + $exp(-x)) * 0.5; }
        T $tanh(T x) {
            T twice = min(max(x, -10.0), 10.0) * 2.0;
            T e = $exp(twice), below = e - 1.0, above = e + 1.0;
            return $divide(below, above);
        }
        T $asinh(T x) { T size = $log(abs(x) + $sqrt(x * x + 1.0)); return mix(size, -size, LESS(x, T(0))); }
        T $acosh(T x) { return $log(x + $sqrt(x * x - 1.0)); }
        T $atanh(T x) { return $log($divide(1.0 + x, 1.0 - x)) * 0.5; }
        """
}

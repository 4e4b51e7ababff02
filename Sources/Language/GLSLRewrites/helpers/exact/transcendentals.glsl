// Minimax polynomials, each good to a few ulps on its range. Outside its domain a function gives NaN, as on desktop drivers.
#define PI 3.14159274
#define HALF_PI 1.57079637
// Adding 1.5·2²³ rounds to a whole number, and leaves it in the low bits.
#define ROUNDER 12582912.0

// What is left of an angle after whole half turns. π is in three parts, so that the first products are exact.
T _reduced(T x, out I flip) {
    T shifted = x * 0.318309873 + ROUNDER;
    T k = shifted - ROUNDER;
    T r = ((x - k * 3.140625) - k * 9.67502594e-4) - k * 1.509958e-7;
    flip = BITS(shifted) << 31;
    // Past 10⁷ or so, floats are further apart than half a turn.
    return mix(r, T(0), LESS(T(2), abs(r)));
}
T _sin(T x) {
    I flip;
    T r = _reduced(x, flip);
    T s = r * r;
    T wave = r + r * s * (-0.16666657 + s * (0.008333005 + s * (-0.0001980574 + s * 2.5981208e-6)));
    return FLOAT(BITS(wave) ^ flip);
}
T _cos(T x) {
    I flip;
    T r = _reduced(x, flip);
    T s = r * r;
    T wave = 1.0 + s * (-0.5 + s * (0.041666638 + s * (-0.0013888385 + s * (2.4760884e-5 - s * 2.6058686e-7))));
    return FLOAT(BITS(wave) ^ flip);
}
T _tan(T x) { return _divide(_sin(x), _cos(x)); }

T _atan(T y, T x) {
    T large = max(abs(x), abs(y));
    T t = mix(_divide(min(abs(x), abs(y)), large), T(0), EQUAL(large, T(0)));
    T s = t * t;
    T tail = 0.09995456 + s * (-0.06060978 + s * (0.025035448 - s * 0.004909852));
    T angle = t + t * s * (-0.33332464 + s * (0.19975609 + s * (-0.14050376 + s * tail)));
    angle = mix(angle, HALF_PI - angle, LESS(abs(x), abs(y)));
    angle = mix(angle, PI - angle, LESS(x, T(0)));
    return mix(angle, -angle, LESS(y, T(0)));
}
T _atan(T x) { return _atan(x, T(1)); }
// The dot product of two unit vectors may pass 1 by rounding alone, which is forgiven.
T _acosOfSize(T x) {
    T a = mix(abs(x), min(abs(x), 1.0), LESS(abs(x), T(1.00001)));
    T tail = 0.031454775 + a * (-0.017982284 + a * (0.0073722126 - a * 0.0014782441));
    T rest = 1.0 - a;
    return _sqrt(rest) * (HALF_PI + a * (-0.2146005 + a * (0.08900717 + a * (-0.050356112 + a * tail))));
}
T _acos(T x) { T angle = _acosOfSize(x); return mix(angle, PI - angle, LESS(x, T(0))); }
T _asin(T x) { T angle = HALF_PI - _acosOfSize(x); return mix(angle, -angle, LESS(x, T(0))); }

T _exp2(T x) {
    T limited = min(max(x, -127.0), 128.0);
    T shifted = limited + ROUNDER;
    T f = limited - (shifted - ROUNDER);
    T tail = 0.009618437 + f * (0.0013398874 + f * 0.00015353362);
    T power = 1.0 + f * (0.6931472 + f * (0.24022648 + f * (0.055503324 + f * tail)));
    T scaled = _scaled(power, BITS(shifted) - 0x4B400000);
    return mix(mix(scaled, T(0), LESS(x, T(-126))), x, _isnan(x));
}
T _log2(T x) {
    // x is (1 + f)·2ⁿ, with 1 + f from √½ to √2.
    I n = BITS(x) - 0x3F3504F3 >> 23;
    T f = FLOAT(BITS(x) - (n << 23)) - 1.0;
    T tail = 0.2879391 + f * (-0.23867568 + f * (0.21521226 + f * (-0.20893382 + f * 0.1292643)));
    T ordinary = T(n) + f * (1.442695 + f * (-0.7213472 + f * (0.48091027 + f * (-0.36071625 + f * tail))));
    T special = mix(sqrt(x), FLOAT(I(0xFF800000)), LESS(BITS(x) & 0x7FFFFFFF, I(0x00800000)));
    return mix(special, ordinary, _isOrdinary(x));
}
T _exp(T x) { T power = x * 1.44269502; return _exp2(power); }
T _log(T x) { return _log2(x) * 0.693147182; }
T _pow(T x, T y) { T power = y * _log2(x); return mix(_exp2(power), T(1), EQUAL(y, T(0))); }
// Drivers multiply out these constant exponents, whatever the sign of the base.
T _pow1(T x, T y) { return x; }
T _pow2(T x, T y) { return x * x; }
T _pow3(T x, T y) { return x * x * x; }
T _pow4(T x, T y) { return (x * x) * (x * x); }

T _sinh(T x) { return (_exp(x) - _exp(-x)) * 0.5; }
T _cosh(T x) { return (_exp(x) + _exp(-x)) * 0.5; }
T _tanh(T x) {
    T twice = min(max(x, -10.0), 10.0) * 2.0;
    T e = _exp(twice), below = e - 1.0, above = e + 1.0;
    return _divide(below, above);
}
T _asinh(T x) { T size = _log(abs(x) + _sqrt(x * x + 1.0)); return mix(size, -size, LESS(x, T(0))); }
T _acosh(T x) { return _log(x + _sqrt(x * x - 1.0)); }
T _atanh(T x) { return _log(_divide(1.0 + x, 1.0 - x)) * 0.5; }

// Metal's default arithmetic takes it that no value is NaN or infinite, makes tanh of two exponentials, and rounds halves
// away from zero.
B _isnan(T x) { return B(false); }
B _isinf(T x) { return B(false); }
T _tanh(T x) { T e = exp(2.0 * x); return (e - 1.0) / (e + 1.0); }
T _round(T x) { T whole = trunc(x); return whole + sign(x) * step(0.5, abs(x - whole)); }

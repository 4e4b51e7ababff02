// Curve 0 is linear. The rest come in threes, in, out and in-out, in the order of scene.json.

const float PI = 3.14159265;

float bounceOut(float t) {
    if (t < 4.0 / 11.0) return 121.0 / 16.0 * t * t;
    if (t < 8.0 / 11.0) return 363.0 / 40.0 * t * t - 99.0 / 10.0 * t + 17.0 / 5.0;
    if (t < 9.0 / 10.0) return 4356.0 / 361.0 * t * t - 35442.0 / 1805.0 * t + 16061.0 / 1805.0;
    return 54.0 / 5.0 * t * t - 513.0 / 25.0 * t + 268.0 / 25.0;
}

float easeIn(int shape, float t) {
    switch (shape) {
        case 0: return 1.0 - cos(0.5 * PI * t);
        case 1: return t * t;
        case 2: return t * t * t;
        case 3: return t * t * t * t;
        case 4: return t * t * t * t * t;
        case 5: return exp2(10.0 * (t - 1.0));
        case 6: return 1.0 - sqrt(max(0.0, 1.0 - t * t));
        case 7: return t * t * t - t * sin(PI * t);
        case 8: return sin(6.5 * PI * t) * exp2(10.0 * (t - 1.0));
        default: return 1.0 - bounceOut(1.0 - t);
    }
}

float ease(int curve, float t) {
    if (curve == 0 || t <= 0.0 || t >= 1.0) return clamp(t, 0.0, 1.0);
    int shape = (curve - 1) / 3, ends = (curve - 1) % 3;
    if (ends == 0) return easeIn(shape, t);
    if (ends == 1) return 1.0 - easeIn(shape, 1.0 - t);
    return t < 0.5 ? 0.5 * easeIn(shape, 2.0 * t) : 1.0 - 0.5 * easeIn(shape, 2.0 - 2.0 * t);
}

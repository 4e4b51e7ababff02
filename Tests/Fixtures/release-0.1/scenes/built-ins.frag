#version 330
// The low bits of each built-in function's result, a band for each.
uniform vec2 u_resolution;
out vec4 colour;

float result(int band, float x) {
    switch (band) {
    case 0: return cos(40.0 * x) + tan(x);
    case 1: return exp(3.0 * x) + log(x + 0.1);
    case 2: return pow(x + 0.5, 2.7) + inversesqrt(x + 0.2);
    case 3: return asin(x) + acos(0.3 * x) + atan(x, 0.7 - x);
    case 4: return tanh(2.0 * x) + sinh(x);
    case 5: return smoothstep(0.1, 0.9, x) + mix(0.3, 7.1, x) + mod(9.0 * x, 0.7);
    case 6: return length(refract(normalize(vec3(x, 1.0, -0.3)), vec3(0.0, -1.0, 0.0), 0.7) + x);
    case 7: return determinant(inverse(mat3(2.0, x, 0.1, 0.3, 1.5, x, x, 0.2, 3.0)));
    default: return float(uint(x * 4096.0) * 2654435761u >> 9) / 8388608.0;
    }
}

void main() {
    uint bits = floatBitsToUint(result(int(gl_FragCoord.y) / 2, gl_FragCoord.x / u_resolution.x));
    colour = vec4(uvec3(bits, bits >> 8, bits >> 16) & 255u, 255.0) / 255.0;
}

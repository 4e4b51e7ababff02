#version 330
// A Sierpinski-curve Julia set: z² + c/(2z²).

uniform vec2 u_resolution;
uniform float zoom;
uniform vec2 offset;
uniform int iterations;
uniform vec2 c;
uniform bool componentwise;

out vec4 colour;

#include "palettes.glsl"

// The point of the complex plane under this pixel. The imaginary axis grows downward.
vec2 point() {
    vec2 p = vec2(gl_FragCoord.x, u_resolution.y - gl_FragCoord.y) / u_resolution;
    return (2.0 * (offset + p / zoom) - vec2(1.0, 1.0)) * vec2(u_resolution.x / u_resolution.y, 1.0);
}

vec2 times(vec2 a, vec2 b) {
    return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

vec3 bands(float n) {
    return clamp(vec3(sin(n / 3.0), cos(n / 6.0), cos(n / 12.0 + 0.785)), 0.0, 1.0);
}

vec2 next(vec2 z) {
    vec2 s = times(z, z);
    // Near the pole at 0 the point is thrown far away. The floor keeps that finite.
    if (dot(s, s) < 1e-18) s = vec2(1e-9, 0.0);
    vec2 reciprocal = vec2(s.x, -s.y) / dot(s, s);
    return s + 0.5 * (componentwise ? c * times(reciprocal, reciprocal) : times(c, reciprocal));
}

void main() {
    vec2 z = point();
    int n = 0;
    for (; n < iterations; n++) {
        z = next(z);
        if (dot(z, z) > 4.0) break;
    }
    colour = vec4(n < iterations ? bands(float(n)) : vec3(0.0), 1.0);
    if (palette == 0 || n >= iterations) return;
    for (int more = 0; more < 6 && dot(z, z) < 1e4; more++, n++) z = next(z);
    colour.rgb = gradient(fractionalSteps(n, z));
}

#version 330
// A Julia set whose orbits are caught by a picture.

uniform vec2 u_resolution;
uniform float zoom;
uniform vec2 offset;
uniform int iterations;
uniform vec2 c;
uniform sampler2D image;

out vec4 colour;

// The point of the complex plane under this pixel. The imaginary axis grows downward.
vec2 point() {
    vec2 p = vec2(gl_FragCoord.x, u_resolution.y - gl_FragCoord.y) / u_resolution;
    return (2.0 * (offset + p / zoom) - vec2(1.0, 1.0)) * vec2(u_resolution.x / u_resolution.y, 1.0);
}

vec2 times(vec2 a, vec2 b) {
    return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

vec4 trap(vec2 z) {
    bool isInside = min(z.x, z.y) >= 0.01 && max(z.x, z.y) <= 0.99;
    return isInside ? textureLod(image, z, 0.0) : vec4(0.0);
}

void main() {
    vec2 z = point();
    vec4 caught = vec4(0.0);
    int n = 0;
    for (; n < iterations; n++) {
        z = times(z, z) + c;
        caught = trap(z);
        if (caught.a > 0.1 || dot(z, z) > 4.0) break;
    }
    colour = vec4(caught.a > 0.1 ? caught.rgb : vec3(float(n) / 80.0), 1.0);
}

#version 450
// One of each construct.
#define TWICE(x) ((x) + \
                  (x))
#if 0
not GLSL at all @
#endif
precision highp float;
struct Light { vec3 place; float power[2]; };
layout(std430, binding = 0) buffer Cells { uint counts[]; };
uniform Light light; /* naïve */
uniform sampler2D image;
layout(location = 0) out vec4 colour;
const int[2] steps = int[](1, 2);

float shade(in vec3, out bool);
float shade(int n) { return float(n); }

float shade(in vec3 p, out bool isLit) {
    isLit = !(p.x < 0.0) && p.y >= -1.0 ^^ false;
    return isLit ? dot(p, light.place) * light.power[1] : 0.0;
}

void main() {
    mat2x3 turn = {vec3(1), {0.0, 1.0, 0.0}};
    bool isLit;
    for (int i = 0; i < steps.length(); i++, turn *= 2) {
        int steps = i << 1 | 1;
        if (steps % 2 == 0) continue; else if (steps > 9) break;
    }
    do { --turn[0].x; } while (false);
    while (bool more = counts[0] > 1u) discard;
    switch (steps[0]) { case 1: default: ; }
    colour = texture(image, gl_FragCoord.xy) + TWICE(shade(turn * vec2(1), isLit)) / shade(2);
}

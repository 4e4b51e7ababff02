#version 450
// Every type of uniform, under names that Swift or Metal has a use for. Each band of the picture shows some of them.
struct Light { vec3 glow; float falls[2]; };

uniform vec2 u_resolution;
uniform float self;
uniform int repeat, seed;
uniform uint mask;
uniform ivec2 cells;
uniform bool size;
uniform vec4 tint;
uniform mat2 turn;
uniform bvec2 flags = bvec2(false, true);
uniform vec3 position = vec3(0.9, 0.1, 0.5);
uniform float new[3] = float[](0.2, 0.5, 0.8);
uniform vec2 points[2] = vec2[](vec2(0.1, 0.9), vec2(0.6, 0.3));
uniform mat3 mixer = mat3(0.1, 0.2, 0.3, 0.6, 0.5, 0.4, 0.0, 0.9, 0.1);
uniform Light lights[2] = Light[](Light(vec3(1, 0, 0.5), float[](0.1, 0.2)), Light(vec3(0, 1, 0.3), float[](0.7, 0.9)));
in vec2 v_texcoord;
out vec4 colour;

float twice = 2.0 * self;

vec3 shine(Light light) { return light.glow * light.falls[1]; }

vec3 cut(vec2 p) {
    if (p.x > 0.5) discard;
    return position;
}

void main() {
    vec2 p = v_texcoord;
    int side = int(2.0 * p.x);
    colour.a = 1.0;
    switch (int(9.0 * gl_FragCoord.y / u_resolution.y)) {
    case 0: colour.rgb = vec3(twice, repeat / 4.0, size); break;
    case 1: colour.rgb = vec3(seed == -123456789, mask == 4000000001u, 0.5); break;
    case 2: colour.rgb = vec3(vec2(cells) / 8.0, flags[side]); break;
    case 3: colour = tint; break;
    case 4: colour.rgb = vec3(turn * p, new[int(3.0 * p.x)]); break;
    case 5: colour.rgb = mixer * vec3(points[side], p.x); break;
    case 6: colour.rgb = shine(lights[side]); break;
    case 7: colour.rgb = cut(p); break;
    default: colour.rgb = vec3(p, 0.0);
    }
}

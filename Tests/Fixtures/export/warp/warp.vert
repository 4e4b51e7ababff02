#version 330
uniform int shape;
uniform float amount;
uniform float u_time;
in vec2 a_position;
in vec2 a_texcoord;
out vec2 v_texcoord;
out float v_shade;

vec2 turned(vec2 p, float angle) { return mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * p; }

void main() {
    vec2 p = a_position;
    vec4 place = vec4(0.8 * p + 0.11 * amount * sin(4.0 * p.yx), 0.0, 1.0);
    if (shape == 1) place.xy = turned(0.9 * p, amount * max(0.0, 1.0 - dot(p, p)));
    // In perspective, and through the far plane.
    if (shape == 2) place = vec4(0.71 * p, 2.1 * p.y, 1.0 + 0.6 * amount * p.y);
    if (shape == 3) place.xy = turned(0.4 * p, 2.5 * amount) + 0.3;
    if (shape == 4) place.xy = turned(vec2(0.0, 0.7 + 0.2 * p.y), -1.5 * amount * p.x) - vec2(0.0, 0.3);
    if (shape == 5 || (shape == 6 && u_time > 50.0)) place.xy = vec2(0.9 * sin(2.6 * amount * p.x), 0.83 * p.y);
    if (shape == 7) place.xy = turned(p, amount * (1.0 - smoothstep(0.0, 1.0, length(p))));
    gl_Position = place;
    v_texcoord = a_texcoord;
    v_shade = p.x * p.y;
}

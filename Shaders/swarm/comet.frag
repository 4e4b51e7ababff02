#version 450

in vec2 v_place;
flat in float v_tail;
flat in vec3 v_colour;
out vec4 colour;

void main() {
    float behind = clamp(-v_place.x / v_tail, 0.0, 1.0);
    vec2 offset = vec2(v_place.x + behind * v_tail, v_place.y);
    float glow = max(0.0, 1.0 - dot(offset, offset) / 4.0);
    float core = max(0.0, 1.0 - dot(v_place, v_place));
    colour = vec4(mix(v_colour, vec3(1.0), 0.55 * core * core), glow * glow * glow * (1.0 - behind) * (1.0 - behind));
}

#version 450

uniform sampler2D image;

in vec2 v_place;
flat in float v_side;
out vec4 colour;

void main() {
    colour = texture(image, 0.5 + v_place / v_side);
    colour.a *= clamp(0.5 * v_side - max(abs(v_place.x), abs(v_place.y)) + 0.5, 0.0, 1.0);
}

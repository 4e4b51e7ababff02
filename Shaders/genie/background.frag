#version 330
uniform sampler2D background;
in vec2 v_texcoord;
out vec4 colour;

void main() {
    colour = texture(background, v_texcoord);
}

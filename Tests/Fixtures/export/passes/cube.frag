#version 330
// The varyings come in another order than the vertex shader's.
uniform sampler2D paint;
in vec3 normal;
in vec2 uv;
in mat2 spin;
out vec4 colour;

void main() {
    colour = vec4(0.3 * abs(normal) + texture(paint, uv).rgb * spin[0].x, 0.8);
}

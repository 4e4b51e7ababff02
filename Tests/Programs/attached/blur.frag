uniform sampler2D image;
in vec2 uv;
out vec4 colour;

void main() {
    colour = vec4(0.0);
    for (int i = -2; i <= 2; i++) colour += 0.2 * texture(image, uv + vec2(float(i) / 32.0, 0.0));
}

in vec2 uv;
out vec4 colour;

void main() {
    float glow = pow(length(uv - 0.5) - 0.1, 2.2);
    colour = vec4(vec3(4.0 * glow), 1.0);
}

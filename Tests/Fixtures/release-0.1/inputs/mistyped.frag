void main() {
    vec3 a = vec2(1.0);
}

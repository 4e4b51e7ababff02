// Browsers draw this as (0, 1, 0), and so must an export.
struct Ray { vec3 from; float reach[2]; };
Ray ray;
void add(out float total) { total += 1.0; }

void main() {
    float green = 5.0;
    add(green);
    float red;
    for (int i = 0; i < 3; i++) {
        float fresh;
        red += fresh;
        fresh = 1.0;
    }
    gl_FragColor = vec4(red, green / 2.0 + 0.5 * float(green == 1.0), ray.from.x + ray.reach[1], 1.0);
}

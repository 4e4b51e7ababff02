// Costly per pixel, with calls and loops that diverge, so that it measures shading.
uniform vec2 u_resolution;
uniform float u_time;

float rock(vec3 p) {
    float wall = 1.6 - abs(p.x + sin(0.3 * p.z)) + 0.25 * p.y, size = 0.3;
    vec3 q = p;
    for (int layer = 0; layer < 4; layer++) {
        wall += size * cos(q.y + sin(q.z)) * cos(q.x);
        q = 1.9 * q.yzx + 1.0;
        size *= 0.42;
    }
    return min(wall, p.y + 1.2);
}

void main() {
    vec3 ray = normalize(vec3(gl_FragCoord.xy - 0.5 * u_resolution, 0.8 * u_resolution.y));
    vec3 p = vec3(-sin(0.3 * u_time), 0.0, u_time);
    float depth = 0.0;
    for (int stride = 0; stride < 100 && depth < 30.0; stride++) {
        float gap = 0.7 * rock(p);
        if (gap < 0.002 * depth) break;
        p += gap * ray;
        depth += gap;
    }
    float light = clamp(0.3 + 6.0 * (rock(p + vec3(0.04, 0.08, -0.04)) - rock(p)), 0.0, 1.0);
    gl_FragColor = vec4(mix(light * vec3(1.0, 0.55, 0.3), vec3(0.7, 0.8, 0.95), 1.0 - exp(-0.06 * depth)), 1.0);
}

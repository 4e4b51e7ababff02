#version 330
// The default picture of genie: an application window that shows a dusk landscape. tools/docs/pictures renders it.
uniform vec2 u_resolution;
out vec4 colour;

float inside(float distance) {
    return clamp(0.5 - distance * u_resolution.y, 0.0, 1.0);
}

float box(vec2 p, vec2 centre, vec2 reach, float corner) {
    vec2 d = abs(p - centre) - reach + corner;
    return length(max(d, 0.0)) + min(max(d.x, d.y), 0.0) - corner;
}

vec3 landscape(vec2 p) {
    vec3 sky = mix(vec3(1.0, 0.62, 0.36), vec3(0.75, 0.3, 0.5), smoothstep(0.4, 0.68, p.y));
    sky = mix(sky, vec3(0.2, 0.15, 0.42), smoothstep(0.6, 0.98, p.y));
    vec3 paint = mix(sky, vec3(1.0, 0.93, 0.72), inside(length(p - vec2(1.25, 0.58)) - 0.11));
    for (int ridge = 0; ridge < 5; ridge++) {
        float near = float(ridge) / 4.0, height = 0.5 - 0.36 * near;
        for (float k = 1.0; k < 20.0; k *= 2.13) {
            height += 0.16 / k * (abs(fract(p.x * k * (1.1 - 0.4 * near) + k * 0.37 + near * 2.7) - 0.5) - 0.25) * 2.0;
        }
        vec3 rock = mix(vec3(0.78, 0.36, 0.48), vec3(0.07, 0.07, 0.2), sqrt(near));
        paint = mix(paint, rock, inside(0.8 * (p.y - height)));
    }
    return paint;
}

void main() {
    vec2 p = gl_FragCoord.xy / u_resolution.y;
    vec3 paint = p.x < 0.36 ? vec3(0.13, 0.14, 0.19) : landscape(p);
    paint = mix(paint, vec3(0.25, 0.3, 0.5), inside(box(p, vec2(0.18, 0.76), vec2(0.16, 0.032), 0.014)));
    for (int row = 0; row < 8; row++) {
        float y = 0.84 - 0.08 * float(row), reach = 0.085 + 0.02 * sin(2.4 * float(row));
        vec3 icon = 0.65 + 0.3 * cos(0.8 * float(row) + vec3(0.0, 2.0, 4.0));
        paint = mix(paint, icon, inside(box(p, vec2(0.06, y), vec2(0.018), 0.006)));
        paint = mix(paint, vec3(0.62, 0.65, 0.75), inside(box(p, vec2(0.1 + reach, y), vec2(reach, 0.007), 0.007)));
    }
    if (p.y > 0.92) paint = vec3(0.19, 0.2, 0.26);
    paint = mix(paint, vec3(0.12, 0.13, 0.17), inside(box(p, vec2(0.89, 0.96), vec2(0.3, 0.022), 0.022)));
    const vec3 lights[3] = vec3[](vec3(0.96, 0.4, 0.38), vec3(0.98, 0.75, 0.25), vec3(0.3, 0.8, 0.4));
    for (int i = 0; i < 3; i++) paint = mix(paint, lights[i], inside(length(p - vec2(0.05 + 0.05 * float(i), 0.96)) - 0.015));
    colour = vec4(paint, 1.0);
}

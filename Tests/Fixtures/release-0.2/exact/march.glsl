struct Hit { float distance; int steps; };

float field(vec3 p) { return min(length(p) - 1.0, p.y + 1.0 + 0.1 * sin(3.0 * p.x + iTime)); }

void march(vec3 from, vec3 ray, out Hit hit) {
    for (hit.steps = 0; hit.steps < 40; hit.steps++) {
        float gap = field(from + hit.distance * ray);
        if (gap < 1e-3) return;
        hit.distance += gap;
    }
}

void mainImage(out vec4 O, vec2 U) {
    Hit hit;
    march(vec3(0, 0, -3), normalize(vec3((2. * U - iResolution.xy) / iResolution.y, 1.5)), hit);
    O.rgb += vec3(fract(hit.distance * 50.), float(hit.steps) / 40., fwidth(hit.distance));
    O.rgb *= texture(iChannel0, U / 9.).rgb;
}

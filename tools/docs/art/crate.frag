// The default picture of `crates`: planks, a brace, a frame and nails.
uniform vec2 u_resolution;

vec3 plank(vec2 p, float seed, float toEdge) {
    float grain = sin(70.0 * p.y + 3.0 * sin(4.0 * p.x + 9.0 * seed) + 2.0 * sin(23.0 * p.y + seed));
    return vec3(0.84, 0.6, 0.32) * (0.92 + 0.05 * grain + 0.07 * sin(17.0 * seed)) * (0.5 + 0.5 * smoothstep(0.0, 0.04, toEdge));
}

void main() {
    vec2 p = 2.0 * gl_FragCoord.xy / u_resolution - 1.0, a = abs(p);
    float outward = max(a.x, a.y), brace = abs(p.x - p.y) * 0.7071;
    vec3 colour = 0.72 * plank(p.yx, floor(p.x / 0.37), 0.37 * (0.5 - abs(fract(p.x / 0.37) - 0.5)));
    colour *= 0.55 + 0.45 * smoothstep(0.0, 0.12, min(0.74 - outward, brace - 0.14));
    if (brace < 0.14) colour = 0.93 * plank(vec2(p.x + p.y, p.x - p.y) * 0.7071, 7.0, min(0.14 - brace, 0.74 - outward));
    if (outward > 0.74) colour = plank(a.y > 0.74 ? p : p.yx, a.y > 0.74 ? 3.0 : 5.0, min(1.0 - outward, min(outward - 0.74, abs(a.y - 0.74))));
    gl_FragColor = vec4(mix(vec3(0.25, 0.24, 0.26), colour, smoothstep(0.035, 0.055, length(a - 0.87))), 1.0);
}

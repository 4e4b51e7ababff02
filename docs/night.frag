// A night sky, written as many shaders are. It draws another picture on each GPU.

float hash(vec2 p) { return fract(sin(dot(p, vec2(127.1, 311.7))) * 43758.5453); }

float noise(vec2 p) {
    vec2 cell = floor(p), f = smoothstep(0.0, 1.0, fract(p));
    float below = mix(hash(cell), hash(cell + vec2(1, 0)), f.x);
    float above = mix(hash(cell + vec2(0, 1)), hash(cell + 1.0), f.x);
    return mix(below, above, f.y);
}

float clouds(vec2 p) {
    float sum = 0.0;
    for (float scale = 1.0; scale < 40.0; scale *= 2.0) sum += 0.5 * noise(p * scale) / scale;
    return sum;
}

void mainImage(out vec4 colour, vec2 pixel) {
    vec2 p = pixel / iResolution.y + vec2(0.02 * iTime, 0.0);
    vec3 sky = mix(vec3(1.0, 0.55, 0.3), vec3(0.03, 0.05, 0.2), sqrt(p.y));
    sky += smoothstep(0.45, 0.85, clouds(p * vec2(2.0, 4.0))) * p.y * vec3(0.7, 0.4, 0.6);
    sky += step(0.96, hash(floor(p * 30.0))) * p.y * exp(-9.0 * length(fract(p * 30.0) - 0.5)) * 4.0;
    for (float ridge = 1.0; ridge < 4.0; ridge++) {
        float height = 0.35 - 0.15 * ridge + 0.4 * clouds(vec2(p.x * 2.0, 9.0 * ridge));
        sky = mix(vec3(0.3, 0.18, 0.35) / (ridge * ridge), sky, smoothstep(0.0, 0.005, p.y - height));
    }
    colour = vec4(sky, 1.0);
}

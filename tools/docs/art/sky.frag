// One face of the sky of `mirror-cube`: dusk and dawn over a plain whose hue turns with the compass.
// y is up here, and faces count right, left, top, bottom, front, back.
uniform vec2 u_resolution;
uniform int face;

vec3 sky(vec3 d) {
    float bearing = atan(d.x, -d.z);
    vec3 colour = mix(vec3(1.0, 0.62, 0.38), vec3(0.55, 0.3, 0.62), smoothstep(0.0, 0.3, d.y));
    colour = mix(colour, vec3(0.1, 0.14, 0.42), smoothstep(0.15, 0.85, d.y));
    // The sky turns to dawn behind, so that a mirror never shows the colour around it.
    vec3 dawn = mix(vec3(0.95, 0.98, 0.75), vec3(0.1, 0.55, 0.75), smoothstep(0.0, 0.5, d.y));
    colour = mix(colour, dawn, smoothstep(-0.35, 0.5, dot(d.xz, vec2(-0.8, 0.6))));
    float wisps = sin(26.0 * d.y + 2.0 * sin(3.0 * bearing) + sin(7.0 * bearing + 9.0 * d.y));
    colour = mix(colour, vec3(1.0, 0.78, 0.72), 0.4 * smoothstep(0.55, 1.0, wisps) * smoothstep(0.75, 0.2, d.y));

    float sun = distance(d, normalize(vec3(-0.5, 0.24, -1.0)));
    colour += vec3(1.0, 0.6, 0.25) * 0.6 * exp(-5.0 * sun);
    if (sun < 0.13) colour = vec3(1.0, 0.96, 0.78);
    vec3 toPlanet = (d - normalize(vec3(0.7, 0.55, 0.6))) / 0.25;
    if (length(toPlanet) < 1.0) colour = mix(vec3(0.2, 0.75, 0.8), vec3(0.85, 1.0, 0.9), 0.5 + 0.5 * sin(11.0 * toPlanet.y + 3.0 * toPlanet.x)) * (0.7 - 0.35 * toPlanet.x);
    vec3 moon = normalize(vec3(-1.0, 0.6, 0.45));
    if (distance(d, moon) < 0.15 && distance(d, normalize(moon + vec3(0.0, 0.05, 0.09))) > 0.14) colour = vec3(0.95, 0.95, 1.0);
    vec3 cell = floor(d * 22.0);
    float luck = fract(sin(dot(cell, vec3(12.9, 78.2, 37.7))) * 437.58);
    if (d.y > 0.4 && luck > 0.6 && distance(d * 22.0, cell + 0.5) < 0.11 && length(toPlanet) > 1.0) colour = vec3(1.0);

    for (float ridge = 0.0; ridge < 3.0; ridge++) {
        float peaks = abs(fract(bearing / 6.2831853 * (7.0 + 4.0 * ridge) + 0.3 * ridge) - 0.5);
        float height = (0.2 - 0.055 * ridge) * (0.25 + 1.3 * peaks) * (0.75 + 0.25 * sin(2.0 * bearing + 2.0 * ridge)) + 0.006 * sin(41.0 * bearing);
        if (d.y < height) colour = mix(vec3(0.62, 0.33, 0.5), vec3(0.17, 0.1, 0.3), ridge / 2.0);
    }
    return colour;
}

vec3 ground(vec3 d) {
    vec2 p = 1.6 * d.xz / -d.y, tile = abs(fract(p) - 0.5);
    vec2 middle = floor(p) + 0.5;
    vec3 hue = 0.55 + 0.45 * cos(atan(middle.x, -middle.y) + vec3(3.3, 1.6, 0.1));
    vec3 colour = hue * (mod(floor(p.x) + floor(p.y), 2.0) < 1.0 ? 0.3 : 0.72);
    colour = mix(colour, 0.6 + 0.4 * hue, 0.8 * smoothstep(0.47, 0.495, max(tile.x, tile.y)));
    return mix(colour, vec3(0.17, 0.1, 0.3), smoothstep(-0.3, -0.02, d.y));
}

void main() {
    vec3 sum = vec3(0.0);
    for (int i = 0; i < 16; i++) {
        vec2 p = 2.0 * (floor(gl_FragCoord.xy) + (vec2(i % 4, i / 4) + 0.5) / 4.0) / u_resolution - 1.0;
        vec3 d = normalize(vec3[](vec3(1, p.y, p.x), vec3(-1, p.y, -p.x), vec3(p.x, 1, p.y), vec3(p.x, -1, -p.y), vec3(-p.x, p.y, 1), vec3(p, -1))[face]);
        sum += min(d.y < 0.0 ? ground(d) : sky(d), 1.0);
    }
    gl_FragColor = vec4(sum / 16.0, 1.0);
}

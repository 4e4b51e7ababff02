// The default sprite of `bounce`: a five-pointed star with facets.
uniform vec2 u_resolution;

void main() {
    vec2 p = 2.0 * gl_FragCoord.xy / u_resolution - vec2(1.0, 0.93);
    float sector = 6.2831853 / 5.0, turned = mod(atan(p.x, p.y) + 0.5 * sector, sector) - 0.5 * sector;
    vec2 q = length(p) * vec2(abs(sin(turned)), cos(turned));
    float inside = -dot(q - vec2(0.0, 1.0), normalize(vec2(0.9, 0.39)));
    vec3 gold = turned > 0.0 ? vec3(1.0, 0.66, 0.1) : vec3(1.0, 0.87, 0.3);
    gl_FragColor = vec4(mix(gold, vec3(1.0, 0.98, 0.8), 0.6 * exp(-9.0 * dot(p, p))), clamp(0.5 * inside * u_resolution.y, 0.0, 1.0));
}

uniform vec2 u_resolution;
uniform float u_time;
uniform float gain; // = 1

void main() {
    vec2 p = gl_FragCoord.xy / u_resolution;
    float grain = fract(sin(dot(p, vec2(91.3, 47.1))) * 9137.7);
    gl_FragColor = vec4(gain * vec3(0.5 + 0.5 * cos(30.0 * length(p) - u_time), pow(p.x, 2.2), grain), 1.0);
}

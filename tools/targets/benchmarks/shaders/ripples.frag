// Cheap per pixel and different in every frame, so that recording it measures read-back and encoding.
uniform vec2 u_resolution;
uniform float u_time;

void main() {
    vec2 p = gl_FragCoord.xy / u_resolution.y;
    vec2 left = vec2(0.5 + 0.3 * sin(u_time), 0.5), right = vec2(1.3, 0.5 + 0.3 * cos(0.8 * u_time));
    float height = cos(16.0 * distance(p, left) - 2.0 * u_time) + cos(11.0 * distance(p, right) - u_time);
    gl_FragColor = vec4(0.5 + 0.5 * sin(2.2 * height + vec3(0.3, 1.9, 3.7)), 1.0);
}

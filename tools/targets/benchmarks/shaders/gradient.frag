// A small shader that moves, so that reloading it measures the host and the driver's fixed costs.
uniform vec2 u_resolution;
uniform float u_time;

void main() {
    gl_FragColor = vec4(gl_FragCoord.xy / u_resolution, fract(u_time), 1.0);
}

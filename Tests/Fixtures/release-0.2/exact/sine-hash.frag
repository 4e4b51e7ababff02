// Any change to the engine's sine, dot product or order of operations scrambles this picture.
uniform float u_time;

float hash(vec2 p) { return fract(sin(dot(p, vec2(17.23, 61.79)) + u_time) * 39217.731); }

void main() {
    vec2 cell = gl_FragCoord.xy;
    gl_FragColor = vec4(hash(cell), hash(cell * 1e3), hash(cell.yx * 0.01), 1.0);
}

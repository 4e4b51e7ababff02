uniform vec2 u_resolution;
uniform vec3 tint; // = #ff8000
uniform float power; // = 2

void main() {
    vec2 p = 2.0 * gl_FragCoord.xy / u_resolution - 1.0;
    gl_FragColor = vec4(tint * pow(max(1.0 - length(p), 0.0), power), 1.0);
}

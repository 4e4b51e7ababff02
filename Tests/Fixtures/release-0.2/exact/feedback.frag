uniform sampler2D backbuffer;
uniform vec2 resolution;
uniform float time;

void main() {
    vec2 uv = gl_FragCoord.xy / resolution;
    float spot = step(distance(uv, vec2(time, 0.5)), 0.2);
    gl_FragColor = vec4(spot, 0.9 * texture2D(backbuffer, uv + vec2(0.0, 0.06)).rg, 1.0);
}

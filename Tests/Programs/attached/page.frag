uniform vec3 tint;
uniform float unused, time;
varying vec2 uv;

void main() {
    gl_FragColor = vec4(tint, 1.0);
    if (uv.y < 0.5) gl_FragColor.rg = vec2(time, uv.x);
}

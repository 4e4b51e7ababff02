uniform vec3 tint;
uniform float unused, time;
const float strength = 1.0;
in vec2 uv;
out vec4 colour;

void main() {
    colour = vec4(strength * tint, 1.0);
    if (uv.y < 0.5) colour.rg = vec2(time, uv.x);
}

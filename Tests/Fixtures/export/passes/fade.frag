uniform sampler2D before;
uniform float u_time;
in vec2 v_texcoord;
out vec3 colour;

void main() {
    vec4 old = texture(before, v_texcoord.yx);
    colour = 0.5 * old.rgb * old.a + 0.2 * vec3(v_texcoord, u_time);
}

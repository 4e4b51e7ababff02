#version 330

uniform sampler2D right, left, top, bottom, front, back;
uniform vec3 gain;

in vec2 v_texcoord;
flat in int v_face;
out vec4 colour;

void main() {
    vec4 face;
    switch (v_face) {
        case 0: face = textureLod(right, v_texcoord, 0.0); break;
        case 1: face = textureLod(left, v_texcoord, 0.0); break;
        case 2: face = textureLod(top, v_texcoord, 0.0); break;
        case 3: face = textureLod(bottom, v_texcoord, 0.0); break;
        case 4: face = textureLod(front, v_texcoord, 0.0); break;
        default: face = textureLod(back, v_texcoord, 0.0);
    }
    colour = vec4(gain * face.rgb * face.a, 1.0);
}

#version 330

flat in int v_face;
out vec4 colour;

const vec3 colours[6] = vec3[](vec3(1, 1, 0), vec3(0, 1, 0), vec3(0, 1, 1), vec3(0.5), vec3(0, 0, 1), vec3(1, 0, 0));

void main() {
    colour = vec4(colours[v_face], 1.0);
}

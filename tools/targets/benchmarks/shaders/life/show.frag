#version 450

uniform usampler2D cells;
out vec4 colour;

void main() {
    colour = vec4(vec3(texelFetch(cells, ivec2(gl_FragCoord.xy) & 1023, 0).x), 1.0);
}

#version 450

uniform sampler2D blurred;
out vec4 colour;

void main() {
    colour = texelFetch(blurred, ivec2(gl_FragCoord.xy), 0);
}

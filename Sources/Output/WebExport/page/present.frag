#version 300 es
uniform highp sampler2D image;
out highp vec4 colour;
void main() { colour = texelFetch(image, ivec2(gl_FragCoord.xy), 0); }

#version 450 compatibility
in vec2 uv; out vec4 colour; void main() { colour = vec4(uv, 0.5, 0.6); }
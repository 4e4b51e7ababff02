#version 100
void main() { float x = 1; gl_FragColor = vec4(x); }

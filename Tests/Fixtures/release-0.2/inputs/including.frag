#include "shade.glsl"
void main() { gl_FragColor = vec4(SHADE * LEVEL); }

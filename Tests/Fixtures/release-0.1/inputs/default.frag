uniform float k; // = one
void main() { gl_FragColor = vec4(k); }

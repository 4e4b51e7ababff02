readonly buffer total { uint sum; };
void main() { gl_FragColor = vec4(sum) / 255.0; }

varying vec3 odd;
void main() { gl_FragColor = odd.xyzz; }

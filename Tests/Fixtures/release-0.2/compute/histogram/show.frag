readonly buffer bins { uint bin[]; };
void main() { gl_FragColor = vec4(vec3(float(bin[int(gl_FragCoord.x)]) / gl_FragCoord.y / 4.0), 1.0); }

uniform float k; // = 1 in 0..2
void main() { gl_FragColor = vec4(k * gl_FragCoord.xy / 8.0, 0.0, 1.0); }

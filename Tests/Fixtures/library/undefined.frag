void main() { gl_FragColor = vec4(vec3(sqrt(-gl_FragCoord.x)), 1.0); }

void main() {
    gl_FragColor = vec4(missing);
}

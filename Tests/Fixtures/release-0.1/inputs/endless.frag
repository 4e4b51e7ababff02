void main() {
    float x = 0.0;
    while (gl_FragCoord.x > 0.0) x++;
    gl_FragColor = vec4(x);
}

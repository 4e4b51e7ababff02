void main() {
    float x = gl_FragCoord.x - 4.0;
    for (int i = 0; i < 2; i++) x = abs(x) * sign(x);
    gl_FragColor = vec4(pow(x, 1.5));
}

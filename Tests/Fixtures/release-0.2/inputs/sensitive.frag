void main() {
    gl_FragColor = vec4(fract(sin(dot(gl_FragCoord.xy, vec2(17.23, 61.79))) * 39217.731));
}

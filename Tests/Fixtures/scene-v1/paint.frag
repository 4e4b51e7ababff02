uniform vec3 colour;
uniform sampler2D picture;

void main() {
    gl_FragColor = VALUE;
}

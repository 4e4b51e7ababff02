#iUniform float gain = 0.25 in { 0.0, 1.0 }
#iUniform vec3 tint = vec3(0.0)
void mainImage(out vec4 colour, vec2 pixel) {
    float heard = texelFetch(iChannel0, ivec2(pixel.x * 8.0, 1), 0).r;
    colour = vec4(gain, fract(iTime), heard, 1.0) + vec4(tint, 0.0) * step(4.0, pixel.y);
}

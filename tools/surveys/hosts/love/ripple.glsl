uniform float time;

vec4 effect(vec4 colour, Image picture, vec2 uv, vec2 pixel) {
    uv.x += 0.01 * sin(30.0 * uv.y + 4.0 * time);
    float brightness = 1.0;
    return colour * vec4(brightness * Texel(picture, uv).rgb, 1.0);
}

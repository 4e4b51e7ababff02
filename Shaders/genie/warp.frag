#version 330
uniform vec2 u_resolution;
uniform sampler2D image;
uniform sampler2D background;
in vec2 v_texcoord;
in float v_overshoot;
out vec4 colour;

void main() {
    vec4 front = texture(image, v_texcoord);
    vec4 behind = texture(background, gl_FragCoord.xy / u_resolution);
    // Left alone, the funnel would open again behind a gather point inside the frame.
    if (v_overshoot > 0.0) discard;

    // Blending cannot do "over" with straight alpha on both sides.
    float alpha = front.a + behind.a * (1.0 - front.a);
    vec3 sum = front.rgb * front.a + behind.rgb * behind.a * (1.0 - front.a);
    colour = alpha > 0.0 ? vec4(sum / alpha, alpha) : vec4(0.0);
}

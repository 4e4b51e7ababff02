vec2 mainSound(int sample, float time) { return vec2(sin(2764.6 * time)); }
void mainImage(out vec4 colour, vec2 pixel) { colour = vec4(1); }

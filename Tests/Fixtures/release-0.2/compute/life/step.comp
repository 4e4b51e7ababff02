layout(local_size_x = 8, local_size_y = 6) in;
layout(rgba32f) uniform image2D cells;
void main() {
    ivec2 place = ivec2(gl_GlobalInvocationID.xy);
    vec4 old = imageLoad(cells, place);
    imageStore(cells, place, fract(0.9 * old.yzxw + vec4(vec2(place) / 97.0, 0.03, 0.0)));
}

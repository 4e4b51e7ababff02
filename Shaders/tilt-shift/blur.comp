#version 450
// A Gaussian blur that grows away from a band of focus. A work group looks each pixel of its tile up once, into shared
// memory, then blurs the rows there, and then the columns. Take either barrier out, and `twinshade lint` names the race.

const int SIDE = 16, REACH = 8, SPAN = SIDE + 2 * REACH;

layout(local_size_x = SIDE, local_size_y = SIDE) in;

uniform sampler2D image;
layout(rgba16f) writeonly uniform image2D blurred;
uniform vec2 u_resolution;
uniform float u_time, focus, sweep, blur;

shared vec3 tile[SPAN][SPAN];
shared vec3 rows[SPAN][SIDE];

// The picture covers the frame, on a dark ground.
vec3 picture(ivec2 pixel) {
    vec2 size = vec2(textureSize(image, 0));
    vec2 shown = size * max(u_resolution.x / size.x, u_resolution.y / size.y);
    vec4 texel = textureLod(image, 0.5 + (vec2(pixel) + 0.5 - 0.5 * u_resolution) / shown, 0.0);
    return mix(vec3(0.06), texel.rgb, texel.a);
}

// The weight of a pixel at distance d in this row is exp(falloff · d²).
float falloff(int row) {
    float away = abs((float(row) + 0.5) / u_resolution.y - focus - sweep * sin(u_time));
    float deviation = max(0.1, blur * min(1.0, 4.0 * away));
    return -0.5 / (deviation * deviation);
}

void main() {
    ivec2 corner = SIDE * ivec2(gl_WorkGroupID.xy) - REACH, local = ivec2(gl_LocalInvocationID.xy);

    for (int y = local.y; y < SPAN; y += SIDE)
        for (int x = local.x; x < SPAN; x += SIDE) tile[y][x] = picture(corner + ivec2(x, y));
    barrier();

    for (int y = local.y; y < SPAN; y += SIDE) {
        float k = falloff(corner.y + y);
        vec4 sum = vec4(0.0);
        for (int d = -REACH; d <= REACH; d++) sum += exp(k * float(d * d)) * vec4(tile[y][local.x + REACH + d], 1.0);
        rows[y][local.x] = sum.rgb / sum.a;
    }
    barrier();

    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    float k = falloff(pixel.y);
    vec4 sum = vec4(0.0);
    for (int d = -REACH; d <= REACH; d++) sum += exp(k * float(d * d)) * vec4(rows[local.y + REACH + d][local.x], 1.0);
    // A store beyond the edge does nothing.
    imageStore(blurred, pixel, sum / sum.a);
}

#version 450

layout(local_size_x = 16, local_size_y = 16) in;

uniform usampler2D before;
layout(r8ui) writeonly uniform uimage2D cells;
uniform int generation;

shared uint tile[18][18];

uint seed(ivec2 cell) {
    uint mixed = uint(cell.x + 1024 * cell.y) * 747796405u;
    return (mixed ^ mixed >> 15) * 277803737u >> 31;
}

void main() {
    ivec2 corner = 16 * ivec2(gl_WorkGroupID.xy) - 1, local = ivec2(gl_LocalInvocationID.xy);
    for (int n = int(gl_LocalInvocationIndex); n < 324; n += 256) {
        ivec2 cell = (corner + ivec2(n % 18, n / 18)) & 1023;
        tile[n / 18][n % 18] = generation == 0 ? seed(cell) : texelFetch(before, cell, 0).x;
    }
    barrier();
    uint around = 0u;
    for (int y = 0; y < 3; y++)
        for (int x = 0; x < 3; x++) around += tile[local.y + y][local.x + x];
    bool lives = around == 3u || (around == 4u && tile[local.y + 1][local.x + 1] == 1u);
    imageStore(cells, ivec2(gl_GlobalInvocationID.xy), uvec4(lives));
}

#version 450
// A dense swarm: each particle meets every other, a tile of shared memory at a time.
#include "swarm.glsl"
#include "rule.glsl"

layout(local_size_x = 256) in;

shared vec4 tile[256];

#define FOUR(at) meet(tile[at]); meet(tile[at + 1u]); meet(tile[at + 2u]); meet(tile[at + 3u]);

void main() {
    uint i = min(gl_GlobalInvocationID.x, total - 1u), whole = total & ~255u;
    begin(i, state[i]);
    for (uint first = 0u; first < whole; first += 256u) {
        tile[gl_LocalInvocationID.x] = state[first + gl_LocalInvocationID.x];
        barrier();
        // Sixteen to a turn, because llvmpipe ends a shader's loops after 65,535 turns.
        for (uint k = 0u; k < 256u; k += 16u) {
            FOUR(k) FOUR(k + 4u) FOUR(k + 8u) FOUR(k + 12u)
        }
        barrier();
    }
    for (uint other = whole; other < total; other++) meet(state[other]);
    if (gl_GlobalInvocationID.x < total) move(i);
}

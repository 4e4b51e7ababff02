#version 450
// A dense swarm: each particle meets every other, a tile of shared memory at a time. An invocation has four particles,
// which share each read of the tile: on llvmpipe a read costs far more than the arithmetic.
#include "swarm.glsl"
#include "rule.glsl"

layout(local_size_x = 64) in;

shared vec4 tile[256];

Senses a, b, c, d;

void meetAll(vec4 other) {
    meet(a, other);
    meet(b, other);
    meet(c, other);
    meet(d, other);
}

Senses beginAt(uint i) {
    return begin(min(i, total - 1u), state[min(i, total - 1u)]);
}

void main() {
    uint i = 4u * gl_GlobalInvocationID.x;
    a = beginAt(i);
    b = beginAt(i + 1u);
    c = beginAt(i + 2u);
    d = beginAt(i + 3u);
    for (uint first = 0u; first < total; first += 256u) {
        uint count = min(total - first, 256u), k;
        for (k = gl_LocalInvocationID.x; k < count; k += 64u) tile[k] = state[first + k];
        barrier();
        // Four to a turn, because llvmpipe ends a shader's loops after 65,535 turns.
        for (k = 0u; k + 4u <= count; k += 4u) {
            meetAll(tile[k]);
            meetAll(tile[k + 1u]);
            meetAll(tile[k + 2u]);
            meetAll(tile[k + 3u]);
        }
        for (; k < count; k++) meetAll(tile[k]);
        barrier();
    }
    for (uint k = 0u; k < 4u && i + k < total; k++) move(i + k, k == 0u ? a : k == 1u ? b : k == 2u ? c : d);
}

#version 450
// A dense swarm: each particle meets every other, a tile of shared memory at a time. An invocation has eight
// particles, which share each read of the tile: on llvmpipe a read costs far more than the arithmetic.
#include "swarm.glsl"
#include "rule.glsl"

layout(local_size_x = 32) in;

shared vec4 tile[256];

// Written out, so that all eight stay in registers.
#define EACH(what) what(0u) what(1u) what(2u) what(3u) what(4u) what(5u) what(6u) what(7u)
#define BEGIN(n) Senses s##n = begin(min(i + n, total - 1u), state[min(i + n, total - 1u)]);
#define MEET(n) meet(s##n, other);
#define CHOOSE(n) if (k == n) chosen = s##n;

void main() {
    uint i = 8u * gl_GlobalInvocationID.x, k;
    vec4 other;
    EACH(BEGIN)
    for (uint first = 0u; first < total; first += 256u) {
        uint count = min(total - first, 256u);
        for (k = gl_LocalInvocationID.x; k < count; k += 32u) tile[k] = state[first + k];
        barrier();
        // Four to a turn, because llvmpipe ends a shader's loops after 65,535 turns.
        for (k = 0u; k + 4u <= count; k += 4u) {
            other = tile[k]; EACH(MEET)
            other = tile[k + 1u]; EACH(MEET)
            other = tile[k + 2u]; EACH(MEET)
            other = tile[k + 3u]; EACH(MEET)
        }
        for (; k < count; k++) {
            other = tile[k]; EACH(MEET)
        }
        barrier();
    }
    for (k = 0u; k < 8u && i + k < total; k++) {
        Senses chosen = s0u;
        EACH(CHOOSE)
        move(i + k, chosen);
    }
}

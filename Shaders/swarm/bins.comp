#version 450
// A sparse swarm: each particle looks in its own bin and the eight around it.
#include "swarm.glsl"
#include "lattice.glsl"
#include "rule.glsl"

layout(local_size_x = 256) in;

void main() {
    uint slot = gl_GlobalInvocationID.x;
    if (slot >= total) return;
    uint i = link[slot].ranked;
    Senses s = begin(i, state[slot]);
    ivec2 cell = cellOf(s.own.xy);
    for (int around = 0; around < 9; around++) {
        uvec2 range = bin[binAt(cell + ivec2(around % 3, around / 3) - 1)];
        for (uint other = range.x; other < range.x + range.y; other++) meet(s, state[other]);
    }
    move(i, s);
}

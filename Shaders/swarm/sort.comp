#version 450
// A counting sort of the particles by bin, one STAGE to a pass. Atomics decide only where things lie in memory:
// `rank` puts each bin in particle order, so every sum over neighbours is made in the same order on every run.
#include "swarm.glsl"
#include "lattice.glsl"

layout(local_size_x = 256) in;

int binOf(uint i) {
    return binAt(cellOf(particle[i].position));
}

void empty(uint b) {
    if (b == 0u) reserved.x = 0u;
    if (b < bins_across * bins_across) bin[b] = uvec2(0);
}

void tally(uint i) {
    if (i < total) link[i].arrival = atomicAdd(bin[binOf(i)].y, 1u);
}

void reserve(uint b) {
    if (b < bins_across * bins_across && bin[b].y > 0u) bin[b].x = atomicAdd(reserved.x, bin[b].y);
}

void scatter(uint i) {
    if (i < total) link[bin[binOf(i)].x + link[i].arrival].unranked = i;
}

void rank(uint slot) {
    if (slot >= total) return;
    uint i = link[slot].unranked;
    uvec2 range = bin[binOf(i)];
    uint place = range.x;
    for (uint other = range.x; other < range.x + range.y; other++) place += uint(link[other].unranked < i);
    link[place].ranked = i;
    state[place] = vec4(particle[i].position, particle[i].velocity);
}

// All pairs need no sorting.
void copy(uint i) {
    if (i < total) state[i] = vec4(particle[i].position, particle[i].velocity);
}

void main() {
    STAGE(gl_GlobalInvocationID.x);
}

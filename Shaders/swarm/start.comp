#version 450
#include "swarm.glsl"

layout(local_size_x = 256) in;

uniform bool wraps;

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= total) return;
    int kind = 0;
    while (float(i) >= genome[kind].end) kind++;
    // Multiplied out, a position near the centre would be rounded as coarsely as one at the edge.
    precise vec2 position = 0.5 * spread * randomPair(~0u, i, 0u);
    particle[i] = Particle(position, 5.0 * randomPair(~0u, i, 2u), kind);
    if (i == 0u) reach = (wraps ? 0.5 : 0.65) * spread;
}

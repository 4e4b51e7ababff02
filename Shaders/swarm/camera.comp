#version 450
// Follows a sample of the swarm. Particles count for less the further out they are, so stragglers are let go.
#include "swarm.glsl"

layout(local_size_x = 64) in;

// Weighted sums of the pull on the centre and of the squared distance, and the weight.
shared vec4 sums[64];

void main() {
    vec4 sum = vec4(0.0);
    uint stride = (total + 1023u) / 1024u;
    for (uint i = gl_LocalInvocationID.x * stride; i < total; i += 64u * stride) {
        vec2 offset = particle[i].position - centre;
        float squared = dot(offset, offset), nearness = 1.0 / (1.0 + squared / (reach * reach));
        sum += nearness * nearness * vec4(0.8 * particle[i].velocity + 0.08 * offset, squared, 1.0);
    }
    sums[gl_LocalInvocationID.x] = sum;
    barrier();
    if (gl_LocalInvocationID.x != 0u) return;
    for (int other = 1; other < 64; other++) sum += sums[other];
    centre += sum.xy / sum.w;
    reach = mix(reach, clamp(2.9 * sqrt(sum.z / sum.w), 60.0, max(1000.0, 0.65 * spread)), 0.04);
}

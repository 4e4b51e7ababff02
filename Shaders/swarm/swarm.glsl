// The buffers and random numbers that every pass shares.

#ifndef ACCESS
#define ACCESS restrict
#endif

struct Genome {
    float radius, normal_speed, max_speed, cohesion, alignment, separation, whim, pace;
    float red, green, blue;
    // One past the last particle that has it.
    float end;
};

struct Particle {
    vec2 position, velocity;
    int genome;
};

struct Link {
    // By particle: the order in which it reached its bin, which differs from run to run.
    uint arrival;
    // By place in `states`: the particle there before and after each bin is put in order.
    uint unranked, ranked;
};

layout(std430) readonly buffer genomes { Genome genome[]; };
layout(std430) ACCESS buffer particles { Particle particle[]; };
layout(std430) ACCESS buffer camera { vec2 centre; float reach; };
// Position and velocity as the step began, so that every particle moves from the same old state.
layout(std430) ACCESS buffer states { vec4 state[]; };
layout(std430) ACCESS buffer links { Link link[]; };
// For each bin, where its particles start in `states` and how many there are.
layout(std430) ACCESS buffer bins { uvec2 reserved; uvec2 bin[]; };

uniform uint total;
uniform uint seed;
uniform float spread;

// A permuted congruential hash.
uint hash(uint x) {
    x = x * 747796405u + 2891336453u;
    x = ((x >> ((x >> 28) + 4u)) ^ x) * 277803737u;
    return (x >> 22) ^ x;
}

// From 0 to 1, and exact in any precision.
float random(uint step, uint index, uint draw) {
    return float(hash(hash(hash(hash(seed) + step) + index) + draw) >> 8) / 16777216.0;
}

// From -1 to 1 on each axis.
vec2 randomPair(uint step, uint index, uint draw) {
    return 2.0 * vec2(random(step, index, draw), random(step, index, draw + 1u)) - 1.0;
}

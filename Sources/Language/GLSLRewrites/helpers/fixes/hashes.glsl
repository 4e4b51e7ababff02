// Hashes that every GPU computes alike, spread evenly from 0 to 1. HASH is their name, and MIX that of their step.
#ifdef INTEGERS
#define STATE uint
#define FRACTION(state) float(state >> 8) / 16777216.0
#else
#define STATE vec2
#define FRACTION(state) dot(state, vec2(2048.0, 1.0)) / 4194304.0
#endif

#if SIZE == 1 && defined(INTEGERS)
uint _scrambled(uint state) {
    state = (state ^ state >> 16) * 0x9E3779B1u;
    state = (state ^ state >> 15) * 0x85EBCA6Bu;
    return state ^ state >> 13;
}
/// An integer hash, the same on every GPU.
uint _hashBits(uint state, float value) { return _scrambled(state + (value == 0.0 ? 0u : floatBitsToUint(value))); }
/// An integer hash, the same on every GPU. The value is rounded first, so its last bits do not matter.
uint _hashRounded(uint state, float value) {
    uint bits = (floatBitsToUint(abs(value) + 2.0) + 256u) >> 9;
    return _scrambled(state + (value < -1e-4 ? ~bits : bits));
}
#elif SIZE == 1
// A Feistel network on whole numbers below 2²⁴, which floats hold exactly however the sums are arranged.
/// The same on every GPU with highp floats. The value is rounded first, so its last bits do not matter.
vec2 _hashRounded(vec2 state, float value) {
    vec3 digits = mod(floor(floor(value * 1024.0 + 0.5) / vec3(1.0, 2048.0, 4194304.0)), 2048.0);
    state = mod(state + vec2(digits.x, digits.y + 7.0 * digits.z), 2048.0);
    for (int turn = 0; turn < 5; turn++)
        state = vec2(state.y, mod(state.x + floor(state.y * (state.y + 1237.0) / 16.0) + 719.0, 2048.0));
    return state;
}
#endif

#define MIXED1 MIX(STATE(salt), seed)
#define MIXED2 MIX(MIX(STATE(salt), seed.x), seed.y)
#define MIXED3 MIX(MIXED2, seed.z)
#define MIXED4 MIX(MIXED3, seed.w)
float HASH(T seed, float salt) { return FRACTION(NUMBERED(MIXED, SIZE)); }

// These give a vector: from the whole seed, or each component from its own.
#define OF_WHOLE(i, state) FRACTION(MIX(state, float(i)))
#define SEVERAL(n) \
    vec##n NUMBERED(HASH, n)(T seed, float salt) { STATE state = NUMBERED(MIXED, SIZE); return vec##n(EACH##n(OF_WHOLE, state)); }
SEVERAL(2) SEVERAL(3) SEVERAL(4)
#if SIZE > 1
#define OF_OWN(i, seed) FRACTION(MIX(STATE(salt), seed[i]))
T NUMBERED(HASH, Each)(T seed, float salt) { return T(EACH(OF_OWN, seed)); }
#endif

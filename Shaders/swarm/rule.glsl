// Hiroki Sayama's Swarm Chemistry. A solver calls `meet` for each candidate, the particle itself included, then `move`.

uniform uint steps_taken;

struct Senses {
    vec4 own;
    float sightSquared;
    // Sums over the neighbours.
    float met;
    vec2 offsets, velocities, crowding;
};

Senses begin(uint i, vec4 old) {
    float radius = genome[particle[i].genome].radius;
    return Senses(old, radius * radius, 0.0, vec2(0.0), vec2(0.0), vec2(0.0));
}

void meet(inout Senses s, vec4 other) {
    vec2 offset = other.xy - s.own.xy;
#ifdef WRAPS
    offset -= spread * roundEven(offset * (1.0 / spread));
#endif
    float squared = dot(offset, offset), seen = float(squared < s.sightSquared);
    s.met += seen;
    s.offsets += seen * offset;
    s.velocities += seen * other.zw;
    // At no distance the offset is zero too, so any divisor but zero gives the same.
    s.crowding += offset * (seen / max(squared, 1e-30));
}

vec2 cut(vec2 v, float most) {
    float speed = length(v);
    return speed > most ? v * (most / speed) : v;
}

void move(uint i, Senses s) {
    Genome g = genome[particle[i].genome];
    vec2 v = s.own.zw, a = 0.5 * randomPair(steps_taken, i, 0u);
    if (s.met > 1.0) {
        float others = s.met - 1.0;
        a = g.cohesion * s.offsets / others + g.alignment * ((s.velocities - v) / others - v) - g.separation * s.crowding;
        if (random(steps_taken, i, 2u) < g.whim) a += 5.0 * randomPair(steps_taken, i, 0u);
    }
    v = cut(v + a, g.max_speed);
    float speed = length(v);
    if (speed == 0.0) speed = 0.001;
    v = cut(v + g.pace * v * (g.normal_speed - speed) / speed, g.max_speed);
    vec2 position = s.own.xy + v;
#ifdef WRAPS
    position -= spread * roundEven(position / spread);
#endif
    particle[i].position = position; // twinshade: allow rounding-amplified (a swarm is chaotic)
    particle[i].velocity = v; // twinshade: allow rounding-amplified
}

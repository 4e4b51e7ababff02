// Hiroki Sayama's Swarm Chemistry. A solver calls `meet` for each candidate, the particle itself included, then `move`.

uniform uint steps_taken;

vec4 own;
float sightSquared;
// Sums over the neighbours.
float met = 0.0;
vec2 offsets = vec2(0.0), velocities = vec2(0.0), crowding = vec2(0.0);

void begin(uint i, vec4 old) {
    own = old;
    float radius = genome[particle[i].genome].radius;
    sightSquared = radius * radius;
}

void meet(vec4 other) {
    vec2 offset = other.xy - own.xy;
#ifdef WRAPS
    offset -= spread * roundEven(offset * (1.0 / spread));
#endif
    float squared = dot(offset, offset);
    if (squared < sightSquared) {
        met += 1.0;
        offsets += offset;
        velocities += other.zw;
        // At no distance the offset is zero too, so any divisor but zero gives the same.
        crowding += offset * (1.0 / max(squared, 1e-30));
    }
}

vec2 cut(vec2 v, float most) {
    float speed = length(v);
    return speed > most ? v * (most / speed) : v;
}

void move(uint i) {
    Genome g = genome[particle[i].genome];
    vec2 v = own.zw, a = 0.5 * randomPair(steps_taken, i, 0u);
    if (met > 1.0) {
        float others = met - 1.0;
        a = g.cohesion * offsets / others + g.alignment * ((velocities - v) / others - v) - g.separation * crowding;
        if (random(steps_taken, i, 2u) < g.whim) a += 5.0 * randomPair(steps_taken, i, 0u);
    }
    v = cut(v + a, g.max_speed);
    float speed = length(v);
    if (speed == 0.0) speed = 0.001;
    v = cut(v + g.pace * v * (g.normal_speed - speed) / speed, g.max_speed);
    vec2 position = own.xy + v;
#ifdef WRAPS
    position -= spread * roundEven(position / spread);
#endif
    particle[i].position = position;
    particle[i].velocity = v;
}

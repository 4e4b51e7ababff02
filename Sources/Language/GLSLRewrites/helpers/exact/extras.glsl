// What lookups.glsl needs for arrays, shadows, borders, and filters that differ with the level of detail.
// The tables have a row for each sampler.
const vec4 _borders[] = vec4[](BORDERS);
// The bias, the least level of detail, and the greatest.
const vec3 _details[] = vec3[](DETAILS);
// Whether it magnifies in the other way; whether it takes one level; and for a shadow sampler 8, plus a bit for each of
// less, equal and greater that passes.
const ivec3 _modes[] = ivec3[](MODES);

// These are taken out of a lookup's coordinate on its way in.
int _layer = 0;
float _reference = 0.0;
vec2 _onLayer(vec3 p) { _layer = int(roundEven(min(max(p.z, 0.0), 65536.0))); return p.xy; }
ivec2 _onLayer(ivec3 at) { _layer = at.z; return at.xy; }
vec2 _against(vec3 p) { _reference = p.z; return p.xy; }
vec3 _against(vec4 p) { _reference = p.w; return p.xyz; }
// A gather's reference stands where its channel would.
int _against(float reference) { _reference = reference; return 0; }

vec4 _compared(vec4 texel, ivec3 state) {
    int passing = _modes[state.y >> 6].z;
    return passing == 0 ? texel : vec4(passing >> (_reference < texel.x ? 0 : _reference == texel.x ? 1 : 2) & 1);
}
void _settle(inout ivec3 state, inout float detail, int lastLevel) {
    vec3 limits = _details[state.y >> 6];
    ivec3 mode = _modes[state.y >> 6];
    detail = min(max(detail + limits.x, limits.y), limits.z);
    if (detail <= 0.0) state.x ^= mode.x;
    detail = min(mode.y != 0 ? ceil(detail - 0.5) : detail, float(lastLevel));
}

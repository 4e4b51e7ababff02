// What GLSL means and C++ does not, and names that are free in GLSL only. Each band of the picture has one case.
struct operator { float delete; vec2 float2; float[2] array; bvec2 signed; };
const float weights[3] = float[](0.2, 0.5, 0.9);
float counter;
operator thread;

float saturate(float x) { return 0.25 * x; }
float fmod(float x, float y) { return x - y; }
vec3 mod(vec3 x) { return 0.5 * x; }
float next() { return counter += 0.125; }
float sum(const float parts[3]) { return parts[0] + parts[1] + parts[2]; }
void swap(inout float a, inout float b) { float new = a; a = b; b = new; }

vec3 band(int kernel, vec2 p) {
    mat2 turn = mat2(0.8, 0.6, -0.6, 0.8);
    float M_PI_F = 3.0, constant = 0.3, length = length(p), and = 0.7;
    switch (kernel) {
    case 0: return vec3(mod(p * 3.0, 1.0), mod(-p.x, -0.7) + 1.0);
    case 1: return vec3(atan(p.y, p.x) / (2.0 * M_PI_F) + 0.5, atan(p.x), length);
    case 2: return 0.5 + 0.5 * vec3(turn * p, (p * turn).x);
    case 3: return 0.5 + 0.3 * vec3(inverse(turn * mat2(1, 0.5, 0, 2)) * p, mat3x2(1, 2, 3, 4, 5, 6)[2].x * p.x / 9.0);
    case 4: return vec3(saturate(p.x + 2.0), fmod(and, constant), mod(vec3(p.x + 1.0)).x);
    case 5: return vec3(weights[int(abs(p.x) * 2.9)], sum(weights) / 2.0, thread.array[1] + thread.delete * float(thread.signed.x));
    case 6: swap(p.x, constant); return vec3(p.x, constant, next() + next());
    case 7: return vec3(lessThan(p.xxy, vec3(-0.5, 0.5, 0.0)));
    default: return vec3(uvec3(p.x * 50.0 + 60.0) * uvec3(2654435761u, 40503u, 7u) >> 24) / 255.0;
    }
}

void mainImage(out vec4 colour, vec2 device) {
    counter = 0.0;
    thread = operator(0.25, device, float[](0.0, 0.5), lessThan(device, vec2(9.0)));
    vec2 p = 2.0 * device / iResolution.xy - 1.0;
    float slope = 8.0 * dFdy(p.y) + 4.0 * dFdx(p.x);
    colour = vec4(band(int(9.0 * device.y / iResolution.y), p), 1.0);
    for (float i = 0.0; i++ < 3.0; colour.rg *= vec2(0.9, 0.95)) if (i == 2.0) continue; else colour.b *= 0.9;
    if (p.x > 0.8) colour.rgb = vec3(slope, fract(iTime / 3.0), float(iFrame % 7) / 7.0);
}

#version 330
// A model in a studio: one lamp that casts a shadow, soft panels that show in its reflections, and a floor that fades
// into the backdrop. The file is compiled for the background, for the floor and for each material.
uniform vec2 u_resolution;
uniform vec3 u_camera;
uniform vec3 u_light;
uniform float u_area;
uniform mat4 u_inverseViewMatrix, u_inverseProjectionMatrix, u_lightMatrix;
uniform sampler2D u_lightShadowMap;
#ifdef SCENE_CUBEMAP
uniform samplerCube u_cubeMap;
#endif

#include "material.glsl"

uniform float exposure; // = 1 in 0.1..10 log

in vec4 v_worldPosition;
in vec4 v_lightCoord;
out vec4 colour;

const float PI = 3.14159265;

vec3 toDisplay(vec3 light) {
    vec3 x = exposure * light;
    return pow(max(x * (1.0 + x / 9.0) / (0.6 + x), 1e-6), vec3(1.0 / 2.2));
}

float panel(vec3 toward, vec3 middle, float blur) {
    return smoothstep(0.9 - blur, 0.97, dot(toward, normalize(middle))) / (1.0 + 7.0 * blur);
}

// The light that comes from a direction. `blur` runs from 0 to 1.
vec3 surroundings(vec3 toward, float blur) {
#ifdef SCENE_CUBEMAP
    return 1.5 * textureLod(u_cubeMap, toward, sqrt(blur) * log2(float(textureSize(u_cubeMap, 0).x))).rgb;
#else
    return mix(vec3(0.035, 0.03, 0.035), vec3(0.2, 0.25, 0.34), smoothstep(-0.15 - blur, 0.4 + blur, toward.y))
        + vec3(2.6, 2.4, 2.1) * panel(toward, vec3(-0.5, 0.7, 0.6), blur)
        + vec3(0.5, 1.1, 1.9) * panel(toward, vec3(0.9, 0.25, -0.3), blur);
#endif
}

vec3 backdrop() {
    vec2 p = 2.0 * gl_FragCoord.xy / u_resolution - 1.0;
#ifdef SCENE_CUBEMAP
    return surroundings(mat3(u_inverseViewMatrix) * (u_inverseProjectionMatrix * vec4(p, 0.0, 1.0)).xyz, 0.02);
#else
    return mix(vec3(0.018, 0.026, 0.042), vec3(0.003, 0.004, 0.008), smoothstep(0.0, 1.5, length(p)));
#endif
}

// How much of the lamp a point sees: a tent of 6x6 texels, from a little way off the surface.
float lampShare(vec3 normal) {
    vec3 at = v_lightCoord.xyz + (u_lightMatrix * vec4(0.025 * u_area * normal, 0.0)).xyz;
    vec2 texel = at.xy * LIGHT_SHADOWMAP_SIZE - 0.5;
    float sum = 0.0;
    for (int i = 0; i < 36; i++) {
        vec2 tap = floor(texel) + vec2(i % 6 - 2, i / 6 - 2), weights = (3.0 - abs(tap - texel)) / 9.0;
        float nearest = texelFetch(u_lightShadowMap, ivec2(clamp(tap, 0.0, LIGHT_SHADOWMAP_SIZE - 1.0)), 0).r;
        sum += weights.x * weights.y * smoothstep(-0.004, -0.001, nearest - min(at.z, 1.0));
    }
    return sum;
}

// The GGX distribution, Schlick's Fresnel term and a cheap visibility term.
vec3 shade(Material m, vec3 view, vec3 lamp) {
    vec3 normal = m.normal, middle = (view + lamp) * inversesqrt(max(dot(view + lamp, view + lamp), 1e-12));
    // Two-sided, though not where a smooth normal merely turns away at the silhouette.
    if (!gl_FrontFacing && dot(normal, view) < 0.0) normal = -normal;
    float facing = clamp(dot(normal, view), 0.2, 1.0), lit = max(dot(normal, lamp), 0.0), along = dot(normal, middle);
    float alpha = m.roughness * m.roughness, spread = along * along * (alpha * alpha - 1.0) + 1.0;
    float edge = (1.0 - facing) * (1.0 - facing);
    vec3 fresnel = mix(mix(vec3(0.04), m.colour.rgb, m.metal), vec3(1.0), edge * edge * (1.0 - facing) * (1.0 - m.roughness));
    vec3 diffuse = m.colour.rgb * (1.0 - m.metal);
    float gloss = alpha * alpha / (PI * spread * spread) * 0.5 / mix(2.0 * lit * facing + 0.01, lit + facing + 0.01, alpha);
    vec3 direct = (diffuse / PI + fresnel * gloss) * lit * lampShare(normal) * vec3(2.6, 2.45, 2.2);
    vec3 around = diffuse * surroundings(normal, 1.0) + fresnel * surroundings(reflect(-view, normal), alpha);
    return direct + m.openness * around + m.glow;
}

void main() {
#if defined(BACKGROUND)
    colour = vec4(toDisplay(backdrop()), 1.0);
#elif defined(FLOOR)
    float pool = 1.0 - smoothstep(0.2, 2.6, length(v_worldPosition.xz) / u_area);
    vec3 floorLight = vec3(0.012, 0.016, 0.026) + vec3(0.1, 0.1, 0.105) * lampShare(vec3(0.0, 1.0, 0.0));
    // It is not seen from below.
    colour = vec4(toDisplay(mix(backdrop(), floorLight, pool * pool)), u_camera.y > v_worldPosition.y ? 1.0 : 0.0);
    if (colour.a == 0.0) discard;
    // A model may lie flat on it, and must win.
    gl_FragDepth = 0.999999;
#else
    Material m = material();
#if defined(MATERIAL_UNLIT)
    vec3 light = max(m.colour.rgb, 1e-6);
    vec3 shown = mix(12.92 * light, 1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, light));
#elif defined(MODEL_VERTEX_NORMAL)
    vec3 shown = toDisplay(shade(m, normalize(u_camera - v_worldPosition.xyz), normalize(u_light)));
#else
    vec3 shown = toDisplay(m.colour.rgb + m.glow);
#endif
    colour = vec4(shown, m.colour.a);
#ifndef MATERIAL_ALPHA_CUTOFF
    // What cannot be seen must not hide what is behind it.
    if (colour.a < 0.02) discard;
#endif
#endif
}

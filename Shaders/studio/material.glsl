// What the model's file says of this point, or the parameters if it says nothing.
uniform vec3 tint; // = #f2a05c
uniform float metal; // = 0.85 in 0..1
uniform float roughness; // = 0.28 in 0..1

in vec3 v_normal;
in vec4 v_color;
in vec2 v_texcoord;

#ifdef MATERIAL_BASECOLORMAP
uniform sampler2D MATERIAL_BASECOLORMAP;
#endif
#ifdef MATERIAL_ROUGHNESSMETALLICMAP
uniform sampler2D MATERIAL_ROUGHNESSMETALLICMAP;
#endif
#ifdef MATERIAL_ALPHAMAP_SEPARATE
uniform sampler2D MATERIAL_ALPHAMAP;
#endif
#ifdef MATERIAL_OCCLUSIONMAP
uniform sampler2D MATERIAL_OCCLUSIONMAP;
#endif
#ifdef MATERIAL_EMISSIVEMAP
uniform sampler2D MATERIAL_EMISSIVEMAP;
#endif
#if defined(MATERIAL_NORMALMAP) && defined(MODEL_VERTEX_TANGENT)
uniform sampler2D MATERIAL_NORMALMAP;
in vec4 v_tangent;
#endif

// Colours are linear light.
struct Material {
    vec4 colour;
    vec3 normal, glow;
    float metal, roughness, openness;
};

vec3 toLight(vec3 shown) { return pow(max(shown, 1e-6), vec3(2.2)); }

// A map's colours have sRGB's own curve, so that they match a material's linear ones.
vec3 texelToLight(vec3 texel) {
    return mix(texel / 12.92, pow((max(texel, 0.0) + 0.055) / 1.055, vec3(2.4)), step(0.04045, texel));
}

Material material() {
    Material m = Material(vec4(toLight(tint), 1.0), v_normal, vec3(0.0), metal, roughness, 1.0);
#ifdef MATERIAL_BASECOLOR
    m.colour = MATERIAL_BASECOLOR;
    m.metal = MATERIAL_METALLIC;
    m.roughness = MATERIAL_ROUGHNESS;
#ifdef MATERIAL_SHININESS
    // Wavefront's older way to say it.
    if (m.roughness == 0.0) m.roughness = pow(2.0 / (MATERIAL_SHININESS + 2.0), 0.25);
#endif
#elif defined(MATERIAL_BASECOLORMAP) || defined(MODEL_PAINTED)
    m = Material(vec4(1.0), v_normal, vec3(0.0), 0.0, 0.6, 1.0);
#endif
#ifdef MODEL_LINEAR_COLOR
    m.colour *= v_color;
#else
    m.colour *= vec4(toLight(v_color.rgb), v_color.a);
#endif
#ifdef MATERIAL_DISSOLVE
    m.colour.a *= MATERIAL_DISSOLVE;
#endif
#ifdef MATERIAL_EMISSIVE
    m.glow = MATERIAL_EMISSIVE;
#endif
#ifdef MATERIAL_BASECOLORMAP
    vec4 texel = texture(MATERIAL_BASECOLORMAP, v_texcoord);
    m.colour *= vec4(texelToLight(texel.rgb), texel.a);
#endif
#ifdef MATERIAL_ALPHAMAP_SEPARATE
    // The picture may hold its opacity as grey or as alpha.
    vec4 cover = texture(MATERIAL_ALPHAMAP, v_texcoord);
    m.colour.a *= cover.g * cover.a;
#endif
#ifdef MATERIAL_ROUGHNESSMETALLICMAP
    vec4 finish = texture(MATERIAL_ROUGHNESSMETALLICMAP, v_texcoord);
    m.roughness *= finish.g;
    m.metal *= finish.b;
#endif
#ifdef MATERIAL_OCCLUSIONMAP
    m.openness = texture(MATERIAL_OCCLUSIONMAP, v_texcoord).r;
#ifdef MATERIAL_OCCLUSIONMAP_STRENGTH
    m.openness = mix(1.0, m.openness, MATERIAL_OCCLUSIONMAP_STRENGTH);
#endif
#endif
#ifdef MATERIAL_EMISSIVEMAP
    m.glow *= texelToLight(texture(MATERIAL_EMISSIVEMAP, v_texcoord).rgb);
#endif
#if defined(MATERIAL_NORMALMAP) && defined(MODEL_VERTEX_TANGENT)
    vec3 bump = 2.0 * texture(MATERIAL_NORMALMAP, v_texcoord).xyz - 1.0;
#ifdef MATERIAL_NORMALMAP_SCALE
    bump *= MATERIAL_NORMALMAP_SCALE;
#endif
    m.normal = mat3(v_tangent.xyz, v_tangent.w * cross(v_normal, v_tangent.xyz), v_normal) * bump;
#endif
    m.normal *= inversesqrt(max(dot(m.normal, m.normal), 1e-12));
    m.roughness = max(m.roughness, 0.08);
    return m;
}

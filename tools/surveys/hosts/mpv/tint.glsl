//!HOOK MAIN
//!BIND HOOKED
//!DESC sharpen

vec4 hook() {
    vec4 around = HOOKED_texOff(vec2(1, 0)) + HOOKED_texOff(vec2(-1, 0));
    return 2.0 * HOOKED_tex(HOOKED_pos) - 0.5 * around;
}

//!HOOK OUTPUT
//!BIND HOOKED
//!DESC tint

vec4 hook() {
    float brightness = 1.0;
    return vec4(brightness * vec3(1.0, 0.9, 0.8), 1.0) * HOOKED_tex(HOOKED_pos);
}

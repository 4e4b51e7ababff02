#version 330
// The default picture of julia-image: a dahlia on a transparent ground. tools/docs/pictures renders it.
uniform vec2 u_resolution;
out vec4 colour;

const float TURN = 6.2831853;

void main() {
    vec2 p = (2.0 * gl_FragCoord.xy - u_resolution) / u_resolution.y;
    p = (p - vec2(-0.22, -0.22)) / 0.72;
    float radius = length(p), angle = atan(p.y, p.x), edge = 3.0 / u_resolution.y;
    // The colour runs on under the transparent part, so that filtering gives no dark fringe.
    colour = vec4(0.55, 0.05, 0.35, 0.0);
    for (int ring = 0; ring < 5; ring++) {
        float depth = float(ring) / 4.0, reach = mix(1.0, 0.36, depth), petals = 14.0 - float(ring);
        float across = abs(fract(angle / TURN * petals + 0.5 * float(ring)) - 0.5) * 2.0;
        float beyond = radius - reach * (1.0 - 0.3 * across * across - 0.06 * across);
        vec3 tip = mix(vec3(1.0, 0.25, 0.5), vec3(1.0, 0.82, 0.3), depth);
        vec3 root = mix(vec3(0.3, 0.02, 0.4), vec3(0.85, 0.15, 0.15), depth);
        vec3 petal = mix(root, tip, smoothstep(0.55, 1.0, radius / reach)) * (1.0 - 0.3 * across * across);
        petal += 0.3 * smoothstep(-0.04, 0.0, beyond);
        colour.rgb *= mix(0.6, 1.0, smoothstep(0.0, 0.08, beyond));
        colour = mix(vec4(petal, 1.0), colour, smoothstep(-edge, edge, beyond));
    }
    vec3 heart = mix(vec3(1.0, 0.95, 0.6), vec3(0.9, 0.5, 0.1), radius / 0.15);
    colour = mix(vec4(heart, 1.0), colour, smoothstep(0.15 - edge, 0.15 + edge, radius));
}

#version 330
// Stage one narrows the mesh into a funnel; stage two slides it down the funnel.

uniform float u_time;
uniform vec2 gather;
uniform float duration;
uniform float first_stage;
uniform bool reverse;

in vec2 a_position;
in vec2 a_texcoord;
out vec2 v_texcoord;
// Positive beyond the gather point, once the mesh is moving.
out float v_overshoot;

void main() {
    float t = clamp(u_time / duration, 0.0, 1.0);
    if (reverse) t = 1.0 - t;

    // In these coordinates the mesh moves along x and narrows along y.
    bool movesAlongX = abs(gather.x) >= 1.0;
    vec2 g = movesAlongX ? gather : gather.yx;
    vec2 v = movesAlongX ? a_position : a_position.yx;

    float reach = g.x + (g.x >= 0.0 ? 1.0 : -1.0);
    v.x += reach * clamp((t - first_stage) / (1.0 - first_stage), 0.0, 1.0);
    float neck = 0.51 + 0.49 * cos(3.14 * abs(g.x - v.x) / abs(reach) + 3.14);
    float scale = 1.0 + (neck - 1.0) * min(t / first_stage, 1.0);
    v.y = g.y + (v.y - g.y) * scale;

    gl_Position = vec4(movesAlongX ? v : v.yx, 0.0, 1.0);
    v_texcoord = a_texcoord;
    v_overshoot = t > first_stage ? (v.x - g.x) * reach : -1.0;
}

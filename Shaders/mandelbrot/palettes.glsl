// Palettes for a count of steps. Each is a loop of five colours; 0 is the scene's own banded one, which is not here.
uniform int palette;
uniform float pace;

const vec3 stops[20] = vec3[](
    vec3(2, 7, 28), vec3(11, 74, 143), vec3(127, 214, 240), vec3(255, 246, 223), vec3(224, 138, 30),
    vec3(11, 4, 20), vec3(90, 20, 69), vec3(224, 81, 43), vec3(255, 217, 138), vec3(122, 42, 58),
    vec3(6, 10, 31), vec3(59, 42, 134), vec3(23, 176, 160), vec3(232, 247, 176), vec3(31, 95, 110),
    vec3(246, 241, 230), vec3(138, 148, 160), vec3(20, 26, 38), vec3(91, 74, 66), vec3(216, 200, 174));

// The square root spends as many colours on the open plane as on the crowded edge of the set.
vec3 gradient(float steps) {
    float place = 0.45 * pace * (sqrt(max(steps - 2.0, 0.0) + 0.25) - 0.5);
    int first = 5 * (clamp(palette, 1, 4) - 1), stop = int(place);
    return mix(stops[first + stop % 5], stops[first + (stop + 1) % 5], smoothstep(0.0, 1.0, place - float(stop))) / 255.0;
}

// Each step squares a large z, so its size tells what part of the last step was needed.
float fractionalSteps(int steps, vec2 z) {
    return float(steps) + 1.0 - log2(0.5 * log2(max(dot(z, z), 4.0)));
}

/// Functions that give the values of twigl's helpers. Its noise is simplex noise as McEwan, Sheets, Gustavson and
/// Richardson define it in "Efficient computational noise in GLSL" (2012).
enum TwiglLibrary {
    /// Only those that a shader names.
    static func code(for words: Set<String>) -> String {
        let wanted = helpers.filter { words.contains($0.key) }
        return (wanted.contains { $0.key.hasPrefix("snoise") } ? lattice : "")
            + wanted.map(\.value).joined(separator: "\n") + "\n"
    }

    /// A permutation of 0 to 288, and a straight line that is near 1/√x around 0.7.
    private static let lattice = """
        float ts_shuffled(float x) { int n = int(x); return float((34 * n + 1) * n % 289); }
        float ts_scale(float squared) { return 1.79284291400159 - 0.85373472095314 * squared; }
        float ts_weight(float reach, float squared) { float w = max(reach - squared, 0.0); return w * w * w * w; }

        """

    private static let helpers: KeyValuePairs = [
        "PI": "const float PI = 3.141592653589793;",
        "PI2": "const float PI2 = 6.283185307179586;",
        "fsnoise": "float fsnoise(vec2 place) { return fract(43758.5453 * sin(dot(place, vec2(12.9898, 78.233)))); }",
        "fsnoiseDigits":
            "float fsnoiseDigits(vec2 place) { return fract(437.585453 * sin(dot(place, vec2(0.129898, 0.78233)))); }",
        "rotate2D": "mat2 rotate2D(float angle) { vec2 x = vec2(cos(angle), sin(angle)); return mat2(x, -x.y, x.x); }",
        "rotate3D": """
        mat3 rotate3D(float angle, vec3 axis) {
            vec3 n = normalize(axis);
            mat3 crossing = mat3(0.0, n.z, -n.y, -n.z, 0.0, n.x, n.y, -n.x, 0.0);
            return mat3(cos(angle)) + sin(angle) * crossing + (1.0 - cos(angle)) * mat3(n * n.x, n * n.y, n * n.z);
        }
        """,
        "hsv": """
        vec3 hsv(float hue, float saturation, float value) {
            vec3 pure = clamp(abs(6.0 * fract(hue + vec3(3.0, 2.0, 1.0) / 3.0) - 3.0) - 1.0, 0.0, 1.0);
            return value * (1.0 + saturation * (pure - 1.0));
        }
        """,
        "snoise2D": """
        float snoise2D(vec2 place) {
            const float skew = 0.366025403784439, unskew = 0.211324865405187;
            vec2 cell = floor(place + skew * (place.x + place.y));
            vec2 inside = place - cell + unskew * (cell.x + cell.y);
            vec2 rank = inside.x > inside.y ? vec2(0, 1) : vec2(1, 0);
            float sum = 0.0;
            for (int corner = 0; corner < 3; corner++) {
                vec2 offset = vec2(lessThan(rank, vec2(corner))), at = mod(cell, 289.0) + offset;
                vec2 away = inside - offset + unskew * float(corner);
                float around = 2.0 * fract(ts_shuffled(ts_shuffled(at.y) + at.x) / 41.0 + 1e-6) - 1.0;
                vec2 slope = vec2(around - floor(around + 0.5), abs(around) - 0.5);
                sum += ts_weight(0.5, dot(away, away)) * ts_scale(dot(slope, slope)) * dot(slope, away);
            }
            return 130.0 * sum;
        }
        """,
        "snoise3D": """
        float snoise3D(vec3 place) {
            vec3 cell = floor(place + (place.x + place.y + place.z) / 3.0);
            vec3 inside = place - cell + (cell.x + cell.y + cell.z) / 6.0;
            vec3 rank = vec3(lessThan(inside, inside.yzx)) + vec3(lessThanEqual(inside, inside.zxy));
            float sum = 0.0;
            for (int corner = 0; corner < 4; corner++) {
                vec3 offset = vec3(lessThan(rank, vec3(corner))), at = mod(cell, 289.0) + offset;
                vec3 away = inside - offset + float(corner) / 6.0;
                int number = int(ts_shuffled(ts_shuffled(ts_shuffled(at.z) + at.y) + at.x)) % 49;
                ivec2 grid = 4 * ivec2(number / 7, number % 7) - 13;
                vec3 slope = vec3(grid, 14 - abs(grid.x) - abs(grid.y)) / 14.0;
                if (slope.z < 0.0 || (slope.z == 0.0 && grid.x > 0)) slope.xy -= sign(slope.xy);
                sum += ts_weight(0.6, dot(away, away)) * ts_scale(dot(slope, slope)) * dot(slope, away);
            }
            return 42.0 * sum;
        }
        """,
        "snoise4D": """
        float snoise4D(vec4 place) {
            const float skew = 0.309016994374947, unskew = 0.138196601125011;
            vec4 cell = floor(place + skew * dot(place, vec4(1)));
            vec4 inside = place - cell + unskew * dot(cell, vec4(1));
            vec4 rank = vec4(0);
            for (int own = 0; own < 4; own++)
                for (int other = 0; other < 4; other++)
                    rank[own] += float(other < own ? inside[other] >= inside[own] : inside[other] > inside[own]);
            float sum = 0.0;
            for (int corner = 0; corner < 5; corner++) {
                vec4 offset = vec4(lessThan(rank, vec4(corner))), at = mod(cell, 289.0) + offset;
                vec4 away = inside - offset + unskew * float(corner);
                float number = ts_shuffled(ts_shuffled(ts_shuffled(ts_shuffled(at.w) + at.z) + at.y) + at.x);
                vec3 grid = floor(7.0 * fract(number * (1.0 / vec3(294, 49, 7)))) / 7.0 - 1.0;
                vec4 slope = vec4(grid, 1.5 + grid.x + grid.y + grid.z);
                if (slope.w < 0.0) slope.xyz += 1.0;
                sum += ts_weight(0.6, dot(away, away)) * ts_scale(dot(slope, slope)) * dot(slope, away);
            }
            return 49.0 * sum;
        }
        """,
    ]
}

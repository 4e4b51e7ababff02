import Diagnostics
import Harness

private let shaders: [String: String] = [
    "lit.vert": """
    in vec3 a_position, a_normal; uniform vec3 place; uniform float u_time; out vec3 normal;
    void main() {
        float c = cos(u_time + 0.6), s = sin(u_time + 0.6);
        mat3 turn = mat3(c, 0, s, 0, 1, 0, -s, 0, c) * mat3(1, 0, 0, 0, 0.8, 0.6, 0, -0.6, 0.8);
        normal = turn * a_normal;
        gl_Position = vec4(turn * a_position * vec3(place.zz, 0.3) + vec3(place.xy, 0), 1);
    }
    """,
    "lit.frag": """
    in vec3 normal; out vec4 colour;
    void main() {
        float light = max(dot(normalize(normal), vec3(0.48, 0.6, -0.64)), 0.0);
        colour = vec4(vec3(0.8, 0.4, 0.2) * (0.2 + light) + pow(light, 40.0), 1);
    }
    """,
    "fur.geom": """
    layout(triangles) in; layout(triangle_strip, max_vertices = 3) out; in vec3 normal[]; out vec3 facing;
    void main() {
        for (int i = 0; i < 3; i++) {
            facing = normal[i]; gl_Position = gl_in[i].gl_Position + vec4(0.02 * normal[0], 0); EmitVertex();
        }
    }
    """,
    "hills.tesc": """
    layout(vertices = 3) out;
    void main() {
        gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
        gl_TessLevelInner[0] = gl_TessLevelOuter[0] = gl_TessLevelOuter[1] = gl_TessLevelOuter[2] = 12.0;
    }
    """,
    "hills.tese": """
    layout(triangles) in; out vec3 facing;
    void main() {
        vec4 p = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position) * gl_TessCoord;
        facing = vec3(cos(9.0 * p.xy), -1); gl_Position = p + vec4(0, 0.05 * sin(9.0 * p.x), 0, 0);
    }
    """,
]

private func draw(_ mesh: String, at place: String = "0, 0, 0.6", through stages: String? = nil) -> String {
    let fragment: String = stages.map { #"\#($0), "fragment": "later.frag""# } ?? #""fragment": "lit.frag""#
    return
        #"{"vertex": "lit.vert", \#(fragment), "mesh": \#(mesh), "depth": {"image": "z"}, "uniforms": {"place": [\#(place)]}}"#
}

private func grid(_ side: Int) -> String { #"{"columns": \#(side), "rows": \#(side)}"# }

private func cubes(_ count: Int) -> [String] {
    (0..<count).map { draw(#""cube""#, at: "\(Double($0 % 37) / 20 - 0.9), \(Double($0 % 31) / 17 - 0.9), 0.04") }
}

/// Processor time of each further frame at 1280x720, which leaves out start-up and the compilers.
func measureMeshes(shader: String?) throws -> Bool {
    let frames = 20
    var files: [String: String] = shaders.mapValues { "#version 450\n" + $0 }
    files["later.frag"] = files["lit.frag"]?.replacing("normal;", with: "facing;").replacing(
        "(normal)", with: "(facing)")
    let scenes: [(name: String, passes: [String])] = [
        ("a cube", [draw(#""cube""#)]), ("20,000 triangles", [draw(grid(100))]),
        ("500,000 triangles", [draw(grid(500))]),
        ("geometry", [draw(grid(100), through: #""geometry": "fur.geom""#)]),
        (
            "tessellation",
            [
                draw(
                    grid(16),
                    through: #""tess_control": "hills.tesc", "tess_evaluation": "hills.tese", "primitive": "patches""#)
            ]
        ),
        ("100 draws", cubes(100)), ("1,000 draws", cubes(1000)),
    ]
    print("scene".padded(to: 20) + "driver    engine (target 2 times llvmpipe)")
    var results: [(driver: Double, engine: Double)] = []
    for (name, passes) in scenes {
        files["scene.json"] =
            #"{"version": 1, "images": {"z": {"format": "depth"}}, "passes": [\#(passes.joined(separator: ","))]}"#
        let folder = try Folder(files)
        func milliseconds(on backend: String) throws -> Double {
            func run(_ count: Int) throws -> Double {
                let words = ["record", folder.path, "--frames", "\(count)", "--backend", backend]
                return median(
                    try (0..<3).map { _ in try twinshade(words + ["--format", "raw", "-o", "/dev/null"]).cpuSeconds })
            }
            return try 1000 * (run(frames + 1) - run(1)) / Double(frames)
        }
        let (driver, engine) = (try milliseconds(on: "gpu"), try milliseconds(on: "cpu"))
        print(
            name.padded(to: 20) + "\(driver.fixed(1)) ms".padded(to: 10)
                + "\(engine.fixed(1)) ms, \((engine / driver).fixed(2)) times")
        results.append((driver, engine))
    }
    let (few, many) = (results[results.count - 2], results[results.count - 1])
    let growth: [Double] = [many.driver / few.driver, many.engine / few.engine]
    print("1,000 draws against 100 (target 12): driver \(growth[0].fixed(1)), engine \(growth[1].fixed(1))")
    return results.allSatisfy { $0.engine <= 2 * $0.driver } && growth.allSatisfy { $0 <= 12 }
}

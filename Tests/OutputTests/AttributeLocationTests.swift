import TestSupport
import Testing

/// A mesh feeds attributes by name, whatever locations a vertex shader gives them.
@Suite struct AttributeLocationTests {
    static func folder(locations: [Int]?, mesh: String) throws -> Folder {
        let inputs = ["vec3 a_position", "vec2 a_texcoord", "vec3 a_normal"].enumerated().map { index, input in
            (locations.map { "layout(location = \($0[index])) " } ?? "") + "in \(input);"
        }
        return try Folder([
            "a.vert": """
            #version 330 core
            \(inputs.joined()) out vec3 shade;
            void main() { shade = vec3(a_texcoord, a_normal.z); gl_Position = vec4(a_position.xy, 0, 1); }
            """,
            "a.frag": "#version 330 core\nin vec3 shade; out vec4 colour; void main() { colour = vec4(shade, 1); }",
            "scene.json":
                #"{"version": 1, "passes": [{"vertex": "a.vert", "fragment": "a.frag", "mesh": "\#(mesh)"}]}"#,
        ])
    }

    @Test(arguments: ["quad", "plane"], [[0, 2, 1], [7, 0, 3], [1, 15, 0]])
    func locationsChangeNothing(mesh: String, locations: [Int]) throws {
        let folder = try Self.folder(locations: locations, mesh: mesh)
        let placed = try scene(folder.path)
        for device in [Device.gpu, .cpu] {
            #expect(try placed.render(at(0, 4, 4), on: device).picture.rgba(0, 0) == [32, 223, 255, 255])
        }
    }
}

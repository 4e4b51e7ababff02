import TestSupport
import Testing

/// Geometry and tessellation shaders, on both back ends.
@Suite struct PrimitiveStageTests {
    /// Each point gets a colour that has nothing to do with its neighbours', so another way to join them would show.
    static func tessellated(_ layout: String, levels: [Double]) throws -> Folder {
        let shaders = [
            "a.vert": "void main() { gl_Position = vec4(0); }",
            "a.tesc": """
            layout(vertices = 2) out; uniform float levels[6]; out float own[]; patch out float sum;
            void main() {
                own[gl_InvocationID] = 0.4 + 0.1 * float(gl_InvocationID);
                barrier();
                if (gl_InvocationID == 0) sum = own[0] + own[1];
                for (int i = 0; i < 4; i++) gl_TessLevelOuter[i] = levels[i];
                gl_TessLevelInner = float[](levels[4], levels[5]);
            }
            """,
            "a.tese": """
            layout(\(layout)) in; patch in float sum; out vec4 tint;
            void main() {
                gl_Position = vec4(mat2(1.9, 0.03, -0.05, 1.87) * sum * (gl_TessCoord.xy - 0.5), 0, 1);
                gl_PointSize = 1.0;
                tint = vec4(0.5 + 0.5 * sin(mat2x3(31, 17, -23, 13, -37, 29) * gl_TessCoord.xy), 1);
            }
            """,
        ]
        return try pipeline(
            #"""
            "passes": [{"vertex": "a.vert", "tess_control": "a.tesc", "tess_evaluation": "a.tese", "fragment": "tint.frag",
              "mesh": {"count": 1}, "patch_vertices": 1, "cull": "back", "uniforms": {"levels": \#(levels)}}]
            """#, pipelineShaders.merging(shaders) { $1 })
    }

    @Test(arguments: ["triangles", "quads"], ["equal_spacing", "fractional_even_spacing", "fractional_odd_spacing"])
    func patchesAreCutAsTheDriverCutsThem(domain: String, spacing: String) throws {
        var random = SeededRandom()
        let fixed: [[Double]] = [
            [1, 1, 1, 1, 1, 1], [3, 1, 2, 1, 1, 1], [5, 5, 5, 5, 5, 5], [2, 2, 2, 2, 3, 7], [4, 4, 4, 4, 6, 3],
        ]
        for levels in fixed + (0..<5).map({ _ in (0..<6).map { _ in 1 + Double(random.below(110)) / 10 } }) {
            let folder = try Self.tessellated("\(domain), \(spacing)", levels: levels)
            #expect(throws: Never.self, "\(levels)") {
                let picture = try folder.agreedPicture(at: at(0, 96, 96), tolerance: 3, edges: 2)
                #expect(picture.colours.count { $0.w > 0 } > 3000)
            }
        }
    }

    @Test(arguments: [(2, ["index-out-of-range"]), (3, [])])
    func aVertexThatThePatchLacksIsUndefined(corners: Int, codes: [String]) throws {
        let folder = try pipeline(
            #"""
            "passes": [{"vertex": "a.vert", "tess_control": "a.tesc", "tess_evaluation": "a.tese", "fragment": "a.frag",
              "patch_vertices": \#(corners), "attributes": {"place": [[-0.9, -0.8], [0.9, -0.7], [0, 0.9]]}}]
            """#,
            [
                "a.vert": "in vec4 place; void main() { gl_Position = place; }",
                "a.tesc": """
                layout(vertices = 3) out;
                void main() {
                    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
                    gl_TessLevelInner[0] = gl_TessLevelOuter[0] = gl_TessLevelOuter[1] = gl_TessLevelOuter[2] = 1.0;
                }
                """,
                "a.tese": """
                layout(triangles) in;
                void main() { gl_Position = vec4(mat3x2(gl_in[0].gl_Position.xy, gl_in[1].gl_Position.xy, gl_in[2].gl_Position.xy) * gl_TessCoord, 0, 1); }
                """,
                "a.frag": "out vec4 c; void main() { c = vec4(1); }",
            ])
        #expect(try scene(folder["scene.json"]).lint(at(0, 32, 32)).findings.map(\.code.rawValue) == codes)
    }

    @Test func pointsLinesAndWindingFollowTheLayout() throws {
        func drawn(_ layout: String, _ levels: [Double]) throws -> Int {
            try Self.tessellated(layout, levels: levels).agreedPicture(at: at(0, 96, 96), edges: 8).colours.count {
                $0.w > 0
            }
        }
        #expect(try drawn("quads, point_mode", [4, 4, 4, 4, 4, 4]) == 25)
        #expect(try drawn("triangles, point_mode", [4, 4, 4, 1, 4, 1]) == 19)
        #expect(try (240...250).contains(drawn("isolines", [3, 5, 1, 1, 1, 1])))
        #expect(try drawn("quads, cw", [2, 2, 2, 2, 2, 2]) == 0)
        #expect(try drawn("quads", [2, 0, 2, 2, 2, 2]) == 0)
    }

    static let layered = #"""
        "images": {"a": {"shape": "cube", "size": 8}, "z": {"shape": "cube", "size": 8, "format": "depth"}}, "passes": [
          {"vertex": "place.vert", "geometry": "a.geom", "fragment": "a.frag", "target": "a", "depth": {"image": "z"}, "primitive": "points",
           "attributes": {"place": [[0, 0, 0.2], [0, 0, -0.2], [0, 0, 0.4]], "colour": [[1, 0, 0], [0, 1, 0], [0, 0, 1]]}},
          {"fragment": "show.frag"}]
        """#

    static func layeredShaders(_ red: String) -> [String: String] {
        pipelineShaders.merging([
            "a.geom": """
            layout(points, invocations = 2) in; layout(triangle_strip, max_vertices = 12) out; in vec4 tint[]; out Made { flat vec4 colour; } made;
            void main() {
                for (int face = 3 * gl_InvocationID; face < 3 * gl_InvocationID + 3; face++) {
                    for (int i = 0; i < 4; i++) {
                        gl_Position = gl_in[0].gl_Position + vec4(2 * (i & 1) - 1, 2 * (i >> 1) - 1, 0, 0);
                        gl_Layer = face;
                        gl_PrimitiveID = gl_PrimitiveIDIn;
                        made.colour = tint[0] + vec4(\(red), 0, 0, 0);
                        EmitVertex();
                    }
                    EndPrimitive();
                }
            }
            """,
            "a.frag":
                "in Made { flat vec4 colour; }; out vec4 result; void main() { result = colour + vec4(0, 0, 0.2 * float(gl_PrimitiveID), 0); }",
            "show.frag":
                "uniform samplerCube a; in vec2 uv; out vec4 result; void main() { result = texture(a, vec3(uv.x < 0.5 ? -1 : 0, 0, -0.01)); }",
        ]) { $1 }
    }

    @Test func aGeometryShaderFillsEveryFaceOfACube() throws {
        let folder = try pipeline(Self.layered, Self.layeredShaders("0.2 * float(face)"))
        let picture = try folder.agreedPicture()
        #expect(picture.rgba(1, 1) == [51, 255, 51, 255] && picture.rgba(30, 1) == [255, 255, 51, 255])
        #expect(try folder.agreedPicture(tolerance: 0, isExact: true) == picture)
        #expect(try scene(folder["scene.json"]).compare(at(0, 32, 32)).verdict == .ok)
    }

    @Test func lintAndFixReachIntoAGeometryShader() throws {
        let folder = try pipeline(Self.layered, Self.layeredShaders("sqrt(float(face) - 2.0)"))
        let finding = try #require(try scene(folder["scene.json"]).lint(at(0, 32, 32)).findings.first)
        #expect(finding.code == .sqrtNegative && finding.place.file.hasSuffix("a.geom") && finding.place.line == 9)
        #expect(try folder.twinshade("fix . --unsafe --write").status == 0)
        #expect(try scene(folder["scene.json"]).lint(at(0, 32, 32)).verdict == .ok)
    }
}

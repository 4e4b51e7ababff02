import TestSupport
import Testing

/// Vertices from a scene's own data, on both back ends.
@Suite struct VertexStreamTests {
    static let places =
        "[[-0.83, -0.71], [0.13, -0.91], [-0.61, 0.23], [0.47, 0.11], [-0.17, 0.87], [0.91, 0.77], [0.93, -0.33], [0.55, -0.67]]"
    static let colours = "[[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [0, 1, 1], [1, 0, 1], [1, 1, 1], [0.5, 0.5, 0]]"

    static func folder(_ pass: String, before: String = "", shaders: [String: String] = [:]) throws -> Folder {
        try pipeline(
            #"\#(before) "passes": [{"vertex": "place.vert", "fragment": "tint.frag", \#(pass)}]"#,
            pipelineShaders.merging(shaders) { $1 })
    }

    @Test(arguments: Topology.named.map(\.key))
    func everyTopologyTakesItsFlatColourFromTheSameVertex(name: String) throws {
        let flat = pipelineShaders.mapValues {
            $0.replacing("out vec4 tint", with: "flat out vec4 tint").replacing(
                "in vec4 tint", with: "flat in vec4 tint")
        }
        let folder = try Self.folder(
            #""primitive": "\#(name)", "attributes": {"place": \#(Self.places), "colour": \#(Self.colours)}"#,
            shaders: flat)
        #expect(Set(try folder.agreedPicture(edges: name.contains("line") ? 8 : 0).colours).count > 1)
    }

    @Test(
        arguments: [
            (#""type": "ubyte", "normalized": true, "values": [255, 51, 0, 255]"#, [255, 51, 0, 255]),
            (#""type": "byte", "normalized": true, "values": [-128, 127, 64, 127]"#, [0, 255, 129, 255]),
            (#""type": "ushort", "normalized": true, "size": 2, "values": [13107, 65535]"#, [51, 255, 0, 255]),
            (#""type": "short", "size": 3, "values": [0, 1, 0]"#, [0, 255, 0, 255]),
            (#""type": "half", "size": 1, "values": [0.2]"#, [51, 0, 0, 255]),
            (#""type": "double", "values": [0.2, 0.4, 0.6, 1]"#, [51, 102, 153, 255]),
            (#""type": "uint-2-10-10-10", "normalized": true, "values": [2148531200]"#, [0, 255, 0, 170]),
            (#""type": "int-2-10-10-10", "normalized": true, "values": [1609565696]"#, [0, 0, 255, 255]),
        ] as [(String, [UInt8])])
    func numbersOfEveryTypeBecomeFloats(stream: String, expected: [UInt8]) throws {
        let folder = try Self.folder(
            #""attributes": {"place": [[-1, -1], [3, -1], [-1, 3]], "colour": {"divisor": 1, \#(stream)}}"#)
        #expect(try folder.agreedPicture(tolerance: 1).rgba(9, 9) == expected)
    }

    @Test func indicesRestartAndStartFromABase() throws {
        let folder = try Self.folder(
            #"""
            "primitive": "triangle-strip", "attributes": {"place": \#(Self.places), "colour": \#(Self.colours)},
            "mesh": {"indices": {"type": "ubyte", "values": [9, 0, 1, 2, 255, 4, 5, 6]}, "first": 1, "restart": true, "base_vertex": 1}
            """#)
        let picture = try folder.agreedPicture()
        #expect(picture.rgba(16, 18)[3] == 255 && picture.rgba(29, 19)[3] == 255 && picture.rgba(5, 26)[3] == 0)
    }

    @Test func instancesTakeMatricesAndIntegersFromAnInterleavedBuffer() throws {
        let vertex = """
            in vec2 place; in mat2 turn; in ivec2 cell; out vec4 tint;
            void main() { gl_Position = vec4(turn * place + 0.5 * vec2(cell), 0, 1); tint = vec4(gl_InstanceID / 4.0, gl_VertexID / 5.0, 1, 1); }
            """
        let folder = try Self.folder(
            #"""
            "instances": 4, "mesh": {"count": 3, "base_instance": 1}, "attributes": {
              "place": {"buffer": "data", "stride": 12, "offset": 4},
              "turn": {"values": [[9, 9, 9, 9], [1, 0, 0, 1], [0, 1, -1, 0]], "divisor": 2},
              "cell": {"type": "byte", "values": [9, 9, -1, -1, 1, -1, -1, 1, 1, 1], "divisor": 1}}
            """#, before: #""buffers": {"data": {"values": [9, 0.01, 0.02, 9, 0.41, 0.03, 9, 0.02, 0.43]}},"#,
            shaders: ["place.vert": vertex])
        let picture = try folder.agreedPicture()
        #expect([(9, 22), (25, 22), (6, 6), (22, 6)].map { picture.rgba($0, $1)[0] } == [0, 64, 128, 191])
    }

    @Test func aComputePassFeedsADraw() throws {
        let folder = try pipeline(
            #"""
            "buffers": {"made": {"bytes": 24}}, "passes": [{"compute": "make.comp", "groups": 3},
              {"vertex": "place.vert", "fragment": "tint.frag", "mesh": {"count": 3},
               "attributes": {"place": {"buffer": "made", "size": 2}, "colour": {"value": [0, 1, 0, 1]}}}]
            """#,
            pipelineShaders.merging([
                "make.comp": """
                layout(local_size_x = 1) in; layout(std430) buffer made { vec2 at[]; };
                void main() { uint i = gl_WorkGroupID.x; at[i] = vec2(i & 1u, i >> 1) * 4.0 - 1.0; }
                """
            ]) { $1 })
        #expect(try folder.agreedPicture().rgba(20, 3) == [0, 255, 0, 255])
        #expect(try scene(folder["scene.json"]).compare(at(0, 32, 32)).verdict == .ok)
    }

    @Test(arguments: [
        (#""mesh": {"count": 9}"#, "needs 9 values of"), (#""mesh": {"indices": [0, 1, 8]}"#, "none with the index 8"),
        (#""mesh": {"indices": [0, 1, 2], "count": 6}"#, "needs 6 values of 'indices'"),
        (#""primitive": "patches""#, "patches need"),
        (#""mesh": {"indices": [0, 1, 2], "base_vertex": -2}"#, "none with the index -2"),
    ])
    func aDrawBeyondItsDataIsRefused(keys: String, message: String) throws {
        let folder = try Self.folder(#"\#(keys), "attributes": {"place": \#(Self.places), "colour": \#(Self.colours)}"#)
        #expect(failure { try folder.agreedPicture() }?.message.contains(message) == true)
    }

    @Test(arguments: [
        ("[[0, 0], [1, 0], [0, 1]]", "'place' has 3 values, and 'colour' has 2"),
        ("[[0, 0, 0], [1, 0]]", "and so must every other"),
    ])
    func unevenStreamsAreRefused(places: String, message: String) throws {
        let folder = try Self.folder(#""attributes": {"place": \#(places), "colour": [[1, 0, 0], [0, 1, 0]]}"#)
        #expect(failure { try scene(folder["scene.json"]) }?.message.contains(message) == true)
    }

    @Test(arguments: [Device.cpu, .gpu]) func aBufferThatIsShortOfItsBlockIsRefused(device: Device) throws {
        let folder = try pipeline(
            #""buffers": {"b": {"values": [1, 2, 3]}}, "passes": [{"fragment": "a.frag", "buffers": {"B": "b"}}]"#,
            ["a.frag": "layout(std140) uniform B { vec4 t; float k; }; out vec4 c; void main() { c = t * k; }"])
        #expect(failure { try scene(folder["scene.json"]).render(at(0, 2, 2), on: device) }?.code == .badSize)
    }

    @Test func aBlocksMembersAreParametersOrComeFromABuffer() throws {
        let fragment = """
            layout(std140, row_major) uniform Look { vec3 base; float gain; mat2x3 turn; } look;
            uniform Lights { float power[2]; bool isOn; } lights[2];
            layout(std140) uniform Raw { float first; vec2 second; };
            out vec4 result;
            void main() { result = vec4(look.base.x * look.gain + look.turn[1].z, lights[1].isOn ? lights[1].power[1] : 0.0, second.y, 1); }
            """
        let folder = try pipeline(
            #"""
            "buffers": {"raw": {"values": [9, 9, 9, 0.6]}}, "passes": [{"fragment": "a.frag", "buffers": {"Raw": "raw"}, "uniforms": {
              "Look.base": [0.05, 0, 0], "Look.gain": 2, "Look.turn": [9, 9, 9, 9, 9, 0.1], "Lights[1].power": [9, 0.4], "Lights[1].isOn": 1}}]
            """#, ["a.frag": fragment])
        #expect(try folder.agreedPicture().rgba(0, 0) == [51, 102, 153, 255])
        #expect(try scene(folder["scene.json"]).graph.parameters.map(\.name).contains("Lights[0].power"))
    }
}

import TestSupport
import Testing

/// Targets, tests and blending, on both back ends.
@Suite struct FixedFunctionTests {
    static func folder(_ passes: String, images: String = "", shaders: [String: String] = [:]) throws -> Folder {
        try pipeline(#""images": {\#(images)}, "passes": [\#(passes)]"#, pipelineShaders.merging(shaders) { $1 })
    }

    /// A triangle whose corners run anticlockwise.
    static func triangle(_ colour: String, depths: [Double] = [0, 0, 0], _ more: String) -> String {
        #"""
        {"vertex": "place.vert", "fragment": "tint.frag", \#(more), "attributes": {"colour": {"value": \#(colour)},
         "place": [[-0.9, -0.83, \#(depths[0])], [0.93, -0.7, \#(depths[1])], [0.07, 0.91, \#(depths[2])]]}}
        """#
    }

    static func show(_ sampler: String, _ value: String) -> [String: String] {
        ["show.frag": "uniform \(sampler) a; in vec2 uv; out vec4 result; void main() { result = vec4(\(value)); }"]
    }

    @Test func everyFactorAndEquationBlendsAlike() throws {
        let second = "in vec2 uv; layout(location = 0) out vec4 first; layout(location = 0, index = 1) out vec4 second;"
        let factors = Blend.Factor.allCases
        let passes = factors.indices.map { index in
            #"""
            {"fragment": "two.frag", "scissor": [\#(index), 0, 1, 32], "blend_colour": [0.2, 0.9, 0.5, 0.3],
             "blend": {"source": "\#(factors[index].rawValue)", "destination": "\#(factors[(index + 7) % 14].rawValue)",
              "equation": "\#(["add", "subtract", "reverse-subtract"][index % 3])", "alpha": {"equation": "\#(["min", "max", "add"][index % 3])"}}}
            """#
        }
        let folder = try Self.folder(
            #"{"fragment": "ramp.frag"}, "# + passes.joined(separator: ","),
            shaders: [
                "two.frag": second
                    + "void main() { first = vec4(0.8, uv.y, 0.45, 0.6); second = vec4(0.1, 0.5, uv.y, 0.7); }"
            ])
        #expect(Set(try folder.agreedPicture().colours).count > 500)
    }

    @Test func eachTargetHasItsOwnBlendAndMask() throws {
        let folder = try Self.folder(
            #"""
            {"fragment": "two.frag", "target": ["a", "b"], "clear": [0.2, 0.2, 0.2, 1], "blend": ["add", "replace"], "writes_colour": ["rg", "g"]},
            {"fragment": "show.frag"}
            """#, images: #""a": {}, "b": {}"#,
            shaders: [
                "two.frag":
                    "layout(location = 0) out vec4 a; layout(location = 1) out vec4 b; void main() { a = b = vec4(0.4); }",
                "show.frag":
                    "uniform sampler2D a, b; out vec4 r; void main() { r = vec4(texture(a, vec2(0)).gb, texture(b, vec2(0)).rg); }",
            ])
        #expect(try folder.agreedPicture().rgba(3, 3) == [153, 51, 51, 102])
    }

    @Test func aViewportPlacesAndAScissorCuts() throws {
        let picture = try Self.folder(
            #"{"fragment": "ramp.frag", "viewport": [-5, 9, 20, 40], "scissor": [3, 0, 30, 29]}"#
        ).agreedPicture()
        #expect(picture.colours.count { $0.w > 0 } == 12 * 20)
        #expect(picture.rgba(14, 22).prefix(2) == [249, 3])
    }

    @Test(arguments: [("anticlockwise", 255), ("clockwise", 0)])
    func windingDecidesWhatIsCulled(front: String, alpha: UInt8) throws {
        #expect(
            try Self.folder(Self.triangle("[1, 1, 1, 1]", #""cull": "back", "front": "\#(front)""#)).agreedPicture()
                .rgba(16, 16)[3] == alpha)
    }

    @Test(arguments: [
        (#""offset": [0, 0]"#, 0), (#""offset": [-1, 0]"#, 255), (#""offset": [0, -8]"#, 255),
        (#""offset": [1, 8], "test": "less-or-equal""#, 0),
        (#""range": [0, 0.5]"#, 255), (#""clear": 0, "test": "greater""#, 255),
    ])
    func depthStateDecidesBetweenTwins(keys: String, green: UInt8) throws {
        let passes = [("[1, 0, 0, 1]", #""test": "less""#), ("[0, 1, 0, 1]", keys)].map {
            Self.triangle($0, depths: [-0.5, 0.2, 0.7], #""depth": {"image": "z", \#($1)}"#)
        }
        #expect(
            try Self.folder(passes.joined(separator: ","), images: #""z": {"format": "depth"}"#).agreedPicture().rgba(
                16, 16)[1] == green)
    }

    @Test(arguments: [(false, 0), (true, 255)])
    func clampingKeepsWhatIsBeforeTheNearPlane(clamps: Bool, alpha: UInt8) throws {
        let pass = Self.triangle(
            "[1, 1, 1, 1]", depths: [-3, -3, 0.5], #""depth": {"image": "z", "clamp": \#(clamps)}"#)
        #expect(
            try Self.folder(pass, images: #""z": {"format": "depth"}"#).agreedPicture(edges: 2).rgba(16, 26)[3] == alpha
        )
    }

    @Test(arguments: [
        (#""write": "decrement-wrap""#, 255), (#""test": "never", "fail": "invert", "write_mask": 15"#, 15),
        (#""test": "equal", "value": 16, "read_mask": 15, "write": "replace""#, 16),
        (#""write": "zero", "back": {"write": "increment"}"#, 0),
    ])
    func stencilOperationsLeaveTheirValue(keys: String, value: Int) throws {
        let folder = try Self.folder(
            Self.triangle("[1, 0, 0, 1]", #""depth": {"image": "z"}, "stencil": {\#(keys)}"#) + #"""
                , {"fragment": "fill.frag", "uniforms": {"fill": [0, 1, 0, 1]}, "depth": {"image": "z", "test": "always"},
                   "stencil": {"test": "equal", "value": \#(value)}}
                """#, images: #""z": {"format": "depth"}"#)
        #expect(try folder.agreedPicture().rgba(16, 16) == [0, 255, 0, 255])
    }

    @Test func aDepthOnlyPassMakesAShadowMap() throws {
        let folder = try Self.folder(
            #"""
            {"vertex": "place.vert", "target": [], "depth": {"image": "a"}, "attributes": {"colour": {"value": [0, 0, 0, 0]},
             "place": [[-0.9, -0.83, -0.5], [0.93, -0.7, -0.5], [0.07, 0.91, -0.5]]}}, {"fragment": "show.frag"}
            """#, images: #""a": {"format": "depth", "size": [11, 11]}"#,
            shaders: Self.show("sampler2DShadow", "texture(a, vec3(uv, 0.5))"))
        let picture = try folder.agreedPicture()
        #expect(picture.rgba(16, 16)[0] == 0 && picture.rgba(1, 1)[0] == 255 && Set(picture.colours).count > 8)
        #expect(try scene(folder["scene.json"]).compare(at(0, 32, 32)).verdict == .ok)
    }

    @Test func anSRGBTargetBlendsInLinearLight() throws {
        let folder = try Self.folder(
            #"""
            {"fragment": "fill.frag", "target": "a", "clear": [0.01, 0.2, 0, 1], "blend": "add", "uniforms": {"fill": [0.001, 0.2, 0.5, 0]}},
            {"fragment": "show.frag"}
            """#, images: #""a": {"format": "srgba8"}"#,
            shaders: Self.show("sampler2D", "texture(a, uv) * vec4(50, 1, 1, 1)"))
        // The stored codes are 27, 170 and 188.
        let picture = try scene(folder["scene.json"]).render(at(0, 8, 8), on: .cpu).picture
        #expect(picture.rgba(4, 4) == [140, 103, 128, 255])
        #expect(try scene(folder["scene.json"]).compare(at(0, 8, 8)).verdict == .ok)
    }

    @Test func passesDrawLayersAndLevels() throws {
        let folder = try Self.folder(
            #"""
            {"fragment": "fill.frag", "target": "a", "repeat": 6, "layer": "mod(index, 3)", "level": "floor(index / 3)", "clear": [0, 0, 0.2, 1],
             "blend": "add", "uniforms": {"fill": ["index / 5", "target.width / 10", 0, 0]}}, {"fragment": "show.frag"}
            """#, images: #""a": {"shape": "2d-array", "size": [4, 4, 3], "levels": 2}"#,
            shaders: Self.show("sampler2DArray", "textureLod(a, vec3(uv, floor(3.0 * uv.x)), floor(2.0 * uv.y))"))
        let picture = try folder.agreedPicture()
        #expect(picture.rgba(16, 30) == [51, 102, 51, 255] && picture.rgba(30, 1) == [255, 51, 51, 255])
        #expect(try scene(folder["scene.json"]).compare(at(0, 32, 32)).verdict == .ok)
    }

    @Test func aBlitCopiesABoxOrDepths() throws {
        let folder = try Self.folder(
            Self.triangle("[1, 0, 0, 1]", #""target": "a", "depth": {"image": "y"}"#) + #"""
                , {"blit": "y", "depth": {"image": "z"}}, {"blit": {"from": "a", "box": [12, 12, 4, 4]}, "viewport": [0, 0, 4, 32]},
                {"fragment": "fill.frag", "uniforms": {"fill": [0, 1, 0, 0]}, "blend": "add", "depth": {"image": "z"}}
                """#, images: #""a": {}, "y": {"format": "depth"}, "z": {"format": "depth"}"#)
        let picture = try folder.agreedPicture()
        #expect(
            picture.rgba(1, 1) == [255, 255, 0, 255] && picture.rgba(16, 16) == [0, 0, 0, 0]
                && picture.rgba(30, 1)[1] == 255)
    }

    @Test(arguments: [false, true]) func aBlitScalesToItsViewport(isExact: Bool) throws {
        let folder = try Self.folder(
            #"{"fragment": "ramp.frag", "target": "a"}, {"blit": "a", "viewport": [4, 0, 8, 32]}"#,
            images: #""a": {"size": [2, 2]}"#)
        let picture = try folder.agreedPicture(isExact: isExact)
        #expect([picture.rgba(7, 9)[0], picture.rgba(8, 9)[0]] == [64, 191])
    }

    @Test func aShaderFetchesSingleSamples() throws {
        let sum = (0..<4).map { "texelFetch(a, ivec2(gl_FragCoord.xy), \($0))" }.joined(separator: " + ")
        let folder = try Self.folder(
            Self.triangle("[1, 0, 0, 1]", #""target": "a""#) + #", {"fragment": "show.frag"}"#,
            images: #""a": {"multisample": true}"#,
            shaders: Self.show("sampler2DMS", "(\(sum)) / float(textureSamples(a))"))
        #expect(try scene(folder["scene.json"]).compare(at(0, 32, 32)).verdict != .mismatch)
        #expect(Set(try scene(folder["scene.json"]).render(at(0, 32, 32), on: .cpu).picture.colours).count == 5)
    }

    @Test func clipDistancesCutATriangle() throws {
        let vertex = pipelineShaders["place.vert"]!.replacing(
            "tint = colour;", with: "tint = colour; gl_ClipDistance[0] = place.x - 0.01;")
        let picture = try Self.folder(
            Self.triangle("[1, 1, 1, 1]", #""cull": "none""#), shaders: ["place.vert": vertex]
        ).agreedPicture()
        #expect(picture.rgba(15, 20)[3] == 0 && picture.rgba(16, 20)[3] == 255)
    }

    /// Each of 300 draws leaves a pixel, and the last is hidden behind the first.
    @Test func aTraceFollowsTheFragmentThatIsSeenAmongManyDraws() throws {
        let passes = (0...300).map { index in
            #"""
            {"name": "p\#(index)", "fragment": "fill.frag", "uniforms": {"fill": [\#(Double(index) / 300), 1, 0, 1]},
             "scissor": [\#(index % 300 % 20), \#(index % 300 / 20), 1, 1], "depth": {"image": "z"}}
            """#
        }
        let folder = try Self.folder(passes.joined(separator: ","), images: #""z": {"format": "depth"}"#)
        let many = try scene(folder["scene.json"])
        #expect(
            try [(0, 31), (7, 20)].map { try Tracer(many).trace(at(0, 32, 32), .pixel(x: $0, y: $1)).pass } == [
                "p0", "p227",
            ])
        let behind = try Tracer(many).trace(at(0, 32, 32), .pixel(x: 0, y: 31), pass: "p300")
        #expect(behind.colour == [0, 1, 0, 1] && !behind.isSeen)
        #expect(try many.compare(at(0, 32, 32)).verdict == .ok)
    }
}

import TestSupport
import Testing

/// glTF's materials, under a plain shader and in the studio.
@Suite struct MaterialTests {
    /// The middles of a square's quarters, in reading order.
    static let quarters = [(22, 22), (42, 22), (22, 42), (42, 42)]

    static let shader = """
        varying vec2 v_texcoord; varying vec4 v_color;
        #ifdef MATERIAL_BASECOLORMAP
        uniform sampler2D MATERIAL_BASECOLORMAP;
        #endif
        #ifdef MATERIAL_EMISSIVEMAP
        uniform sampler2D MATERIAL_EMISSIVEMAP;
        #endif
        void main() {
            vec2 uv = v_texcoord;
            gl_FragColor = MATERIAL_BASECOLOR * v_color;
        #ifdef MATERIAL_BASECOLORMAP
            gl_FragColor *= texture2D(MATERIAL_BASECOLORMAP, uv);
        #endif
        #ifdef MATERIAL_EMISSIVEMAP
            gl_FragColor.rgb = texture2D(MATERIAL_EMISSIVEMAP, uv).rgb;
        #endif
        }
        """

    static func folder(_ build: (inout GLTFWriter) throws -> Void) throws -> Folder {
        var file = GLTFWriter()
        try build(&file)
        let passes = ##"{"version": 1, "passes": [{"fragment": "a.frag", "mesh": "a.gltf", "clear": "#000000"}]}"##
        return try Folder(["a.frag": shader, "a.gltf": file.text, "scene.json": passes])
    }

    /// As a plain shader on each device, and as a scene's pass.
    static func expect(_ folder: Folder, from camera: String = "0,0,2.83", toShow colours: [[UInt8]]) throws {
        let plain = try folder.scene(on: "a.gltf") { $0.options.settings = [("u_camera", camera)] }
        let passes = try scene(folder["scene.json"], set: ["u_camera": camera])
        for (scene, device) in [(plain, Device.gpu), (plain, .cpu), (passes, .gpu)] {
            #expect(try quarters.map(scene.render(ModelTests.frame, on: device).picture.rgba) == colours)
        }
    }

    static func baseColour(_ members: String) -> String { #""pbrMetallicRoughness": {\#(members)}"# }

    @Test func anAlphaThatEqualsTheCutoffIsOpaque() throws {
        let folder = try Self.fading(#""alphaMode": "MASK", "alphaCutoff": 1"#)
        let picture = try folder.scene(on: "a.gltf") { $0.options.settings = [("u_camera", "0,0,2.83")] }
            .render(ModelTests.frame).picture
        #expect((36..<48).allSatisfy { x in (36..<48).allSatisfy { picture.rgba(x, $0) == red } })
    }

    /// Red, with an alpha of 0 and 0.4 above, and of 0.6 and 1 below.
    static func fading(_ alphaMode: String) throws -> Folder {
        try folder { file in
            let picture = Picture(size: PixelSize(2, 2), bytes: [153, 255, 0, 102].flatMap { [255, 0, 0, $0] })
            let map = try file.texture(picture)
            try file.show(material: baseColour(#""baseColorTexture": {"index": \#(map)}"#) + "," + alphaMode)
        }
    }

    @Test func eachAlphaModeHasItsMeaning() throws {
        try Self.expect(Self.fading(#""alphaMode": "OPAQUE""#), toShow: [red, red, red, red])
        try Self.expect(Self.fading(#""alphaMode": "MASK""#), toShow: [black, black, red, red])
        try Self.expect(Self.fading(#""alphaMode": "MASK", "alphaCutoff": 0.3"#), toShow: [black, red, red, red])
        try Self.expect(
            Self.fading(#""alphaMode": "BLEND""#), toShow: [black, [102, 0, 0, 255], [153, 0, 0, 255], red])
    }

    /// A red pane before a blue one, both with an alpha of 0.6.
    static func panes() throws -> Folder {
        try folder { file in
            for (colour, z) in [("1, 0, 0", 0.1), ("0, 0, 1", -0.1)] {
                try file.show(
                    material: baseColour(#""baseColorFactor": [\#(colour), 0.6]"#)
                        + #", "alphaMode": "BLEND", "doubleSided": true"#,
                    node: #""translation": [0, 0, \#(z)]"#)
            }
        }
    }

    @Test func transparentPartsAreBlendedFromFarToNearOnEitherSide() throws {
        try Self.expect(Self.panes(), toShow: Array(repeating: [153, 0, 61, 255], count: 4))
        try Self.expect(Self.panes(), from: "0,0,-2.83", toShow: Array(repeating: [61, 0, 153, 255], count: 4))
    }

    /// The first frame is drawn in bands, which must not overlap.
    @Test func multisampledGlassIsBlendedOnce() throws {
        let scene = try Self.panes().scene(on: "a.gltf") { $0.options.isMultisampled = true }
        let picture = try scene.render(ModelTests.frame).picture
        #expect(Set((16..<48).map { picture.rgba(32, $0) }) == [[153, 0, 61, 255]])
    }

    @Test func aSolidPartShowsThroughGlassThatComesFirstInTheFile() throws {
        let folder = try Self.folder { file in
            try file.show(
                material: Self.baseColour(#""baseColorFactor": [0, 0, 1, 0.2]"#) + #", "alphaMode": "BLEND""#,
                node: #""translation": [0, 0, 0.1]"#)
            try file.show(material: Self.baseColour(#""baseColorFactor": [1, 0, 0, 0]"#))
        }
        try Self.expect(folder, toShow: Array(repeating: [204, 0, 51, 255], count: 4))
    }

    @Test(arguments: [false, true]) func onlyADoubleSidedMaterialIsSeenFromBehind(isDoubleSided: Bool) throws {
        let folder = try Self.folder { try $0.show(material: #""doubleSided": \#(isDoubleSided)"#) }
        try Self.expect(folder, from: "0,0,-2.83", toShow: Array(repeating: isDoubleSided ? white : black, count: 4))
    }

    /// The coordinates run from 1 to 2 each way, and the emissive map has its own.
    static func wrapping(_ wraps: (Int, Int)) throws -> Folder {
        try folder { file in
            let plain = try file.texture(Picture(size: PixelSize(1, 1), bytes: white))
            let wrapped = try file.texture(
                .quadrants, sampler: #""magFilter": 9728, "wrapS": \#(wraps.0), "wrapT": \#(wraps.1)"#)
            try file.show(
                material: baseColour(#""baseColorTexture": {"index": \#(plain)}"#)
                    + #", "emissiveTexture": {"index": \#(wrapped), "texCoord": 1}"#,
                attributes: ["TEXCOORD_1": file.accessor([1, 2, 2, 2, 2, 1, 1, 1] as [Float], width: 2)])
        }
    }

    static let clamp = 33071
    static let mirror = 33648
    static let repeating = 10497

    @Test func eachMapHasItsOwnCoordinatesAndEachAxisItsOwnWrap() throws {
        try Self.expect(Self.wrapping((Self.repeating, Self.clamp)), toShow: [blue, white, blue, white])
        try Self.expect(Self.wrapping((Self.clamp, Self.mirror)), toShow: [white, white, green, green])
        let folder = try Self.wrapping((Self.mirror, Self.repeating))
        try Self.expect(folder, toShow: [green, red, white, blue])
        let exact = try folder.scene(on: "a.gltf") { $0.isExact = true }
        #expect(try Self.quarters.map(exact.render(ModelTests.frame).picture.rgba) == [green, red, white, blue])
        try folder.replace(
            "a.vert",
            with: """
                attribute vec4 a_position, a_texcoord; varying vec2 v_texcoord; varying vec4 v_color;
                void main() { gl_Position = a_position; v_texcoord = a_texcoord.xy; v_color = vec4(1); }
                """)
        try Self.expect(folder, toShow: [green, red, white, blue])
    }

    /// A quarter turn takes the square's top right to the picture's top left.
    @Test func aTextureIsScaledThenTurnedThenMoved() throws {
        let folder = try Self.folder { file in
            let map = try file.texture(.quadrants, sampler: #""magFilter": 9728, "wrapS": 33071, "wrapT": 33071"#)
            let transform = #"{"KHR_texture_transform": {"offset": [0, 1], "rotation": 1.5707963, "scale": [1, 0.5]}}"#
            try file.show(
                material: Self.baseColour(#""baseColorTexture": {"index": \#(map), "extensions": \#(transform)}"#))
        }
        try Self.expect(folder, toShow: [blue, red, blue, red])
    }

    @Test func aWebPImageTakesThePlaceOfItsFallback() throws {
        let folder = try Self.folder { file in
            try file.add(
                "images", #"{"uri": "data:image/webp;base64,UklGRhwAAABXRUJQVlA4TA8AAAAvAUAAAAcQ0f/+ByKi/wEA"}"#)
            try file.add("images", #"{"uri": "gone.png"}"#)
            try file.add("textures", #"{"source": 1, "extensions": {"EXT_texture_webp": {"source": 0}}}"#)
            try file.show(material: Self.baseColour(#""baseColorTexture": {"index": 0}"#))
        }
        try Self.expect(folder, toShow: [blue, blue, blue, blue])
    }

    @Test func aPageDrawsWhatTheEngineDoes() throws {
        let browser = try Chromium()
        let folders = try [
            Self.panes(), Self.fading(#""alphaMode": "MASK""#), Self.wrapping((Self.mirror, Self.clamp)),
        ]
        let placed = try AttributeLocationTests.folder(locations: [7, 0, 3], mesh: "plane")
        for scene in try folders.map({ try $0.scene(on: "a.gltf") }) + [scene(placed.path)] {
            let result = try scene.compare(ModelTests.frame, in: browser)
            #expect(result.verdict <= .sensitive && ModelTests.covered(result.screen.gpu) > 500, "\(result.summary)")
        }
        try browser.open(WebPage(folders[0].scene(on: "a.gltf")).html, options: "size=64x64&panel=0")
        #expect(try WebTests.screenshot(browser, PixelSize(64, 64)).rgba(32, 32) == [153, 0, 61, 255])
    }

    static func inStudio(_ build: (inout GLTFWriter) throws -> Void) throws -> [UInt8] {
        let folder = try folder(build)
        return try scene(folder["a.gltf"]).render(at(0, 16, 16)).picture.rgba(8, 8)
    }

    @Test func theStudioTakesVertexColoursAsLinearAndScalesANormalMap() throws {
        let grey = Self.baseColour(#""baseColorFactor": [0.2, 0.2, 0.2, 1]"#)
        let plain = try Self.inStudio { try $0.show(material: grey) }
        let painted = try Self.inStudio { file in
            try file.show(attributes: ["COLOR_0": file.accessor([Float](repeating: 0.2, count: 12), width: 3)])
        }
        let bumped = try [0, 1].map { scale in
            try Self.inStudio { file in
                let upward = try file.texture(Picture(size: PixelSize(1, 1), bytes: [128, 218, 218, 255]))
                try file.show(material: grey + #", "normalTexture": {"index": \#(upward), "scale": \#(scale)}"#)
            }
        }
        #expect(painted == plain && bumped[0] == plain)
        // The lamp is above.
        #expect(bumped[1][0] > plain[0])
    }

    @Test func theStudioShowsAnUnlitColourAsItIs() throws {
        let unlit = #", "extensions": {"KHR_materials_unlit": {}}"#
        let shown = try Self.inStudio {
            try $0.show(material: Self.baseColour(#""baseColorFactor": [1, 0.21586, 0, 1]"#) + unlit)
        }
        #expect(shown == [255, 128, 0, 255])
    }

    @Test func aModelMayHaveMorePassesThanAScene() throws {
        let folder = try Self.folder { file in
            for _ in 0..<Limits.macroPasses / 2 + 1 { try file.show() }
        }
        try folder.replace(
            "a.frag",
            with:
                "uniform sampler2D u_lightShadowMap; void main() { gl_FragColor = texture2D(u_lightShadowMap, vec2(0)); }"
        )
        #expect(try folder.scene(on: "a.gltf").graph.passes.count > Limits.macroPasses)
    }

    /// Each has only a header, so decoding any of them would give another error.
    @Test func texturesThatCannotFitTogetherAreRefusedUnread() throws {
        let count = 190
        let faces = (0..<count).map { "usemtl m\($0)\nf 1/1 2/2 3/3\n" }.joined()
        let folder = try Folder([
            "a.frag": ModelTests.textured, "a.obj": ModelTests.texturedSquare + faces,
            "a.mtl": (0..<count).map { "newmtl m\($0)\nKd 1 1 1\nmap_Kd \($0).hdr\n" }.joined()
                + "newmtl m\nKd 1 1 1\n",
        ])
        for number in 0..<count {
            try folder.replace("\(number).hdr", with: "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 8192 +X 16384\n")
        }
        #expect(failure { try folder.scene(on: "a.obj") }?.code == .tooLarge)
    }
}

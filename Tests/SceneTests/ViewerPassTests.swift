import TestSupport
import Testing

/// glslViewer's passes and uniforms, each held to a picture that is worked out here.
@Suite struct ViewerPassTests {
    /// A shader whose `main` has a branch for each macro, and the last for the model or the picture.
    static func shader(_ head: String, _ branches: KeyValuePairs<String, String>, otherwise: String) -> String {
        let tests = branches.map { "#elif defined(\($0))\ngl_FragColor = \($1);\n" }.joined()
        return
            "uniform vec2 u_resolution; \(head)\nvoid main() { vec2 st = gl_FragCoord.xy / u_resolution;\n#if 0\n\(tests)#else\ngl_FragColor = \(otherwise);\n#endif\n}"
    }

    static func picture(
        _ shader: String, on model: String? = nil, device: Device = .gpu,
        change: (inout SceneRequest) -> Void = { _ in }
    ) throws -> Picture {
        let folder = try Folder(["a.frag": shader, "a.obj": ModelFiles.square])
        let scene = try model.map { try folder.scene(on: $0, changing: change) } ?? scene(folder["a.frag"])
        return try scene.render(at(0, 64, 64), on: device).picture
    }

    @Test func buffersRepeat() throws {
        let code = Self.shader(
            "uniform sampler2D u_buffer0;", ["BUFFER_0": "vec4(st.x > .5, st.x < .5, 0, 1)"],
            otherwise: "texture2D(u_buffer0, vec2(1.25, .5))")
        #expect(try Self.picture(code).rgba(0, 0) == green)
    }

    @Test(arguments: [nil, "a.obj"]) func postprocessingRunsOverTheScene(model: String?) throws {
        let code = Self.shader(
            "uniform sampler2D u_scene;", ["POSTPROCESSING": "vec4(1. - texture2D(u_scene, st).rgb, 1)"],
            otherwise: "vec4(1, 0, 0, 1)")
        #expect(try Self.picture(code, on: model).rgba(32, 32) == [0, 255, 255, 255])
    }

    /// The light is above and behind, so the shadow falls toward the camera.
    @Test(arguments: [Device.gpu, .cpu]) func aModelShadowsTheFloorBeforeTheBackground(device: Device) throws {
        let code = Self.shader(
            "uniform sampler2D u_lightShadowMap; varying vec4 v_lightCoord;",
            [
                "BACKGROUND": "vec4(0, 0, 1, 1)",
                "FLOOR": "vec4(0, texture2D(LIGHT_SHADOWMAP, v_lightCoord.xy).r > v_lightCoord.z - .01, 0, 1)",
            ], otherwise: "vec4(1, 0, 0, 1)")
        let picture = try Self.picture(code, on: "sphere", device: device) {
            $0.options.defines = ["LIGHT_SHADOWMAP_SIZE": "128.0"]
            $0.options.settings = [("u_light", "0,10,-10")]
        }
        #expect([(2, 2), (32, 32), (32, 56), (1, 42)].map(picture.rgba) == [blue, red, black, green])
    }

    @Test(arguments: [Device.gpu, .cpu]) func theScenesBuffersHoldWhatTheCameraSees(device: Device) throws {
        let code = Self.shader(
            """
            uniform sampler2D u_sceneNormal, u_scenePosition, u_sceneDepth, u_sceneBuffer0; uniform mat4 u_projectionMatrix;
            bool agrees(vec4 position, float depth) { vec4 p = u_projectionMatrix * position; return abs(.5 + .5 * p.z / p.w - depth) < 1e-6 && abs(position.z + 5.) < .1; }
            """,
            [
                "SCENE_BUFFER_0": "vec4(7, 0, 0, 1)",
                "POSTPROCESSING":
                    "vec4(distance(texture2D(u_sceneNormal, st).xyz, vec3(-.6, 0, .8)) < 1e-3, agrees(texture2D(u_scenePosition, st), texture2D(u_sceneDepth, st).r), texture2D(u_sceneBuffer0, st).r == 7., 1)",
            ], otherwise: "vec4(1)")
        let picture = try Self.picture(code, on: "a.obj", device: device) {
            $0.options.settings = [("u_camera", "3,0,4")]
        }
        #expect(picture.rgba(32, 32) == white && picture.rgba(0, 0) == black)
    }

    @Test(arguments: ["PYRAMID_0", "CONVOLUTION_PYRAMID_0"]) func aPyramidFillsBetweenItsSeeds(macro: String) throws {
        let seeds = "st.x < .1 ? vec4(1, 0, 0, 1) : st.x > .9 ? vec4(0, 0, 1, 1) : vec4(0)"
        let picture = try Self.picture(
            Self.shader("uniform sampler2D u_pyramid0;", ["PYRAMID": seeds], otherwise: "texture2D(u_pyramid0, st)")
                .replacing("(PYRAMID)", with: "(\(macro))"))
        let reds = stride(from: 2, to: 64, by: 10).map { picture.rgba($0, 32)[0] }
        // glslViewer draws these. They lean to one side, since its taps fall between texels.
        #expect(zip(reds, [255, 211, 135, 73, 28, 5, 0]).allSatisfy { abs(Int($0) - $1) <= 1 })
        #expect(picture.colours.allSatisfy { $0.w == 1 && abs($0.x + $0.z - 1) < 0.01 })
    }

    @Test func aFloodFindsTheNearestSeed() throws {
        let seeds =
            "gl_FragCoord.xy == vec2(8.5, 30.5) || gl_FragCoord.xy == vec2(50.5, 30.5) ? vec4(st, 0, 1) : vec4(0)"
        let picture = try Self.picture(
            Self.shader(
                "uniform sampler2D u_flood0;", ["FLOOD_0": seeds],
                otherwise: "vec4(texture2D(u_flood0, st).x * 64. / 255. - .002, 0, 0, 1)"))
        #expect([(0, 0), (28, 63), (30, 5), (63, 63)].map { picture.rgba($0, $1)[0] } == [8, 8, 50, 50])
    }

    /// Each face has the colour of its direction. In an upright cross, the foot's top half is darker.
    @Test(arguments: [4, 3]) func anEnvironmentIsSeenAndLights(columns: Int) throws {
        let cells: [SIMD2<Int>: Colour] = [[2, 1]: [1, 0, 0, 1], [1, 0]: [0, 1, 0, 1], [1, 1]: [0, 0, 1, 1]]
        let size = PixelSize(16 * columns, 16 * (7 - columns))
        let colours = (0..<size.count).map(size.positionFromTop).map { cells[SIMD2($0, $1) / 16] ?? Colour(0, 0, 0, 1) }
        let folder = try Folder([
            "a.frag":
                "uniform vec3 u_SH[9]; void main() { gl_FragColor = vec4(-SCENE_SH_ARRAY[3].r > 1., -u_SH[1].g > 1., u_SH[2].b > 1., 1); }"
        ])
        try folder.write(Picture(size: size, colours: colours).png(), to: "sky.png")
        for (camera, behind) in [
            ("-4,0,0", red), ("0,0,-4", blue), ("0,-4,0", green), ("0,0,4", black),
            ("0,0,-4 --set show_environment=false", black),
        ] {
            try folder.twinshade(
                "render a.frag --model sphere --environment sky.png --size 32x32 -o a.png --camera " + camera)
            #expect(
                try folder.picture("a.png").rgba(16, 3) == behind && folder.picture("a.png").rgba(16, 16) == white,
                "\(camera)")
        }
    }

    @Test(arguments: [Device.gpu, .cpu]) func theScenesAlphaIsBlendedAsItsColoursAre(device: Device) throws {
        let code = Self.shader(
            "uniform sampler2D u_scene;", ["POSTPROCESSING": "vec4(texture2D(u_scene, st).rga, 1)"],
            otherwise: "vec4(1, 0, 0, .4)")
        #expect(try Self.picture(code, on: "a.obj", device: device).rgba(32, 32) == [102, 0, 41, 255])
    }

    @Test func aPhotographsDepthMapIsAnInputToo() throws {
        let folder = try Folder([
            "a.frag":
                "uniform sampler2D u_tex0, u_tex0Depth; void main() { gl_FragColor = vec4(step(.5, texture2D(u_tex0Depth, vec2(.5)).rgb), 1); }",
            "flat.frag": "void main() { gl_FragColor = COLOUR; }",
        ])
        let pictures = try ["1,0,0", "0,1,0", "0,0,1"].map { colour in
            try folder.twinshade("render flat.frag --size 8x8 -o a.jpg -D COLOUR=vec4(\(colour),1)")
            return try folder.bytes("a.jpg")
        }
        let comment: [UInt8] = [0xFF, 0xFE, 0, 11] + "depthData".utf8
        try folder.write(
            Array([pictures[0][...], pictures[1][...], pictures[2][..<2], comment[...], pictures[2][2...]].joined()),
            to: "a.jpg")
        #expect(
            try scene(folder["a.frag"], inputs: ["u_tex0": folder["a.jpg"]]).render(at()).picture.rgba(0, 0) == blue)
    }

    @Test func theViewAndTheDensityAreSupplied() throws {
        let code =
            "uniform mat3 u_view2d; uniform float u_pixelDensity; void main() { gl_FragColor = vec4((u_view2d * vec3(gl_FragCoord.xy - .5, 1)).xy / 255., u_pixelDensity, 1); }"
        #expect(try pixel(["a.frag": code]) == [0, 7, 255, 255])
        #expect(try pixel(["a.frag": code], set: ["view_zoom": "0.5", "view_offset": "2,-1"]) == [16, 14, 255, 255])
    }

    @Test func whatIsNotSuppliedIsNamed() throws {
        let code = Self.shader(
            "uniform bool u_cameraChange;", ["BACKGROUND": "vec4(0)"], otherwise: "vec4(u_cameraChange)")
        #expect(try withScene(["a.frag": code]) { $0.warnings.map(\.code) } == [.unsupported, .inferred, .staysZero])
    }

    @Test(arguments: ["void main() { gl_FragColor = COLOUR; }", "void mainImage(out vec4 o, vec2 p) { o = COLOUR; }"])
    func macrosAndIncludeFoldersComeFromTheCommandLine(code: String) throws {
        let folder = try Folder([
            "a.frag": "#include <lib/c.glsl>\n" + code, "far/lib/c.glsl": "#define COLOUR vec4(ON, LEVEL, 0, 1)",
        ])
        for options in ["-D ON -D LEVEL=0.2 -I far", "-DON -DLEVEL=0.2 -Ifar"] {
            try folder.twinshade("render a.frag --size 2x2 -o a.png " + options)
            #expect(try folder.picture("a.png").rgba(0, 0) == [255, 51, 0, 255])
        }
        #expect(try folder.twinshade("check a.frag -D A,1").errors.contains("cannot be the name of a macro"))
    }
}

import Glibc
import TestSupport
import Testing

/// Samples, loops, cameras and deep video.
@Suite struct PieceTests {
    private static let noise =
        "uniform float u_sampleSeed; float noise() { return fract(u_sampleSeed + 0.618 * floor(gl_FragCoord.x)); }\n"
    /// Its light is 0 or 4, with a mean of 1, which its last pass maps to a half.
    private static let toneMapped =
        noise + """
            #ifdef AFTER_SAMPLES
            uniform sampler2D u_scene;
            void main() { vec3 light = texelFetch(u_scene, ivec2(gl_FragCoord.xy), 0).rgb; gl_FragColor = vec4(light / (1.0 + light), 1); }
            #else
            void main() { gl_FragColor = vec4(vec3(noise() < 0.25 ? 4.0 : 0.0), 1); }
            #endif
            """
    private static let beat = """
        uniform float u_time;
        uniform float duration; // = 2 in 1..12
        void main() { gl_FragColor = vec4(vec3(0.5 + 0.5 * cos(6.2831853 * u_time / duration)), 1.0); }
        """
    private static let level = "uniform float v; // = 0 in 0..1\nvoid main() { gl_FragColor = vec4(vec3(v), 1.0); }"

    private func reds(_ line: String, in folder: Folder) throws -> [Int] {
        let outcome = try folder.twinshade("render \(line) -o out.png")
        try #require(outcome.status == 0, "\(outcome.errors)")
        let picture = try folder.picture("out.png")
        return (0..<picture.size.width).map { Int(picture.rgba($0, 0)[0]) }
    }

    /// A quarter of the second pixel is white, and a quarter of the light is 137 in sRGB.
    @Test(
        arguments: ["place.frag", "varying.frag", "mesh", "twice", "trail.frag"],
        ["", "--backend cpu", "--shading compute", "--tile 2"])
    func samplesCoverAPixelEvenly(scene: String, words: String) throws {
        if scene == "trail.frag", words == "--tile 2" { return }
        let edge = "void main() { gl_FragColor = vec4(vec3(gl_FragCoord.x < 1.25 ? 1.0 : 0.0), 1); }"
        let folder = try Folder([
            "place.frag": edge,
            "varying.frag": "varying vec2 v_texcoord;" + edge.replacing("gl_FragCoord.x", with: "4.0 * v_texcoord.x"),
            "trail.frag": "uniform sampler2D backbuffer;"
                + edge.replacing(": 0.0", with: ": 0.0 + texture2D(backbuffer, vec2(0.01)).r"),
            "mesh/scene.json":
                #"{"version": 1, "passes": [{"vertex": "a.vert", "fragment": "a.frag", "mesh": "quad", "clear": [0, 0, 0, 1]}]}"#,
            "mesh/a.vert":
                "attribute vec4 a_position; void main() { gl_Position = vec4(a_position.x - 1.375, 2.0 * a_position.y, 0, 1); }",
            "mesh/a.frag": "void main() { gl_FragColor = vec4(1); }",
            "twice/scene.json":
                #"{"version": 1, "images": {"a": {}}, "passes": [{"fragment": "a.frag", "target": "a"}, {"fragment": "b.frag"}]}"#,
            "twice/a.frag": edge,
            "twice/b.frag":
                "uniform sampler2D a; void main() { gl_FragColor = texelFetch(a, ivec2(gl_FragCoord.xy), 0); }",
        ])
        #expect(try reds("\(scene) --size 4x2 --samples 16 \(words)", in: folder) == [255, 137, 0, 0])
    }

    @Test func aComputeSceneMovesItsOwnSamples() throws {
        let folder = try Folder()
        let (plain, smooth) = try (
            reds("deep-zoom --size 32x2", in: folder), reds("deep-zoom --size 32x2 --samples 4", in: folder)
        )
        #expect(plain != smooth)
    }

    @Test func aPassIsMovedUnlessItFiltersTheFrame() throws {
        func scene(kept: Bool) -> String {
            #"{"version": 1, "images": {"a": {"kept": \#(kept)}}, "passes": [{"fragment": "a.frag", "target": "a"}, {"fragment": "b.frag"}]}"#
        }
        let stripes = "void main() { gl_FragColor = vec4(vec3(1.0 - mod(floor(gl_FragCoord.x), 2.0)), 1); }"
        let folder = try Folder([
            "shows/scene.json": scene(kept: true), "shows/a.frag": stripes,
            "shows/b.frag":
                "uniform sampler2D a; void main() { gl_FragColor = texture2D(a, gl_FragCoord.xy / vec2(4, 2)); }",
            "asks/scene.json": scene(kept: false), "asks/a.frag": stripes,
            "asks/b.frag":
                "uniform sampler2D a; void main() { gl_FragColor = vec4(texelFetch(a, ivec2(0), 0).rgb * float(gl_FragCoord.x < 1.25), 1); }",
        ])
        #expect(try reds("shows --size 4x2 --samples 16", in: folder) == [255, 0, 255, 0])
        #expect(try reds("asks --size 4x2 --samples 16", in: folder) == [255, 137, 0, 0])
    }

    @Test func aShadertoyFileHasALastPassAndBlurGivesItSeeds() throws {
        let code = Self.toneMapped.replacing("void main()", with: "void mainImage(out vec4 o, vec2 u)").replacing(
            "gl_FragColor", with: "o")
        #expect(
            try reds("a.glsl --size 4x2 --motion-blur 1024", in: Folder(["a.glsl": code])).allSatisfy {
                abs($0 - 128) < 11
            })
    }

    @Test func aSoundPassGoesRoundWithTheLoop() throws {
        let folder = try Folder(["a.glsl": "vec2 mainSound(int s, float t) { return vec2(t); }"])
        try folder.twinshade("record a.glsl --loop 0.25 --duration 0.5 -o a.wav")
        let rounds = try folder.bytes("a.wav").suffix(4 * 22_050)
        #expect(rounds.prefix(4 * 11_025) == rounds.suffix(4 * 11_025) && Set(rounds).count > 100)
    }

    @Test func samplesLeaveFeedbackAsItWouldBe() throws {
        let folder = try Folder([
            "a.frag":
                "uniform sampler2D backbuffer; void main() { gl_FragColor = vec4(texture2D(backbuffer, vec2(0.5)).rgb + 0.2, 1); }"
        ])
        try folder.twinshade("record a.frag --size 2x2 --frames 3 --samples 4 -o %d.png")
        #expect(try (0..<3).map { try folder.picture("\($0).png").rgba(0, 0)[0] } == [51, 102, 153])
    }

    @Test(arguments: ["", "--backend cpu", "--tile 2", "--motion-blur 4 --supersample 2", "--exact"])
    func aLastPassRunsOnTheMean(words: String) throws {
        let folder = try Folder(["a.frag": Self.toneMapped])
        #expect(try Set(reds("a.frag --size 4x2", in: folder)) == [0, 204])
        // 1,024 samples leave a standard error of 3.5 steps. The mean of mapped samples would be 51.
        #expect(try reds("a.frag --size 4x2 --samples 1024 " + words, in: folder).allSatisfy { abs($0 - 128) < 11 })
    }

    @Test func samplesStopOnceTheNoiseIsLow() throws {
        let folder = try Folder(["a.frag": Self.toneMapped, "flat.frag": Self.level])
        func taken(_ words: String) throws -> Int? {
            let note = try folder.twinshade("render \(words) --size 32x2 -o a.png").errors
            return note.firstMatch(of: /up to (\d+) samples/).flatMap { Int($0.1) }
        }
        #expect(try taken("flat.frag --noise 1") == 16)
        #expect(try (256...2048).contains(#require(try taken("a.frag --noise 4"))))
        #expect(
            try folder.twinshade("render a.frag --size 32x2 --noise 1 --samples 32 -o a.png").errors.contains(
                "give more"))
    }

    @Test func theMarblesConvergeToTheirReference() throws {
        let folder = try Folder()
        for backend in ["gpu", "reference"] {
            try folder.twinshade(
                "render marbles --size 48x27 --time 1 --samples 16 --backend \(backend) -o \(backend).png")
        }
        let apart = try zip(folder.picture("gpu.png").bytes, folder.picture("reference.png").bytes).count {
            abs(Int($0) - Int($1)) > 2
        }
        // A path that grazes an edge may go another way in float32.
        #expect(apart < 48 * 27 / 100)
        #expect(
            try folder.twinshade("record marbles --size 48x27 --fps 12 -o /dev/null --json").json["seam"]?.string
                == "closed")
    }

    @Test func aRecordingTakesItsLengthFromThePieceAndSaysIfItJumps() throws {
        let ramp = """
            uniform float u_time;
            void main() { gl_FragColor = vec4(vec3(0.5 + 0.3 * sin(6.2831853 * u_time) - 0.1 * u_time), 1.0); }
            """
        let folder = try Folder(["a.frag": Self.beat, "v.frag": Self.level, "ramp.frag": ramp])
        func record(_ words: String) throws -> String {
            let json = try folder.twinshade("record \(words) --size 8x8 --fps 30 -o /dev/null --json").json
            return "\(json["frames"]?.number?.compact ?? "") \(json["seam"]?.string ?? "unchecked")"
        }
        #expect(try record("a.frag") == "60 closed")
        #expect(try record("a.frag --loop 3") == "90 closed")
        #expect(try record("a.frag --loop 2.5 --set duration=2") == "75 jumps")
        #expect(try record("a.frag --loop 2.5 --set duration=2 --time 1 --motion-blur 4") == "75 jumps")
        // The jump is between two and three times as great as the steps beside it.
        #expect(try record("ramp.frag --loop 1") == "30 jumps")
        #expect(try record("a.frag --loop 3 --motion-blur 4") == "90 closed")
        #expect(try record("a.frag --duration 1") == "30 unchecked")
        #expect(try record("v.frag --key v@0=0 --key v@1=1 --loop 2") == "60 closed")
        #expect(try reds("v.frag --size 1x1 --key v@0=0 --key v@1=1 --loop 2 --time 5.75", in: folder) == [64])
    }

    @Test func aRaymarcherGetsTheCameraOfAModel() throws {
        let folder = try Folder([
            "a.frag": """
            uniform vec3 u_camera; // = 0,0,4
            uniform mat3 u_cameraMatrix;
            uniform mat4 u_inverseViewMatrix;
            void main() {
                float values[3] = float[](u_camera.x / 5., -(u_cameraMatrix * vec3(0, 0, 1)).x * .6, (u_cameraMatrix * vec3(0, 1, 1)).y * .4);
                gl_FragColor = vec4(values[int(gl_FragCoord.x)] * float(u_inverseViewMatrix[3].xyz == u_camera), 0, 0, 1);
            }
            """
        ])
        #expect(
            try reds(
                "a.frag --size 3x1 --key camera_turn@0=0 --key camera_turn@2=180 --time 1 --set camera_fov=90",
                in: folder) == [204, 153, 102])
    }

    @Test(arguments: ["hevc", "av1"], [false, true])
    func deepVideoDecodesToItsLight(codec: String, isHDR: Bool) throws {
        // On the left a grey that 8 bits lack, and on the right an orange whose red is 4.95 times white's.
        let folder = try Folder([
            "a.frag":
                "void main() { gl_FragColor = gl_FragCoord.x < 32. ? vec4(.502, .502, .502, 1) : vec4(2, 1, .5, 1); }"
        ])
        try folder.twinshade(
            "record a.frag --size 64x64 --frames 2 --quality 100 --format \(codec) -o a.mp4" + (isHDR ? " --hdr" : ""))
        let tags = try probe(
            "a.mp4", "codec_name,pix_fmt,color_transfer,color_primaries,color_space,color_range", in: folder)
        #expect(tags["codec_name"] == codec && tags["pix_fmt"] == "yuv420p10le" && tags["color_range"] == "tv")
        #expect(
            ["color_transfer", "color_primaries", "color_space"].map { tags[$0] }
                == (isHDR ? ["smpte2084", "bt2020", "bt2020nc"] : ["bt709", "bt709", "bt709"]))
        let filter =
            isHDR
            ? "zscale=t=linear:npl=203:p=bt709:m=gbr:r=full,format=gbrpf32le" : "zscale=m=gbr:r=full,format=gbrpf32le"
        try Child(["ffmpeg", "-i", "a.mp4", "-frames:v", "1", "-vf", filter, "-f", "rawvideo", "a.raw"], in: folder)
            .wait()
        let planes = try folder.bytes("a.raw").withUnsafeBytes { Array($0.bindMemory(to: Float.self)) }
        let found = [8, 56].flatMap { (x: Int) in
            [2, 0, 1].map { (plane: Int) -> Float in planes[plane * 4096 + 2048 + x] }
        }
        let expected: [Float] = isHDR ? [0.2159, 0.2159, 0.2159, 4.954, 1, 0.214] : [0.502, 0.502, 0.502, 1, 1, 0.5]
        // One code of PQ is 1% of the light, and the matrix between the primaries magnifies that in a weak channel.
        #expect(zip(found, expected).allSatisfy { abs($0 - $1) < (isHDR ? 0.02 * max($1, 1) : 0.004) }, "\(found)")
    }

    @Test(arguments: [
        "render a.frag -o a.png --hdr", "record a.frag --frames 1 --size 65x64 --hdr -o a.mp4",
        "record a.frag --frames 1 --format av1 -o a.webm",
        "render a.frag -o a.png --samples 0", "render a.frag -o a.png --loop 0",
    ])
    func whatCannotBeDoneIsRefused(line: String) throws {
        let folder = try Folder(["a.frag": Self.level])
        #expect(try folder.twinshade(line).status == 2 && folder.names() == ["a.frag"])
    }

    @Test func aPhonesSixteenBitWorkCountsHalf() throws {
        let folder = try Folder([
            "a.frag":
                "precision mediump float; uniform float x; void main() { float y = x; for (int i = 0; i < 9; i++) y = sin(y) * sin(y + x); gl_FragColor = vec4(y); }"
        ])
        let (desktop, phone) = try (
            folder.twinshade("profile a.frag --size 8x4 --json").json,
            folder.twinshade("profile a.frag --size 8x4 --target phone --json").json
        )
        #expect(desktop["half_share"] == nil && phone["half_share"]!.number! > 0.7)
        #expect((0.5...0.6).contains(phone["cost_per_pixel"]!.number! / desktop["cost_per_pixel"]!.number!))
    }
}

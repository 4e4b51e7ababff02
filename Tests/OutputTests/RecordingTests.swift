import GLBackend
import Glibc
import Numbers
import TestSupport
import Testing

@Suite struct RecordingTests {

    @Test func deeperFormatsKeepWhatEightBitsLose() throws {
        let folder = try Folder([
            "a.frag": "void main() { gl_FragColor = vec4(0.5004, gl_FragCoord.y > 8. ? 4. : -1., 0.25, 1); }"
        ])
        for (command, name) in [("render a.frag -o a", "a"), ("record a.frag --frames 1 -o %d", "0")] {
            for ending in [".png --depth 16", ".exr", ".jpg"] {
                try folder.twinshade(command + ending + " --size 16x16")
            }
            #expect(try folder.picture(name + ".exr")[x: 0, fromTop: 0] == [0.5004, 4, 0.25, 1])
            #expect(try abs(folder.picture(name + ".png")[x: 0, fromTop: 0].x - 0.5004) < 1e-5)
            #expect(
                try zip(folder.picture(name + ".jpg").rgba(0, 15), [128, 0, 64, 255]).allSatisfy {
                    abs(Int($0) - $1) <= 2
                })
        }
    }

    /// Half of the light is 188 in sRGB. A mean of the encoded values would be 128.
    @Test(arguments: ["gpu", "cpu"]) func samplesAreSummedInLinearLight(backend: String) throws {
        let folder = try Folder([
            "space.frag": "void main() { gl_FragColor = vec4(vec3(mod(floor(gl_FragCoord.x), 2.)), 1); }",
            "time.frag":
                "uniform float u_time; void main() { gl_FragColor = vec4(u_time > 1., abs(u_time - 1.) < .125, 0, 1); }",
            "alpha.frag": "void main() { gl_FragColor = gl_FragCoord.x < 1. ? vec4(0, 1, 0, 0) : vec4(1, 0, 0, 1); }",
        ])
        for (options, expected) in [
            ("space.frag --supersample 2", [188, 188, 188, 255]), ("alpha.frag --supersample 2", [255, 0, 0, 128]),
            ("time.frag --motion-blur 8", [188, 188, 0, 255]),
            ("time.frag --motion-blur 8 --shutter 90", [188, 255, 0, 255]),
        ] {
            try folder.twinshade("render \(options) --size 4x4 --time 1 --fps 1 -o a.png --backend \(backend)")
            #expect(try folder.picture("a.png").rgba(0, 0).map(Int.init) == expected, "\(options)")
        }
    }

    @Test(arguments: [
        "julia", "julia --supersample 2 --depth 16", "mirror-cube", "genie --time 0.3",
        "crates --time 1 --motion-blur 2", "a.frag",
    ])
    func tilesLeaveNoSeams(options: String) throws {
        let folder = try Folder([
            "a.frag":
                "varying vec2 v_texcoord; void main() { gl_FragColor = vec4(v_texcoord, fwidth(gl_FragCoord.x * gl_FragCoord.y) / 400., 1); }"
        ])
        for output in ["whole.png", "tiled.png --tile 50"] {
            try #require(try folder.twinshade("render \(options) --size 203x131 -o \(output)").status == 0)
        }
        let differences = try zip(folder.picture("whole.png").bytes, folder.picture("tiled.png").bytes).map {
            abs(Int($0) - Int($1))
        }
        // A clipped triangle's new corners snap to the rasteriser's grid, which may move an edge over a pixel's centre.
        #expect(options.hasPrefix("julia") ? differences.max() == 0 : differences.count { $0 > 3 } <= 24)
    }

    @Test(arguments: [
        ("deep-zoom", "its buffer 'results'"), ("a.glsl", "builds on"), ("julia --format exr", "only a PNG"),
    ])
    func aSceneThatCannotBeTiledSaysWhy(options: String, reason: String) throws {
        #expect(
            try Folder(["a.glsl": trailShader]).twinshade("render \(options) --size 32768x32768 -o a.png").errors
                .contains(reason))
    }

    @Test(arguments: ["a.glsl", "swarm", "crates --motion-blur 3 --key gravity@0=0,0 --key gravity@1=900,9"])
    func shardsAndALateStartGiveTheBytesOfOneRun(name: String) throws {
        let folder = try Folder(["a.glsl": trailShader])
        let line = "record \(name) --size 48x32 --fps 16"
        try folder.twinshade(line + " --frames 7 -o whole/%d.png")
        for shard in 1...3 { try folder.twinshade(line + " --frames 7 -o parts/%d.png --shard \(shard)/3") }
        try folder.twinshade(line + " --frames 1 --frame 5 -o late/%d.png")
        for frame in 0..<7 { #expect(try folder.bytes("whole/\(frame).png") == folder.bytes("parts/\(frame).png")) }
        #expect(
            try folder.bytes("late/0.png") == folder.bytes("whole/5.png")
                && folder.picture("whole/5.png") != folder.picture("whole/4.png"))
    }

    @Test(arguments: ["png", "jpg", "exr"]) func resumingWritesOnlyWhatIsMissing(ending: String) throws {
        let folder = try Folder(["a.glsl": trailShader])
        let words = ["record", "a.glsl", "--size", "16x16", "-o", "out/%d." + ending, "--json", "--frames"]
        let child = try Child([Child.twinshade] + words + ["100000"], in: folder)
        #expect(eventually(every: 0.001) { Files.exists(folder["out/20." + ending]) })
        child.send(SIGKILL)
        try child.wait()
        let (line, there) = (words.joined(separator: " "), folder.names(in: "out").count { !$0.hasPrefix(".") })
        let (stamp, lost) = (Files.stamp(folder["out/0." + ending]), try folder.bytes("out/3." + ending))
        unlink(folder["out/3." + ending])
        let result = try folder.twinshade("\(line) \(there + 40) --resume").json
        #expect(
            result["written"]?.number == 41 && Files.stamp(folder["out/0." + ending]) == stamp
                && folder.names(in: "out").count == there + 40)
        #expect(try folder.bytes("out/3." + ending) == lost)
        #expect(try folder.twinshade("\(line) 9 --resume --fps 30").errors.contains("cannot-resume"))
        try folder.replace("a.glsl", with: trailShader.replacing("1, 2", with: "2, 1"))
        #expect(try folder.twinshade("\(line) 9 --resume").errors.contains("cannot-resume"))
    }

    /// Noise, flat colour, runs of every length and one dominant value, whose rare neighbours need the longest codes.
    @Test(arguments: [(1, 1), (3, 2), (257, 130), (1000, 300)], 0..<4) func recordedPNGsDecodeExactly(
        sides: (Int, Int), kind: Int
    ) throws {
        var state: UInt32 = 1
        let size = PixelSize(sides.0, sides.1)
        let bytes = (0..<4 * size.count).map { index -> UInt8 in
            state = state &* 1_664_525 &+ 1_013_904_223
            if kind > 0, index % 4 == 3 { return 255 }
            let isNoise = kind == 0 || (kind == 2 && index / 4 % size.width > index / 4 / size.width % 100)
            return isNoise ? UInt8(state >> 24) : kind == 3 ? UInt8((state >> 8 | 1).leadingZeroBitCount) : 7
        }
        let encoder = OutputFormat.png.makeEncoder(size: size, quality: 90)
        let file = try withExtendedLifetime(encoder) {
            try bytes.withUnsafeBytes { Array(try encoder.encode($0, comment: nil).joined()) }
        }
        #expect(try Picture(decoding: file, from: "") == Picture(size: size, bytes: bytes))
    }

    @Test func aCutFrameIsRedoneAndAnInputIsNeverReplaced() throws {
        let (folder, line) = (try Folder(), "record julia --size 32x32 --frames 2 -o %d.png --resume --json")
        try folder.twinshade(line)
        try Files.write(folder.bytes("1.png").dropLast(20), to: folder["1.png"])
        #expect(try folder.twinshade(line).json["written"]?.number == 1)
        #expect(try folder.twinshade("render genie --input image=1.png -o ./1.png").errors.contains("would be lost"))
    }

    @Test func keyframesEaseAndZoomByRatio() throws {
        func value(_ scene: String, _ name: String, at time: Double, _ keys: String...) throws -> [Double] {
            var request = SceneRequest(scene)
            request.keys = try keys.map(Keyframes.entry)
            return try Scene(request).keyframes.applied(to: [:], at: time)[name]!
        }
        #expect(try value("julia", "c", at: 1, "c@2=1,-1:quad-in", "c@0=0,0") == [0.25, -0.25])
        #expect(try value("julia", "c", at: 9, "c@2=1,-1", "c@0=0,0") == [1, -1])
        #expect(try abs(value("julia", "zoom", at: 1, "zoom@0=1", "zoom@2=100")[0] - 10) < 1e-9)
        #expect(try value("julia", "zoom", at: 1, "zoom@0=1", "zoom@2=101:no-log") == [51])
        #expect(
            try LongDecimal(packed: value("deep-zoom", "zoom", at: 1, "zoom@0=1", "zoom@2=1e900"))?.description
                == "1e450")
        #expect(
            try value("julia", "c", at: 0.5, "c@0=1,0", "c@1=0,1:spline", "c@2=-1,0", "c@3=0,-1", "c@4=1,0") == [
                0.625, 0.625,
            ])
        #expect(failure { try value("julia", "c", at: 0, "c@1=0,0:bonce-out") }?.message.contains("bounce-out") == true)
    }

    @Test func aLogarithmicKeyAtOrBelowZeroGetsAWarning() throws {
        func codes(_ keys: String...) throws -> [String] {
            var request = SceneRequest("julia")
            request.keys = try keys.map(Keyframes.entry)
            return try Scene(request).warnings.map(\.code.rawValue)
        }
        #expect(try codes("c@0=-1,0.1", "c@2=1,0.2:log") == ["not-logarithmic"])
        #expect(try codes("c@0=0.1,0", "c@2=1,0:log", "c@3=-1,0") == [])
    }

    @Test func aKeyframeFileOfVersionOneSetsTheLengthAndTheFrames() throws {
        let folder = try Folder()
        #expect(
            try folder.twinshade(
                "record julia --size 32x18 --fps 2 -o %d.png --json --keyframes", fixture("keyframes-v1.json")
            ).json["frames"]?.number == 4)
        #expect(
            try folder.picture("2.png")
                == scene("julia", set: ["c": "0.25,0.5", "zoom": "2"]).render(at(0, 32, 18)).picture)
    }

    @Test(arguments: [
        (
            "varying vec2 v_texcoord; vec2 early = v_texcoord; void main() { gl_FragColor = vec4(early, gl_FragCoord.x / 40., 1); }",
            "compute"
        ),
        (
            "void main() { if (gl_FragCoord.x > 9.) if (gl_FragCoord.y > 5.) discard; else gl_FragColor = vec4(1); else gl_FragColor = vec4(.6); }",
            "compute"
        ),
        (
            "#version 330\nlayout(location = 0) out vec4 o; uniform sampler2D t; void main() { o = texture(t, gl_FragCoord.xy / 32.); }",
            "compute"
        ),
        (
            "varying vec2 surfacePosition; uniform float time; void main() { gl_FragColor = vec4(surfacePosition, time, 1); }",
            "compute"
        ),
        (
            "void cut() { discard; } void main() { if (gl_FragCoord.x > 9.) cut(); gl_FragColor = vec4(1); }",
            "discards inside"
        ),
        (
            "uniform sampler2D t; void main() { gl_FragColor = texture2D(t, gl_FragCoord.xy / 32., 1.); }",
            "only a fragment shader"
        ),
        ("void main() { gl_FragColor = vec4(dFdx(gl_FragCoord.x * gl_FragCoord.x) / 80.); }", "derivatives"),
        ("void mainImage(out vec4 o, vec2 p) { o = texture(iChannel0, p / 8.); }", "derivatives"),
    ])
    func theComputePathDrawsWhatTheFragmentPathDoes(text: String, path: String) throws {
        let compute = Device.gl(index: nil, shading: .compute)
        try withScene(["a.frag": text]) { scene throws in
            let (picture, renderer) = try scene.render(at(0, 37, 21), on: compute)
            let found = try SceneTimer(scene).paths(on: compute).values.first!
            #expect(
                found.contains(path) || (path == "derivatives" && !renderer.isSoftware && found == "compute"),
                "\(found)")
            let expected = try scene.render(at(0, 37, 21), on: .gl(index: nil, shading: .fragment)).picture
            #expect(
                zip(picture.bytes, expected.bytes).allSatisfy { abs(Int($0) - Int($1)) <= 1 }
                    && Set(expected.colours).count > 1)
        }
    }

    @Test func benchNamesEachPassAndTheLimit() throws {
        let folder = try Folder()
        let json = try folder.twinshade("bench genie --size 64x64 --frames 5 --json").json
        #expect(
            json["passes"]?.array?.map { $0["name"]?.string } == ["background", "warp"]
                && json["recording"]?["frames"]?.number == 5)
        #expect(try folder.twinshade("info --gpu 99").errors.contains("no-such-gpu"))
    }
}

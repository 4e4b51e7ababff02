import Foundation
import TestSupport
import Testing

/// The hosts that performers use, and the conventions of sound.
@Suite struct LiveHostTests {
    /// One second of a sine that falls on bin 100 of 1024.
    static func tone(_ amplitude: Float = 0.5) -> [UInt8] {
        Sound(seconds: 1) { amplitude * Float(sin(2 * .pi * 100 * 44100 / 2048 * $0)) }.wav
    }

    static func numbers(
        _ text: String, named name: String = "a.frag", hearing input: String, at time: Double, on device: Device = .gpu
    ) throws -> [Int] {
        let folder = try Folder([name: text])
        try folder.write(tone(), to: "a.wav")
        var request = SceneRequest(folder[name])
        request.options.inputs = [(input, folder["a.wav"])]
        return try Scene(request).render(at(time), on: device).picture.rgba(0, 0).map(Int.init)
    }

    @Test(arguments: [Device.gpu, .cpu]) func bonzomaticHasItsSpectraAndNoAlpha(device: Device) throws {
        let text = """
            #version 410 core
            uniform float fGlobalTime; uniform vec2 v2Resolution;
            uniform sampler1D texFFT, texFFTSmoothed; uniform sampler1D texFFTIntegrated; uniform sampler2D texNoise;
            layout(location = 0) out vec4 out_color;
            float bin(sampler1D row) { return texture(row, 100.5 / float(textureSize(row, 0))).r; }
            void main() { out_color = vec4(bin(texFFT) * fGlobalTime, texelFetch(texFFTSmoothed, 100, 0).r / 2., bin(texFFTIntegrated) / 255., 0); }
            """
        // Half a sine gives 1. After 30 sixtieths the smoothed one is 1 − 0.9³⁰, and the sum is 30 less 1.5 and the start's loss.
        let colour = try Self.numbers(text, hearing: "texFFT", at: 0.5, on: device)
        #expect(
            abs(colour[0] - 128) <= 1 && abs(colour[1] - 122) <= 1 && (26...29).contains(colour[2]) && colour[3] == 255,
            "\(colour)")
    }

    @Test(arguments: [Device.gpu, .cpu]) func bonzomaticsForkScattersIntoImages(device: Device) throws {
        let text = """
            #version 420 core
            uniform vec2 v2Resolution; uniform sampler2D texPreviousFrame; out vec4 out_color;
            layout(r32ui) uniform coherent uimage2D[3] computeTex;
            layout(r32ui) uniform coherent uimage2D[3] computeTexBack;
            void main() {
                imageAtomicAdd(computeTex[1], ivec2(0), 1u);
                out_color = vec4(imageLoad(computeTexBack[1], ivec2(0)).x, 10. + 255. * texture(texPreviousFrame, vec2(.5)).g, 0, 0) / 255.;
            }
            """
        #expect(
            try withScene(["a.glsl": text]) { try $0.render(at(2.0 / 60), on: device).picture.rgba(0, 0) } == [
                64, 30, 0, 255,
            ])
    }

    @Test func flutterCountsFromTheTopAndPremultiplies() throws {
        let body = "uniform vec2 uSize; uniform float u_time; out vec4 c;\n"
        let header = "#version 460 core\n#include <flutter/runtime_effect.glsl>\n"
        let main = "void main() { c = .4 * vec4(FlutterFragCoord() / uSize, u_time, 1); }"
        #expect(try pixel(["a.frag": header + body + main], time: 1) == [16, 16, 255, 102])
        #expect(
            try pixel([
                "a.frag": "#include <b.glsl>\nvoid main() { go(); }",
                "b.glsl": header + body + main.replacing("main", with: "go"),
            ]) == [16, 16, 0, 102])
        #expect(
            try pixel(["a.frag": header + body.replacing("uSize;", with: "uSize; // = 2.5, 2\n") + main]) == [
                51, 64, 0, 102,
            ])
    }

    @Test func whatAFlutterAppWouldSetIsGuessed() throws {
        let text = """
            #include <flutter/runtime_effect.glsl>
            uniform float uProgress, uIntensity;
            uniform float uShift; // = 0
            uniform vec3 uColor; out vec4 c;
            void main() { c = vec4(uColor.r * uIntensity, .8 * uProgress, uShift + 0. * FlutterFragCoord().x, 1); }
            """
        #expect(try pixel(["a.frag": text]) == [255, 102, 0, 255])
        #expect(try withScene(["a.frag": text]) { $0.warnings.map(\.code) } == [.inferred])
    }

    @Test(arguments: [
        "for (int i; i++ < 2;) o.rg += FC.xy / r * t / 2.;",
        "#define P FC.xy\ngl_FragColor.rg = P / r * t; // a remark",
        "void main() { o.rg += gl_FragCoord.xy / r * t; }",
        "precision highp float; uniform vec2 r; uniform float t; void main() { gl_FragColor = vec4(gl_FragCoord.xy / r * t, 0, 0); }",
        "o0.rg = FC.xy / r * texture(b1, vec2(.5)).x / 60.; o1 = texture(b1, vec2(.5)) + 1.;",
    ]) func twiglsShortForms(text: String) throws {
        #expect(try pixel(["a.glsl": text], time: 1) == [16, 239, 0, 255])
    }

    @Test func twiglCountsFramesFromOne() throws {
        let text = """
            precision highp float; uniform float time, frame; uniform sampler2D backbuffer;
            void main() { gl_FragColor = texture2D(backbuffer, vec2(.5)) + (frame + 10. * time) / 255.; }
            """
        let folder = try Folder(["a.frag": text, "b.glsl": "o.r = f / 255. + 0. * FC.x;"])
        #expect(try Self.reds(folder, "a.frag --fps 1 --frames 3") == [1, 13, 36])
        #expect(try Self.reds(folder, "a.frag --fps 1 --frames 3 --set frame=5") == [5, 20, 45])
        #expect(try Self.reds(folder, "b.glsl --frames 2") == [1, 2])
    }

    /// Its back buffers hold floats, and its canvas has no alpha.
    @Test(arguments: [
        "uniform sampler2D backbuffer; void main() { gl_FragColor = vec4(0, texture2D(backbuffer, vec2(.5)).g + .001, 0, 0); }",
        "out vec4 c; void main() { c.g = .061; }",
        """
        uniform sampler2D backbuffer0, backbuffer1; layout(location = 0) out vec4 c0; layout(location = 1) out vec4 c1;
        void main() { c1 = texture(backbuffer1, vec2(.5)) + vec4(0, .001, 0, 0); c0 = c1; }
        """,
    ]) func twiglsClassicMode(text: String) throws {
        #expect(
            try pixel(["a.frag": "precision highp float;\nuniform vec2 resolution;\n" + text], time: 1) == [
                0, 16, 0, 255,
            ])
    }

    @Test func twiglClearsWhatIsDiscarded() throws {
        #expect(try pixel(["a.glsl": "if (f > 1.) discard; o = 1. + texture(b, FC.xy);"], time: 1) == black)
    }

    @Test(arguments: [
        "#ifdef GL_ES\nprecision highp float;\n#endif\nuniform vec2 resolution;",
        "precision highp float; uniform float time;",
        "precision highp float; uniform vec2 resolution; varying vec2 surfacePosition;",
    ]) func glslSandboxIsNotTakenForTwigl(head: String) throws {
        #expect(
            try withScene(["a.frag": head + "void main() { gl_FragColor = vec4(1); }"]) { $0.imported.dialect }
                == "sandbox")
    }

    @Test func flutterSamplesPremultipliedAndUnfiltered() throws {
        let text = """
            #include <flutter/runtime_effect.glsl>
            uniform vec2 uSize; uniform sampler2D image; out vec4 c;
            void main() { c = texture(image, FlutterFragCoord() / uSize); }
            """
        let folder = try Folder(["a.frag": text])
        try Files.write(Picture(size: PixelSize(2, 1), bytes: [100, 50, 20, 128] + white).png(), to: folder["a.png"])
        let picture = try scene(folder["a.frag"], inputs: ["image": folder["a.png"]]).render(at()).picture
        #expect(picture.rgba(3, 0) == [100, 50, 20, 128] && picture.rgba(4, 0) == white)
    }

    @Test func aDeviceWithoutItsColonIsExplained() throws {
        let folder = try Folder(["a.frag": "void mainImage(out vec4 o, vec2 p) { o = texture(iChannel0, p); }"])
        #expect(
            try folder.twinshade("check a.frag --input iChannel0=microphone").errors.contains("write 'microphone:'"))
    }

    @Test func twiglsHelpers() throws {
        #expect(try pixel(["a.glsl": "o.rgb = hsv(1. / 3., .8, 1.) + 0. * FC.x;"]) == [51, 255, 51, 255])
        #expect(
            try pixel([
                "a.glsl":
                    "o = vec4(rotate2D(PI / 2.) * vec2(1, 0), (rotate3D(PI2 / 4., vec3(2, 0, 0)) * vec3(0, 1, 0)).z, FC.x);"
            ]) == [0, 255, 255, 255])
        // Noise is zero on its lattice, and not between.
        #expect(
            try pixel([
                "a.glsl": "o.rgb = 99. * abs(vec3(snoise2D(0. * FC.xy), snoise3D(FC.xyz / 3.), snoise4D(FC / 3.)));"
            ]) == [0, 255, 255, 255])
    }

    @Test func aFileWithATypoOrAnIncludeIsNoTwigl() throws {
        #expect(
            refusal(["a.frag": "uniform float gain; void main() { gl_FragColor = vec4(r); }"]) == "a.frag:1 undeclared")
        #expect(refusal(["a.glsl": "vec4 shade() { vec4 o = gl_FragCoord; return o; }"]) == "a.glsl no-entry-point")
    }

    @Test func shadertoysSoundIsRedAndItsChannelTimeLoops() throws {
        let text =
            "void mainImage(out vec4 o, vec2 p) { o = texelFetch(iChannel0, ivec2(100, 0), 0); o.b += iChannelTime[0]; }"
        #expect(try Self.numbers(text, hearing: "iChannel0", at: 3.2) == [255, 0, 51, 255])
    }

    @Test func aKeyIsReleasedForOneFrame() throws {
        let text =
            "#iKeyboard\nvoid mainImage(out vec4 o, vec2 p) { o = vec4(isKeyReleased(Key_Comma), isKeyReleased(Key_A), isKeyDown(Key_Dash), 1); }"
        try withScene(["a.glsl": text]) { scene in
            try Device.cpu.withBackend { backend in
                try scene.play(at(), on: backend) { player in
                    var frame = at()[0]
                    frame.keyboard.released = [188]
                    frame.keyboard.held = [189]
                    try player.advance(frame)
                    #expect(backend.readImage(player.screen).rgba(0, 0) == [255, 0, 255, 255])
                }
            }
        }
    }

    static func isf(_ inputs: String, _ colour: String) -> String {
        "/*{\"INPUTS\": [\(inputs)]}*/\nvoid main() { gl_FragColor = vec4(\(colour)); }"
    }

    static func reds(_ folder: Folder, _ line: String) throws -> [UInt8] {
        try #require(try folder.twinshade("record \(line) --size 1x1 -o out.raw").status == 0)
        return try folder.bytes("out.raw").enumerated().filter { $0.offset % 4 == 0 }.map(\.element)
    }

    @Test func isfsTransitionsEventsAndVolume() throws {
        let images = #"{"NAME": "startImage", "TYPE": "image"}, {"NAME": "endImage", "TYPE": "image"}, "#
        let folder = try Folder([
            "fade.fs": Self.isf(images + #"{"NAME": "progress", "TYPE": "float", "DEFAULT": 0}"#, "progress"),
            "event.fs": Self.isf(#"{"NAME": "flash", "TYPE": "event"}"#, "flash"),
        ])
        #expect(try Self.reds(folder, "fade.fs --frames 4") == [0, 85, 170, 255])
        #expect(try Self.reds(folder, "fade.fs --frames 2 --set progress=0") == [0, 0])
        #expect(try Self.reds(folder, "event.fs --frames 3 --set flash=true") == [255, 0, 0])
        #expect(try Self.reds(folder, "event.fs --frames 4 --fps 1 --key flash@1.5=true") == [0, 0, 255, 0])
        let volume = Self.isf(#"{"NAME": "heard", "TYPE": "audio", "MAX": 1}"#, "IMG_NORM_PIXEL(heard, vec2(.5))")
        for time in [0.3, 0.4321] {
            #expect(try Self.numbers(volume, named: "a.fs", hearing: "heard", at: time)[0] == 173)
        }
    }

    @Test func numberedFramesAreAnInput() throws {
        let folder = try Folder([
            "a.frag": "uniform int u_frame; void main() { gl_FragColor = vec4(vec3(u_frame * 10) / 255., 1); }",
            "b.frag": "uniform sampler2D u_tex0; void main() { gl_FragColor = texture2D(u_tex0, vec2(.5)); }",
        ])
        try folder.twinshade("record a.frag --frame 9 --frames 3 --size 2x2 -o in/f%d.png")
        #expect(try Self.reds(folder, "b.frag --input u_tex0=in/f%d.png --frames 4 --fps 24") == [90, 100, 110, 90])
        #expect(
            try folder.twinshade("render b.frag --input u_tex0=in/%03d.png -o x.png").errors.contains("no file fits"))
    }

    @Test func aSoundPassRecordsToWAVAndIntoVideos() throws {
        let folder = try Folder([
            "Common.glsl": "const float level = .5;",
            "Sound.glsl":
                "vec2 mainSound(int n, float t) { return vec2(level * sin(6.2831853 * 441. * t), float(n % 4) - 1.5); }",
            "Image.glsl": "void mainImage(out vec4 o, vec2 p) { o = vec4(level); }",
        ])
        for scene in ["Image.glsl", "Sound.glsl"] {
            #expect(try folder.twinshade("record \(scene) --time 0.09 --duration 0.2 -o a.wav").status == 0)
            let sound = try Sound(path: folder["a.wav"])
            let samples = sound.samples(from: 0, count: 8820)
            #expect(sound.seconds == 0.2)
            #expect(
                (0..<8820).allSatisfy {
                    abs(Double(samples[2 * $0]) - 16383.5 * sin(2 * .pi * Double($0 + 3969) / 100)) < 4
                })
            #expect([1, 3, 5, 7].map { samples[$0] } == [-16384, 16384, 32767, -32767])
        }
        #expect(try folder.twinshade("record Image.glsl --duration 0.5 --size 16x16 -o a.mov").status == 0)
        #expect(try Sound(path: folder["a.mov"]).samples(from: 25, count: 1) == [16384, -16384])
        #expect(try folder.twinshade("check Image.glsl Sound.glsl").status == 0)
        try folder.replace("Sound.glsl", with: "vec2 mainSound(float t) { return oops; }")
        for line in ["record Image.glsl --frames 1 --size 16x16 -o b.mov", "check Image.glsl", "check Sound.glsl"] {
            let broken = try folder.twinshade(line)
            #expect(broken.status == 2 && broken.errors.contains("Sound.glsl:1: error: 'oops' is not declared"))
        }
        #expect(!Files.exists(folder["b.mov"]))
        for name in ["Image.glsl", "Sound.glsl"] {
            let found = SceneRequest(folder[name]).sourceDiagnostics(files: SceneNames.newFiles())
            #expect(found.contains { $0.code == .undeclared && $0.place?.file == folder["Sound.glsl"] })
        }
        #expect(try folder.twinshade("record julia --duration 1 -o b.wav").errors.contains("[no-sound]"))
        #expect(try folder.twinshade("record Image.glsl --duration 1 -o b.wav --resume").errors.contains("[usage]"))
    }

    @Test func aLogReplaysAtAnyRateAndSurvivesBeingCutShort() throws {
        let log = """
            {"format":"twinshade-performance","version":1}
            {"at":0,"time":0,"speed":1,"set":{"gain":"0","gone":"1"}}
            {"at":1,"set":{"gain":"100"}}
            {"at":1.2,"pointer":[0.5,0,0,0,0,0,0,0,0]}
            {"at":2,"time":2,"speed":0}
            {"at":4,"time":0,"speed":2,"restart":true}
            {"at":6}
            {"at":7,"set":{"ga
            """
        let text =
            "uniform float gain, u_time; uniform vec2 u_mouse; void main() { gl_FragColor = vec4(gain + 10. * u_time + 2. * u_mouse.x) / 255.; }"
        let folder = try Folder([
            "a.frag": text, "a.log": log, "b.log": log.replacing("\"version\":1", with: "\"version\":2"),
            "c.log": log + "\n{}", "d.log": log + "\n", "e.log": log.replacing("restart", with: "restrat"),
            "f.log": log.replacing(#""time":2,"#, with: ""),
            "still.log": log.replacing(#","set":{"gain":"100"}"#, with: ""),
        ])
        #expect(try Self.reds(folder, "a.frag --replay a.log --fps 1") == [0, 110, 121, 121, 101, 121])
        #expect(try Self.reds(folder, "a.frag --replay a.log --fps 2 --time 0.5 --frames 3") == [5, 110, 116])
        #expect(try Self.reds(folder, "a.frag --replay a.log --fps 1 --frames 2 --set gain=7") == [0, 110])
        #expect(try Self.reds(folder, "a.frag --replay still.log --fps 1 --frames 2 --set gain=7") == [7, 17])
        #expect(
            try Self.reds(folder, "a.frag --replay still.log --fps 1 --frames 2 --key gain@0=7 --key gain@1=9") == [
                7, 19,
            ])
        #expect(try folder.twinshade("record a.frag --replay a.log --time 9 -o a.raw").errors.contains("ends at 6 s"))
        for (name, message) in [
            ("a.log", "a.log:2: warning: 'gone' does not fit"), ("d.log", "d.log:8"), ("e.log", "[unknown-key]"),
            ("f.log", "f.log:5"), ("a.log --set gain=7", "the log wins"), ("b.log", "[unknown-version]"),
            ("c.log", "c.log:8"),
            ("a.frag", "[bad-log]"),
        ] {
            #expect(
                try folder.twinshade("record a.frag --replay \(name) --frames 1 --size 1x1 -o out.raw").errors.contains(
                    message))
        }
    }
}

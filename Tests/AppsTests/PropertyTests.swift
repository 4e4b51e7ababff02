import CPUBackend
import Dialects
import Numbers
import Providers
import ShaderCompiler
import Shaders
import TestSupport
import Testing

@testable import TwinshadeCLI

/// Seeded mutations of good input.
private struct Mutator {
    static let rounds = SeededRandom.rounds
    static let awkward = [
        "0", "-1", "1e308", "-1e308", "1e-320", "nan", "inf", "99999999999999999999", "4294967296", "2147483648",
        "65536", "0.5", "", " ", "\n", "\"", "\"\"", "(", ")",
        "[", "]", "{", "}", "[]", "{}", ",", ";", "#", "\\", "/*", "=", "@", ":", "..", "%", "null", "true", "é",
        "\u{301}", "😀", "\r", "screen", "main", "×",
    ]

    private var random = SeededRandom()

    mutating func below(_ count: Int) -> Int { random.below(count) }

    mutating func mutated(_ text: String) -> String {
        var pieces: [String] = []
        func isWord(_ character: Character?) -> Bool {
            character.map { $0.isLetter || $0.isNumber || "._".contains($0) } ?? false
        }
        for character in text {
            if isWord(character), isWord(pieces.last?.last) {
                pieces[pieces.count - 1].append(character)
            } else {
                pieces.append(String(character))
            }
        }
        let (words, numbers) = (
            pieces.indices.filter { isWord(pieces[$0].first) }, pieces.indices.filter { Double(pieces[$0]) != nil }
        )
        for _ in 0...below(2) {
            let (at, odd) = (below(pieces.count), Self.awkward[below(Self.awkward.count)])
            switch below(8) {
            case 0: pieces[at] = odd
            case 1: pieces[at] += odd
            case 2: pieces[at] = pieces[at...].prefix(below(12)).joined()
            case 3 where below(4) == 0: pieces.replaceSubrange(at..., with: repeatElement("", count: pieces.count - at))
            case 4 where !words.isEmpty, 5 where !words.isEmpty:
                pieces[words[below(words.count)]] = pieces[words[below(words.count)]]
            default: pieces[numbers.isEmpty ? at : numbers[below(numbers.count)]] = Self.awkward[below(12)]
            }
        }
        return pieces.joined()
    }

    /// Every input is either taken or refused with a coded message, and the mutations do both.
    static func check(_ name: String, _ samples: [String], count: Int, _ parse: (String) throws -> Void) throws {
        var (mutator, taken) = (Mutator(), 0)
        for sample in samples { try parse(sample) }
        for round in 0..<count * rounds {
            let text = mutator.mutated(samples[round % samples.count])
            if let folder = Machine.variable("TWINSHADE_FUZZ_FOLDER") {
                try Files.write(Array(text.utf8), to: Path.join(folder, name))
            }
            do {
                try parse(text)
                taken += 1
            } catch {
                #expect(
                    Diagnostic(error).code.rawValue != "internal" && !Diagnostic(error).description.contains("\n"),
                    "\(text)")
            }
        }
        #expect((1..<count * rounds).contains(taken), "\(name)")
    }
}

@Suite struct PropertyTests {
    /// Loads it, and draws it on the CPU if it has no compute pass and is small.
    static func play(_ request: SceneRequest) throws {
        let scene = try Scene(request)
        let isSmall = scene.graph.images.allSatisfy { $0.width == .host(.width) && $0.height == .host(.height) }
        guard isSmall, scene.graph.buffers.allSatisfy({ $0.provider != nil }), scene.graph.stepRate ?? 0 < 1000 else {
            return
        }
        _ = try scene.render(at(0.02, 2, 2), on: .cpu)
    }

    @Test func includesAndMacros() throws {
        let folder = try Folder(["b.glsl": "#ifndef B\n#define B(x, y) x ## y\n#endif\nfloat one() { return 1.; }"])
        let sample = """
            #version 330
            #include "b.glsl"
            #define TWICE(x) ((x) + (x))
            #if defined(B) && (3 << 1) / 2 > 1 || !0
            uniform float k; // = 0.5 in 0..2 log
            #elif 1
            #error no
            #endif
            out vec4 o; void main() { int n[3] = int[](1, 2, 3); o = vec4(TWICE(B(o, ne)()) * k, n[int(k)] / 2, 0, 1); }
            """
        try Mutator.check("includes", [sample], count: 150) { text in
            try folder.replace("a.frag", with: text)
            try Self.play(SceneRequest(folder["a.frag"]))
        }
    }

    @Test func dialectHeaders() throws {
        let folder = try Folder()
        let samples = [
            #"/*{"ISFVSN": "2", "INPUTS": [{"NAME": "k", "TYPE": "float", "DEFAULT": 1, "MIN": 0, "MAX": 2}, {"NAME": "m", "TYPE": "long", "VALUES": [0, 1], "LABELS": ["a", "b"]}, {"NAME": "s", "TYPE": "audioFFT", "MAX": 16}, {"NAME": "p", "TYPE": "point2D", "DEFAULT": [0, 1]}], "PASSES": [{"TARGET": "t", "PERSISTENT": true, "WIDTH": "floor($WIDTH / 2)"}, {}]}*/ void main() { gl_FragColor = k * IMG_THIS_PIXEL(t); }"#,
            "#iUniform vec2 k = vec2(1, 2) in { 0, 4 } step 1\n#iChannel0 \"self\"\n#iChannel0::WrapMode \"Repeat\"\n#iKeyboard\nstruct S { float a[2]; }; void mainImage(out vec4 o, vec2 p) { S s; o = texture(iChannel0, k) + s.a[1]; }",
            #"{"info": {"name": "a"}, "renderpass": [{"type": "buffer", "name": "Buf A", "inputs": [], "outputs": [{"id": 257}], "code": "void mainImage(out vec4 o, vec2 p) { o = vec4(1); }"}, {"type": "image", "inputs": [{"channel": 0, "id": 257, "ctype": "buffer", "sampler": {"filter": "linear", "wrap": "clamp"}}], "outputs": [], "code": "void mainImage(out vec4 o, vec2 p) { o = texture(iChannel0, p); }"}]}"#,
            "uniform ivec2 n /* = ivec2(4) */; uniform float k; // = 0.5\nvec4 transition(vec2 p) { return vec4(n, k, progress); }",
            "uniform sampler2D u_buffer0; // 4x4\nvoid main() {\n#ifdef BUFFER_0\ngl_FragColor = vec4(1);\n#endif\n}",
        ]
        try Mutator.check("dialects", samples, count: 250) { text in
            try folder.replace("a.fs", with: text)
            try Self.play(SceneRequest(folder["a.fs"]))
        }
    }

    @Test(arguments: ["crates", "deep-zoom", "swarm", "genie"]) func sceneFiles(name: String) throws {
        let folder = try Folder()
        try SceneCopy(of: Scene(name)).write(to: folder["s"])
        for file in folder.names(in: "s") where file.hasSuffix(".png") {
            try Files.write(Picture.quadrants.png(), to: folder["s/" + file])
        }
        try Mutator.check("scene-" + name, [folder.text("s/scene.json")], count: name == "swarm" ? 30 : 80) { text in
            try folder.replace("s/scene.json", with: text)
            try Self.play(SceneRequest(folder["s"]))
        }
    }

    @Test func keyframes() throws {
        let parameters =
            try Scene("deep-zoom").graph.parameters + Scene("julia").graph.parameters.filter { $0.name == "c" }
        let samples = [
            "zoom@0=1 zoom@2=1e40:sine-in center_x@0=0.1 center_x@1=-2",
            "c@0=0,1 c@1=1,0:spline c@2=3,3:log iterations@0=1 iterations@1=9",
            try Files.text(fixture("keyframes-v1.json")),
        ]
        try Mutator.check("keyframes", samples, count: 1500) { text in
            var keyframes = Keyframes()
            for entry in try text.hasPrefix("{")
                ? Keyframes.entries(in: text, file: "k")
                : text.split(separator: " ").map({ try Keyframes.entry(String($0)) })
            {
                if let parameter = parameters.first(where: { $0.name == entry.name }) {
                    keyframes.add(try entry.key(for: parameter), to: parameter)
                }
            }
            for time in [-1, 0.3, 1.5] {
                for (name, value) in keyframes.applied(to: [:], at: time) {
                    #expect(keyframes.tracks[name]!.parameter.accepts(value) && value.allSatisfy(\.isFinite), "\(text)")
                }
            }
            #expect(try Keyframes.entries(in: keyframes.json.text(), file: "k").count == keyframes.arguments.count)
        }
    }

    @Test func recipes() throws {
        try Mutator.check(
            "recipes", ["Two 2\n12 * (20.8, 1.95, 20.75, 0.95, 0.99, 9.31, 0.05, 0.68) #ff0000\n3*(1,2,3,0,0,0,0,1)"],
            count: 3000
        ) { text in
            let genomes = try Recipe(text, file: "r").genomes
            #expect(
                genomes.allSatisfy {
                    $0.count >= 0 && $0.genes.count == 8 && $0.genes.allSatisfy((0...300).contains)
                })
        }
    }

    @Test func options() throws {
        let parameters = [Parameter("m", type: ValueType(glsl: "mat2")!), Parameter("i", type: ValueType(.int))]
        let samples = [
            "julia -o a/%05d.png --size 1920x1080 --fps 30000/1001 --time 2s --depth 16 --set m=mat2(1) --set i=3 --key c@1=0,0 --shutter 90 --supersample 2 --gpu 0"
        ]
        try Mutator.check("options", samples, count: 3000) { text in
            let arguments = try Arguments(text.split(separator: " ").map(String.init), for: .record)
            let (timeline, _, _) = (try arguments.timeline(), try arguments.quality(), try arguments.gpu())
            #expect(timeline.size.count > 0 && timeline[1].time.isFinite)
            _ = try FramePattern(
                arguments.output(arguments.all(Option("output", help: "")).last ?? "", fallback: .raw).path)
            for (name, text) in try arguments.request(for: "").options.settings {
                guard let parameter = parameters.first(where: { $0.name == name }),
                    case let value = try parameter.parse(text)
                else { continue }
                #expect(try parameter.parse(parameter.text(of: value)) == value)
            }
        }
    }

    @Test func spirv() throws {
        let words = try withScene([
            "a.frag":
                "struct S { mat2 m; int n[2]; }; uniform S s[2]; uniform vec2 k = vec2(1); uniform sampler2D t; void main() { gl_FragColor = texture2D(t, s[1].m * k); }"
        ]) {
            $0.graph.passes[0].program[.fragment]!.spirv
        }
        try Mutator.check("spirv", [words.map(String.init).joined(separator: " ")], count: 1500) { text in
            _ = try Module(text.split(separator: " ").map { UInt32(truncatingIfNeeded: Int($0) ?? 0) }).interface()
        }
    }
}

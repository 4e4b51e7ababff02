import TestSupport
import Testing

/// Logs that are long, or whose scene has changed.
@Suite struct ReplayTests {
    private static let head = #"{"format":"twinshade-performance","version":1}"#
    private static let hearing = "void mainImage(out vec4 o, vec2 p) { o = texelFetch(iChannel0, ivec2(500, 1), 0); }"

    private static func reds(_ folder: Folder, _ words: String) throws -> (reds: [UInt8], errors: String) {
        let outcome = try folder.twinshade("record \(words) --size 1x1 --backend cpu -o out.raw")
        try #require(outcome.status == 0, "\(outcome.errors)")
        let bytes: [UInt8] = try folder.bytes("out.raw")
        return (stride(from: 0, to: bytes.count, by: 4).map { bytes[$0] }, outcome.errors)
    }

    /// A quarter of a second at one level.
    private static func sound(_ level: Int16, endingAt end: Double) -> String {
        let bytes: [UInt8] = [Int16](repeating: level, count: 22050).withUnsafeBytes(Array.init)
        return #"{"at":\#(end),"inputs":["iChannel0"],"sound":"\#(base64(bytes))"}"#
    }

    @Test func soundIsHeardAtAnyHour() throws {
        let lines: [String] = [
            Self.head, #"{"at":0,"time":0,"speed":1}"#, Self.sound(-16384, endingAt: 0.25),
            Self.sound(16384, endingAt: 36000.25), Self.sound(-1, endingAt: 36000.5).replacing("/", with: #"\/"#),
        ]
        let folder = try Folder(["a.glsl": Self.hearing, "a.log": lines.joined(separator: "\n") + "\n"])
        let (reds, errors) = try Self.reds(folder, "a.glsl --replay a.log --time 35999.875 --fps 4 --frames 2")
        #expect(reds == [128, 191] && !errors.contains("warning"))
        #expect(try Self.reds(folder, "a.glsl --replay a.log --time 0.125 --frames 1").reds == [64])
        #expect(try folder.twinshade("record a.glsl --replay a.log --time 35999.75 --duration 1 -o a.wav").status == 0)
        let sound = try Sound(path: folder["a.wav"])
        #expect(
            [11024, 11025, 22049, 22050, 33075].map { sound.samples(from: $0, count: 1)[0] } == [
                0, 16384, 16384, -1, 0,
            ])
    }

    @Test func whatHoldsIsCarriedThroughALongLog() throws {
        let start = #"{"at":0,"time":0,"speed":1,"set":{"kept":"7","step":"0"}}"#
        let steps: [String] = (1...10000).map { #"{"at":\#($0),"set":{"step":"\#($0 % 100)"}}"# }
        let folder = try Folder([
            "a.frag": "uniform float kept, step; void main() { gl_FragColor = vec4(kept + step) / 255.; }",
            "a.log": ([Self.head, start] + steps).joined(separator: "\n"),
        ])
        #expect(
            try Self.reds(folder, "a.frag --replay a.log --fps 1 --time 4094 --frames 5").reds == [
                101, 102, 103, 104, 105,
            ])
        #expect(try Self.reds(folder, "a.frag --replay a.log --time 9950 --frames 1 --set kept=1").reds == [51])

        var request = SceneRequest(folder["a.frag"])
        request.replay = folder["a.log"]
        let scene = try Scene(request)
        var timeline = Timeline(size: PixelSize(1, 1), start: 9000)
        timeline.performance = scene.performance
        try folder.replace("a.log", with: Self.head)
        #expect(failure { try SceneRunner(scene).render(timeline, on: .cpu) }?.code == .badLog)
    }

    @Test func aFileThatWasNotPerformedIsNamed() throws {
        let shader = "#include \"lib/b.glsl\"\nvoid main() { gl_FragColor = vec4(B); }"
        let folder = try Folder(["a.frag": shader, "lib/b.glsl": "#define B 1\n"])
        func performed(at clock: Int) throws -> String {
            #"{"at":\#(clock),"files":\#(PerformedFiles.json(of: try scene(folder["a.frag"])).compactText)}"#
        }
        func warnings(_ lines: String...) throws -> [String] {
            try folder.replace("a.log", with: ([Self.head] + lines).joined(separator: "\n"))
            let errors: String = try Self.reds(folder, "a.frag --replay a.log --frames 1").errors
            return errors.lines.filter { $0.contains("[performance-stale]") }.map { String($0.prefix(40)) }
        }
        let first: String = try performed(at: 0)
        try folder.replace("lib/b.glsl", with: "#define B 1\r\n")
        #expect(try warnings(first).isEmpty && !first.contains(folder.path))
        try folder.replace("lib/b.glsl", with: "#define B 0\n")
        #expect(try warnings(first) == ["lib/b.glsl: warning: this is not the fil"])
        #expect(try warnings(first, performed(at: 5)) == ["lib/b.glsl: warning: another version of "])
    }

    @Test func aSoundOfOverFourGibibytesHasItsTrueLength() throws {
        let folder = try Folder()
        try Files.write(
            Sound.wavHeader(pairs: 8 * 3600 * 44100) + [UInt8](repeating: 0, count: 4096), to: folder["a.wav"])
        let script =
            "truncate -s $((80 + 4 * 8 * 3600 * 44100)) a.wav; ffprobe -v error -show_entries format=duration a.wav"
        #expect(try Child(["sh", "-c", script], in: folder).wait().output.contains("duration=28800.0"))
    }
}

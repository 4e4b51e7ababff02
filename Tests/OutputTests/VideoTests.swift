import Glibc
import TestSupport
import Testing

@Suite struct VideoTests {
    /// Flat patches, so that codecs can be held to their colour alone: the top one changes with time.
    static let patches = """
        uniform float u_time; uniform vec2 u_resolution;
        void main() { gl_FragColor = gl_FragCoord.y > 0.5 * u_resolution.y ? vec4(0.9, 0.1 + u_time, 0.2, 1) : vec4(0.1, 0.4, 0.8, 0.6); }
        """
    static let flat = "void main() { gl_FragColor = vec4(26, 204, 51, 255) / 255.; }"

    @Test(arguments: ["a.mp4", "a.webm", "a.mov", "a.gif"], ["64x48", "65x49"])
    func aVideoHasItsFramesRateAndColours(file: String, size: String) throws {
        let folder = try Folder(["a.frag": Self.patches])
        for output in [file, "%d.png"] {
            try #require(
                try folder.twinshade("record a.frag --size \(size) --fps 25 --frames 12 -o \(output)").status == 0)
        }
        let facts = try probe(
            file, "width,height,nb_read_frames,r_frame_rate,color_space,color_primaries,color_transfer", in: folder)
        #expect(
            "\(facts["width"]!)x\(facts["height"]!)" == size && facts["nb_read_frames"] == "12"
                && facts["r_frame_rate"] == "25/1")
        if file != "a.gif" {
            #expect(
                ["color_space", "color_primaries", "color_transfer"].allSatisfy { facts[$0] == "bt709" }, "\(facts)")
        }
        try InputTests.ffmpeg(
            "-i \(file) -sws_flags accurate_rnd+full_chroma_int -pix_fmt rgba -start_number 0 back%d.png", in: folder)
        for frame in [0, 11] {
            let (expected, found) = (try folder.picture("\(frame).png"), try folder.picture("back\(frame).png"))
            // 8-bit limited range rounds by up to 2, and the codec by 1 more. The wrong matrix would be 15 out.
            for y in [8, 40] {
                #expect(
                    zip(expected.rgba(30, y), found.rgba(30, y)).prefix(3).allSatisfy { abs(Int($0) - Int($1)) <= 3 },
                    "\(found.rgba(30, y))")
            }
            // Alpha is stored in 10 bits, where 0.6 is 614, which ffmpeg brings back to 8 as 153.5.
            if file == "a.mov" { #expect((153...154).contains(found.rgba(30, 40)[3])) }
        }
    }

    @Test func ratesAreExactAndAGIFsAreLegal() throws {
        let folder = try Folder(["a.frag": Self.patches])
        try folder.twinshade("record a.frag --size 16x16 --fps 30000/1001 --frames 9 -o", "-a $(b);.mp4")
        #expect(try probe("-a $(b);.mp4", "r_frame_rate", in: folder)["r_frame_rate"] == "30000/1001")
        #expect(
            try folder.twinshade("record a.frag --size 16x16 --fps 60 --duration 0.2 -o a.gif").errors.contains(
                "gif-rate"))
        #expect(
            try probe("a.gif", "r_frame_rate,nb_read_frames", in: folder) == [
                "r_frame_rate": "50/1", "nb_read_frames": "10",
            ])
    }

    /// The delay of each frame of a GIF, in hundredths of a second.
    private func delays(of file: String, in folder: Folder) throws -> [Int] {
        let bytes = try folder.bytes(file)
        let graphicControl: [UInt8] = [0x00, 0x21, 0xF9, 0x04]
        return bytes.ranges(of: graphicControl).map {
            Int(bytes[$0.upperBound + 1]) + Int(bytes[$0.upperBound + 2]) << 8
        }
    }

    @Test(arguments: [
        ("--frames 60", 100, 50), ("--frames 20", 33, 16), ("--fps 30 --frames 10", 33, 10),
        ("--fps 24 --duration 1", 100, 24), ("--fps 144 --duration 0.75", 75, 37), ("--fps 2 --frames 1", 50, 1),
        ("--frames 1", 2, 1),
    ])
    func aGIFLastsAsLongAsAVideo(options: String, hundredths: Int, frames: Int) throws {
        let folder = try Folder(["a.frag": Self.patches])
        try folder.twinshade("record a.frag --size 8x8 \(options) -o a.gif")
        let delays = try delays(of: "a.gif", in: folder)
        #expect(delays.reduce(0, +) == hundredths && delays.count == frames && delays.min()! >= 2, "\(delays)")
    }

    /// Red goes once round a loop: evenly by the clock, or by the frames that the mp4 has.
    @Test(arguments: [("iTime / 0.1", [0, 48, 96, 144, 192]), ("float(iFrame) / 6.", [0, 40, 80, 120, 160])])
    func aGIFSpansItsLoop(share: String, reds: [UInt8]) throws {
        let folder = try Folder([
            "a.glsl": "void mainImage(out vec4 c, vec2 p) { c = vec4(240. / 255. * \(share), 0, 0, 1); }"
        ])
        try folder.twinshade("record a.glsl --size 8x8 --frames 6 -o a.gif")
        let reader = VideoReader(try Video(path: folder["a.gif"]))
        #expect(try (0..<5).map { try reader.picture(frame: $0).rgba(4, 4)[0] } == reds)
        #expect(try delays(of: "a.gif", in: folder) == [2, 2, 2, 2, 2])
    }

    @Test(arguments: ["32x32", "33x31"]) func aWebMKeepsAlpha(size: String) throws {
        let folder = try Folder(["a.frag": Self.patches])
        try folder.twinshade("record a.frag --size \(size) --frames 3 -o a.webm")
        let picture = try VideoReader(Video(path: folder["a.webm"])).picture(frame: 2)
        // The codec rounds by 1.
        #expect(picture.rgba(8, 2)[3] == 255 && (152...154).contains(picture.rgba(8, 28)[3]))
    }

    @Test(arguments: ["--input t=s.wav", "--audio s.wav"]) func monoSoundKeepsItsLevelAndLosesItsTags(option: String)
        throws
    {
        let folder = try Folder(["a.frag": InputTests.show])
        try InputTests.ffmpeg("-f lavfi -i aevalsrc=0.5:d=1 -metadata artist=Somebody s.wav", in: folder)
        try folder.twinshade("record a.frag \(option) --size 16x16 --frames 6 -o a.mov")
        #expect(try Sound(path: folder["a.mov"]).samples(from: 100, count: 1) == [16384, 16384])
        #expect(try !folder.bytes("a.mov").contains(Array("Somebody".utf8)))
    }

    @Test func rawAndY4MGoToStandardOutput() throws {
        let folder = try Folder([
            "a.frag": "void main() { gl_FragColor = vec4(gl_FragCoord.y > 1. ? 65 : 97, 66, 67, 68) / 255.; }"
        ])
        #expect(try folder.twinshade("record a.frag --size 1x2 --frames 2 -o -").output == "ABCDaBCDABCDaBCD")
        #expect(
            try folder.twinshade("record a.frag --size 1x2 --frames 2 -o - --format y4m").output.hasPrefix(
                "YUV4MPEG2 W1 H2 F60:1"))
    }

    @Test(arguments: ["a.mp4", "a.webm", "a.mov"]) func aSoundInputIsMuxedInAndLoops(file: String) throws {
        let folder = try Folder(["a.frag": InputTests.show])
        try InputTests.ffmpeg("-f lavfi -i sine=d=0.3 s.wav", in: folder)
        try #require(
            try folder.twinshade("record a.frag --input t=s.wav --size 16x16 --fps 10 --duration 1 -o \(file)").status
                == 0)
        try InputTests.ffmpeg("-i \(file) -ac 1 -ar 1000 -f u8 sound.raw", in: folder)
        #expect(abs(try folder.bytes("sound.raw").count - 1000) < 50)
    }

    @Test func anInterruptedVideoPlaysAndSparesTheOldOne() throws {
        let folder = try Folder(["a.frag": Self.patches, "a.mp4": "precious"])
        let child = try Child(
            [Child.twinshade, "record", "a.frag", "--size", "64x64", "--frames", "9000000", "-o", "a.mp4"], in: folder)
        #expect(eventually { folder.names().contains { $0.hasSuffix(".part") && Files.size(folder[$0]) ?? 0 > 0 } })
        child.send(SIGINT)
        #expect(
            try child.wait().status == 2 && folder.text("a.mp4") == "precious"
                && folder.names() == ["a.frag", "a.mp4", "a.partial.mp4"])
        #expect(try Int(probe("a.partial.mp4", "nb_read_frames", in: folder)["nb_read_frames"]!)! > 0)
    }

    @Test func troubleWithFFmpegOrTheDiskIsExplained() throws {
        let folder = try Folder(["a.mp4": "precious", "bin/ffmpeg": "#!/bin/sh\necho out of cheese >&2; exit 3\n"])
        let line = "record julia --size 320x200 --frames 20 -o"
        #expect(try folder.twinshade(line, "a.mp4", environment: ["PATH": "/none"]).errors.contains("ffmpeg is needed"))
        chmod(folder["bin/ffmpeg"], 0o755)
        #expect(
            try folder.twinshade(line, "a.mp4", environment: ["PATH": folder["bin"]]).errors.contains("out of cheese"))
        #expect(try folder.twinshade(line, "/dev/full").errors.contains("disk-full"))
        #expect(try folder.text("a.mp4") == "precious" && folder.names() == ["a.mp4", "bin"])
    }

    /// Puts shell scripts in the place of ffmpeg and ffprobe. In `body`, `real` runs the true program.
    private func wrap(_ body: String, in folder: Folder) throws -> [String: String] {
        for name in ["ffmpeg", "ffprobe"] {
            try folder.replace("bin/" + name, with: "#!/bin/sh\nreal() { PATH=${PATH#*:} \(name) \"$@\"; }\n\(body)\n")
            chmod(folder["bin/" + name], 0o755)
        }
        return ["PATH": folder["bin"] + ":" + Machine.variable("PATH")!]
    }

    /// Runs the product with SIGCHLD as `env` sets it.
    private func run(_ line: String, signal: String, in folder: Folder, _ environment: [String: String]) throws
        -> Child.Outcome
    {
        let words = (line + " --backend cpu --size 16x16").split(separator: " ").map(String.init)
        let command = ["env", "--\(signal)-signal=CHLD", Child.twinshade] + words
        return try Child(command, in: folder, environment: environment).wait()
    }

    @Test(arguments: ["a.mp4", "a.gif"], ["default", "ignore"])
    func noiseOnStandardErrorIsNoFailure(file: String, signal: String) throws {
        let folder = try Folder(["a.frag": Self.flat, "show.frag": InputTests.show])
        let noisy = try wrap(#"echo 'libfoo.so: no version information available' >&2; real "$@""#, in: folder)
        try InputTests.ffmpeg("-f lavfi -i sine=d=0.3 s.wav", in: folder)
        for line in [
            "record a.frag --fps 25 --frames 3 -o \(file)", "render show.frag --input t=\(file) -o a.png",
            "render show.frag --input t=s.wav -o b.png",
        ] {
            let outcome = try run(line, signal: signal, in: folder, noisy)
            #expect(outcome.status == 0, "\(outcome.errors)")
        }
        #expect(try probe(file, "nb_read_frames", in: folder)["nb_read_frames"] == "3")
        // 8-bit limited range rounds by up to 2, and the codec by 1 more.
        #expect(try steps(folder.picture("a.png").rgba(8, 8), from: [26, 204, 51]) <= 3)
    }

    @Test(
        arguments: [
            (#"real "$@"; exit 3"#, "ended with status 3"),
            (#"real "$@"; kill -KILL $$"#, "killed by signal 9"),
            (#"echo noise >&2; real -no_such_option 1 "$@"; echo more noise >&2; exit 1"#, "Unrecognized option"),
            (#"for last; do :; done; ln -sf /dev/full "${last#file:}"; real "$@""#, "disk-full"),
        ], ["default", "ignore"])
    func aFailureIsSeenAndItsCauseNamed(fault: (script: String, cause: String), signal: String) throws {
        let folder = try Folder(["a.frag": Self.patches, "a.webm": "precious"])
        let outcome = try run(
            "record a.frag --frames 3 -o a.webm", signal: signal, in: folder, wrap(fault.script, in: folder))
        #expect(outcome.status == 2 && outcome.errors.contains(fault.cause), "\(outcome.errors)")
        #expect(try folder.text("a.webm") == "precious" && folder.names() == ["a.frag", "a.webm", "bin"])
    }

    @Test func aMissingFFmpegIsNamedWhenSIGCHLDIsIgnored() throws {
        let folder = try Folder(["a.frag": Self.patches])
        let line = "--ignore-signal=CHLD PATH=/none \(Child.twinshade) record a.frag --backend cpu --frames 1 -o a.mp4"
        let outcome = try Child(["env"] + line.split(separator: " ").map(String.init), in: folder).wait()
        #expect(outcome.errors.contains("ffmpeg is needed"), "\(outcome.errors)")
    }
}

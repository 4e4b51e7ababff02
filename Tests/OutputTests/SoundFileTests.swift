import TestSupport
import Testing

@Suite struct SoundFileTests {
    /// Draws with the sound as an input. The peak is sampled while it runs, because the figure that `wait4` gives
    /// starts from this process's own.
    private func render(_ file: String, in folder: Folder) throws -> (errors: String, peakMegabytes: Int) {
        let script = #""$@" >&2 & while grep VmHWM /proc/$!/status 2>/dev/null; do sleep 0.02; done"#
        let line = "render a.frag --backend cpu --size 2x2 -o a.png --input t=\(file)"
        let words = ["sh", "-c", script, "sh", Child.twinshade] + line.split(separator: " ").map(String.init)
        let outcome = try Child(words, in: folder).wait()
        let kilobytes = outcome.output.split(whereSeparator: \.isWhitespace).compactMap { Int($0) }
        return (outcome.errors, try #require(kilobytes.max()) / 1000)
    }

    /// An hour of samples is 635 MB. The last case is too close to the limit for its packets to settle it.
    @Test(arguments: [(7200, nil), (7200, 0), (7200, 8000), (3601, 8000)] as [(Int, UInt32?)])
    func aLongSoundIsRefusedWithoutBeingHeld(seconds: Int, claimedSamples: UInt32?) throws {
        let folder = try Folder(["a.frag": InputTests.show])
        try InputTests.ffmpeg("-f lavfi -i anullsrc=r=8000:cl=mono:d=\(seconds) -frame_size 4096 a.flac", in: folder)
        if let claimedSamples {
            var bytes = try folder.bytes("a.flac")
            bytes.replaceSubrange(22..<26, with: withUnsafeBytes(of: claimedSamples.bigEndian, Array.init))
            try Files.write(bytes, to: folder["a.flac"])
        }
        let outcome = try render("a.flac", in: folder)
        #expect(outcome.errors.contains("longer than 60 minutes") && outcome.peakMegabytes < 200, "\(outcome)")
    }

    /// Half an hour is 318 MB.
    @Test func aPermittedSoundIsHeldOnce() throws {
        let folder = try Folder(["a.frag": InputTests.show])
        try InputTests.ffmpeg("-f lavfi -i anullsrc=r=8000:cl=mono:d=1800 a.flac", in: folder)
        let outcome = try render("a.flac", in: folder)
        #expect(Files.exists(folder["a.png"]) && outcome.peakMegabytes < 318 + 200, "\(outcome)")
    }

    @Test(arguments: [299.0, 300, 301]) func aSoundLoopsAtItsLastSample(seconds: Double) throws {
        let folder = try Folder()
        try InputTests.ffmpeg("-f lavfi -i aevalsrc=0.5|0.5:d=0.1 -af apad=whole_dur=\(seconds) a.flac", in: folder)
        let sound = try Sound(path: folder["a.flac"])
        #expect(sound.wave(at: seconds + 2.5 / 44100, count: 4) == [0.5, 0.5, 0.75, 0.75])
    }

    /// Left, right, and the one channel that an analyser hears, by the Web Audio API's formulas.
    @Test(
        arguments: [
            ("0.5", [0.5, 0.5, 0.5]), ("0.5|0.1", [0.5, 0.1, 0.3]), ("0.4|0.2|0.2|0.1:c=quad", [0.3, 0.15, 0.225]),
            (
                "0.1|0.2|0.3|0.9|0.2|0.1:c=5.1",
                [0.1 + 0.7071 * 0.5, 0.2 + 0.7071 * 0.4, 0.7071 * 0.3 + 0.3 + 0.5 * 0.3]
            ),
        ] as [(String, [Float])])
    func channelsAreMixedAsInABrowser(levels: String, expected: [Float]) throws {
        let folder = try Folder()
        try InputTests.ffmpeg("-f lavfi -i aevalsrc=\(levels):d=0.1 a.wav", in: folder)
        let sound = try Sound(path: folder["a.wav"])
        let found: [Float] = [0, 1, nil].map { 2 * sound.wave(at: 0.05, count: 1, channel: $0)[0] - 1 }
        // Three steps of a 16-bit sample.
        #expect(zip(found, expected).allSatisfy { abs($0 - $1) < 1e-4 }, "\(found)")
    }

    @Test func aFileWithNoSoundSaysSo() throws {
        let folder = try Folder()
        try InputTests.ffmpeg("-f lavfi -i color=s=16x16:d=0.1 -c:v ffv1 a.mkv", in: folder)
        #expect(failure { try Sound(path: folder["a.mkv"]) }?.message.hasSuffix("it has no sound track") == true)
    }
}

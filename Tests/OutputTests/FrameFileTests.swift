import Glibc
import TestSupport
import Testing

@Suite struct FrameFileTests {
    private static let line = "record julia --size 8x8 --backend cpu"

    @Test(arguments: ["png", "jpg", "exr"]) func aShorterRunRemovesOnlyRecordedFrames(ending: String) throws {
        let folder = try Folder(["out/9.\(ending)": "Twinshade is mentioned here"])
        try folder.twinshade("\(Self.line) --frames 6 -o out/%d.\(ending)")
        try folder.twinshade("render julia --size 8x8 --backend cpu -o out/7.\(ending)")
        symlink("0.\(ending)", folder["out/8.\(ending)"])
        let outcome = try folder.twinshade("\(Self.line) --frames 3 --time 9 -o out/%d.\(ending)")
        #expect(outcome.status == 0 && outcome.errors.contains("out/7.\(ending)"))
        #expect(folder.names(in: "out") == [0, 1, 2, 7, 8, 9].map { "\($0).\(ending)" })
    }

    @Test func eachShardRemovesItsOwnShareAndResumingRemovesNothing() throws {
        let folder = try Folder()
        let line = "\(Self.line) -o %d.png --frames"
        try folder.twinshade("\(line) 6")
        #expect(try folder.twinshade("\(line) 2 --resume").status == 0 && folder.names().count == 6)
        try folder.twinshade("\(line) 2 --time 9 --shard 1/2")
        #expect(folder.names() == ["0.png", "1.png", "3.png", "5.png"])
        unlink(folder["1.png"])
        #expect(try folder.twinshade("\(line) 2 --time 9 --resume").errors.contains("cannot-resume"))
        try folder.twinshade("\(line) 2 --time 9 --shard 2/2")
        #expect(folder.names() == ["0.png", "1.png"])
    }

    @Test func aLaterFrameThatIsAnInputIsNotRemoved() throws {
        let folder = try Folder(["a.frag": InputTests.show])
        try folder.twinshade("\(Self.line) --frames 3 -o %d.png")
        let outcome = try folder.twinshade("record a.frag --input t=2.png --size 8x8 --frames 1 -o %d.png")
        #expect(outcome.errors.contains("would be lost") && Files.exists(folder["2.png"]))
    }

    @Test func aStoppedRunLeavesNoFrameOfTheOneBefore() throws {
        let folder = try Folder()
        try folder.twinshade("\(Self.line) --frames 40 -o %d.png")
        var recorder = Recorder(at(9), frames: 30, to: Output(folder["%d.png"], format: .png))
        recorder.progress = { done, _ in if done > 0 { throw Diagnostic.cancelled } }
        let written = try recorder.record(scene("julia"), on: .cpu).written
        #expect(written > 0 && folder.names().count == written)
    }

    @Test func resumingNoticesTheEndOfALargeInput() throws {
        let folder = try Folder(["a.frag": InputTests.show])
        try InputTests.ffmpeg("-f lavfi -i color=s=1024x1024:r=25:d=1.8 -pix_fmt yuv420p big.y4m", in: folder)
        let line = "record a.frag --input t=big.y4m --size 8x8 --frames 1 -o %d.png --resume"
        for _ in 0..<2 { try #require(try folder.twinshade(line).status == 0) }
        var bytes = try folder.bytes("big.y4m")
        try #require(bytes.count > 64 << 20)
        bytes[bytes.count - 1] += 1
        try Files.write(bytes, to: folder["big.y4m"])
        #expect(try folder.twinshade(line).errors.contains("cannot-resume"))
    }

    @Test func resumingNoticesSwappedInputsAndOtherSettings() throws {
        let folder = try Folder(["a.frag": InputTests.show])
        try folder.twinshade("record julia --size 8x8 --frames 2 --key zoom@0=1 --key zoom@0.02=9 -o in%d.png")
        let line = "record a.frag --input t=in%d.png --size 8x8 --frames 1 -o %d.png --resume"
        try #require(try folder.twinshade(line).status == 0)
        for option in ["--exact", "--target webgl2"] {
            #expect(try folder.twinshade("\(line) \(option)").errors.contains("cannot-resume"))
        }
        let first = try folder.bytes("in0.png")
        try Files.write(folder.bytes("in1.png"), to: folder["in0.png"])
        try Files.write(first, to: folder["in1.png"])
        #expect(try folder.twinshade(line).errors.contains("cannot-resume"))
    }
}

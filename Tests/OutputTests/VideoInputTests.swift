import TestSupport
import Testing

@Suite struct VideoInputTests {
    private func decoded(_ file: String, in folder: Folder) throws -> [[UInt8]] {
        try InputTests.ffmpeg(
            "-i \(file) -fps_mode passthrough -vf vflip -pix_fmt rgba -f rawvideo all.raw", in: folder)
        let bytes = try folder.bytes("all.raw")
        return stride(from: 0, to: bytes.count, by: 64 * 48 * 4).map { Array(bytes[$0..<$0 + 64 * 48 * 4]) }
    }

    /// With a fine time base, as vpxenc uses, a hidden frame gets a time of its own.
    @Test(arguments: ["1/10", "1/1000"]) func alternateReferenceFramesAreNotCounted(timeBase: String) throws {
        let folder = try Folder()
        for pass in 1...2 {
            try InputTests.ffmpeg(
                "-y -f lavfi -i testsrc=s=64x48:r=10:d=6 -pix_fmt yuv420p -c:v libvpx -b:v 100k -g 25 -auto-alt-ref 1 "
                    + "-lag-in-frames 16 -enc_time_base \(timeBase) -pass \(pass) a.webm", in: folder)
        }
        let packets = try Child(
            ["ffprobe", "-v", "error", "-show_entries", "packet=size", "-of", "default=nw=1", "a.webm"], in: folder
        ).wait().output.lines
        try #require(packets.count { !$0.isEmpty } > 60)
        let frames = try decoded("a.webm", in: folder)
        let video = try Video(path: folder["a.webm"])
        let reader = VideoReader(video)
        for frame in Array(0..<62) + [59, 26, 25, 1] {
            let picture = try reader.picture(frame: video.frame(at: Double(frame) / 10))
            let isRight = picture.bytes == frames[frame % 60]
            #expect(isRight, "frame \(frame)")
        }
    }

    @Test func packetsBeforeTheFirstKeyFrameAreNotCounted() throws {
        let folder = try Folder()
        try InputTests.ffmpeg("-f lavfi -i testsrc=s=64x48:r=10:d=2 -c:v libx264 -g 10 -bf 0 whole.mkv", in: folder)
        try InputTests.ffmpeg("-i whole.mkv -ss 0.5 -c copy -copyinkf a.mkv", in: folder)
        let video = try Video(path: folder["a.mkv"])
        let last = try VideoReader(video).picture(frame: video.frame(at: 0.9))
        let isRight = try last.bytes == decoded("whole.mkv", in: folder).last
        #expect(isRight && video.frame(at: 1) == 0)
    }

    @Test(arguments: ["a.y4m", "a.mp4", "a.webm", "a.mov", "a.gif"], ["64x48", "1280x720"])
    func ourOwnVideosReadBack(file: String, size: String) throws {
        let folder = try Folder(["a.frag": VideoTests.flat])
        try #require(try folder.twinshade("record a.frag --size \(size) --fps 25 --frames 2 -o \(file)").status == 0)
        let found = try VideoReader(Video(path: folder[file])).picture(frame: 1).rgba(30, 30)
        // 8-bit limited range rounds by up to 2, and the codec by 1 more.
        #expect(steps(found, from: [26, 204, 51, 255]) <= 3, "\(found)")
    }

    /// BT.601's own table of colour bars.
    @Test(arguments: [
        (red, [81, 90, 240]), (green, [145, 54, 34]), (blue, [41, 240, 110]), (white, [235, 128, 128]),
    ])
    func y4mHoldsBT601(colour: [UInt8], expected: [Int]) throws {
        let encoder = OutputFormat.y4m.makeEncoder(size: PixelSize(1, 1), quality: 90)
        let frame = try withExtendedLifetime(encoder) {
            try colour.withUnsafeBytes { Array(try encoder.encode($0, comment: nil).joined()) }
        }
        #expect(frame.suffix(3).map(Int.init) == expected)
    }

    @Test(arguments: ["libvpx", "libvpx-vp9"]) func aWebMKeepsItsAlpha(codec: String) throws {
        let folder = try Folder()
        try InputTests.ffmpeg(
            "-f lavfi -i color=red@0.0:s=16x16:d=0.2,format=yuva420p -c:v \(codec) -auto-alt-ref 0 a.webm", in: folder)
        #expect(try VideoReader(Video(path: folder["a.webm"])).picture(frame: 1).rgba(8, 8)[3] == 0)
    }

    @Test(arguments: ["-c:v ffv1 a.mkv", "-movflags +faststart -c:v mjpeg a.mov"])
    func aCutVideoIsRefused(options: String) throws {
        let folder = try Folder()
        let file = String(options.suffix(5))
        try InputTests.ffmpeg("-f lavfi -i testsrc=s=64x48:d=2 \(options)", in: folder)
        let bytes = try folder.bytes(file)
        try Files.write(Array(bytes.prefix(bytes.count / 2)), to: folder[file])
        #expect(failure { try Video(path: folder[file]) }?.message.contains("cut off") == true)
    }
}

import TestSupport
import Testing

@Suite struct InputTests {
    static let show =
        "uniform sampler2D t; uniform vec2 u_resolution; void main() { gl_FragColor = texture2D(t, gl_FragCoord.xy / u_resolution); }"

    static func folder(shader: String = show) throws -> Folder {
        let folder = try Folder(["a.frag": shader])
        try Files.write(Picture.quadrants.png(), to: folder["source.png"])
        return folder
    }

    static func ffmpeg(_ line: String, in folder: Folder) throws {
        let outcome = try Child(
            ["ffmpeg", "-v", "error", "-nostdin"] + line.split(separator: " ").map(String.init), in: folder
        ).wait()
        try #require(outcome.status == 0, "\(outcome.errors)")
    }

    static func render(_ file: String, in folder: Folder, _ timeline: Timeline = at(0, 2, 2)) throws -> Picture {
        try scene(folder["a.frag"], inputs: ["t": folder[file]]).render(timeline).picture
    }

    @Test(arguments: [
        "-pix_fmt rgb48be a.png", "-pix_fmt pal8 a.png", "-lossless 1 -pix_fmt bgra a.webp", "-compression zip16 a.exr",
    ])
    func formatsDecodeUprightAndRefuseACutFile(options: String) throws {
        let (folder, file) = (try Self.folder(), String(options.split(separator: " ").last!))
        let palette = options.contains("pal8") ? ",split[a][b];[a]palettegen[p];[b][p]paletteuse" : ""
        try Self.ffmpeg("-i source.png -vf scale=32:32:flags=neighbor\(palette) \(options)", in: folder)
        let picture = try Self.render(file, in: folder)
        // ffmpeg's conversions between pixel formats round.
        #expect(
            zip(picture.bytes, Picture.quadrants.bytes).allSatisfy { abs(Int($0) - Int($1)) <= 2 }, "\(picture.bytes)")
        let bytes = try folder.bytes(file)
        try Files.write(Array(bytes.prefix(bytes.count * 3 / 4)), to: folder[file])
        #expect(failure { try Self.render(file, in: folder) }?.code.rawValue == "bad-image")
    }

    @Test func radianceRowsMayBePackedOrFlat() throws {
        let packed: [UInt8] = [2, 2, 0, 8, 136, 128, 136, 64, 8, 0, 0, 0, 0, 0, 0, 0, 32, 136, 131]
        let flat = [[UInt8]](repeating: [0, 128, 0, 128], count: 8).joined()
        let bytes = Array("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 8\n".utf8) + packed + flat
        let picture = try Picture(decoding: bytes, from: "a.hdr")
        #expect(picture[x: 7, fromTop: 0] == [4, 2, 1, 1] && picture[x: 0, fromTop: 1] == [0, 0.5, 0, 1])
        #expect(failure { try Picture(decoding: bytes.dropLast(), from: "a.hdr") }?.code.rawValue == "bad-image")
    }

    @Test func sixteenBitGreyKeepsItsPrecision() throws {
        let folder = try Self.folder()
        try Files.write([0x80, 0x01], to: folder["raw"])
        try Self.ffmpeg("-f rawvideo -pix_fmt gray16be -s 1x1 -i raw a.png", in: folder)
        #expect(try folder.picture("a.png").colours == [Colour(SIMD3(repeating: 32769 / 65535), 1)])
    }

    /// Where the red half of a red-over-blue photo ends up: top left, top right, bottom left.
    @Test(arguments: [(1, "RRB"), (3, "BBR"), (6, "BRB"), (8, "RBR")]) func jpegsAreTurnedAsTheirEXIFSays(
        code: Int, expected: String
    ) throws {
        let exif: [UInt8] =
            [0xFF, 0xE1, 0, 34] + "Exif\0\0II*\0".utf8 + [
                8, 0, 0, 0, 1, 0, 0x12, 1, 3, 0, 1, 0, 0, 0, UInt8(code), 0, 0, 0, 0, 0, 0, 0,
            ]
        let bytes = try Files.read(fixture("red-over-blue.jpg"), limit: .max)
        let picture = try Picture(decoding: bytes.prefix(2) + exif + bytes.dropFirst(2), from: "")
        #expect([(4, 4), (28, 4), (4, 28)].map { picture.rgba($0, $1)[0] > 128 ? "R" : "B" }.joined() == expected)
    }

    @Test func aFloatTableKeepsItsFirstRowAtTheBottom() throws {
        var header = [UInt32](repeating: 0, count: 32)
        (header[0], header[3], header[4], header[21]) = (0x2053_4444, 2, 1, 116)
        let texels: [Colour] = [[1, 2, 3, 4], [5, 6, 7, 8]]
        let bytes = header.withUnsafeBytes(Array.init) + texels.withUnsafeBytes(Array.init)
        #expect(try Picture(decoding: bytes, from: "a.dds").colours == texels)
        #expect(failure { try Picture(decoding: bytes.dropLast(), from: "a.dds") }?.code.rawValue == "bad-image")
    }

    @Test func cubeFacesAreFoundByName() throws {
        let folder = try Self.folder(
            shader:
                "#version 330\nuniform samplerCube t; out vec4 o; void main() { o = texture(t, gl_FragCoord.x < 1. ? vec3(0, -1, 0) : vec3(-.5, .5, 1)); }"
        )
        for name in ["px", "nx", "py", "ny", "pz", "nz"] {
            try Files.write(
                (name == "pz"
                    ? .quadrants
                    : Picture(
                        size: PixelSize(2, 2),
                        bytes: Array(repeatElement(name == "ny" ? green : black, count: 4).joined()))).png(),
                to: folder["sky_\(name).png"])
        }
        let picture = try Self.render("sky_{}.png", in: folder)
        #expect([picture.rgba(0, 0), picture.rgba(1, 0)] == [green, red])
    }

    /// Frame n of the clip has red 10·n, at 10 frames a second.
    @Test(arguments: [
        "-c:v libx264rgb -qp 0 -g 8 -bf 0 a;b$(c).mp4", "-c:v ffv1 a.mkv", "-c:v libx264rgb -qp 0 -g 8 a.ts",
        "-vf split[a][b];[a]palettegen[p];[b][p]paletteuse a.gif",
    ])
    func sceneTimeChoosesTheFrame(options: String) throws {
        let (folder, file) = (try Self.folder(), String(options.split(separator: " ").last!))
        try Files.write(
            (0..<20).flatMap { Array(repeatElement([UInt8(10 * $0), 0, 0], count: 16).joined()) }, to: folder["raw"])
        try Self.ffmpeg("-f rawvideo -pix_fmt rgb24 -s 4x4 -r 10 -i raw \(options)", in: folder)
        let scene = try scene(folder["a.frag"], inputs: ["t": folder[file]])
        try withGPU { gpu in
            let player = try scene.player(on: gpu)
            let reds = try [1.35, 1.4, 1.99, 2.0, 0.3, 0.29].map { time in
                try player.advance(at(time)[0])
                return gpu.readImage(player.screen).rgba(0, 0)[0]
            }
            #expect(reds == [130, 140, 190, 0, 30, 20] && player.changesOverTime)
        }
    }

    @Test func aPlaylistInDisguiseIsRefused() throws {
        let folder = try Self.folder()
        try Self.ffmpeg("-i source.png -c:v ffv1 real.mkv", in: folder)
        try folder.replace("a.mp4", with: "ffconcat version 1.0\nfile real.mkv\n")
        #expect(failure { try Self.render("a.mp4", in: folder) }?.code.rawValue == "bad-media")
    }

    @Test func soundBecomesASpectrumAndAWave() throws {
        let folder = try Self.folder()
        // Bin 100 of 1024, which span 22,050 Hz.
        try Self.ffmpeg("-f lavfi -i sine=frequency=2153.32:duration=1 a.wav", in: folder)
        let picture = try Self.render("a.wav", in: folder, at(0.5, 512, 2))
        let (spectrum, wave) = ((0..<512).map { picture.rgba($0, 1)[0] }, (0..<512).map { picture.rgba($0, 0)[0] })
        #expect(spectrum.firstIndex(of: spectrum.max()!) == 100 && spectrum[300] == 0)
        #expect(wave.min()! < 120 && wave.max()! > 135 && (254...256).contains(Int(wave.min()!) + Int(wave.max()!)))
    }
}

import TestSupport
import Testing

/// `--shading compute` has the driver filter and deflate PNG frames. libspng checks both of a file's checksums.
@Suite struct CompressedFrameTests {
    static let pictures = [
        "flat": "vec4(.2, .4, .6, 1)",
        "noise": "unpackUnorm4x8(h * h * 747796405u ^ h >> 7) + vec4(0, 0, 0, 1)",
        "stripes": "vec4(fract(p.x / 8.), step(.5, fract(p.y / 40.)), u_time, 1)",
        "smooth": "vec4(.5 + .5 * sin(p.xyx * p.yxx / 9000. + u_time), 1)",
        // Only the second frame has alpha, and in one pixel.
        "speck": "vec4(p / 300., 0, p == vec2(.5) && u_time == 1. ? .5 : 1.)",
        // Each value is half as common as the last, which makes the deepest Huffman tree.
        "skewed": "vec4(vec3(findLSB(h * 747796405u >> 9)) / 255., 1)",
    ]

    func record(_ picture: String, size: String) throws -> Folder {
        let folder = try Folder([
            "a.frag": """
            #version 450
            uniform float u_time; out vec4 o;
            void main() {
                vec2 p = gl_FragCoord.xy;
                uint h = uint(p.x + 1000. * p.y + u_time) * 2654435761u;
                h ^= h >> 15;
                o = \(Self.pictures[picture]!);
            }
            """
        ])
        for shading in ["compute", "fragment"] {
            let line = "record a.frag --frames 3 --fps 1 --size \(size) --shading \(shading) -o \(shading)%d.png"
            let outcome = try folder.twinshade(line)
            try #require(outcome.status == 0, "\(outcome.errors)")
        }
        try folder.twinshade("record a.frag --frames 3 --fps 1 --size \(size) --shading compute -o all.rgba")
        return folder
    }

    @Test(arguments: [
        ("flat", "1x1"), ("speck", "3x700"), ("speck", "301x7"), ("flat", "640x360"), ("noise", "333x201"),
        ("stripes", "640x360"), ("smooth", "640x360"), ("skewed", "640x360"),
    ])
    func theFilesHoldThePixels(picture: String, size: String) throws {
        let folder = try record(picture, size: size)
        let frames = try (0..<3).map { try folder.picture("compute\($0).png") }
        let rows = frames.flatMap { frame in
            (0..<frame.size.height).reversed().map {
                frame.bytes[(4 * $0 * frame.size.width)...].prefix(4 * frame.size.width)
            }
        }
        #expect(try rows.joined().elementsEqual(folder.bytes("all.rgba")))
        #expect(try (0..<3).map { try folder.bytes("compute\($0).png")[25] } == [2, picture == "speck" ? 6 : 2, 2])
        #expect(try folder.bytes("compute0.png").count <= folder.bytes("fragment0.png").count)
    }
}

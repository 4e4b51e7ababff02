import TestSupport
import Testing
import TwinshadeKit

/// `--as` in each place that takes it.
@Suite struct GPUModelCommandTests {
    static let hash = """
        void main() {
            float noise = fract(sin(dot(gl_FragCoord.xy, vec2(12.9898, 78.233))) * 43758.5453);
            gl_FragColor = vec4(vec3(noise), 1);
        }
        """

    /// It holds the shader, its picture as NVIDIA draws it, and the engine's own.
    static func folder() throws -> Folder {
        let folder = try Folder(["s/a.frag": hash])
        try folder.twinshade("render s/a.frag --size 64x32 --as nvidia -o theirs.png")
        try folder.twinshade("render s/a.frag --size 64x32 --backend cpu -o own.png")
        #expect(try folder.picture("theirs.png") != folder.picture("own.png"))
        return folder
    }

    @Test func everyWayOfDrawingGivesTheSamePicture() throws {
        let folder = try Self.folder()
        for variable in ["TWINSHADE_NO_AVX2": "1", "TWINSHADE_JIT": "always"] {
            try folder.twinshade(
                "record s/a.frag --size 64x32 --frames 1 --as nvidia -o \(variable.key)/%d.png",
                environment: [variable.key: variable.value])
            #expect(try folder.picture(variable.key + "/0.png") == folder.picture("theirs.png"))
        }
        let drawn = try ShaderScene(folder["s/a.frag"], as: .nvidia).render(.init(width: 64, height: 32))
        #expect(try drawn == Bitmap(contentsOf: folder["theirs.png"]))
        let traced = try folder.twinshade("trace s/a.frag --size 64x32 --pixel 50,3 --as nvidia").output
        let stored = try #require(traced.split(separator: "stored colour: (").last?.prefix { $0 != "," })
        #expect(try UInt8((255 * Float(stored)!).rounded()) == folder.picture("theirs.png").rgba(50, 3)[0])
    }

    @Test(arguments: ["--as amd", "--as nvidia --exact", "--as nvidia --backend gpu", "--as nvidia --precision 64"])
    func whatCannotBeIsRefused(options: String) throws {
        let folder = try Folder(["a.frag": Self.hash])
        #expect(try folder.twinshade("render a.frag -o a.png " + options).status == 2 && !Files.exists(folder["a.png"]))
    }

    @Test func aScreenshotIsExplainedOnlyIfTheModelDrawsIt() throws {
        let folder = try Self.folder()
        let explained = try folder.twinshade("compare s/a.frag --image theirs.png --json").json["as"]
        #expect(explained?["role"]?.string == "explanation" && explained?["apart"]?.number == 0)
        let strict = try folder.twinshade("compare s/a.frag --image theirs.png --strict")
        #expect(strict.status == 0 && strict.output.contains("the CPU engine, as NVIDIA"))
        try folder.twinshade("render s/a.frag --size 64x32 --exact -o other.png")
        for name in ["own.png", "other.png"] {
            #expect(try folder.twinshade("compare s/a.frag --image \(name) --json").json["as"]?["role"] == nil)
        }
    }

    @Test func lintShowsBothPictures() throws {
        let folder = try Self.folder()
        let json = try folder.twinshade("lint s/a.frag --size 64x32 --as nvidia -o both.png --json").json
        #expect(try #require(json["as"]?["apart"]?.number) > 0.5)
        let (both, theirs) = try (folder.picture("both.png"), folder.picture("theirs.png"))
        #expect((0..<64).allSatisfy { both.rgba($0, 9) == theirs.rgba($0, 9) })
    }

    @Test func aGoldenRecordsItsArithmetic() throws {
        let folder = try Self.folder()
        try folder.twinshade("test s --size 64x32 --update")
        let refused = try folder.twinshade("test s --size 64x32 --as nvidia")
        #expect(refused.status == 1 && refused.output.contains("drawn with the default arithmetic, not --as nvidia"))
        try folder.twinshade("test s --size 64x32 --as nvidia --update")
        for options in ["--tolerance 0", "--update"] {
            #expect(try folder.twinshade("test s --size 64x32 " + options).status == 0)
            #expect(try folder.picture("s/goldens/a.frag.png") == folder.picture("theirs.png"))
        }
        try folder.replace("s/a.frag", with: Self.hash.replacing("78.233", with: "78.2331"))
        #expect(try folder.twinshade("test s --size 64x32").status == 1)
    }

    @Test func aCaseMayNameItsGPU() throws {
        let folder = try Self.folder()
        try Files.write(
            Array(#"{"version": 1, "cases": [{"scene": "a.frag", "as": "nvidia"}]}"#.utf8),
            to: folder["s/twinshade-tests.json"])
        try folder.twinshade("test s --size 64x32 --update")
        #expect(try folder.picture("s/goldens/a.frag.png") == folder.picture("theirs.png"))
    }
}

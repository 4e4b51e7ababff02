import TestSupport
import Testing

/// Runs exports through tools/checks/metal: their Swift against a stand-in SwiftUI, and their Metal through clang.
@Suite(.serialized) struct MetalDrawingTests {
    /// The stand-ins are compiled by the first test, and again whenever they have changed.
    static func cache() throws -> String {
        let folder = projectRoot + "/tools/checks/metal-stand-ins"
        let paths = try Child(["find", folder, "-type", "f", "-printf", "%p %T@\n"]).wait().output
        return Path.join(Path.folder(of: Child.twinshade), "metal-stand-ins-\(Fingerprint().adding(paths))")
    }

    /// The verdict of each export, with a note if any pixel at all differs from the CPU engine's.
    func check(_ words: [String], in folder: Folder) throws -> [String] {
        let tool = [projectRoot + "/tools/checks/metal", "--twinshade", Child.twinshade, "--cache", try Self.cache()]
        let outcome = try Child(tool + words, in: folder).wait()
        let rows = outcome.output.split(separator: "\n").map { $0.split(separator: "\t") }
        return rows.map {
            $0[2] == "failed" ? "\($0[3])" : $0[3].hasSuffix(" 0 apart") ? "\($0[2])" : "\($0[2]), apart"
        }
    }

    @Test func theBuiltInFractalsMatchInSwiftUI() throws {
        let scenes = ["mandelbrot", "julia", "burning-ship", "sierpinski", "julia-image"]
        #expect(try check(scenes + ["--to", "swiftui", "--size", "160x90"], in: Folder()) == scenes.map { _ in "ok" })
    }

    @Test func meshesDepthStencilAndFeedbackMatchInMetal() throws {
        let scenes = ["mirror-cube", fixture("export/passes")]
        #expect(try check(scenes + ["--to", "metal"], in: Folder()) == scenes.map { _ in "ok" })
        let genie = ["genie", "--to", "metal", "--time", "0.3", "--options=--set columns=12"]
        // A few pixels move with the snapping of its vertices, which the verdict allows for.
        #expect(try check(genie, in: Folder()).map { $0.prefix(2) } == ["ok"])
    }

    @Test(arguments: ["semantics.glsl", "types"])
    func glslKeepsItsMeaning(name: String) throws {
        #expect(try check([fixture("export/\(name)")], in: Folder()) == ["ok", "ok"])
    }

    @Test func picturesAreReadFromImagesAndLayers() throws {
        #expect(try check([fixture("export/lookups.frag"), "--to", "swiftui"], in: Folder()) == ["ok"])
        let scenes = ["wipe.glsl", "tint.fs", "ripple.fsh"].map { fixture("release-0.1/scenes/\($0)") }
        #expect(
            try check(scenes + ["--to", "swiftui", "--modifier", "--time", "0.5"], in: Folder()) == ["ok", "ok", "ok"])
    }

    /// The stand-in library has none of these names, so the test adds them as Metal has them.
    @Test func noNameClashesWithMetalOrCpp() throws {
        let folder = try Folder([
            "a.frag": """
            struct memory_order { float co_await; };
            float interpolation(float _Bool) { return 0.5 * _Bool; }
            float interpolation_(float a) { return 0.5 * a; }
            float quad_sum(memory_order order) { return order.co_await; }
            void main() { gl_FragColor = vec4(interpolation(quad_sum(memory_order(gl_FragCoord.x / 64.))), interpolation_(.5), 0, 1); }
            """
        ])
        let library = "namespace metal { namespace interpolation {} enum memory_order {}; float quad_sum(float); }\n"
        for (format, file) in [("metal", "a_main_fragment.metal"), ("swiftui", "Sources/AShader/AShader.metal")] {
            try folder.twinshade("export a.frag -o \(format) --to", format)
            let path = "\(format)/\(file)"
            let opening = "using namespace metal;"
            try folder.replace(path, with: folder.text(path).replacing(opening, with: library + opening))
            #expect(try check(["a.frag", "--to", format, "--export", format], in: folder) == ["ok"])
        }
    }

    @Test func settingsAndKeyframesTravel() throws {
        let options = "--options=--set iterations=40 --key zoom@1=1 --key zoom@3=4:quad-in"
        #expect(try check(["mandelbrot", options], in: Folder()) == ["ok", "ok"])
    }

    /// The CPU engine calls these pixels undefined, so its verdict would pass any colour.
    @Test func unsetVariablesAreZero() throws {
        let folder = try Folder()
        _ = try check([fixture("export/unset.frag"), "--to", "metal", "--keep", "kept"], in: folder)
        #expect(try folder.picture("kept/0-unset-metal/metal.png").rgba(5, 5) == green)
    }

    @Test func aViewFollowsItsClockAndItsPointer() throws {
        let folder = try Folder([
            "a.glsl":
                "void mainImage(out vec4 c, vec2 p) { c = vec4(p.x < 32.0 ? iMouse.xy : iMouse.zw, iTime, 64) / 64.0; c = abs(c); }"
        ])
        try folder.twinshade("export a.glsl --to swiftui -o out")
        // The frame is 36 high, and Shadertoy counts from the bottom.
        let drag = ["--drag", "10.5", "5.5", "50.5", "24.5", "--options=--set iMouse=50,11,10,30"]
        #expect(
            try check(["a.glsl", "--to", "swiftui", "--export", "out", "--time", "40"] + drag, in: folder) == ["ok"])
    }

    @Test(arguments: [
        ("swiftui", "Sources/JuliaShader/JuliaShader.metal", "ts_resolution.y - ts_fromTop.y", "ts_fromTop.y"),
        (
            "metal", "julia_present.metal", "screen.sample(linear, in.uv)",
            "screen.sample(linear, float2(in.uv.x, 1.0 - in.uv.y))"
        ),
    ])
    func theCheckCatchesAFlip(format: String, file: String, right: String, wrong: String) throws {
        let folder = try Folder()
        try folder.twinshade("export julia -o out --to", format)
        try folder.replace("out/" + file, with: folder.text("out/" + file).replacing(right, with: wrong))
        #expect(try check(["julia", "--to", format, "--export", "out"], in: folder) == ["mismatch, apart"])
    }
}

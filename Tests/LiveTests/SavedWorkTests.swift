import CPUBackend
import TestSupport
import Testing

/// Work that is left out must change no result.
@Suite struct SavedWorkTests {
    @Test func earlierFramesDrawOnlyWhatIsKept() throws {
        let scene = """
            {"version": 1, "images": {"step": {}, "sum": {"kept": true, "format": "rgba32f"}, "glow": {}},
             "passes": [{"fragment": "step.frag", "target": "step"}, {"fragment": "sum.frag", "target": "sum"},
                        {"fragment": "glow.frag", "target": "glow"}, {"fragment": "show.frag"}]}
            """
        func shader(_ sum: String) -> String {
            "uniform sampler2D step, sum, glow; void main() { gl_FragColor = \(sum); }"
                .replacing(/@(\w+)/) { "texture2D(\($0.1), vec2(.5))" }
        }
        let files: KeyValuePairs = [
            "scene.json": scene, "step.frag": "void main() { gl_FragColor = vec4(2. / 255.); }",
            "sum.frag": shader("@sum + @step").replacing(", glow", with: ""),
            "glow.frag": shader("2. * @sum").replacing("step, sum, glow", with: "sum"),
            "show.frag": shader("@glow").replacing("step, sum, ", with: ""),
        ]
        var passes: [String] = []
        let engine = CPUBackend()
        engine.didDraw = { passes.append($0.command.pass) }
        let picture = try withScene(files) { try $0.render(at(2 / 60), on: engine) }
        #expect(passes == ["step", "sum", "step", "sum", "step", "sum", "glow", "show"])
        #expect(picture.rgba(0, 0) == [12, 12, 12, 12])
    }

    private func lint(_ value: String, stops: Bool) throws -> Comparison {
        let text = """
            uniform float three; // = 3
            float hash(vec2 p) { return fract(sin(dot(p, vec2(17.31, 41.7))) * 91234.5); }
            void main() { vec2 p = floor(gl_FragCoord.xy); gl_FragColor = vec4(\(value)); }
            """
        var criteria = Criteria()
        criteria.stopsWhenDecided = stops
        return try withScene(["a.frag": text]) { try $0.lint(at(0, 160, 90), criteria: criteria) }
    }

    /// Just over the threshold: a small patch, two columns, a diagonal, and a quotient that only the first trial moves.
    @Test(arguments: [
        "p.x < 13. && p.y < 13. ? hash(p) : 0.", "p.x == 70. || p.x == 78. ? hash(p) : 0.",
        "abs(p.x - p.y - .5) < 1. ? hash(p) : 0.", "p.y < 3. ? fract(floor(p.x / three) * .5) : 0.",
    ])
    func lintThatStopsEarlyStillFlags(value: String) throws {
        let (full, quick) = (try lint(value, stops: false), try lint(value, stops: true))
        #expect(full.screen.counts[.sensitive] < 200)
        #expect(full.verdict == .sensitive && quick.verdict == .sensitive)
        #expect(quick.findings.map(\.code) == full.findings.map(\.code))
    }

    @Test func lintStopsOnlyWhenItsVerdictIsPlain() throws {
        func counts(_ value: String) throws -> [Int] {
            try [false, true].map { try lint(value, stops: $0).screen.counts[.sensitive] }
        }
        let doubtful = try counts("p.x < 18. && p.y < 18. ? fract(floor(p.x / three) * .5) : 0.")
        #expect(doubtful[0] == doubtful[1] && doubtful[0] > 10)
        let plain = try counts("fract(floor(p.x / three) * .5)")
        #expect(plain[1] < plain[0] && plain[1] > 144)
    }

    @Test func scatteredPixelsAreDrawnAsTheWholeFrameIs() throws {
        for value in ["sin(p.x * p.y)", "dFdx(p.x * p.x * p.y) * 1e-4"] {
            let text = "void main() { vec2 p = gl_FragCoord.xy; gl_FragColor = vec4(\(value), p / 64., 1); }"
            let frame = try withScene(["a.frag": text]) { try CheckedFrame(of: $0, at: at(0, 63, 41)) }
            let pixels = Array(stride(from: 3, to: 63 * 41, by: 7))
            let all = frame.picture.colours
            #expect(try Redrawer(frame.jobs[0]).colours(of: pixels, trial: 0) == pixels.map { all[$0] })
        }
    }

    @Test func halfFloatImagesRoundAsFloat16Does() throws {
        let scene = """
            {"version": 1, "images": {"half": {"format": "rgba16f"}, "full": {"format": "rgba32f"}},
             "passes": [{"name": "a", "fragment": "a.frag", "target": "half"},
                        {"name": "b", "fragment": "a.frag", "target": "full"}, {"fragment": "a.frag"}]}
            """
        // From below the least subnormal to past the greatest number, with ties.
        let text = """
            void main() {
                vec2 p = floor(gl_FragCoord.xy);
                gl_FragColor = exp2(p.y - 28.) * vec4(1. + p.x / 4096., -2. + p.x / 4096., 1. + p.x * .0151, 0);
            }
            """
        try withScene(["scene.json": scene, "a.frag": text]) { scene in
            let half = try Inspector(scene).floats(of: "half", at: at(0, 64, 48), on: CPUBackend()).colours
            let full = try Inspector(scene).floats(of: "full", at: at(0, 64, 48), on: CPUBackend()).colours
            #expect(zip(half, full).count { $0 != Colour(SIMD4<Float16>($1)) } == 0)
        }
    }
}

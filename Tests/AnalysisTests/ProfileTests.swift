import Profiling
import TestSupport
import Testing

/// The expected costs are worked by hand from the weights in docs/profiling.md.
@Suite struct ProfileTests {
    private func profile(_ text: String, width: Int = 32) throws -> Profile {
        try withScene(["a.frag": text]) { try Profiler($0).profile(at(0, width, 16)) }
    }

    private func additions(_ profile: Profile, _ share: (Profile.Cost) -> Double) -> [Int: Double] {
        Dictionary(
            uniqueKeysWithValues: profile.lines.map {
                ($0.place.line, (share($0.cost) * profile.costPerPixel * 1000).rounded() / 1000)
            })
    }

    @Test func costGoesToLinesAndToTheirCallers() throws {
        let found = try profile(
            """
            uniform float u_time;
            float wave(float x) { return sin(x); }
            float twice(float x) { return wave(x) - wave(x / 3.); }
            void main() {
                float unused = cos(gl_FragCoord.y), still = sin(u_time);
                gl_FragColor = vec4(twice(gl_FragCoord.x) * still);
            }
            """)
        #expect(additions(found, \.share) == [2: 32, 3: 5, 6: 1])
        #expect(additions(found, \.inclusiveShare) == [2: 32, 3: 37, 6: 38])
        #expect(found.functions.map(\.name) == ["wave", "twice", "main"])
        #expect(found.functions.map { ($0.cost.inclusiveShare * 38).rounded() } == [32, 37, 38])
        #expect(found.whole.idle == 0 && Set(found.heat.work) == [38])
    }

    @Test func lanesAreIdleOnlyWhereAWarpDiverges() throws {
        let found = try profile(
            """
            void main() {
                float v = 0., x = gl_FragCoord.x;
                if (x < 8.)
                    v = sin(x);
                if (x < 2.)
                    v = cos(v);
                gl_FragColor = vec4(v);
            }
            """)
        let idle = Dictionary(uniqueKeysWithValues: found.lines.map { ($0.place.line, $0.cost.idle) })
        #expect(idle[4] == 0 && idle[6] == 0.75)
        #expect(additions(found, \.share)[4] == 4 && additions(found, \.share)[6] == 4)
        #expect([0, 4, 20].map { found.heat.work[$0] - found.heat.work[20] } == [32, 16, 0])
    }

    /// x is from 0 to 7.
    @Test(arguments: [
        ("for (int i = 0; i < x; i++) v = sin(v);", 3.5, 7),
        ("for (int i = 0; i < 9; i++) { v = sin(v); if (i == x) break; }", 4.5, 8),
        ("for (int i = 0; i < 4 && i < x; i++) { if (i == 1) continue; v = sin(v); }", 2.75, 4),
        ("while (x-- > 0) v = sin(v);", 3.5, 7), ("do v = sin(v); while (--x > 0);", 3.625, 7),
        ("for (;;) { v = sin(v); if (x-- == 0) break; }", 4.5, 8),
    ])
    func aLoopsTurnsAreThoseOfItsBody(loop: String, mean: Double, most: Int) throws {
        let text =
            "void main() { float v = gl_FragCoord.y; int x = int(gl_FragCoord.x);\n\(loop)\ngl_FragColor = vec4(v); }"
        let loops = try profile(text, width: 8).loops
        #expect(loops.map(\.meanTurns) == [mean] && loops.map(\.mostTurns) == [most] && loops.map(\.place.line) == [2])
    }

    /// The quads along its right edge reach beyond the frame.
    @Test(arguments: ["v", "dFdx(v)"]) func onlyPixelsOfTheFrameAreCounted(shown: String) throws {
        let text = """
            void main() { float v = gl_FragCoord.y; int turns = gl_FragCoord.x > 7. ? 90 : 2;
            for (int i = 0; i < turns; i++) v = sin(v);
            gl_FragColor = vec4(\(shown)); }
            """
        let loops = try profile(text, width: 7).loops
        #expect(loops.map(\.meanTurns) == [2] && loops.map(\.mostTurns) == [2])
    }

    @Test func anInnerLoopIsCountedForEachEntry() throws {
        let text = """
            float inner(float v, int n) { for (int k = 0; k < n; k++) v = sin(v); return v; }
            void main() { float v = gl_FragCoord.x;
                for (int i = 1; i <= 3; i++) v = inner(v, i);
                gl_FragColor = vec4(inner(v, 6)); }
            """
        let loops = try profile(text).loops.sorted { $0.place < $1.place }
        #expect(loops.map(\.meanTurns) == [3, 3] && loops.map(\.mostTurns) == [6, 3])
    }

    @Test func theCommandCountsOneFrameOfEveryPassAndWritesItsFiles() throws {
        let folder = try Folder([
            "scene.json": """
            {"version": 1, "images": {"small": {"kept": true, "size": "8"}},
             "passes": [{"name": "blur", "fragment": "blur.frag", "target": "small"}, {"fragment": "show.frag"}]}
            """,
            "blur.frag": "#include \"tap.glsl\"\nvoid main() { gl_FragColor = tap(.1) + tap(.2); }",
            "tap.glsl":
                "uniform sampler2D small; // <script>\nvec4 tap(float k) { return texture2D(small, k * gl_FragCoord.xy); }",
            "show.frag": "void main() { gl_FragColor = vec4(gl_FragCoord.x < 8. ? 0. : sin(gl_FragCoord.y)); }",
        ])
        let json = try folder.twinshade("profile . --size 16x16 --time 1 -o heat.png --report page --json").json
        let lines = try #require(json["lines"]?.array)
        #expect(abs(lines.reduce(0) { $0 + $1["share"]!.number! } - 1) < 1e-6)
        #expect(lines[0]["file"]?.string?.hasSuffix("tap.glsl") == true && lines[0]["line"]?.number == 2)
        #expect(
            json["lookups"]?.number == 0.5 && json["passes"]?.array?.map { $0["name"]?.string } == ["blur", "show"])
        let heat = try folder.picture("heat.png")
        #expect(
            heat.size == PixelSize(16, 16) && heat.rgba(15, 0) == [255, 250, 184, 255]
                && heat.rgba(0, 0) != heat.rgba(15, 0))
        let page = try folder.text("page/index.html")
        #expect(page.contains("&lt;script&gt;") && !page.contains("<script"))

        #expect(try folder.twinshade("profile . --size 16x16 --pass show --json").json["lookups"]?.number == 0)
        #expect(try folder.twinshade("profile . --pass shwo").errors.contains("unknown-pass"))
        #expect(try folder.twinshade("profile . -o tap.glsl").status == 2)
    }

    @Test func aShaderThatDoesNoWorkHasAnEmptyProfile() throws {
        let found = try profile("void main() { gl_FragColor = vec4(1); }")
        #expect(found.lines.isEmpty && found.costPerPixel == 0 && found.heat.picture.rgba(0, 0) == [5, 5, 20, 255])
    }
}

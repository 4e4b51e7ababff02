import Glibc
import TestSupport
import Testing
import TwinshadeKit

@Suite struct CallTests {
    private static let library = """
        uniform float gain = 2.0;
        struct Light { vec3 colour; float power; };
        float luma(vec3 c) { return dot(c, vec3(0.25, 0.5, 0.25)); }
        float luma(vec4 c) { return luma(c.rgb) * c.a; }
        int twice(int n) { return 2 * n; }
        float twice(float x) { return gain * x + 0.5; }
        float root(float x) { return sqrt(1.0 - x * x); }
        mat2 shear(mat2 m) { return m * mat2(1, 0, 1, 1); }
        Light brighter(Light l, float k[2], out int n, inout vec2 p) { l.power *= k[0] + k[1]; n = -3; p = p.yx; return l; }
        void fill(uint seed, out uint all[40]) { for (int i = 0; i < 40; i++) all[i] = seed - uint(i); }
        double third(double x) { return x / 3.0LF; }
        mediump float roughly(mediump float x) { return x / 3.0; }
        float hash(float x) { return fract(sin(x) * 43758.5453); }
        float edge(float x) { if (x < 0.0) discard; return fwidth(x) + gl_FragCoord.x; }
        vec4 look(sampler2D image, vec2 uv) { return texture(image, uv); }
        float broken() { return missing; }
        """

    private func numbers(_ json: JSON?) -> [Double] { json?.asList().compactMap(\.number) ?? [] }

    @Test(
        arguments: [
            ("luma -1,2,1", [1]), ("luma 1,1,1,0.5", [0.5]), ("twice 3", [6]), ("twice 3.0 --set gain=4", [12.5]),
            ("shear 1,2,3,4", [1, 2, 4, 6]), ("third 1 --backend gpu", [1 / 3]),
            ("edge 1 --set gl_FragCoord=7,0,0,1", [7]),
            ("roughly 1 --target phone", [Double(Float16(1) / 3)]), ("luma(vec3) c=#ffffff --exact", [1]),
            ("look 0.25,0.75 --input image=q.png", [1, 0, 0, 1]),
            ("fill 4294967295", (0..<40).map { 4_294_967_295 - Double($0) }),
        ] as [(String, [Double])])
    func oneCallGivesItsResult(words: String, expected: [Double]) throws {
        let folder = try Folder(["lib.glsl": Self.library])
        try Files.write(Picture.quadrants.png(), to: folder["q.png"])
        let json = try folder.twinshade("call lib.glsl \(words) --json").json
        for result in [json["result"]] + (json["sides"]?.array ?? []).map({ $0["result"] }) {
            #expect(numbers(result).map(Float.init) == expected.map(Float.init))
        }
    }

    @Test func structsArraysAndOutParametersGoBothWays() throws {
        let folder = try Folder(["lib.glsl": Self.library])
        let json = try folder.twinshade("call lib.glsl brighter Light(vec3(1),4) p=5,6 1,2 --json").json
        #expect(numbers(json["result"]) == [1, 1, 1, 12])
        #expect(numbers(json["out"]?["n"]) == [-3] && numbers(json["out"]?["p"]) == [6, 5])
    }

    @Test func aFunctionComesFromAnyStageDialectOrPass() throws {
        let folder = try Folder([
            "a.vert":
                "attribute vec2 p; varying float v; float f() { v = p.y; return v; } void main() { gl_Position = vec4(f()); }",
            "toy.glsl":
                "float f() { return iTime + iResolution.x; } void mainImage(out vec4 c, vec2 p) { c = vec4(f()); }",
            "two.frag": """
            uniform sampler2D u_buffer0;
            float f() { return texture2D(u_buffer0, vec2(0.5)).r; }
            void main() {
            #ifdef BUFFER_0
                gl_FragColor = vec4(9.0);
            #else
                gl_FragColor = vec4(f());
            #endif
            }
            """,
        ])
        for (words, expected) in [
            ("a.vert f --set p=1,3", 3.0), ("toy.glsl f --time 2 --size 40x8", 42), ("two.frag f --size 8x8", 9),
        ] {
            #expect(try folder.twinshade("call \(words) --json").json["result"]?.number == expected)
        }
    }

    @Test func aSweepMeasuresErrorsAndSaysWhereItIsUndefined() throws {
        let folder = try Folder(["lib.glsl": Self.library])
        let outcome = try folder.twinshade("call lib.glsl root 0..2 --grid 101 --json -o a.csv -o a.png")
        let json = try outcome.json
        let finding = json["findings"]?.array?.first
        #expect(outcome.status == 0 && json["verdict"]?.string == "undefined" && json["undefined"]?.number == 50)
        #expect(finding?["code"]?.string == "sqrt-negative" && finding?["where"]?.string == "x from 1.02 to 2")
        for side in json["sides"]?.array ?? [] { #expect((1e-9..<1e-6).contains(side["error"]?.number ?? 0)) }
        let row = try folder.text("a.csv").lines[11].split(separator: ",").compactMap { Double($0) }
        let x = Double(Float(0.2))
        #expect(abs(row[3] - (1 - x * x).squareRoot()) < 1e-13)
        #expect(
            try folder.picture("a.png").colours.contains { $0.z > 0.35 && $0.x < 0.25 }, "the undefined half is shaded")
        #expect(
            try folder.twinshade("call lib.glsl hash 0..100 --random 500 --absolute 1e-4 --backend cpu").status == 1)
        #expect(try folder.twinshade("call lib.glsl root 0..2 --grid 3 --strict --backend cpu").status == 1)
    }

    @Test func callsBeyondOneBatchKeepTheirOwnArguments() throws {
        let folder = try Folder(["lib.glsl": Self.library])
        try folder.twinshade("call lib.glsl twice(int) 0..69999 --grid 70000 -o a.csv")
        #expect(try folder.text("a.csv").hasSuffix("\n69999,139998,139998,139998,0\n"))
    }

    @Test(arguments: [
        "c.x,c.y,c.z,result\n1,0,0,0.25\n0.5,1,0,0.625\n",
        "# c.x c.y c.z result\n1.0e+00 0 0 2.5e-01\n  5e-01  1 0 6.25e-01\n",
        "\u{FEFF}sep=;\r\nResult;c.r;c.g;c.b;note\r\n0,25;1;0;0;\"a;b\"\r\n0,625;0,5;1;0;\r\n;;;;\r\n",
        ",c[0],c[1],c[2],result\n0,1,0,0,0.25\n1,0.5,1,0,0.625", "1\t0\t0\t0.25\n0.5\t1\t0\t0.625\n",
    ])
    func aTablePassesHoweverItIsSavedAndFailsWhenTheCodeChanges(table: String) throws {
        let folder = try Folder([
            "lib.glsl": Self.library, "a.csv": table, "b.glsl": Self.library.replacing("0.5, 0.25", with: "9, 0.25"),
        ])
        #expect(
            try folder.twinshade("call lib.glsl luma(vec3) --cases a.csv --backend cpu --json").json["verdict"]?.string
                == "ok")
        let failed = try folder.twinshade("call b.glsl luma(vec3) --cases a.csv --backend cpu --json")
        let worst = try failed.json["worst"]
        #expect(failed.status == 1 && worst?["actual"]?.number == 9.125 && worst?["expected"]?.number == 0.625)
    }

    @Test func aFailureGivesACommandThatTracesIt() throws {
        let folder = try Folder(["lib.glsl": Self.library, "a.csv": "x,result\n-1,-1.5\n-2,-3.5000005\n"])
        #expect(try folder.twinshade("call lib.glsl twice --cases a.csv --ulps 3 --backend cpu").status == 0)
        let command = try folder.twinshade("call lib.glsl twice --cases a.csv --ulps 1 --backend cpu --json").json[
            "worst"]?["trace"]?.string
        let traced = try Child(["sh", "-c", command?.replacing("twinshade", with: Child.twinshade) ?? ""], in: folder)
            .wait()
        #expect(traced.status == 0 && traced.output.contains("x = -2") && traced.output.contains("-3.5"))
    }

    @Test(arguments: [
        ("root --cases a.csv", "x,reslt\n1,0\n", "unknown-column"),
        ("root --cases a.csv", "y,result\n1,0\n", "bad-table"),
        ("root --cases a.csv", "x,result\n#N/A,0\n", "bad-table"), ("root --cases a.csv", "x,result\n", "bad-table"),
        ("root --cases a.csv", "x,result\n0,5,0,8\n", "bad-table"),
        ("twice(int) --cases a.csv", "n,result\n0.5,1\n", "bad-table"),
        ("root", "", "usage"), ("root 1 2", "", "usage"), ("root 2..1", "", "bad-value"),
        ("luma 1,2", "", "type-mismatch"),
        ("root 0..1 --precision 64 --ulps 1", "", "usage"), ("rooot 1", "", "unknown-function"),
        ("broken", "", "undeclared"),
        ("luma 0..1,0..1,0..1 --grid 9999", "", "too-large"),
    ])
    func badInputIsRefused(words: String, table: String, code: String) throws {
        let outcome = try Folder(["lib.glsl": Self.library, "a.csv": table]).twinshade("call lib.glsl \(words) --json")
        #expect(try outcome.status == 2 && outcome.json["error"]?["code"]?.string == code)
    }

    @Test func aCheckThatComparesNothingFails() throws {
        let folder = try Folder([
            "lib.glsl": Self.library, "old.root.csv": "x,result\n0,1\n",
            "twinshade-tests.json": """
            {"version": 1, "cases": [{"scene": "lib.glsl", "call": "root", "arguments": ["2..3"], "against": "float64", "ulps": 9}]}
            """,
        ])
        #expect(try folder.twinshade("call lib.glsl root 2..3 --grid 4 --ulps 9").status == 1)
        #expect(try folder.twinshade("call lib.glsl root 2..3 --grid 4").status == 1)
        #expect(try folder.twinshade("call lib.glsl root 0..3 --grid 4 --ulps 9").status == 0)
        let suite = try folder.twinshade("test .")
        #expect(suite.status == 1 && suite.output.contains("nothing was compared"))
        #expect(suite.errors.contains("old.root.csv"))
    }

    @Test func aTableThatCallWroteKeepsItsVerdict() throws {
        let folder = try Folder(["lib.glsl": Self.library, "wrong.csv": "x,result\n0,2\n"])
        #expect(try folder.twinshade("call lib.glsl root --cases wrong.csv -o again.csv").status == 1)
        #expect(try folder.twinshade("call lib.glsl root --cases again.csv").status == 1)
        try folder.twinshade("call lib.glsl root 0..1 --grid 50 --backend cpu -o own.csv")
        #expect(try folder.twinshade("call lib.glsl root --cases own.csv --backend cpu --ulps 0").status == 0)
    }

    @Test func aCallKnowsItsWorkGroupAndItsPass() throws {
        let pass = "float f() { return N; } void main() { gl_FragColor = vec4(f()); }"
        let folder = try Folder([
            "a.comp": """
            #version 430
            const int side = 4;
            layout(local_size_x = 2 * side, local_size_z = 3) in;
            buffer Data { float data[]; };
            uvec3 size() { return gl_WorkGroupSize; }
            float first() { return data[0]; }
            float waits() { barrier(); return 1.0; }
            void main() {}
            """,
            "macros.glsl": "#define half(x) (0.5 * x)\n", "two/a.frag": pass.replacing("N", with: "1.0"),
            "two/b.frag": pass.replacing("N", with: "2.0"),
            "two/scene.json": #"{"version": 1, "passes": [{"fragment": "a.frag"}, {"fragment": "b.frag"}]}"#,
        ])
        #expect(try numbers(folder.twinshade("call a.comp size --json").json["result"]) == [8, 1, 3])
        for (words, code) in [
            ("a.comp first", "unbound"), ("a.comp waits", "unsupported"), ("macros.glsl half 1", "unknown-function"),
        ] {
            #expect(try folder.twinshade("call \(words) --json").json["error"]?["code"]?.string == code)
        }
        let last = try folder.twinshade("call two f")
        #expect(last.output.hasPrefix("2") && last.errors.contains("--until a"))
        #expect(try folder.twinshade("call two f --until a").output.hasPrefix("1"))
    }

    @Test func lintAndCheckTakeAFileOfFunctions() throws {
        let folder = try Folder([
            "good.glsl": "float f(float x) { return sqrt(x); }",
            "bad.glsl":
                "float f(float x) { return pow(x - 0.5, 2.0); }\nfloat h(float x) { return fract(sin(99.0 * x) * 43758.5); }",
            "typo.frag": "float f(float x) { return x; } void mian() { gl_FragColor = vec4(f(1.0)); }",
        ])
        let good = try folder.twinshade("lint good.glsl")
        #expect(good.status == 0 && good.errors.contains("note: ") && good.errors.contains("[sqrt-negative]"))
        let bad = try folder.twinshade("lint bad.glsl --json")
        #expect(
            try bad.status == 1
                && bad.json["findings"]?.array?.map { $0["code"]?.string } == [
                    "pow-negative-base", "rounding-amplified",
                ])
        #expect(try folder.twinshade("lint typo.frag").status == 2)
        #expect(try folder.twinshade("check good.glsl --target all").status == 0)
    }

    @Test func aSuiteHoldsFunctionsAndFloatImagesToGoldens() throws {
        let paint = "void main() { gl_FragColor = vec4(5.0 + 0.21 * gl_FragCoord.x); }"
        let folder = try Folder([
            "lib.glsl": "float f(float x) { return 0.21 * x; }\nfloat g(float x) { return sqrt(x) + 0.21; }",
            "lib.f.csv": "x,result\n1,0.21\n", "hdr/a.frag": paint,
            "hdr/b.frag": "uniform sampler2D light; void main() { gl_FragColor = texture2D(light, vec2(0.5)); }",
            "hdr/scene.json": """
            {"version": 1, "images": {"light": {"format": "rgba16f"}},
             "passes": [{"fragment": "a.frag", "target": "light"}, {"fragment": "b.frag"}]}
            """,
            "twinshade-tests.json":
                #"{"version": 1, "cases": [{"scene": "lib.glsl", "call": "g", "arguments": ["-1..1"]}]}"#,
        ])
        func outcomes(_ words: String) throws -> [String] {
            try folder.twinshade("test . --size 8x8 --json " + words).json["cases"]?.array?.map {
                "\($0["name"]?.string ?? "") \($0["outcome"]?.string ?? "")"
            }.filter { !$0.hasSuffix("skipped") } ?? []
        }
        #expect(try outcomes("--update") == ["hdr updated", "lib.glsl.f passed", "lib.glsl.g updated"])
        #expect(try outcomes("--backend gpu") == ["hdr passed", "lib.glsl.f passed", "lib.glsl.g passed"])
        for name in ["lib.glsl", "hdr/a.frag"] {
            try folder.replace(name, with: folder.text(name).replacing("0.21", with: "9.0"))
        }
        #expect(try outcomes("") == ["hdr failed", "lib.glsl.f failed", "lib.glsl.g failed"])
    }

    @Test func aPerceptualToleranceTakesDitherAndNoStain() throws {
        func paint(_ more: String) -> String {
            "void main() { vec2 p = gl_FragCoord.xy; gl_FragColor = vec4(vec3(0.5 + \(more)), 1); }"
        }
        let folder = try Folder(["a.frag": paint("0.0")])
        try folder.twinshade("test . --size 32x32 --update")
        try folder.replace("a.frag", with: paint("0.04 * mod(floor(p.x) + floor(p.y), 2.0) - 0.02"))
        #expect(try folder.twinshade("test . --size 32x32").status == 1)
        #expect(try folder.twinshade("test . --size 32x32 --flip 0.1").status == 0)
        try folder.replace("a.frag", with: paint("0.2 * step(length(p - 16.0), 4.0)"))
        #expect(try folder.twinshade("test . --size 32x32 --flip 0.1").output.contains("looks different"))
    }

    @Test func theLibraryHasTypedCallsFloatsBuffersAndTargets() throws {
        let folder = try Folder([
            "lib.glsl": Self.library, "a.frag": "void main() { gl_FragColor = vec4(gl_FragCoord.y * GAIN); }",
        ])
        let twice = try ShaderFunction("twice", in: folder["lib.glsl"])
        #expect(try twice(3) == 6 && twice(Float(3), on: .gpu) == Float(6.5))
        let shear = try ShaderFunction("shear", in: folder["lib.glsl"])
        #expect(try shear([SIMD2<Float>(1, 2), SIMD2(3, 4)]) == [SIMD2<Float>(1, 2), SIMD2(4, 6)])
        #expect(throws: TwinshadeError.self) { try twice(3) as SIMD2<Int> }
        let roughly = try ShaderFunction("roughly", in: folder["lib.glsl"], options: .init(target: .phone))
        #expect(try roughly.compare(from: 0.0, to: 1.0, calls: 99, on: [.cpu]) { $0 / 3 }.verdict == .mismatch)
        #expect(
            try roughly.compare(from: 0.0, to: 1.0, calls: 99, within: .init(absolute: 1e-3), on: [.cpu]) { $0 / 3 }
                .verdict == .ok)

        let scene = try ShaderScene(folder["a.frag"], options: .init(isExact: true, defines: ["GAIN": "10.0"]))
        let frame = ShaderScene.Frame(width: 2, height: 4)
        #expect(try scene.floats(frame, on: .gpu)[0, 0].x == 35 && scene.floats(frame) == scene.floats(frame, on: .gpu))
        try scene.compare(frame) { _ in SIMD4(0, 0, 0, 1) }.writeReport(to: folder["r.html"])
        #expect(try folder.text("r.html").contains("Swift reference"))
        #expect(try ShaderScene("crates").buffer("bodies", at: frame)["angle"]?.isEmpty == false)
    }
}

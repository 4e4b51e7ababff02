import ShaderCompiler
import TestSupport
import Testing

@Suite struct RewriteTests {
    /// Without spaces.
    static func rewritten(_ text: String, _ change: (inout Rewrite) throws -> Void) throws -> String {
        let source = try ShaderSource(hostText: text, stage: .fragment).rewritten(change)
        _ = try ShaderCompiler.compile(source)
        return source.tree.tokens.map(\.text).joined()
    }

    @Test func wrappersNestAsTheirNodesDo() {
        let tree = parse("int a = b + c;")
        var rewriter = Rewriter(tree)
        for name in tree.nodes(.name) { rewriter.wrap(name, in: "f") }
        rewriter.wrap(tree.nodes(.binary)[0], "g(", ", 1)")
        rewriter.wrap(tree.nodes(.binary)[0], "h(", ", 2)")
        #expect(rewriter.tokens.map(\.text).joined() == "inta=g(h(f(b)+f(c),2),1);")
    }

    @Test func mainIsWrappedAgainAndAgain() throws {
        let once = ShaderSource(hostText: "int a; void main(); void main() { a = 1; }", stage: .fragment).rewritten {
            $0.wrapMain(after: "a++;")
        }
        let text = try Self.rewritten(once.tree.tokens.spelled) {
            $0.wrapMain(before: "if (a > 0)")
            $0.wrapMain(before: "a = 2;", after: "a--;")
        }
        #expect(text.hasSuffix("voidts_main2(){ts_main();a++;}voidmain(){a=2;if(a>0)ts_main2();a--;}"))
    }

    @Test func constantsAreFoldedOneRoundingAtATime() {
        let source = ShaderSource(hostText: "float f(float x) { return x * (16777216. + 1. + 1.); }", stage: .fragment)
        var rewriter = Rewriter(source.tree)
        rewriter.foldConstants(in: source.model)
        #expect(rewriter.tokens.map(\.text).joined().contains("x*(float(16777216.0))"))
    }

    @Test func anOperandIsReadAfterALaterOneHasChangedIt() {
        let code = "float next(inout float s) { return ++s; } float f(float s) { return s + next(s); }"
        let source = ShaderSource(hostText: code, stage: .fragment)
        var rewriter = Rewriter(source.tree)
        #expect(rewriter.delayReads(in: source.model).declarations == "float ts_late0;")
        #expect(rewriter.tokens.map(\.text).joined().contains("return(s,ts_late0=(next(s)),(s)+ts_late0);"))
    }

    @Test func whatIsUnsetBecomesZero() throws {
        let code =
            "struct S { int n[2]; } s; uniform int u; void f(out vec2 p) { } float g() { } void main() { float a, b = 1.; s.n[0]; }"
        let text = try Self.rewritten(code) {
            try $0.zeroUnsetVariables(.plain)
            try $0.addMissingReturns()
        }
        for part in [
            "uniformintu;", "{p=vec2(0);}", "{returnfloat(0);}", "a=float(0),b=1.;",
            "{s.n[0]=int(0);s.n[1]=int(0);ts_main();}",
        ] {
            #expect(text.contains(part), "\(text)")
        }
    }

    @Test func marksCanBeTakenAwayLater() throws {
        let marked = try ShaderSource(hostText: "void main() { float a; }", stage: .fragment).rewritten {
            try $0.zeroUnsetVariables(.marked)
        }
        #expect(try marked.rewritten { try $0.zeroUnsetVariables(.marked) } == marked)
        #expect(
            try marked.rewritten { try $0.zeroUnsetVariables(.plain) }.tree.tokens.map(\.text).joined()
                == "voidmain(){floata=float(0);}")
    }

    @Test func varyingsComeFromThePixel() throws {
        let text = try Self.rewritten("in vec2 uv, unused; void main() { uv; }") {
            $0.computeVaryings(
                PassThrough(values: ["uv": "vec2(a_texcoord)", "unused": "vec2(a_normal)"]), at: "gl_FragCoord.xy")
        }
        #expect(text == "vec4ts_a_texcoord=vec4(gl_FragCoord.xy,0,1);vec2uv=vec2(ts_a_texcoord),unused;voidmain(){uv;}")
    }

    static let library = HelperLibrary([.sizes("fixes/arithmetic")], defining: Arithmetic.nvidia.macros, prefix: "my_")

    @Test func aHelperComesOnceWithOnlyWhatItNeeds() throws {
        let source = ShaderSource(hostText: "void main() { asin(vec2(1)); asin(vec2(0)); tan(1.); }", stage: .fragment)
            .rewritten { rewrite in
                for call in rewrite.tree.nodes(.call) {
                    rewrite.redirect(call, to: Self.library, as: call.text + "Precise")
                }
            }
        #expect(source.tree.nodes(.function).map(\.text) == ["my_acosPrecise", "my_asinPrecise", "main"])
        #expect(source.tree.main?.descendants.count { $0.text == "my_asinPrecise" } == 2)
    }

    @Test func aHelperIsLaidOutForItsReader() {
        let helper = Self.library["normalizeOrZero", .vector(2)]
        #expect(helper.comment == "// normalize() of a zero vector is undefined.")
        #expect(
            helper.lines { _ in "f" } == [
                "vec2 f(vec2 vector) { return vector * inversesqrt(max(dot(vector, vector), 1.1754944e-38)); }"
            ])
    }

    static let exact: [HelperLibrary.Part] = [
        .sizes("exact/arithmetic"), .sizes("exact/transcendentals"), .sizes("float16"), .once("determinants"),
        .matrices("exact/matrices"), .once("exact/storing"), .samplers("exact/lookups"),
    ]

    /// A call whose overload we could not tell would leave its callee out of a shader.
    @Test(
        arguments: [
            (exact, ["EXACT": "1"]), (exact, ["MIPMAPS": "1", "GRADIENTS": "1", "VERTICAL_WRAPS": "1"]),
            ([.once("determinants"), .sizes("emulations"), .matrices("emulations")], [:]),
            ([.sizes("fixes/hashes")], ["INTEGERS": "1", "HASH": "_h", "MIX": "_hashBits"]),
            ([.sizes("fixes/hashes")], ["HASH": "_h", "MIX": "_hashRounded"]),
            ([.sizes("float16"), .sizes("targets/phone"), .matrices("targets/phone")], ["PROBING": "1"]),
            ([.sizes("targets/metal"), .sizes("targets/web"), .matrices("targets/web")], [:]),
        ] as [([HelperLibrary.Part], [String: String])])
    func everyHelperCompilesAndHasKnownTypes(parts: [HelperLibrary.Part], macros: [String: String]) throws {
        let library = HelperLibrary(parts, defining: macros.merging(Arithmetic.exact.macros) { $1 }, prefix: "my_")
        let source = ShaderSource(hostText: "void main() {}", stage: .fragment).rewritten {
            for helper in library.all { $0.add(helper) }
        }
        _ = try ShaderCompiler.compile(source)
        #expect(source.tree.nodes(.call).filter { source.model.type(of: $0) == .unknown }.map(\.code) == [])
    }
}

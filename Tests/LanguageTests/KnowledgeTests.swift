import TestSupport
import Testing

/// The model of a shader whose last statement is an expression, and that expression.
private func analysed(_ expression: String, after code: String = "") throws -> (SemanticModel, SyntaxNode) {
    let model = SemanticModel(parse("\(code) void main() { \(expression); }"))
    return (model, try #require(model.tree.main?.body?.children.last?.value))
}

@Suite struct BuiltInTests {
    /// glslang knows nothing of our table.
    @Test func everyOverloadCompilesAndHasItsResult() throws {
        var (globals, body) = (Set<String>(), "")
        for builtIn in BuiltIn.allCases where ![.noise, .interpolation, .barrier, .atomic].contains(builtIn.kind) {
            #expect(!builtIn.overloads.isEmpty)
            for overload in builtIn.overloads where !overload.parameters.contains(.unknown) && builtIn != .atomicCounter
            {
                let arguments = zip(overload.parameters, overload.passing).map { type, passing in
                    guard passing != .const else { return "\(type)(0)" }
                    let formats = ["im": "layout(rgba32f) ", "ii": "layout(rgba32i) ", "ui": "layout(rgba32ui) "]
                    let format = formats[String(type.description.prefix(2))] ?? ""
                    globals.insert(type.value == nil ? "\(format)uniform \(type) a_\(type);" : "\(type) a_\(type);")
                    return "a_\(type)"
                }
                let call = "\(builtIn)(\(arguments.joined(separator: ", ")))"
                body += overload.result == .void ? "\(call);\n" : "{ \(overload.result) r = \(call); }\n"
            }
        }
        let folder = try Folder(["a.frag": "#version 450\n\(globals.sorted().joined())\nvoid main() {\n\(body)}"])
        let outcome = try Child(["glslangValidator", folder["a.frag"]]).wait()
        #expect(outcome.status == 0, "\(outcome.output)")
    }

    @Test(arguments: [
        ("texWithOffset(s, 1)", nil), ("min(s, 1)", nil), ("min(1, 2)", BuiltIn.min),
        ("texture2DLod(s, vec2(0), 0.)", .textureLod),
    ])
    func anAuthorsFunctionIsNoBuiltIn(call: String, builtIn: BuiltIn?) throws {
        let (model, node) = try analysed(
            call,
            after: "uniform sampler2D s; void texWithOffset(sampler2D a, int b) {} void min(sampler2D a, int b) {}")
        #expect(model.builtIn(calledBy: node) == builtIn)
    }

    @Test func onlyTheOffsetOfALookupMustBeConstant() throws {
        let (model, call) = try analysed("textureOffset(s, p, ivec2(1), p.x)", after: "uniform sampler2D s; vec2 p;")
        #expect(call.arguments.map { model.nodesNeededAsConstants()[$0.id] } == [false, false, true, false])
    }

    @Test(arguments: [
        ("imageLoad(counts, ivec2(0))", "uvec4"), ("texelFetch(ids, ivec2(0), 0)", "ivec4"),
        ("imageSize(counts)", "ivec2"),
    ])
    func imagesOfIntegersGiveIntegers(call: String, type: String) throws {
        let (model, node) = try analysed(call, after: "uniform uimage2D counts; uniform isampler2D ids;")
        #expect(model.type(of: node).description == type)
    }
}

@Suite struct ConstantTests {
    static let code = "const int N = 4; const vec3 V = vec3(1, 2, 3); float a[N * 2]; uniform int u;"

    @Test(arguments: [
        ("7 / 2", [3.0]), ("-7 / 2", [-3]), ("7 % N", [3]), ("1 << N | 3", [19]), ("~0u", [4_294_967_295]),
        ("V.zx * 2.", [6, 2]),
        ("V[1]", [2]), ("a.length()", [8]), ("N > 3 && !false ? 1. : 2.", [1]), ("V == vec3(1, 2, 4)", [0]),
        ("max(V, 2.)", [2, 2, 3]), ("int(sqrt(16.))", [4]), ("0.1", [Double(Float(0.1))]), ("1e-39", [0]),
    ])
    func aValueIsWorkedOut(expression: String, value: [Double]) throws {
        let (model, node) = try analysed(expression, after: Self.code)
        #expect(model.constants.components(of: node) == value)
    }

    @Test(arguments: [
        ("N / 0", Hazard.integerDivisionByZero), ("-1 % N", .remainderNegative), ("1 << 32", .shiftOutOfRange),
        ("sqrt(min(V.x, -1.))", .sqrtNegative), ("normalize(V * 0.)", .normalizeZero),
        ("uint(-V.y)", .conversionOutOfRange),
        ("clamp(1, N, 2)", .clampReversed), ("u + 1", nil), ("1e38 * 10.", nil), ("2147483647 + N", nil),
    ])
    func whatIsUndefinedOrVariesHasNoValue(expression: String, hazard: Hazard?) throws {
        let (model, node) = try analysed(expression, after: Self.code)
        #expect(
            model.constants.components(of: node) == nil && model.constants.hazard(of: node, in: model)?.hazard == hazard
        )
    }

    @Test(arguments: [("N", 4), ("N * N - 1", 15), ("max(N, 6)", 6), ("a.length() + 1", 9), ("u", nil), ("N - 4", nil)])
    func anArraysLengthIsAConstant(size: String, length: Int?) throws {
        let (model, node) = try analysed("b", after: Self.code + "float b[\(size)];")
        #expect(model.type(of: node) == .array(of: .value(.float), length: length))
    }

    @Test(arguments: [("float(N) / -3.", true), ("V.x / 3.", false), ("sqrt(2.) * 2.", false)])
    func plainArithmeticIsToldApart(expression: String, isPlain: Bool) throws {
        let (model, node) = try analysed(expression, after: Self.code)
        #expect(model.constants.isPlainArithmetic(node) == isPlain)
    }
}

@Suite struct SideEffectTests {
    static let code = """
        struct Pair { float a, b; } p; float g, v[2]; int e; buffer B { uint n, m; } b; uniform image2D picture;
        float later(); float outer() { return later(); } float later() { return g++; }
        float own(float x) { float y = x; x++; return ++y; } float own(int x) { return g = 1.; }
        float cut() { discard; } float store(image2D i) { imageStore(i, ivec2(0), vec4(0)); return 0.; }
        float paint() { gl_FragColor = vec4(0); return 0.; } float bodiless();
        """

    @Test(arguments: [
        "modf(1., g)", "frexp(1., e)", "atomicAdd(b.n, 1u)", "barrier()", "outer()", "own(1)", "cut()",
        "store(picture)", "paint()",
        "bodiless()", "v[e++]",
    ])
    func aChangeIsSeen(expression: String) throws {
        let (model, node) = try analysed(expression, after: Self.code)
        #expect(!model.sideEffects.isPure(node))
    }

    @Test(arguments: ["own(1.)", "sin(g) + p.a", "imageLoad(picture, ivec2(0))"]) func aPureExpressionIsKnown(
        expression: String
    ) throws {
        let (model, node) = try analysed(expression, after: Self.code)
        #expect(model.sideEffects.isPure(node))
    }

    @Test(arguments: [
        ("g + modf(1., g)", ["g"]), ("g * outer()", ["g"]), ("b.n + atomicAdd(b.n, 1u)", ["b . n"]),
        ("v[e] + v[1]++", ["v [ e ]"]),
        ("b.m + atomicAdd(b.n, 1u)", []), ("p.a + p.b++", []), ("v[0] + v[1]++", []), ("outer() * g", []),
        ("g > 0. && outer() > 0.", []),
    ])
    func anOperandThatALaterOneChangesIsAConflict(expression: String, reads: [String]) throws {
        #expect(try analysed(expression, after: Self.code).0.sideEffects.conflicts.map(\.read.code) == reads)
    }

    @Test func callsAreFollowedThroughPrototypesAndOverloads() throws {
        let (model, _) = try analysed("outer() + own(1.)", after: Self.code)
        let reachable = model.tree.nodes(.function).filter { $0.body != nil && model.callGraph.isReachable($0) }
        #expect(reachable.map(\.text) == ["outer", "later", "own", "main"])
        let increment = try #require(model.tree.nodes(.postfix).first)
        #expect(model.callGraph.callsLeading(to: increment).map(\.code) == ["g ++", "later ( )", "outer ( )"])
    }
}

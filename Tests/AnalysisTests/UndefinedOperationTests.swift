import TestSupport
import Testing

/// Holds each arithmetic to the table of what undefined operations give, and each kind of operand to its finding.
@Suite struct UndefinedOperationTests {
    /// `z` is a zero that no compiler sees. Each gives a float, and says what each result that is no plain number comes to.
    static func example(of operation: UndefinedOperation) -> (
        code: String, values: (UndefinedOperation.Result) -> Float?
    ) {
        switch operation {
        case .unsignedQuotientByZero: ("float(int(7u / uint(z)))", { _ in nil })
        case .signedQuotientByZero: ("float(7 / z)", { _ in nil })
        case .remainderByZero: ("float(7 % z)", { _ in nil })
        case .negativeRemainder: ("float((z - 2) % 7)", { $0 == .signOfDivisor ? 5 : $0 == .ofTheBits ? 2 : nil })
        case .longShift: ("float(1 << z + 34)", { $0 == .countModulo32 ? 4 : nil })
        case .conversionAboveRange:
            ("float(int(float(z) + 1e20) >> 24)", { $0 == .nearest ? 127 : nil })
        case .negativeAsUnsigned:
            ("float(int(uint(float(z) - 2.)))", { $0 == .nearest ? 0 : $0 == .ofTheBits ? -2 : nil })
        case .negativeIndex: ("vec3(1, 2, 3)[z - 1]", { $0 == .nearest ? 1 : $0 == .highest ? 3 : nil })
        case .zeroToTheZero: ("pow(float(z), float(z))", { $0 == .notANumber ? .nan : nil })
        case .angleOfOrigin: ("atan(float(z), float(z))", { _ in nil })
        }
    }

    @Test(arguments: UndefinedOperation.allCases, Arithmetic.allCases)
    func eachGivesWhatTheTableSays(operation: UndefinedOperation, arithmetic: Arithmetic) throws {
        let (code, values) = Self.example(of: operation)
        let folder = try Folder([
            "a.frag":
                "#version 450\nuniform int z; out vec4 o; void main() { float v = \(code); o = vec4(v, v / 8. + .5, 0, 1); }"
        ])
        var request = SceneRequest(folder["a.frag"])
        request.isExact = arithmetic == .exact
        request.gpuArithmetic = Arithmetic.ofGPUs.first { $0 == arithmetic }
        let value = try Device.cpu.withBackend {
            try Inspector(Scene(request)).floats(of: Graph.screen, at: at(), on: $0)
        }.colours[0].x
        let result = operation.result(in: arithmetic)
        let expected = if case .number(let number) = result { Float(number) } else { try #require(values(result)) }
        #expect(value == expected || (value.isNaN && expected.isNaN))
    }

    @Test(arguments: [
        "v = v + modf(9. * x, v);", "int e = i; v = float(e + int(frexp(x, e)));",
        "uint c = uint(i); v = float(c + uaddCarry(c, 9u, c) & 1u);",
    ])
    func aBuiltInThatChangesAnOperandIsFound(body: String) throws {
        #expect(try FindingTests.lint(FindingTests.shader(body)).findings.map(\.code) == [.operandOrder])
    }

    @Test(arguments: ["200u / atomicAdd(values[1], 1u)", "atomicAdd(values[1], 1u) % values[2]", "next() / values[2]"])
    func aFixEvaluatesAnOperandOnce(value: String) throws {
        let folder = try computeFolder(
            "uint next(); void main() { values[0] = \(value); }\nuint next() { return values[1]++; }", size: 1)
        let (fixer, left) = try FixTests.fix(folder, "scene.json", at: computeFrame)
        #expect(left.map(fixer.reason) == [])
        #expect(fixer.changes.count { $0.finding.code == .integerDivisionByZero } == 1)
        #expect(try scene(folder.path).render(computeFrame, on: .cpu).picture.rgba(1, 15)[0] == 1)
    }

    @Test func anIndexIsClampedToALengthThatIsAConstant() throws {
        let folder = try Folder([
            "a.frag": """
            #version 100
            precision highp float; const int N = 2 * 2;
            void main() { float a[N]; float s = 0.; for (int i = 0; i < N; i++) a[i] = .2; for (int i = 0; i < 5; i++) s += a[i]; gl_FragColor = vec4(s); }
            """
        ])
        #expect(try FixTests.fix(folder, "a.frag").left.isEmpty)
        try FixTests.expectValid(Files.text(folder["a.frag"]))
    }

    @Test func anUnsetVaryingIsNamedAndFixed() throws {
        let folder = try Folder([
            "a.vert":
                "#version 330\nin vec4 a_position; out vec3 glow; out float shade, idle; void main() { gl_Position = a_position; }",
            "a.frag":
                "#version 330\nin vec3 glow; in float shade; out vec4 o; void main() { o = vec4(glow + shade, 1); }",
            "scene.json": #"{"version": 1, "passes": [{"vertex": "a.vert", "fragment": "a.frag"}]}"#,
        ])
        let cures = try scene(folder.path).lint(at()).findings.map(\.suggestion).sorted()
        #expect(cures == ["begin main() with `glow = vec3(0.0);`", "begin main() with `shade = 0.0;`"])
        #expect(try FixTests.fix(folder, "scene.json").left.isEmpty)
    }
}

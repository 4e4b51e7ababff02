import LaneCode
import ShaderIR
import ShaderVM
import TestSupport
import Testing

@Suite struct IRTests {
    static let shaders = [
        "arithmetic": """
        uniform float scale;
        void main() {
            float x = gl_FragCoord.x / 8.;
            o = vec4(x * (scale + 1.), asin(x), dFdyFine(x), x / scale);
        }
        """,
        "loop": """
        void main() {
            float sum = 0.;
            for (int n = 0; n < 4; n++) {
                if (sum > gl_FragCoord.x) break;
                sum += 2.;
            }
            o = vec4(sum);
        }
        """,
        "checks": """
        float root(float x) { return sqrt(x); }
        float twice(float x) { return 2. * root(x); }
        void main() {
            float v;
            if (gl_FragCoord.y > 1.) v = twice(gl_FragCoord.x);
            o = vec4(v);
        }
        """,
    ]

    /// The text starts on line 3.
    static func compile(_ text: String) throws -> Shader {
        try withScene(["a.frag": "#version 450\nout vec4 o;\n" + text]) {
            try #require($0.graph.graph.passes[0].program[.fragment])
        }
    }

    @Test(arguments: [("arithmetic", Executable.Purpose.drawing), ("loop", .drawing), ("checks", .checking)])
    func theDumpIsAsRecorded(name: String, purpose: Executable.Purpose) throws {
        let shader = try Self.compile(Self.shaders[name]!)
        let dump = try Executable.program(of: shader, for: purpose).dump { "\(shader.source.place(ofSpan: $0).line)" }
        #expect(try matchesSnapshot(dump, named: "ir-\(name)"))
    }

    @Test(
        arguments: shaders.values.sorted(), [Executable.Purpose.drawing, .rounding, .contracting, .checking, .tracing])
    func translatedShadersVerify(text: String, purpose: Executable.Purpose) throws {
        let program = try Executable.program(of: Self.compile(text), for: purpose)
        #expect(throws: Never.self) { try program.verify() }
    }

    @Test func aNodeKnowsItsSpanAndItsCalls() throws {
        let shader = try Self.compile(Self.shaders["checks"]!)
        let program = try Executable.program(of: shader, for: .drawing)
        let root = try #require(program.nodes.first { $0.op == .squareRoot })
        let calls = program.callChain(of: root).map { "\($0.function):\(shader.source.place(ofSpan: $0.span).line)" }
        #expect(shader.source.place(ofSpan: root.span).line == 3)
        #expect(calls == ["root:4", "twice:7"])
    }

    @Test(arguments: [(false, 1), (true, 2)])
    func equalOperationsMergeUnlessTheyAreChecked(checksHazards: Bool, divisions: Int) {
        let builder = Builder(checksHazards: checksHazards, contracts: false)
        let port = Metadata.Port(name: "x", component: 0, isReal: true)
        let x = builder.input(port)
        for span in [1, 2, 2] {
            builder.span = span
            builder.output(builder.divide(builder.real(1), x), to: port)
        }
        #expect(builder.program.optimised().nodes.count { $0.op == .divide } == divisions)
    }

    @Test func onlyLaterTrialsTakeDriverVariations() {
        func variations(_ trial: Int) -> [Bool] {
            let model = RoundingModel(trial: trial)
            return [
                model.contracts, model.angleReduction != .exact, model.prefersCoarseDerivatives, model.usesFloatWeights,
                model.answersInBytes, model.filterLean != 0, model.mipmapLean != 0,
            ]
        }
        #expect(!RoundingModel.exact.perturbs && RoundingModel(trial: 1).perturbs)
        #expect(!(0...RoundingModel.basicTrials).flatMap(variations).contains(true))
        for index in variations(0).indices {
            // Four standard deviations of 400 fair tosses.
            #expect((160...240).contains((5..<405).count { variations($0)[index] }))
        }
    }
}

import ShaderCompiler
import TestSupport
import Testing

@Suite struct SpanTests {
    static let symbols: [UInt32: [String]] = Dictionary(
        uniqueKeysWithValues: [
            (SpvOpFAdd, ["+", "++"]), (SpvOpIAdd, ["+", "++"]), (SpvOpFSub, ["-", "--"]), (SpvOpFNegate, ["-"]),
            (SpvOpFMul, ["*"]), (SpvOpVectorTimesScalar, ["*"]), (SpvOpMatrixTimesVector, ["*"]), (SpvOpFDiv, ["/"]),
            (SpvOpFOrdLessThan, ["<", "lessThan"]), (SpvOpDot, ["dot"]), (SpvOpFMod, ["mod"]),
        ].map { ($0.rawValue, $1) })
    static let functions = [
        GLSLstd450Sin.rawValue: "sin", GLSLstd450Sqrt.rawValue: "sqrt", GLSLstd450Pow.rawValue: "pow",
        GLSLstd450Length.rawValue: "length", GLSLstd450FMix.rawValue: "mix",
    ]

    /// The instructions whose operator is known, each with the node that it was given.
    static func operations(of shader: Shader) throws -> [(
        instruction: Module.Instruction, node: SyntaxNode?, fits: Bool
    )] {
        try Module(shader).functions.values.flatMap { $0.blocks.values.joined() }.compactMap { x in
            guard let spellings = x.op == SpvOpExtInst ? functions[x[3]].map({ [$0] }) : symbols[x.op.rawValue] else {
                return nil
            }
            let node = shader.source.node(ofSpan: x.span)
            return (x, node, spellings.contains { node?.text == $0 || node?.text == $0 + "=" })
        }
    }

    @Test(arguments: SceneNames.builtInNames) func eachInstructionMatchesItsSpansOperator(name: String) throws {
        let operations = try Scene(name).graph.passes.flatMap(\.program.shaders).flatMap(Self.operations)
        #expect(operations.count > 5 && operations.filter { !$0.fits }.map { "\($0.node?.place.excerpt ?? [])" } == [])
    }

    /// Every leaf is a uniform of its own, so the leaves that flow into an instruction say which node it must have.
    @Test func randomExpressionsAreLabelledExactly() throws {
        var random = SeededRandom()
        var uniforms: [String] = []
        func expression(_ type: String, depth: Int) -> String {
            guard depth > 0, random.below(6) > 0 else {
                uniforms.append("uniform \(type) u\(uniforms.count);")
                return "u\(uniforms.count - 1)"
            }
            let forms = [
                "float": [
                    "F + F", "F - F * F", "F / F / F", "(F + F) * F", "-(F)", "sin(F)", "sqrt(F)", "pow(F, F)",
                    "dot(V, V)", "length(V)", "(V).x", "F * (2.0 * 3.0)",
                ],
                "vec3": ["V + V", "(V) * (F)", "(M) * (V)", "(F) / (V)", "mix(V, V, F)", "vec3(F, 1, F)", "sin(V)"],
                "mat3": ["M + M", "M - (M + M)", "-(M)"],
            ]
            return random.pick(forms[type]!).map { letter in
                ["F": "float", "V": "vec3", "M": "mat3"][letter].map { expression($0, depth: depth - 1) }
                    ?? String(letter)
            }.joined()
        }
        let statements = (0..<120).map { "float r\($0) = \(expression("float", depth: 4));" }
        let text = uniforms.joined() + "void main() { \(statements.joined()) }"
        let shader = try ShaderCompiler.compile(
            ShaderSource(modernizing: SourceFile(text, name: "a").tokens, stage: .fragment, file: "a"))
        let module = try Module(shader)
        var leaves = module.names.mapValues { Set([$0]) }
        for x in module.functions[module.entryPoint]!.blocks.values.joined() where x.op != SpvOpStore {
            let count = x.op == SpvOpCompositeExtract ? 1 : Int.max
            leaves[x[1]] = x.words(from: x.op == SpvOpExtInst ? 4 : 2).prefix(count).reduce([]) {
                $0.union(leaves[$1] ?? [])
            }
        }
        let operations = try Self.operations(of: shader)
        let wrong = operations.filter { x, node, fits in
            !fits || Set(node!.tokens.map(\.text).filter { $0.hasPrefix("u") }) != leaves[x[1]]
        }
        #expect(operations.count > 500 && wrong.map { $0.node?.tokens.spelled } == [])
    }

    @Test func aFindingMarksItsOwnExpression() throws {
        let text = """
            #define ROOT(x) sqrt(x)
            void main() {
                float unset, a[2] = float[](1., 2.), x = gl_FragCoord.x;
                gl_FragColor = vec4(sqrt(x) + sqrt(x - 2.), ROOT(2. - x), x * unset,
                    x + a[int(x)]);
            }
            """
        let findings = try withScene(["a.frag": text]) { try $0.lint(at()).findings }.sorted { $0.place < $1.place }
        let marks = findings.map { finding in
            let extent = finding.place.extent!
            return String(text.lines[finding.place.line - 1].prefix(extent.endColumn - 1).dropFirst(extent.column - 1))
        }
        #expect(marks == ["sqrt(x - 2.)", "ROOT(2. - x)", "unset", "a[int(x)]"])
        #expect(
            findings[1].json["macros"]?.array?.first?["name"]?.string == "ROOT"
                && findings[0].json["column"]?.number == 35)
    }

    @Test(arguments: ["julia", "genie", "swarm", "mirror-cube"]) func spirvCrossAcceptsTheSPIRV(name: String) throws {
        let folder = try Folder()
        for shader in try Scene(name).graph.passes.flatMap(\.program.shaders) {
            try Files.write(shader.spirv.withUnsafeBytes(Array.init), to: folder["a.spv"])
            let outcome = try Child(["spirv-cross", "a.spv", "--msl", "--msl-version", "20100"], in: folder).wait()
            #expect(
                shader.spirv[1] == 0x10000 && outcome.status == 0 && outcome.output.contains("main0"),
                "\(outcome.errors)")
        }
    }
}

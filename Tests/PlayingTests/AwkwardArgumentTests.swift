import TestSupport
import Testing

/// Calls each built-in function with awkward arguments, which the compiler can see or cannot. Under exact shading the
/// driver and the engine must give the same bits.
@Suite struct AwkwardArgumentTests {
    static let floats = ["0.", "1.", "-1.", ".5", "-2.5", "3.", "1e-30", "1e30", "-1e30", "100.", ".999", "16777216."]
    static let ints = ["0", "1", "-1", "7", "31", "32", "40", "-9", "2147483647", "(-2147483647 - 1)", "200", "16"]
    static let callsInShader = 8

    /// Each pixel has its own choice from the tables, which have infinities and a NaN too.
    static let tables = """
        uniform sampler2D u_tex0;
        int pick(int k, int count) { return int((uint(gl_FragCoord.x + 32. * gl_FragCoord.y) + 1u) * (2654435761u + 81006u * uint(k)) >> 16) % count; }
        float F(int k) { return float[](\(floats.joined(separator: ", ")), 1. / zero, -1. / zero, zero / zero)[pick(k, \(floats.count + 3))]; }
        int I(int k) { return int[](\(ints.joined(separator: ", ")))[pick(k, \(ints.count))]; }
        """

    static func overloads(of builtIn: BuiltIn) -> [Signature] {
        builtIn.overloads.filter { overload in
            ([overload.result] + overload.parameters).allSatisfy {
                $0 == .void || $0 == .opaque("sampler2D") || ($0.value != nil && $0.value?.scalar != .double)
            }
        }
    }

    static let builtIns = BuiltIn.allCases.filter {
        ($0.canBeConstant || $0.takesDerivatives(withMipmaps: true) || $0.level != nil) && !overloads(of: $0).isEmpty
    }

    static func argument(_ type: ValueType, isConstant: Bool, _ random: inout SeededRandom) -> String {
        let components = (0..<type.components).map { _ in
            let number = random.below(1000)
            if type.scalar == .float { return isConstant ? random.pick(floats) : "F(\(number))" }
            return isConstant ? random.pick(ints) : "I(\(number))"
        }
        return "\(type)(\(components.joined(separator: ", ")))"
    }

    /// Each row of pixels shows one component of one call's results.
    static func body(calling builtIn: BuiltIn, _ random: inout SeededRandom) -> String {
        var statements = ""
        var shown: [String] = []
        func show(_ name: String, _ type: ValueType) {
            for index in 0..<type.components {
                let part =
                    name + (type.columns > 1 ? "[\(index / type.rows)]" : "")
                    + (type.rows > 1 ? "[\(index % type.rows)]" : "")
                shown.append(
                    type.scalar == .float ? "vec2(\(part))" : "vec2(uint(\(part)) >> 16, uint(\(part)) & 65535u)")
            }
        }
        for call in 0..<callsInShader {
            let overload = random.pick(overloads(of: builtIn))
            let arguments = zip(overload.parameters, overload.passing).enumerated().map { position, parameter in
                guard let type = parameter.0.value else { return "u_tex0" }
                if parameter.1 == .const { return "\(type)(\(random.below(4)))" }
                guard parameter.1 == .out else { return argument(type, isConstant: random.below(3) == 0, &random) }
                statements += "\(type) out\(call)_\(position);"
                show("out\(call)_\(position)", type)
                return "out\(call)_\(position)"
            }
            if let type = overload.result.value {
                statements += "\(type) r\(call) = "
                show("r\(call)", type)
            }
            statements += "\(builtIn)(\(arguments.joined(separator: ", ")));\n"
        }
        let choices = shown.enumerated().map { "if (int(gl_FragCoord.y) % \(shown.count) == \($0)) o.xy = \($1);\n" }
        return statements + "o = vec4(0);" + choices.joined()
    }

    @Test(arguments: builtIns) func bothGiveTheSameBits(builtIn: BuiltIn) throws {
        var random = SeededRandom()
        for _ in 0..<SeededRandom.rounds {
            let text = ExactTests.shader(Self.body(calling: builtIn, &random), before: Self.tables)
            let folder = try Folder(["a.frag": text])
            let scene = try ExactTests.exact(folder["a.frag"])
            let (ours, theirs) = try (
                ExactTests.bits(scene, on: .cpu, at: at(0, 32, 128)),
                ExactTests.bits(scene, on: .gpu, at: at(0, 32, 128))
            )
            let apart = ours.indices.filter { ours[$0] != theirs[$0] }
            let examples = apart.prefix(200).map {
                "row \($0 / 128): \(Float(bitPattern: ours[$0])) against \(Float(bitPattern: theirs[$0]))"
            }
            #expect(apart.count == 0, "\(examples.uniqued.prefix(5))\n\(text)")
        }
    }
}

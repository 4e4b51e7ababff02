import SceneModel

/// The GLSL functions that round, each written when it is first wanted.
struct HalfFunctions {
    /// The bodies of built-in functions that may overflow or cancel on the way. `H` rounds.
    static let steps = [
        "length": "H(sqrt(H(dot(a, a))))", "distance": "H(sqrt(H(dot(H(a - b), H(a - b)))))",
        "normalize": "H(a * H(inversesqrt(H(dot(a, a)))))", "mod": "H(a - H(b * floor(H(a / b))))",
    ]

    let isProbing: Bool
    private(set) var definitions: [String]

    /// A trace shows the steps of a probe, and hides the others.
    private var prefix: String { isProbing ? Naming.hostPrefix + "probed_" : Naming.targetPrefix }
    private var siteParameter: String { isProbing ? ", int site" : "" }

    init(isProbing: Bool) {
        self.isProbing = isProbing
        definitions = isProbing ? ["uniform ivec3 \(HalfPrecision.Probe.uniform);"] : []
    }

    mutating func rounding(_ type: ValueType) -> String {
        let name = prefix + "half"
        var body: String
        if type.columns > 1 {
            let column = rounding(.vector(type.rows))
            let columns = (0..<type.columns).map { "\(column)(x[\($0)]\(isProbing ? ", site" : ""))" }
            return define(name, type, "\(type) x", "return \(type)(\(columns.joined(separator: ", ")));")
        } else if type.scalar == .float {
            func less(_ bound: String) -> String {
                type.rows == 1 ? "abs(x) < \(bound)" : "lessThan(abs(x), \(type)(\(bound)))"
            }
            // To the nearest, and to the even one of two. Below 2⁻¹⁴ halves are 2⁻²⁴ apart.
            body = """
                \(ValueType(.int, rows: type.rows)) bits = floatBitsToInt(x);
                \(type) normal = intBitsToFloat((bits + 0xFFF + (bits >> 13 & 1)) & -8192);
                \(type) finite = mix(normal, roundEven(x * 16777216.0) * 5.9604644775390625e-8, \(less("0.00006103515625")));
                \(isProbing ? "if (\(HalfPrecision.Probe.uniform).z == 1) finite = x;" : "")
                return mix(x * 1e38, finite, \(less("65520.0")));
                """
        } else {
            body = "return x << 16 >> 16;"
        }
        if isProbing {
            let probe = HalfPrecision.Probe.self
            body =
                "if (site < \(probe.uniform).x || site >= \(probe.uniform).y) return x; \(type) \(probe.watched) = x; "
                + body
        }
        return define(name, type, "\(type) x", body)
    }

    mutating func inSteps(_ builtIn: String, _ parameters: [ValueType], result: ValueType) -> String {
        for type in parameters + [.float] { _ = rounding(type) }
        let name = rounding(result)
        let list = zip(parameters, "ab").map { "\($0) \($1)" }.joined(separator: ", ")
        let formula = SyntaxTree(SourceFile("float f = \(Self.steps[builtIn] ?? "");", name: "").tokens)
        var rewriter = Rewriter(formula)
        for call in formula.nodes(.call) where call.text == "H" {
            rewriter.replace(token: call.key, with: name)
            if isProbing { rewriter.replace(token: call.tokenRange.upperBound - 1, with: ", site)") }
        }
        let value = rewriter.tokens.dropFirst(3).map(\.text).joined(separator: " ")
        return define(prefix + builtIn, result, list, "return " + value)
    }

    private mutating func define(_ name: String, _ result: ValueType, _ parameters: String, _ body: String) -> String {
        let text = "\(result) \(name)(\(parameters)\(siteParameter)) { \(body) }"
        if !definitions.contains(text) { definitions.append(text) }
        return name
    }
}

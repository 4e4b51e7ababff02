import GLSLSemantics

/// Functions that stand for a built-in one, in a version of GLSL that lacks it.
package struct Emulation: Sendable {
    package struct Function: Hashable, Sendable {
        package let result: String
        package let parameters: String
        /// A line for each statement.
        package let body: String
    }

    package let name: String
    /// Overloads of `name`. Each may call those before it.
    package private(set) var functions: [Function] = []

    /// By name: the body for a scalar or a vector T.
    private static let whole: [String: String] = [
        "round": "return floor(a + 0.5);",
        "roundEven": "T r = floor(a + 0.5);\nreturn r - mod(r, 2.0) * step(0.5, r - a);",
        "trunc": "return sign(a) * floor(abs(a));",
        "modf": "b = sign(a) * floor(abs(a));\nreturn a - b;",
        "sinh": "return 0.5 * (exp(a) - exp(-a));",
        "cosh": "return 0.5 * (exp(a) + exp(-a));",
        "tanh": "T e = exp(2.0 * clamp(a, -5.0, 5.0));\nreturn (e - 1.0) / (e + 1.0);",
        "asinh": "return sign(a) * log(abs(a) + sqrt(a * a + 1.0));",
        "acosh": "return log(a + sqrt(a * a - 1.0));",
        "atanh": "return 0.5 * log((1.0 + a) / (1.0 - a));",
        "fma": "return a * b + c;",
        "ldexp": "return a * exp2(T(b));",
        "dFdxFine": "return dFdx(a);", "dFdyFine": "return dFdy(a);", "fwidthFine": "return fwidth(a);",
        "dFdxCoarse": "return dFdx(a);", "dFdyCoarse": "return dFdy(a);", "fwidthCoarse": "return fwidth(a);",
        "bitfieldExtract": "return c == 0 ? T(0) : (a << (32 - b - c)) >> (32 - c);",
        "bitfieldInsert":
            "T mask = T(d == 0 ? 0u : 0xFFFFFFFFu >> (32 - d) << c);\nreturn (a & ~mask) | (b << c & mask);",
        "packUnorm4x8":
            "uvec4 v = uvec4(round(clamp(a, 0.0, 1.0) * 255.0));\nreturn v.x | v.y << 8 | v.z << 16 | v.w << 24;",
        "packSnorm4x8":
            "uvec4 v = uvec4(ivec4(round(clamp(a, -1.0, 1.0) * 127.0)) & 255);\nreturn v.x | v.y << 8 | v.z << 16 | v.w << 24;",
        "unpackUnorm4x8": "return vec4(uvec4(a) >> uvec4(0, 8, 16, 24) & 255u) / 255.0;",
        "unpackSnorm4x8": "return max(vec4(ivec4(a) << ivec4(24, 16, 8, 0) >> 24) / 127.0, -1.0);",
    ]

    /// By name: the body for a scalar T, which a vector calls for each component.
    private static let componentwise: [String: String] = [
        "abs": "return a < 0 ? -a : a;",
        "sign": "return a < 0 ? -1 : a > 0 ? 1 : 0;",
        "min": "return b < a ? b : a;",
        "max": "return a < b ? b : a;",
        "clamp": "return a < b ? b : a > c ? c : a;",
        "mix": "return c ? b : a;",
        "isnan": "return !(a <= 0.0 || a >= 0.0);",
        "isinf": "return a != 0.0 && a * 2.0 == a;",
        "bitCount": "int count = 0;\nfor (uint v = uint(a); v != 0u; v &= v - 1u) count++;\nreturn count;",
        "bitfieldReverse": "uint r = 0u;\nfor (int i = 0; i < 32; i++) r = r << 1 | (uint(a) >> i & 1u);\nreturn T(r);",
        "findLSB": "uint v = uint(a) & (0u - uint(a));\nreturn v == 0u ? -1 : (floatBitsToInt(float(v)) >> 23) - 127;",
        // With the bit below the highest cleared, the conversion cannot round up to the next power.
        "findMSB":
            "uint v = a < T(0) ? ~uint(a) : uint(a);\nreturn v == 0u ? -1 : (floatBitsToInt(float(v & ~(v >> 1))) >> 23) - 127;",
    ]

    /// Nil if there is none.
    init?(of builtIn: String, _ signature: Signature) {
        let parameters = signature.parameters.compactMap(\.value)
        guard let result = signature.result.value, parameters.count == signature.parameters.count else { return nil }
        name = builtIn + "Emulated"
        if let body = Self.whole[builtIn] ?? Self.matrixBody(of: builtIn, parameters, result: result) {
            add(result, parameters, body, lastIsOut: builtIn == "modf")
        } else if let body = Self.componentwise[builtIn] {
            func scalar(_ type: ValueType) -> ValueType { ValueType(type.scalar) }
            add(scalar(result), parameters.map(scalar), body)
            guard result.rows > 1 else { return }
            let calls = "xyzw".prefix(result.rows).map { axis in
                let arguments = zip(parameters, "abcd").map { $0.rows == 1 ? "\($1)" : "\($1).\(axis)" }
                return "\(name)(\(arguments.joined(separator: ", ")))"
            }
            add(result, parameters, "return \(result)(\(calls.joined(separator: ", ")));")
        } else {
            return nil
        }
    }

    init?(remainderOf types: [GLSLType]) {
        let parameters = types.compactMap(\.value)
        guard parameters.count == 2, parameters.allSatisfy({ $0.scalar == .int }) else { return nil }
        name = "remainderEmulated"
        add(parameters[0].rows > 1 ? parameters[0] : parameters[1], parameters, "return a - a / b * b;")
    }

    private mutating func add(_ result: ValueType, _ parameters: [ValueType], _ body: String, lastIsOut: Bool = false) {
        var list = zip(parameters, "abcd").map { "\($0) \($1)" }
        if lastIsOut { list[list.count - 1] = "out " + list[list.count - 1] }
        let typed = body.replacing("T(", with: "\(parameters[0])(").replacing("T ", with: "\(parameters[0]) ")
        functions.append(Function(result: result.description, parameters: list.joined(separator: ", "), body: typed))
    }

    private static func matrixBody(of name: String, _ parameters: [ValueType], result: ValueType) -> String? {
        let all = Array(0..<parameters[0].rows)
        func matrix(_ element: (_ column: Int, _ row: Int) -> String) -> String {
            let elements = (0..<result.columns).flatMap { column in (0..<result.rows).map { element(column, $0) } }
            return "\(result)(\(elements.joined(separator: ", ")))"
        }
        switch name {
        case "transpose": return "return \(matrix { "a[\($1)][\($0)]" });"
        case "outerProduct": return "return \(matrix { "a[\($1)] * b[\($0)]" });"
        case "determinant": return "return \(ValueType.determinant(columns: all, rows: all));"
        case "inverse":
            let cofactors = matrix { column, row in
                let minor = ValueType.determinant(columns: all.filter { $0 != row }, rows: all.filter { $0 != column })
                return ((row + column) % 2 == 0 ? "" : "-") + minor
            }
            return "float whole = \(ValueType.determinant(columns: all, rows: all));\nreturn \(cofactors) / whole;"
        default: return nil
        }
    }
}

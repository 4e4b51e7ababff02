import TestSupport

/// A fragment shader, made from a seed, whose neighbouring pixels take different paths and whose result GLSL fixes
/// to the bit.
///
/// - Every variable starts with a value, and indices, shifts and divisors are masked into range.
/// - Every float is a whole number from −64 to 64, so no operation rounds.
/// - Expressions are pure. Calls, which are not, appear only where the order of evaluation is defined.
/// - A loop has a counter that its body cannot write, and a function calls only those before it.
struct RandomProgram {
    private enum Kind { case int, uint, float, bool }

    /// Where a statement stands.
    private struct Scope {
        var depth = 3
        var loops = 0
        var canBreak = false
    }

    private static let prelude = """
        #version 450
        struct Inner { ivec3 v; bool b; };
        struct Record { int i; float f[3]; Inner inner; };
        out vec4 colour;
        uint hash = 1u;
        int gi = 7, ga[4] = int[](3, -1, 4, -15);
        uvec2 gu = uvec2(9, 2654435761u);
        Record gr[2] = Record[](
            Record(1, float[](2., 3., 4.), Inner(ivec3(5, 6, 7), true)),
            Record(-1, float[](-2., 0., 9.), Inner(ivec3(8, -9, 10), false)));
        const int table[4] = int[](11, -22, 33, 1 << 30);
        void note(uint x) { hash = (hash ^ x) * 16777619u; hash ^= hash >> 15; }
        bool noted(bool answer, uint x) { note(x); return answer; }
        int digest(Record r) { return r.i + int(r.f[0] + 3. * r.f[1] - r.f[2]) + (r.inner.v.x ^ r.inner.v.y * 5 ^ r.inner.v.z * 9) + int(r.inner.b); }
        """
    private static let locals = """
        int i = p ^ int(gl_FragCoord.x), j = int(gl_FragCoord.y) - q, a[4] = int[](p, q, i, j);
        uint u = hash >> 7; bool b = (hash & 64u) == 0u; float f = float(j & 15);
        vec4 v = vec4(i & 7, j & 3, -2, 5); mat3 m = mat3(v.xyz, v.wzy, vec3(f, 1, -1));
        Record r = gr[i & 1];
        o = j;
        """
    private static let summary = """
        (i + 3 * j + int(u) + int(b) + (a[0] ^ a[1] * 3 ^ a[2] * 5 ^ a[3] * 7) + digest(r) \
        + int(f + dot(v, vec4(1, 2, 3, 4)) + dot(m * vec3(1, 2, 3), vec3(1, 5, 7))))
        """

    private(set) var text = prelude + "\n"
    private var state: UInt64
    private var functions = 0
    private var counters = 0
    /// Drivers inline every call, so each function may make only a few.
    private var callsLeft = 0

    private let avoidsNVIDIAsFaults: Bool

    /// With `avoidsNVIDIAsFaults` it is the same program, with three things written in another way. Driver 580 gives the two
    /// spellings different results, and the engine's only for the second:
    ///
    /// - A loop's condition that indexes a vector at run time, in seeds 8, 12, 15, 29, 32, 44, 51, 55 and 58.
    /// - A store to one element of a matrix, at run-time indices in a loop, in seed 41.
    /// - `bitCount` of a `uint` as an operand of a signed `max`, in seed 60.
    init(seed: Int, avoidsNVIDIAsFaults: Bool = false) {
        self.avoidsNVIDIAsFaults = avoidsNVIDIAsFaults
        state = UInt64(seed)
        for index in 0..<2 {
            callsLeft = index * 2
            text += "int f\(index)(int p, inout int q, out int o) {\n\(Self.locals)\n"
            text += block(Scope(), statements: 2 + index) + "return \(Self.summary);\n}\n"
            functions += 1
        }
        text += """
            void main() {
            int q = int(gl_FragCoord.x), o;
            note(uint(q) + 32u * uint(gl_FragCoord.y));
            note(uint(f1(int(hash >> 9), q, o))); note(uint(q + 3 * o));
            \(callsLeft > 0 ? "if ((hash & 3u) != 0u) note(uint(f0(q ^ o, q, o)));" : "") note(uint(q + 3 * o));
            note(uint(gi + digest(gr[0]) + 3 * digest(gr[1])) + gu.x + 5u * gu.y);
            for (int k = 0; k < 4; k++) note(uint(ga[k]));
            colour = vec4(uvec4(hash) >> uvec4(0, 8, 16, 24) & 255u) / 255.;
            }

            """
    }

    /// SplitMix64, so that a seed means the same program with every toolchain.
    private mutating func below(_ bound: Int) -> Int {
        state &+= 0x9E37_79B9_7F4A_7C15
        var bits = (state ^ state >> 30) &* 0xBF58_476D_1CE4_E5B9
        bits = (bits ^ bits >> 27) &* 0x94D0_49BB_1331_11EB
        return Int((bits ^ bits >> 31) % UInt64(bound))
    }

    private mutating func pick<T>(_ choices: [T]) -> T { choices[below(choices.count)] }

    // MARK: Statements

    private mutating func block(_ scope: Scope, statements: Int? = nil) -> String {
        (0..<(statements ?? 1 + below(2))).map { _ in statement(scope) + "\n" }.joined()
    }

    private mutating func statement(_ scope: Scope) -> String {
        var inner = scope
        inner.depth -= 1
        switch scope.depth == 0 ? 6 + below(7) : below(scope.depth == 3 ? 9 : 13) {
        case 0: return "if (\(condition(scope))) {\n\(block(inner))}"
        case 1, 2: return "if (\(condition(scope))) {\n\(block(inner))} else {\n\(block(inner))}"
        case 3...4 where scope.loops < 2: return loop(inner)
        case 5: return selection(inner)
        case 6: return call(scope).map { "\(pick(["j", "p", "gi"])) = \($0);" } ?? assignment()
        case 7: return fill("note(uint(\(pick(["$I", "$U", "int($F)"]))));")
        case 9, 10: return jump(scope)
        default: return assignment()
        }
    }

    private mutating func loop(_ scope: Scope) -> String {
        let inner = Scope(depth: scope.depth, loops: scope.loops + 1, canBreak: true)
        counters += 1
        let counter = "k\(counters)"
        let limit = fill("1 + ($I & 3)")
        let body = "{\ni += \(counter);\n\(block(inner, statements: 1))\(jump(inner))\n\(block(inner, statements: 1))}"
        switch below(4) {
        case 2 where avoidsNVIDIAsFaults:
            return
                "for (int \(counter) = 0; ; \(counter)++) {\nif (\(counter) > 0 && \(counter) >= \(limit)) break;\n\(body)\n}"
        case 0 where !avoidsNVIDIAsFaults:
            return "for (int \(counter) = 0; \(counter) < \(limit); \(counter)++) \(body)"
        case 1: return "int \(counter) = \(limit);\nwhile (\(counter)-- > 0) \(body)"
        case 2: return "int \(counter) = 0;\ndo \(body) while (++\(counter) < \(limit));"
        default: return "for (int \(counter) = 0; ; \(counter)++) {\nif (\(counter) >= \(limit)) break;\n\(body)\n}"
        }
    }

    private mutating func selection(_ scope: Scope) -> String {
        var inner = scope
        inner.canBreak = true
        var labels = ["case 0:", "case 1: case 5:", "case -2:"]
        if below(4) > 0 { labels.insert("default:", at: below(4)) }
        let cases = labels.map { "\($0) {\n\(block(inner, statements: 1))}\(pick([" break;", ""]))\n" }
        return fill("switch (($I & 7) - 2) {\n") + cases.joined() + "}"
    }

    private mutating func jump(_ scope: Scope) -> String {
        // Rare, so that most pixels live to show their hash.
        if below(10) == 0 { return "if ((hash + u) % 61u == 0u) discard;" }
        var jumps = ["return i ^ j ^ \(below(100));"]
        if scope.canBreak { jumps += ["break;", "break;"] }
        if scope.loops > 0 { jumps += ["continue;", "continue;"] }
        return "if (\(condition(scope))) \(pick(jumps))"
    }

    private mutating func call(_ scope: Scope) -> String? {
        guard callsLeft > 0, scope.loops < 2 else { return nil }
        callsLeft -= 1
        let outputs = pick(["i, o", "q, i", "r.i, a[2]", "a[1], r.inner.v.y"])
        return fill("f\(below(functions))($I, \(outputs))")
    }

    private mutating func condition(_ scope: Scope) -> String {
        if below(5) == 0, let call = call(scope) { return fill("$B \(pick(["&&", "||"])) (\(call) & 1) == 0") }
        return fill(
            pick([
                "$B", "(hash >> $n & 1u) == 0u", "($I & 1) == 0", "$B && noted($B, $U)", "$B || noted($B, $U)",
                "($B || ++gi > j) && (j-- & 1) == 0", "$B ? noted($B, $U) : (i++ & 2) == 0",
            ]))
    }

    private mutating func assignment() -> String {
        let text = plainAssignment()
        guard avoidsNVIDIAsFaults, let store = text.wholeMatch(of: /m\[([^\]]+)\]\[([^\]]+)\] = (.*)/) else {
            return text
        }
        return "{ vec3 column = m[\(store.1)]; column[\(store.2)] = \(store.3) m[\(store.1)] = column; }"
    }

    private mutating func plainAssignment() -> String {
        let integer = pick(["i", "j", "p", "q", "o", "gi", "a[$4]", "ga[$4]", "r.inner.v[$3]", "gr[$2].i"])
        let update = pick(["=", "+=", "-=", "*=", "^=", "|="])
        return fill(
            pick([
                "\(integer) \(update) $I;", "\(integer) \(update) $I;", "\(integer)++;", "u \(update) $U;",
                "gu[$2] \(update) $U;", "gu = gu.yx + uvec2($U, u);", "b = $B;", "gr[$2].inner.b = $B;", "f = $F;",
                "v[$4] = $F;", "v.wy = vec2($F, $F);", "m[$3][$3] = $F;", "m[$3] = v.zxw;", "r.f[$3] = $F;",
                "gr[$2].f[$3] = $F;", "r = gr[$2];", "gr[$2] = r;", "a = ga;", "ga = a;", "r = $B ? r : gr[$2];",
                "v.xyz = clamp(m * v.wxy, -64., 64.);", "v.zyx = clamp(v.xyw * m, -64., 64.);", "m = transpose(m);",
                "v = mix(v, v.yzwx, lessThan(v, vec4($F)));", "r.inner.v.zx += ivec2(i, j) >> ($I & 7);",
                "j = $B ? i++ : --gi;",
            ]))
    }

    // MARK: Expressions

    /// Replaces `$I`, `$U`, `$F` and `$B` with an expression of that type, `$2` to `$4` with an index below that
    /// number, and `$n` with a literal below 32.
    private mutating func fill(_ pattern: String, depth: Int = 2) -> String {
        let pieces = pattern.split(separator: "$", omittingEmptySubsequences: false)
        var result = String(pieces[0])
        for piece in pieces.dropFirst() {
            switch piece.prefix(1) {
            case "I": result += expression(.int, depth: depth)
            case "U": result += expression(.uint, depth: depth)
            case "F": result += expression(.float, depth: depth)
            case "B": result += expression(.bool, depth: max(depth, 0))
            case "n": result += "\(below(32))"
            case let bound: result += "uint(\(pick(["i", "j", "u", "p", "gi", "hash", "i + j"]))) % \(bound)u"
            }
            result += piece.dropFirst()
        }
        return result
    }

    private mutating func expression(_ kind: Kind, depth: Int) -> String {
        let isLeaf = depth <= 0 || below(4) == 0
        var pattern = pick(isLeaf ? Self.leaves(kind) : Self.operations(kind))
        if avoidsNVIDIAsFaults, pattern == "bitCount($U)" { pattern = "bitCount(int($U))" }
        return "(\(fill(pattern, depth: isLeaf ? 0 : depth - 1)))"
    }

    private static func leaves(_ kind: Kind) -> [String] {
        switch kind {
        case .int:
            ["i", "j", "p", "q", "o", "gi", "$n - 9", "a[$4]", "ga[$4]", "table[$4]", "r.i", "gr[$2].inner.v[$3]"]
        case .uint: ["u", "hash", "gu[$2]", "$nu", "0x9E3779B9u"]
        case .float: ["f", "v[$4]", "m[$3][$3]", "r.f[$3]", "gr[$2].f[$3]", "$n. - 16.", "floor(gl_FragCoord.x)"]
        case .bool: ["b", "gr[$2].inner.b", "(i & 2) == 0", "(j & 1) != 0", "(hash & 8u) == 0u", "f > v.x"]
        }
    }

    private static func operations(_ kind: Kind) -> [String] {
        switch kind {
        case .int:
            [
                "$I + $I", "$I - $I", "$I * $I", "$I & $I", "$I | $I", "$I ^ $I", "~$I", "-$I", "$I >> ($I & 31)",
                "$I << ($U & 31u)", "($I & 0xFFFF) / (1 + ($I & 15))", "($I & 0xFFFF) % (1 + ($I & 15))", "min($I, $I)",
                "max($I, $I)", "abs($I >> 1)", "sign($I)", "clamp($I, -$n, $n)", "int($U)", "int($F)", "int($B)",
                "$B ? $I : $I", "bitCount($U)", "findMSB($I)", "findLSB($U)", "bitfieldExtract($I, $I & 15, 9)",
            ]
        case .uint:
            [
                "$U + $U", "$U - $U", "$U * $U", "$U ^ $U", "$U / ($U & 0xFFFu | 1u)", "$U % ($U | 1u)", "$U >> $n",
                "$U << ($I & 31)", "min($U, $U)", "max($U, $U)", "uint($I)", "uint(abs($F))", "$B ? $U : $U",
                "bitfieldReverse($U)", "bitfieldInsert($U, $U, $I & 15, 7)",
            ]
        case .float:
            [
                "clamp($F + $F, -64., 64.)", "clamp($F - $F, -64., 64.)", "clamp($F * $F, -64., 64.)", "-$F", "abs($F)",
                "min($F, $F)", "max($F, $F)", "sign($F)", "step($F, $F)", "floor($F * .25)", "ceil($F * .5)",
                "trunc($F * .5)", "roundEven($F * .5)", "8. * fract($F * .125)", "mod($F, 8.)", "float($I >> 26)",
                "float($U & 63u)", "float($B)", "$B ? $F : $F", "clamp(dot(v.xyz, m[$3]), -64., 64.)",
                "clamp(cross(v.xyz, m[$3])[$3], -64., 64.)", "clamp((m * m)[$3].y, -64., 64.)",
            ]
        case .bool:
            [
                "$I < $I", "$I >= $I", "$U > $U", "$U <= $U", "$F < $F", "$F == $F", "$F != $F", "!$B", "$B && $B",
                "$B || $B", "$B ^^ $B", "bool($I & 4)", "any(lessThan(v, vec4($F)))", "r == gr[$2]", "a != ga",
                "all(greaterThan(r.inner.v, ivec3($I)))",
            ]
        }
    }
}

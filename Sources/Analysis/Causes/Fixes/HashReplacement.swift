import SceneModel

/// Puts a hash that every GPU computes alike in the place of one that is made of rounding errors. Its values are spread
/// evenly from 0 to 1, as the old one's were.
///
/// The seed is taken from as early as it can be. A cell's number is the same on every GPU, and a dot product of it is not.
struct HashReplacement {
    /// What is hashed.
    private struct Seed {
        let text: String
        let type: ValueType
        /// Each component of the result comes from the same component of the seed. Noise that hashes `n + vec4(0, 1, 57,
        /// 58)` is smooth only so.
        let isComponentwise: Bool
        /// The constants that are left out. Hashes that had different ones must stay different.
        let salt: [Double]
    }

    private let site: Site
    private let shapes: HashShapes
    private let type: ValueType

    init?(at site: Site) {
        guard let type = site.type, site.context.addsHelpers, site.hasFixedTypes else { return nil }
        self.site = site
        self.type = type
        shapes = HashShapes(model: site.model)
    }

    var fixes: [Fix?] {
        let roundings = site.context.hasIntegers ? [true, false] : [true]
        return roundings.flatMap { rounds in [fromParameters(rounds: rounds), inPlace(rounds: rounds)] }
    }

    /// For `sin`, `cos`, `fract` or `mod` of a huge number: the same of a hash that is spread over one period.
    var periodicFix: Fix? {
        var helpers = Helpers(at: site)
        guard let argument = site.node.argument(0), let seed = seed(withoutFactors(argument), isComponentwise: true),
            let call = call(hashing: seed, rounds: true, with: &helpers)
        else { return nil }
        let text: String? =
            switch site.builtIn {
            case .fract: call
            case .mod: site.operand(site.node.argument(1)).map { "(\($0) * \(call))" }
            default: "\(site.node.text)(6.2831853 * \(call))"
            }
        return helpers.added(to: text.flatMap(replaced))
    }

    private func inPlace(rounds: Bool) -> Fix? {
        var helpers = Helpers(at: site)
        guard let seed = seedInArgument, let call = call(hashing: seed, rounds: rounds, with: &helpers) else {
            return nil
        }
        return helpers.added(to: replaced(by: call))
    }

    /// A function that scrambles its parameters step by step is seeded before its first step.
    private func fromParameters(rounds: Bool) -> Fix? {
        var helpers = Helpers(at: site)
        guard let function = site.node.function, site.node.keyToken.expansion == nil,
            let seed = seedInParameters(of: function),
            let call = call(hashing: seed, rounds: rounds, with: &helpers)
        else { return nil }
        // Its steps go, since nothing would use them.
        guard let ending = site.node.statement, ending.jump == .return,
            let first = site.span(of: function.body?.children.first),
            let last = site.span(of: ending),
            !ending.descendants.contains(where: {
                $0.kind == .name && !site.node.subtree.contains($0.id) && isVariable($0)
            })
        else { return nil }
        let steps: Range<Int> = first.range.lowerBound..<last.range.lowerBound
        guard !site.layout.hasDirective(in: steps) else { return nil }
        let removal: [TextEdit?] = steps.isEmpty ? [] : [TextEdit(Span(first.file, steps), "")]
        return helpers.added(to: Fix(removal + [replacement(by: call)]))
    }

    /// Nil if a local variable would be left with no use.
    private func replaced(by text: String) -> Fix? {
        let words: [Substring] = text.split { !$0.isLetter && !$0.isNumber && $0 != "_" }
        let locals: [Symbol] = site.node.descendants.compactMap(site.model.symbol).filter { $0.kind == .local }
        let others: [SyntaxNode] =
            site.node.function?.descendants.filter { $0.kind == .name && !site.node.subtree.contains($0.id) } ?? []
        let allAreUsed = locals.allSatisfy { local in
            words.contains(Naming.authorsName(local.name)[...])
                || others.contains { site.model.symbol(of: $0)?.node == local.node }
        }
        return allAreUsed ? Fix([replacement(by: text)]) : nil
    }

    private func replacement(by text: String) -> TextEdit? {
        guard !site.layout.hasDirective(in: site.span.range) else { return nil }
        let comments = site.comments.filter { !text.contains($0.span.text) }
        let kept = comments.map { " " + $0.span.text + ($0.isBlock ? "" : site.span.file.newline) }.joined()
        return TextEdit(site.span, text + kept)
    }

    // MARK: Seeds

    private func seedInParameters(of function: SyntaxNode) -> Seed? {
        guard shapes.isHashFunction(function), let nodes = function.body?.descendants.filter({ $0.id <= site.node.id })
        else { return nil }
        let symbols = nodes.filter { $0.kind == .name }.compactMap(site.model.symbol)
        guard
            symbols.allSatisfy({
                $0.kind == .local || $0.isQualified(by: "const")
                    || ($0.kind == .parameter && !$0.isQualified(by: "out", "inout"))
            })
        else { return nil }
        let used = function.children(.parameter).filter { parameter in symbols.contains { $0.node == parameter } }
        let types = used.compactMap { site.model.symbol(of: $0)?.type.value }
        let whole = ValueType.vector(types.reduce(0) { $0 + $1.components })
        let mixesComponents = nodes.contains {
            site.model.builtIn(calledBy: $0) == .dot || $0.kind == .member || site.type(of: $0)?.columns ?? 1 > 1
        }
        guard types.count == used.count, (1...4).contains(whole.rows),
            mixesComponents || nodes.count(where: shapes.isFraction) > 1
        else { return nil }
        let names = used.map { Naming.authorsName($0.text) }.joined(separator: ", ")
        return Seed(
            text: types == [whole] ? names : "\(whole)(\(names))", type: whole,
            isComponentwise: !mixesComponents && whole == type, salt: numbers(in: nodes))
    }

    private var seedInArgument: Seed? {
        guard let argument = site.node.argument(0) else { return nil }
        let waves = argument.descendants.filter(shapes.isWave)
        let others = argument.descendants.filter { node in
            isVariable(node) && !waves.contains { $0.subtree.contains(node.id) }
        }
        let start = waves.count == 1 && others.isEmpty ? waves[0].argument(0) ?? argument : argument
        let inner = withoutFactors(start)
        if let vector = mixedVector(in: inner) { return seed(vector, isComponentwise: false) }
        if start == argument, !waves.isEmpty || inner.descendants.contains(where: shapes.isFraction),
            let all = seedOfVariables(in: argument)
        {
            return all
        }
        return seed(inner, isComponentwise: true)
    }

    private func seed(_ node: SyntaxNode, isComponentwise: Bool) -> Seed? {
        guard let text = site.text(of: node), let own = site.type(of: node), own.columns == 1 else { return nil }
        let floats = ValueType.vector(own.rows)
        let outside = site.node.descendants.filter { !node.subtree.contains($0.id) }
        return Seed(
            text: own == floats && node.operator != .comma ? text : "\(floats)((\(text)))", type: floats,
            isComponentwise: isComponentwise && floats == type, salt: numbers(in: outside))
    }

    /// For a hash of several sines: every variable that goes into it.
    private func seedOfVariables(in argument: SyntaxNode) -> Seed? {
        guard site.model.sideEffects.isPure(argument) else { return nil }
        var parts: [(text: String, rows: Int)] = []
        for name in argument.descendants where isVariable(name) {
            guard name.kind == .name else { return nil }
            let path = Array(name.lineage.prefix { $0.rootName == name && $0.kind != .parenthesized }).last ?? name
            guard let text = site.text(of: path), let type = site.type(of: path) else { return nil }
            if !parts.contains(where: { $0.text == text }) { parts.append((text, type.components)) }
        }
        let whole = ValueType.vector(parts.reduce(0) { $0 + $1.rows })
        guard (1...4).contains(whole.rows) else { return nil }
        let list = parts.map(\.text).joined(separator: ", ")
        return Seed(
            text: "\(whole)(\(list))", type: whole, isComponentwise: false, salt: numbers(in: argument.descendants))
    }

    private func isVariable(_ node: SyntaxNode) -> Bool {
        guard node.kind == .name else { return node.kind == .call && site.model.symbol(of: node) != nil }
        return site.model.symbol(of: node)?.isQualified(by: "const") != true
    }

    /// The operand of a product or a dot product that is not a constant, if the other is.
    private func varyingOperand(of node: SyntaxNode) -> SyntaxNode? {
        let varying = node.children.filter { $0.descendants.contains(where: isVariable) }
        return node.children.count == 2 && varying.count == 1 ? varying[0].withoutBrackets : nil
    }

    /// A large factor only hides the seed. A small seed needs its factor, or rounding it would leave little.
    private func withoutFactors(_ start: SyntaxNode) -> SyntaxNode {
        var node = start.withoutBrackets
        while node.binaryOperator == .multiply || site.model.builtIn(calledBy: node) == .mod,
            node.children.allSatisfy({ site.type(of: $0)?.columns == 1 }),
            let inner = varyingOperand(of: node)
        {
            node = inner
        }
        return node
    }

    /// `p` in `dot(p, c)`, `p * matrix` or `vec2(dot(p, c), dot(p, d))`, each perhaps with a constant added.
    private func mixedVector(in node: SyntaxNode) -> SyntaxNode? {
        if site.model.builtIn(calledBy: node) == .dot
            || (node.binaryOperator == .multiply && node.children.contains { site.type(of: $0)?.columns ?? 1 > 1 })
        {
            return varyingOperand(of: node)
        }
        guard site.model.constructed(by: node) != nil else { return nil }
        let vectors = node.children.compactMap { mixedVector(in: withoutFactors($0)) }
        let isOne = vectors.count == node.children.count && Set(vectors.map(\.code)).count == 1
        return isOne ? vectors.first : nil
    }

    private func numbers(in nodes: [SyntaxNode]) -> [Double] {
        nodes.filter(\.children.isEmpty).flatMap { site.constants.components(of: $0) ?? [] }
    }

    // MARK: The new hash

    private static func library(_ macros: [String: String]) -> HelperLibrary {
        HelperLibrary([.sizes("fixes/hashes")], defining: macros)
    }

    /// Of a seed that is rounded first, so that its last bits do not matter.
    static let ofRounded = library(["INTEGERS": "1", "HASH": "_stableHash", "MIX": "_hashRounded"])
    private static let ofBits = library(["INTEGERS": "1", "HASH": "_bitHash", "MIX": "_hashBits"])
    private static let withoutIntegers = library(["HASH": "_stableHash", "MIX": "_hashRounded"])

    static var libraries: [HelperLibrary] { [ofRounded, ofBits] }

    private func call(hashing seed: Seed, rounds: Bool, with helpers: inout Helpers) -> String? {
        let library = !site.context.hasIntegers ? Self.withoutIntegers : rounds ? Self.ofRounded : Self.ofBits
        let salt = seed.salt.reduce(UInt32(1)) { ($0 ^ Float($1).bitPattern) &* 0x9E37_79B1 } >> 22
        let name =
            (rounds ? "stableHash" : "bitHash") + (type.rows == 1 ? "" : seed.isComponentwise ? "Each" : "\(type.rows)")
        return library.helper(name, taking: [.value(seed.type), .value(.float)]).map {
            "\(helpers.add($0))(\(seed.text), \(salt).0)"
        }
    }
}

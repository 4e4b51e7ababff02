import SceneModel

/// Rewrites a shader so that what has less than `highp` is rounded to 16 bits, after each operation and in each variable.
package struct HalfPrecision {
    /// Chooses which of the roundings happen, in a shader that was rewritten for probing.
    package struct Probe {
        package static let uniform = Naming.hostPrefix + "probe"
        /// A variable that a trace can watch, which takes each value before it is rounded.
        package static let watched = "value_to_round"

        /// By the ids of their nodes in the written code.
        package var sites: Range<Int>
        /// Values that fit keep all their bits.
        package var onlyOverflow: Bool

        package init(sites: Range<Int>, onlyOverflow: Bool = false) {
            self.sites = sites
            self.onlyOverflow = onlyOverflow
        }

        package var value: [Double] { [Double(sites.lowerBound), Double(sites.upperBound), onlyOverflow ? 1 : 0] }
    }

    private enum Rounding {
        case result
        /// A built-in function, whose steps are rounded too.
        case steps
        /// `a += b` or `a++`, spelt out.
        case update
    }

    private let original: ShaderSource
    private let code: WrittenCode
    private let precisions: Precisions
    private let isConstant: [Bool]
    private let constants: Constants
    private var roundings: [Int: Rounding] = [:]

    private var model: SemanticModel { code.model }
    /// The expressions that are rounded, operands before their operations.
    package var sites: [SyntaxNode] { roundings.keys.sorted().map { model.tree[$0] } }

    /// Nil if all of it is `highp`.
    package init?(_ source: ShaderSource, raising raised: Set<Precisions.Key> = []) {
        guard let code = source.written else { return nil }
        original = source
        self.code = code
        precisions = Precisions(code, raising: raised)
        isConstant = code.model.constantExpressions()
        constants = Constants(code.model)
        let mustStay = model.nodesNeededAsConstants()
        let effects = SideEffects(model)
        for id in 0..<model.tree.nodeCount where !mustStay[id] && model.tree[id].keyTokenIsAuthors {
            plan(model.tree[id], effects)
        }
        if roundings.isEmpty { return nil }
    }

    // MARK: What is rounded

    private func number(_ node: SyntaxNode) -> ValueType? {
        model.type(of: node).value.flatMap { $0.scalar == .bool || $0.scalar == .double ? nil : $0 }
    }

    private mutating func plan(_ node: SyntaxNode, _ effects: SideEffects) {
        let isLow = precisions.levels[node.id] == .half
        switch node.kind {
        case .declarator:
            let symbol = model.symbol(of: node)
            if precisions.level(of: symbol) == .half, symbol?.isQualified(by: "const") == false {
                narrow(node.initializer)
            }
        case .jump where precisions.level(of: node.function.flatMap(model.symbol)) == .half: narrow(node[0])
        case .assignment where isLow && node.text == "=": narrow(node[1])
        case .assignment, .prefix, .postfix:
            guard node.isWrite, isLow, let target = node[0], effects.isPure(target), let type = number(node) else {
                break
            }
            // Counters of whole numbers stay as they are, so that loops keep their form.
            let isValueUsed = node.parent?.kind.isExpression == true && node.parent?.text != ","
            guard node.kind == .assignment || (type.scalar == .float && !isValueUsed) else { break }
            if precisions.operandLevel(of: node) == .half { narrow(node[1]) }
            roundings[node.id] = .update
        case .binary where !isConstant[node.id] && node.text != "," && precisions.operandLevel(of: node) == .half:
            node.children.forEach { narrow($0) }
            if ["+", "-", "*", "/", "<<"].contains(node.text), isLow, number(node) != nil {
                roundings[node.id] = .result
            }
        case .call: plan(call: node, effects)
        case .name: plan(read: node)
        default: break
        }
    }

    private mutating func plan(call node: SyntaxNode, _ effects: SideEffects) {
        let outputs = effects.outArguments(of: node)
        if let callee = model.symbol(of: node) {
            for (argument, part) in zip(node.arguments, callee.parts) where !outputs.contains(argument) {
                if precisions.level(of: model.symbols[part]) == .half, !isConstant[node.id] { narrow(argument) }
            }
            return
        }
        guard precisions.levels[node.id] == .half, !isConstant[node.id], let type = number(node) else { return }
        if !node.text.hasPrefix("tex") { node.arguments.prefix(node.text == "modf" ? 1 : .max).forEach { narrow($0) } }
        let isCopy =
            ValueType(glsl: node.text) != nil
            && node.arguments.allSatisfy { number($0)?.scalar ?? type.scalar == type.scalar }
        guard !isCopy, !["abs", "sign", "floor", "ceil", "min", "max", "clamp", "step"].contains(node.text) else {
            return
        }
        roundings[node.id] = HalfFunctions.steps[node.text] == nil ? .result : .steps
    }

    /// Uniforms, varyings and constants are rounded as they are read.
    private mutating func plan(read name: SyntaxNode) {
        guard let symbol = model.symbol(of: name), symbol.kind == .global,
            symbol.isQualified(by: "uniform", "attribute", "in")
                || (symbol.isQualified(by: "varying") && code.stage == .fragment)
        else { return }
        let path = name.lineage.prefix { $0.rootName == name }
        guard let value = path.first(where: { number($0) != nil }), precisions.levels[value.id] == .half else { return }
        roundings[value.id] = .result
    }

    /// Rounds a value that is about to be used or stored in 16 bits, unless it has no more already.
    private mutating func narrow(_ node: SyntaxNode?) {
        guard let node, let type = number(node), roundings[node.id] == nil else { return }
        if isConstant[node.id] {
            let values = constants.components(of: node)
            let fits = values?.allSatisfy { type.scalar == .float ? Double(Float16($0)) == $0 : abs($0) < 32768 }
            if fits != true { roundings[node.id] = .result }
        } else if precisions.levels[node.id] != .half || node.rootName?.text == "gl_FragCoord" {
            roundings[node.id] = .result
        }
    }

    // MARK: The new code

    package func source(probing isProbing: Bool = false) -> ShaderSource {
        var functions = HalfFunctions(isProbing: isProbing)
        var rewriter = Rewriter(model.tree)
        model.tree.walk { node in
            guard let rounding = roundings[node.id], let type = number(node) else { return }
            switch rounding {
            case .result: rewriter.insert(functions.rounding(type) + "(", before: node)
            case .steps:
                let parameters = model.builtInSignature(of: node)?.parameters.compactMap(\.value) ?? []
                rewriter.replace(token: node.key, with: functions.inSteps(node.text, parameters, result: type))
            case .update:
                let target = node[0]?.tokens.map(\.text).joined(separator: " ") ?? ""
                let start =
                    "= \(functions.rounding(type))(\(target) \(node.kind == .assignment ? node.text.dropLast() : node.text.prefix(1)) ("
                if node.kind == .prefix {
                    rewriter.replace(node, with: target + start + "1.0")
                } else {
                    rewriter.replace(token: node.key, with: start + (node.kind == .postfix ? "1.0" : ""))
                }
            }
        } leave: { node in
            let ending = isProbing ? ", \(node.id))" : ")"
            switch roundings[node.id] {
            case .result: rewriter.insert(ending, after: node)
            case .steps: rewriter.replace(token: node.tokenRange.upperBound - 1, with: ending)
            case .update: rewriter.insert(")" + ending, after: node)
            case nil: break
            }
        }
        model.demoteConstants(holding: Set(roundings.keys), with: &rewriter)
        var rounded = code
        let head = SourceFile(functions.definitions.joined(separator: "\n"), name: original.file, isHostText: true)
        rounded.model = SemanticModel(head.tokens + rewriter.tokens)
        return ShaderSource(modernizing: rounded, file: original.file)
    }
}

extension SyntaxNode {
    fileprivate var keyTokenIsAuthors: Bool { !tokenRange.isEmpty && keyToken.isAuthors }
}

import SceneModel

/// Rewrites a shader so that what has less than `highp` is rounded to 16 bits, after each operation and in each variable.
package struct HalfPrecision {
    /// Chooses which of the roundings happen, in a shader that was rewritten for probing.
    package struct Probe {
        /// A trace shows the steps of a probe, and hides those of `Naming.targetPrefix`.
        fileprivate static let prefix = Naming.hostPrefix + "probed_"
        package static let uniform = prefix + "sites"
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

    private static let parts: [HelperLibrary.Part] = [
        .sizes("float16"), .sizes("targets/phone"), .matrices("targets/phone"),
    ]
    private static let library = HelperLibrary(parts, prefix: Naming.targetPrefix)
    private static let probingLibrary = HelperLibrary(parts, defining: ["PROBING": "1"], prefix: Probe.prefix)

    private let original: ShaderSource
    private let code: WrittenCode
    private let precisions: Precisions
    private let isConstant: [Bool]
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
        let mustStay = model.nodesNeededAsConstants()
        for node in model.tree.allNodes where !mustStay[node.id] && !node.tokenRange.isEmpty && node.keyToken.isAuthors
        { plan(node) }
        if roundings.isEmpty { return nil }
    }

    // MARK: What is rounded

    private func number(_ node: SyntaxNode) -> ValueType? {
        model.type(of: node).value.flatMap { $0.scalar == .bool || $0.scalar == .double ? nil : $0 }
    }

    private mutating func plan(_ node: SyntaxNode) {
        let isLow = precisions.levels[node.id] == .half
        switch node.kind {
        case .declarator:
            let symbol = model.symbol(of: node)
            if precisions.level(of: symbol) == .half, symbol?.isQualified(by: "const") == false {
                narrow(node.initializer)
            }
        case .jump where precisions.level(of: node.function.flatMap(model.symbol)) == .half: narrow(node.value)
        case .assignment where isLow && node.operator == .assign: narrow(node.right)
        case .assignment, .prefix, .postfix:
            guard isLow, let target = node.target, model.sideEffects.isPure(target), let type = number(node) else {
                break
            }
            // Counters of whole numbers stay as they are, so that loops keep their form.
            let isValueUsed = node.parent?.kind.isExpression == true && node.parent?.operator != .comma
            guard node.kind == .assignment || (type.scalar == .float && !isValueUsed) else { break }
            if precisions.operandLevel(of: node) == .half { narrow(node.right) }
            roundings[node.id] = .update
        case .binary
        where !isConstant[node.id] && node.operator != .comma && precisions.operandLevel(of: node) == .half:
            node.children.forEach { narrow($0) }
            if node.operator?.isArithmetic == true || node.operator == .shiftLeft, isLow, number(node) != nil {
                roundings[node.id] = .result
            }
        case .call: plan(call: node)
        case .name: plan(read: node)
        default: break
        }
    }

    private mutating func plan(call node: SyntaxNode) {
        let outputs = model.changedOperands(of: node)
        if let callee = model.symbol(of: node) {
            for (argument, part) in zip(node.arguments, callee.parts) where !outputs.contains(argument) {
                if precisions.level(of: model.symbols[part]) == .half, !isConstant[node.id] { narrow(argument) }
            }
            return
        }
        guard precisions.levels[node.id] == .half, !isConstant[node.id], let type = number(node) else { return }
        let builtIn = model.builtIn(calledBy: node)
        if builtIn?.level == nil {
            for argument in node.arguments where !outputs.contains(argument) { narrow(argument) }
        }
        let isCopy =
            model.constructed(by: node) != nil
            && node.arguments.allSatisfy { number($0)?.scalar ?? type.scalar == type.scalar }
        guard !isCopy, builtIn?.kind != .selection else { return }
        roundings[node.id] = steps(of: node, in: Self.library) == nil ? .result : .steps
    }

    private func steps(of call: SyntaxNode, in library: HelperLibrary, adding site: [GLSLType] = []) -> Helper? {
        guard let builtIn = model.builtIn(calledBy: call) else { return nil }
        return model.builtInSignature(of: call).flatMap {
            library.helper(builtIn.rawValue, taking: $0.parameters + site)
        }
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
            let values = model.constants.components(of: node)
            let fits = values?.allSatisfy { type.scalar == .float ? Double(Float16($0)) == $0 : abs($0) < 32768 }
            if fits != true { roundings[node.id] = .result }
        } else if precisions.levels[node.id] != .half || node.rootName?.text == "gl_FragCoord" {
            roundings[node.id] = .result
        }
    }

    // MARK: The new code

    package func source(probing isProbing: Bool = false) -> ShaderSource {
        let library = isProbing ? Self.probingLibrary : Self.library
        let site: [GLSLType] = isProbing ? [.int] : []
        var rewrite = Rewrite(model, file: original.file)
        for node in sites {
            guard let type = number(node), let half = library.helper("half", taking: [.value(type)] + site) else {
                continue
            }
            let ending = isProbing ? ", \(node.id))" : ")"
            switch roundings[node.id] {
            case .steps:
                let function = steps(of: node, in: library, adding: site).map { rewrite.add($0) }
                rewrite.edits.replace(token: node.key, with: function ?? node.text)
                rewrite.edits.replace(token: node.tokenRange.upperBound - 1, with: ending)
            case .update:
                let target = node.target?.code ?? ""
                let symbol =
                    node.operator == .increment ? .add : node.operator == .decrement ? .subtract : node.operator
                let start = "= \(rewrite.add(half))(\(target) \(symbol?.rawValue ?? "") ("
                rewrite.edits.replace(token: node.key, with: node.kind == .assignment ? start : "")
                rewrite.edits.wrap(node, "", (node.kind == .assignment ? "" : start + "1.0") + ")" + ending)
            default:
                let function = rewrite.add(half)
                rewrite.edits.wrap(node, function + "(", ending)
            }
        }
        rewrite.edits.demoteConstants(holding: Set(roundings.keys), in: model)
        var rounded = code
        rounded.model = SemanticModel(rewrite.tokens)
        return ShaderSource(modernizing: rounded, file: original.file)
    }
}

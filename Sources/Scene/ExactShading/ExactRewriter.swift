import Diagnostics
import SceneModel

/// Replaces each operation whose result a driver may choose by a call of a function that leaves it no choice.
struct ExactRewriter {
    /// Text on each side of a node, and in place of its operator or name.
    private struct Edit {
        var before = ""
        var key: String?
        var after = ""
    }

    /// A uniform. llvmpipe takes a product with a constant 0 to be 0, even if it is `precise` and the other factor NaN.
    static let hiddenZero = Naming.exactPrefix + "zero"

    private let model: SemanticModel
    private let constants: Constants
    private let effects: SideEffects
    private let samplers: SamplerStates
    private var library: FunctionLibrary
    private var operators = OperatorFunctions()
    /// By node, outermost first.
    private var edits: [Int: [Edit]] = [:]
    /// The nodes that a literal replaces.
    private var folded: [Int: String] = [:]

    static func rewrite(_ source: ShaderSource, samplers: SamplerStates) throws -> ShaderSource {
        var exact = ExactRewriter(source, samplers: samplers)
        try exact.plan()
        let rewriter = exact.rewriter()
        exact.library.add(exact.operators.definitions.joined(separator: "\n"))
        let called = Set(rewriter.tokens.lazy.map(\.text).filter { $0.hasPrefix(Naming.exactPrefix) })
        let declarations = "uniform float \(hiddenZero);" + samplers.declarations
        return source.rewritten(by: rewriter, head: declarations + exact.library.definitions(of: called))
    }

    private init(_ source: ShaderSource, samplers: SamplerStates) {
        model = source.model
        constants = Constants(model)
        effects = SideEffects(model)
        self.samplers = samplers
        library = .exact(
            hasMipmaps: samplers.hasMipmaps, hasGradients: source.stage == .fragment,
            hasVerticalWraps: samplers.hasVerticalWraps)
    }

    /// Parents come before their children, so that what a parent puts around an operand goes outside the operand's own.
    private mutating func plan() throws {
        let isConstant = model.nodesNeededAsConstants()
        let earlyReads = Set(effects.conflicts.map(\.read.id))
        var id = model.tree.nodeCount - 1
        while id >= 0 {
            let node = model.tree[id]
            id -= 1
            if node.kind == .binary, type(of: node) == .float, let value = constants[node] {
                folded[node.id] = "(\(Float(value)))"
                id = node.subtree.lowerBound - 1
            } else if !isConstant[node.id] {
                if earlyReads.contains(node.id), let type = type(of: node) { wrap(node, in: operators.identity(type)) }
                try visit(node)
            }
        }
    }

    private func rewriter() -> Rewriter {
        var rewriter = Rewriter(model.tree)
        model.tree.walk { node in
            if let literal = folded[node.id] { rewriter.replace(node, with: literal) }
            for edit in edits[node.id] ?? [] {
                rewriter.insert(edit.before, before: node)
                if let key = edit.key { rewriter.replace(token: node.key, with: key) }
            }
        } leave: { node in
            for edit in (edits[node.id] ?? []).reversed() { rewriter.insert(edit.after, after: node) }
        }
        model.demoteConstants(holding: Set(edits.keys), with: &rewriter)
        return rewriter
    }

    private func type(of node: SyntaxNode?) -> ValueType? { node.flatMap { model.type(of: $0).value } }
    private mutating func add(_ edit: Edit, to node: SyntaxNode) { edits[node.id, default: []].append(edit) }

    private mutating func wrap(_ node: SyntaxNode, in function: String) {
        add(Edit(before: function + "(", after: ")"), to: node)
    }

    private mutating func visit(_ node: SyntaxNode) throws {
        switch node.kind {
        case .binary: visit(operator: node, symbol: node.text)
        case .assignment: visit(operator: node, symbol: String(node.text.dropLast()))
        case .prefix, .postfix:
            guard node.isWrite, let type = type(of: node), type.scalar == .float else { break }
            let function = operators.increment(node.text, type, isPrefix: node.kind == .prefix)
            add(Edit(before: function + "(", key: "", after: ")"), to: node)
        case .literal where constants[node] == 0 && isFactor(node): add(Edit(key: Self.hiddenZero), to: node)
        case .index: visit(index: node)
        case .call: try visit(call: node)
        case .name where node.text == Naming.unsetMarker: add(Edit(key: "0"), to: node)
        case .parameter where SamplerStates.isSampler(model.symbol(of: node)?.type ?? .unknown):
            add(Edit(after: ", ivec3 " + (node.isNamed ? SamplerStates.parameterName(for: node.text) : "")), to: node)
        default: break
        }
    }

    // MARK: Operators

    private mutating func visit(operator node: SyntaxNode, symbol: String) {
        guard let first = node[0], let second = node[1], var left = type(of: first), var right = type(of: second),
            let result = type(of: node)
        else { return }
        if symbol == "<<" || symbol == ">>" {
            guard !(0...31).contains(constants[second] ?? -1) else { return }
            return add(Edit(before: "((", after: ") & \(right.scalar)(31))"), to: second)
        }
        guard let scalar = scalarNeedingFunction(symbol, left.scalar, right.scalar, in: node) else { return }
        left.scalar = scalar
        right.scalar = scalar
        let isIndexed = first.subtree.contains { model.tree[$0].kind == .index }
        let form: OperatorFunctions.Form = node.kind == .binary ? .plain : isIndexed ? .assigning : .reversed
        let function = operators.binary(symbol, left, right, result: result, form: form)
        if form == .reversed {
            add(Edit(key: "= \(function)(", after: ", \(first.tokens.map(\.text).joined(separator: " ")))"), to: node)
        } else {
            add(Edit(before: function + "(", key: ",", after: ")"), to: node)
        }
    }

    /// The type in which an operator works, or nil if all drivers agree on it anyway. Doubles are left alone.
    private func scalarNeedingFunction(
        _ symbol: String, _ left: ValueType.Scalar, _ right: ValueType.Scalar, in node: SyntaxNode
    ) -> ValueType.Scalar? {
        if left == .double || right == .double { return nil }
        if left == .float || right == .float {
            return ["+", "-", "*", "/", "<", ">", "<=", ">="].contains(symbol) ? .float : nil
        }
        guard symbol == "/" || symbol == "%" else { return nil }
        let scalar: ValueType.Scalar = left == .uint || right == .uint ? .uint : .int
        let isSignDefined = symbol == "/" || scalar == .uint || constants[node[0]] ?? -1 >= 0
        return constants[node[1]] ?? 0 > 0 && isSignDefined ? nil : scalar
    }

    /// Whether a literal is an operand of a float product, or a component of one.
    private func isFactor(_ literal: SyntaxNode) -> Bool {
        let user = literal.lineage.dropFirst().first { node in
            let isConstructor = node.kind == .call && ValueType(glsl: node.text)?.scalar == .float
            return node.kind != .parenthesized && !isConstructor
        }
        return ["*", "*="].contains(user?.text) && type(of: user)?.scalar == .float
    }

    /// An index is clamped, as in WebGL.
    private mutating func visit(index node: SyntaxNode) {
        guard let base = node[0], let index = node[1], constants[index] == nil else { return }
        let length: String
        switch model.type(of: base) {
        case .value(let type): length = "\(type.columns > 1 ? type.columns : type.rows)"
        case .array(.opaque, _): return
        case .array(_, let count?): length = "\(count)"
        case .array where effects.isPure(base) && !isInBuffer(base):
            length = base.tokens.map(\.text).joined(separator: " ") + ".length()"
        default: return
        }
        add(Edit(before: "clamp(int((", after: ")), 0, \(length) - 1)"), to: index)
    }

    private func isInBuffer(_ array: SyntaxNode) -> Bool {
        model.symbol(of: array)?.node.lineage.contains { $0.kind == .interfaceBlock } ?? false
    }

    // MARK: Calls

    private mutating func visit(call node: SyntaxNode) throws {
        if model.symbol(of: node) != nil { return try passStates(to: node) }
        if let made = ValueType(glsl: node.text) { return limitConversions(in: node, to: made.scalar) }
        guard let first = node.arguments.first else { return }
        if SamplerStates.isSampler(model.type(of: first)) { return try visit(lookup: node, in: first) }
        let types = node.arguments.compactMap(type)
        guard let result = type(of: node), types.count == node.arguments.count,
            result.scalar == .float || types[0].scalar == .float,
            !types.contains(where: { $0.scalar == .double || $0.scalar == .bool })
        else { return }
        let floats = types.map { ValueType(.float, rows: $0.rows, columns: $0.columns) }
        let function = operators.matrixFunction(node.text, floats, result: result) ?? libraryFunction(for: node)
        if let function { add(Edit(key: function), to: node) }
    }

    private func libraryFunction(for call: SyntaxNode) -> String? {
        var name = String(call.text.replacing("Fine", with: "").replacing("Coarse", with: ""))
        if name == "pow", let exponent = constants[call[1]], [1, 2, 3, 4].contains(exponent) {
            name += exponent.compact
        }
        return library.has(Naming.exactPrefix + name) && !call.text.hasPrefix(Naming.exactPrefix)
            ? Naming.exactPrefix + name : nil
    }

    private mutating func limitConversions(in constructor: SyntaxNode, to scalar: ValueType.Scalar) {
        guard scalar == .int || scalar == .uint, constants[constructor] == nil else { return }
        for argument in constructor.arguments {
            guard let type = type(of: argument), type.scalar == .float, type.columns == 1 else { continue }
            wrap(argument, in: Naming.exactPrefix + (scalar == .int ? "withinInt" : "withinUInt"))
        }
    }

    private mutating func passStates(to call: SyntaxNode) throws {
        for argument in call.arguments where SamplerStates.isSampler(model.type(of: argument)) {
            add(Edit(after: ", " + (try samplers.state(of: argument, in: model))), to: argument)
        }
    }

    private mutating func visit(lookup node: SyntaxNode, in sampler: SyntaxNode) throws {
        guard node.text != "textureSize", node.text != "textureQueryLevels" else { return }
        let function = Naming.exactPrefix + node.text.replacing("Proj", with: "")
        let shape = model.type(of: sampler)
        guard library.has(function), shape == .opaque("sampler2D") || node.text != "textureGather" else {
            throw Diagnostic(.unsupported, "exact shading has no \(node.text) for a \(shape)", at: node.place)
        }
        // One level for the whole quad spares the loop over levels.
        let isLevelConstant = node.childCount == 3 && constants[node[2]] != nil
        let isShared = isLevelConstant && !node.text.contains("Proj") && library.has(function + "Shared")
        add(Edit(key: isShared ? function + "Shared" : function), to: node)
        try passStates(to: node)
        if node.text.contains("Proj"), let position = node[1] {
            wrap(position, in: Naming.exactPrefix + (shape == .opaque("sampler2D") ? "projected2" : "projected3"))
        }
    }
}

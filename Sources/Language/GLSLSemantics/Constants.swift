import Diagnostics
import GLSLSyntax

/// The values of a tree's constant scalars and vectors, with each step rounded to float32. A bool is 0 or 1.
///
/// It does not work out matrices, arrays, structures or doubles, or what compilers may fold in different ways.
package struct Constants: Sendable {
    private struct Value {
        let components: [Double]
        let isPlainArithmetic: Bool
    }

    /// By node, as far as they have been worked out.
    private var values: [Value?] = []

    init() {}

    init(_ model: SemanticModel) {
        self = model.lengths
        evaluate(through: model.tree.root, in: model)
    }

    package func components(of node: SyntaxNode?) -> [Double]? { node.flatMap { values[$0.id]?.components } }

    /// A scalar, or a vector whose components are all the same.
    package subscript(node: SyntaxNode?) -> Double? {
        components(of: node).flatMap { parts in parts.allSatisfy { $0 == parts[0] } ? parts[0] : nil }
    }

    /// Whether a value comes from numbers by signs, constructors and the four operations alone, as every compiler folds it.
    package func isPlainArithmetic(_ node: SyntaxNode?) -> Bool {
        node.flatMap { values[$0.id] }?.isPlainArithmetic == true
    }

    /// The operands of each component in turn, if all are constant. A scalar serves every component.
    package func operands(of node: SyntaxNode) -> [[Double]]? {
        let children = node.children
        let parts = children.compactMap(components)
        guard parts.count == children.count, let count = parts.map(\.count).max() else { return nil }
        return (0..<count).map { index in parts.map { $0[min(index, $0.count - 1)] } }
    }

    /// Why an operation on constants alone is undefined, with the operands that make it so.
    package func hazard(of node: SyntaxNode, in model: SemanticModel) -> (hazard: Hazard, operands: [Double])? {
        guard let scalar = model.type(of: node).value?.scalar, let all = operands(of: node) else { return nil }
        for operands in all {
            for restriction in model.builtIn(calledBy: node)?.row.restrictions ?? [] {
                let tested: [Double] = restriction.isOfLength ? [all.reduce(0) { $0 + $1[0] * $1[0] }] : operands
                guard restriction.conditions.allSatisfy({ $0.holds(for: tested) == true }) else { continue }
                return (restriction.hazard, Array(operands[restriction.position...]))
            }
            guard scalar == .int || scalar == .uint else { continue }
            if let hazard = node.binaryOperator?.hazard(onIntegers: operands[0], operands[1]) {
                return (hazard, operands)
            }
            let isOutOfRange = zip(node.children, operands).contains { argument, value in
                model.type(of: argument).value?.scalar.isReal == true && Self.stored(value, as: scalar) == nil
            }
            if isOutOfRange, model.constructed(by: node) != nil { return (.conversionOutOfRange, operands) }
        }
        return nil
    }

    /// Goes on from where it last stopped. Nodes come after their children, and after the constants that they name.
    mutating func evaluate(through last: SyntaxNode, in model: SemanticModel) {
        while values.count <= last.id { values.append(value(of: model.tree[values.count], in: model)) }
    }

    private func value(of node: SyntaxNode, in model: SemanticModel) -> Value? {
        guard node.kind.isExpression, let type = model.type(of: node).value, type.columns == 1,
            let parts = unrounded(node, in: model), hazard(of: node, in: model) == nil
        else { return nil }
        let all = parts.count == 1 ? Array(repeating: parts[0], count: type.rows) : Array(parts.prefix(type.rows))
        let stored = all.compactMap { Self.stored($0, as: type.scalar) }
        guard stored.count == type.rows else { return nil }
        let isPlainStep: Bool =
            switch node.kind {
            case .literal, .parenthesized: true
            case .name: isPlainArithmetic(model.symbol(of: node)?.node.initializer)
            case .prefix, .binary: node.operator?.isArithmetic == true || [.negate, .plus].contains(node.operator)
            default: model.constructed(by: node) != nil
            }
        let isPlain = isPlainStep && type.scalar != .bool && node.children.allSatisfy(isPlainArithmetic)
        return Value(components: stored, isPlainArithmetic: isPlain)
    }

    private func unrounded(_ node: SyntaxNode, in model: SemanticModel) -> [Double]? {
        let operand: [Double]? = components(of: node.operand)
        switch node.kind {
        case .literal: return Self.value(ofLiteral: node.keyToken, as: model.type(of: node)).map { [$0] }
        case .name:
            guard let symbol = model.symbol(of: node), symbol.node.kind == .declarator, symbol.isQualified(by: "const")
            else { return nil }
            return components(of: symbol.node.initializer)
        case .parenthesized: return operand
        case .prefix:
            let allBits: Double = model.type(of: node).value?.scalar == .uint ? Double(UInt32.max) : -1
            switch node.operator {
            case .plus: return operand
            case .negate: return operand?.map(-)
            case .not: return operand?.map { 1 - $0 }
            case .bitNot: return operand?.map { allBits - $0 }
            default: return nil
            }
        case .binary:
            guard let results = operands(of: node)?.compactMap({ node.operator?.applied(to: $0[0], $0[1]) }),
                !results.isEmpty
            else { return nil }
            // Two vectors are equal if all their components are.
            return node.operator == .equal ? [results.min()!] : node.operator == .notEqual ? [results.max()!] : results
        case .conditional:
            return operands(of: node) == nil
                ? nil : components(of: self[node.condition] == 1 ? node.whenTrue : node.whenFalse)
        case .member: return operand.map { vector in Operators.positions(ofSwizzle: node.text).map { vector[$0] } }
        case .index: return self[node.index].flatMap { $0 < 0 ? nil : operand?.dropFirst(Int($0)).first }.map { [$0] }
        case .method: return node.operand.flatMap { model.type(of: $0).indexCount }.map { [Double($0)] }
        case .call where model.constructed(by: node) != nil:
            return operands(of: node).map { _ in node.children.flatMap { components(of: $0) ?? [] } }
        case .call: return operands(of: node).flatMap { all in model.builtIn(calledBy: node)?.row.value.map(all.map) }
        default: return nil
        }
    }

    /// As it is written, before it is rounded.
    package static func value(ofLiteral token: Token, as type: GLSLType) -> Double? {
        switch type.value?.scalar {
        case .bool: token.text == "true" ? 1 : 0
        case .int: token.integer.map { Double(Int32(truncatingIfNeeded: $0)) }
        case .uint: token.integer.map(Double.init)
        default: Double(token.text.prefix { !"fFlL".contains($0) })
        }
    }

    /// Nil for what the type cannot hold, where compilers differ. Subnormals are flushed.
    private static func stored(_ value: Double, as scalar: ValueType.Scalar) -> Double? {
        switch scalar {
        case .float: Float(value).isNormal ? Double(Float(value)) : Float(value).isFinite ? 0 : nil
        case .int: Int32(exactly: value.rounded(.towardZero)).map(Double.init)
        case .uint: UInt32(exactly: value.rounded(.towardZero)).map(Double.init)
        case .bool: value == 0 ? 0 : 1
        case .double: nil
        }
    }
}

extension SemanticModel {
    /// For each node, whether it is a constant expression (section 4.3.3), whether or not its value is known. The variables
    /// in `also` count as constants.
    package func constantExpressions(also: Set<Int> = []) -> [Bool] {
        var isConstant = [Bool](repeating: false, count: tree.nodeCount)
        for node in tree.allNodes {
            let areOperandsConstant = node.children.allSatisfy { isConstant[$0.id] }
            switch (node.kind, symbol(of: node)) {
            case (.literal, _), (.method, _), (.arraySize, _): isConstant[node.id] = true
            case (.name, nil): isConstant[node.id] = BuiltInVariables.isLimit(node.text)
            case (.name, let symbol?):
                let isDeclaredConstant = symbol.kind != .parameter && symbol.isQualified(by: "const")
                isConstant[node.id] = isDeclaredConstant || also.contains(symbol.node.id)
            case (.call, let symbol):
                let canBe = symbol.map { $0.kind == .structure } ?? builtIn(calledBy: node)?.canBeConstant ?? true
                isConstant[node.id] = areOperandsConstant && canBe
            case _ where node.kind.isExpression && node.kind != .missing:
                isConstant[node.id] = areOperandsConstant && !node.isWrite && node.operator != .comma
            default: break
            }
        }
        return isConstant
    }

    /// For each node, whether it is part of something that GLSL must work out while compiling: an array's size, a
    /// case label, a layout, a uniform's default, an argument such as a lookup's offset, or a constant that one of those names.
    package func nodesNeededAsConstants() -> [Bool] {
        var isNeeded = [Bool](repeating: false, count: tree.nodeCount)
        var work = tree.allNodes.flatMap(partsNeededAsConstants)
        while let node = work.popLast() {
            for id in node.subtree where !isNeeded[id] {
                isNeeded[id] = true
                guard tree[id].kind == .name, let symbol = symbol(of: tree[id]), symbol.node.kind == .declarator,
                    symbol.isQualified(by: "const"), let declaration = symbol.node.parent, !isNeeded[declaration.id]
                else { continue }
                work.append(declaration)
            }
        }
        return isNeeded
    }

    private func partsNeededAsConstants(of node: SyntaxNode) -> [SyntaxNode] {
        switch node.kind {
        case .arraySize, .caseLabel: [node]
        case .qualifier where node.text == "layout": [node]
        case .declaration where node.isQualified(by: "uniform"): [node]
        // A gather from a shadow sampler has a float where the others have a constant.
        case .call: arguments(of: node).filter { $1 == .const && type(of: $0) != .value(.float) }.map(\.node)
        default: []
        }
    }
}

import SceneModel

/// Recognises the hashes that are made of floats.
struct HashShapes {
    private static let mixers: Set<String> = [
        "sin", "cos", "tan", "fract", "mod", "dot", "abs", "sqrt", "length", "distance", "normalize",
    ]

    let model: SemanticModel
    let constants: Constants

    init(_ model: SemanticModel) {
        self.model = model
        constants = Constants(model)
    }

    static func isWave(_ node: SyntaxNode) -> Bool { node.kind == .call && ["sin", "cos", "tan"].contains(node.text) }

    /// `fract(x)`, or `mod(x, 1.0)`.
    func isFraction(_ node: SyntaxNode) -> Bool {
        node.kind == .call && model.symbol(of: node) == nil
            && (node.text == "fract" || (node.text == "mod" && constants[node[1]] == 1))
    }

    /// A sine, a cosine, a fraction, or a remainder by a constant.
    func isPeriodic(_ node: SyntaxNode) -> Bool {
        node.kind == .call && model.symbol(of: node) == nil
            && (["sin", "cos", "fract"].contains(node.text) || (node.text == "mod" && constants[node[1]] != nil))
    }

    /// For an operation on integers, the call that gives it a float's bits: in its own function, or in one that calls that.
    func floatBits(reaching node: SyntaxNode) -> SyntaxNode? {
        guard let scalar = model.type(of: node).value?.scalar, scalar == .int || scalar == .uint,
            ValueType(glsl: node.text) == nil, let start = node.function
        else { return nil }
        var functions = [start]
        var index = 0
        while index < functions.count, index < 16 {
            let function = functions[index]
            index += 1
            let bits = function.descendants.first {
                $0.kind == .call && $0.text.hasPrefix("floatBitsTo")
                    && $0.lineage.dropFirst().prefix(3).allSatisfy { $0.text != ">>" && $0.text != "&" }
            }
            if let bits { return bits }
            let callers = model.tree.nodes(.call).filter { model.symbol(of: $0)?.node == function }.compactMap(
                \.function)
            for caller in callers where !functions.contains(caller) && model.symbol(of: caller)?.isReferenced == true {
                functions.append(caller)
            }
        }
        return nil
    }

    /// The fraction that ends the hash of which a node is part, if it is part of one.
    func hash(around node: SyntaxNode, takesFractionOfLargeNumber: Bool) -> SyntaxNode? {
        let outer = node.lineage.prefix { !$0.kind.isStatement }.filter(isFraction)
        if isHashFunction(node.function), let fractions = node.function?.descendants.filter(isFraction),
            (takesFractionOfLargeNumber && fractions.contains(where: isScrambled)) || fractions.count > 1
                || fractions.contains(where: scalesWave)
        {
            return fractions.filter(scalesWave).count > 1
                ? outer.first(where: scalesWave) ?? fractions.last : fractions.last
        }
        if let scaled = outer.first(where: scalesWave) { return scaled }
        // A large factor inside a sine leaves the rest of the sum smooth.
        let isAmplified = node.descendants.contains { product in
            product.text == "*" && product.children.contains(where: isLarge)
                && !product.lineage.prefix { $0 != node }.contains(where: Self.isWave)
        }
        return takesFractionOfLargeNumber && isFraction(node) && isAmplified && isScrambled(node) ? node : nil
    }

    /// A short function with no branch, whose result comes from its parameters by products and fractions alone.
    func isHashFunction(_ function: SyntaxNode?) -> Bool {
        guard let function, let body = function.body, body.childCount <= 8,
            model.symbol(of: function)?.type.value?.scalar == .float
        else { return false }
        let nodes = body.descendants
        return nodes.contains(where: isFraction)
            && nodes.allSatisfy { node in
                if node.kind.isLoop || node.kind == .ifStatement || node.kind == .conditional { return false }
                return node.kind != .call || ValueType(glsl: node.text) != nil
                    || (model.symbol(of: node) == nil && Self.mixers.contains(node.text))
            }
    }

    /// As in `fract(sin(x) * 43758.5)`.
    private func scalesWave(_ fraction: SyntaxNode) -> Bool {
        fraction.descendants.filter(Self.isWave).contains { wave in
            let path = wave.lineage.prefix { $0 != fraction }
            guard path.dropFirst().allSatisfy({ $0.kind != .call || ValueType(glsl: $0.text) != nil }) else {
                return false
            }
            return path.contains { $0.text == "*" && $0.children.contains(where: isLarge) }
        }
    }

    private func isLarge(_ factor: SyntaxNode) -> Bool {
        guard !factor.descendants.contains(where: Self.isWave) else { return false }
        return factor.descendants.contains { constants.components(of: $0)?.contains { abs($0) >= 10 } == true }
    }

    /// Whether what goes into a fraction has been through a sine or another fraction, here or where it was declared.
    private func isScrambled(_ fraction: SyntaxNode) -> Bool {
        let inside = fraction.descendants.dropLast()
        let declared = inside.compactMap { model.symbol(of: $0) }.filter { $0.kind == .local }.flatMap(
            \.node.descendants)
        return (inside + declared).contains { Self.isWave($0) || isFraction($0) }
    }
}

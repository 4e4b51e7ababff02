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
        let isAmplified = node.descendants.contains { $0.text == "*" && $0.children.contains(where: isLarge) }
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

import SceneModel

/// Recognises the hashes that are made of floats.
struct HashShapes {
    private static let mixers: [BuiltIn?] = [
        .sin, .cos, .tan, .fract, .mod, .dot, .abs, .sqrt, .length, .distance, .normalize,
    ]
    /// A factor of this size pushes a value's first digit out of its fraction.
    private static let largeFactor = 10.0
    /// Published hashes have two to five statements. A longer function is noise that is built on one.
    private static let longestHash = 8
    /// A shift or a mask this near a float's bits takes a field of them, and not the last ones.
    private static let fieldDistance = 3

    let model: SemanticModel

    func isWave(_ node: SyntaxNode) -> Bool { [.sin, .cos, .tan].contains(model.builtIn(calledBy: node)) }

    /// `fract(x)`, or `mod(x, 1.0)`.
    func isFraction(_ node: SyntaxNode) -> Bool {
        let builtIn = model.builtIn(calledBy: node)
        return builtIn == .fract || (builtIn == .mod && model.constants[node.argument(1)] == 1)
    }

    /// A sine, a cosine, a fraction, or a remainder by a constant.
    func isPeriodic(_ node: SyntaxNode) -> Bool {
        let builtIn = model.builtIn(calledBy: node)
        return [.sin, .cos, .fract].contains(builtIn) || (builtIn == .mod && model.constants[node.argument(1)] != nil)
    }

    /// For an operation on integers, the call that gives it a float's bits: in its own function, or in one that calls that.
    func floatBits(reaching node: SyntaxNode) -> SyntaxNode? {
        guard [.int, .uint].contains(model.type(of: node).value?.scalar), model.constructed(by: node) == nil else {
            return nil
        }
        let functions = model.callGraph.callsLeading(to: node).compactMap(\.function).filter(
            model.callGraph.isReachable)
        return functions.lazy.flatMap(\.descendants).first { call in
            [.floatBitsToInt, .floatBitsToUint].contains(model.builtIn(calledBy: call))
                && !call.lineage.dropFirst().prefix(Self.fieldDistance).contains {
                    [.shiftRight, .bitAnd].contains($0.binaryOperator)
                }
        }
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
            product.binaryOperator == .multiply && product.children.contains(where: isLarge)
                && !product.lineage.prefix { $0 != node }.contains(where: isWave)
        }
        return takesFractionOfLargeNumber && isFraction(node) && isAmplified && isScrambled(node) ? node : nil
    }

    /// A short function with no branch, whose result comes from its parameters by products and fractions alone.
    func isHashFunction(_ function: SyntaxNode?) -> Bool {
        guard let function, let body = function.body, body.children.count <= Self.longestHash,
            model.symbol(of: function)?.type.value?.scalar == .float
        else { return false }
        let nodes = body.descendants
        return nodes.contains(where: isFraction)
            && nodes.allSatisfy { node in
                if node.kind.isLoop || node.kind == .ifStatement || node.kind == .conditional { return false }
                return node.kind != .call || model.constructed(by: node) != nil
                    || Self.mixers.contains(model.builtIn(calledBy: node))
            }
    }

    /// As in `fract(sin(x) * 43758.5)`.
    func scalesWave(_ fraction: SyntaxNode) -> Bool {
        fraction.descendants.filter(isWave).contains { wave in
            let path = wave.lineage.prefix { $0 != fraction }
            guard path.dropFirst().allSatisfy({ $0.kind != .call || model.constructed(by: $0) != nil }) else {
                return false
            }
            return path.contains { $0.binaryOperator == .multiply && $0.children.contains(where: isLarge) }
        }
    }

    private func isLarge(_ factor: SyntaxNode) -> Bool {
        guard !factor.descendants.contains(where: isWave) else { return false }
        return factor.descendants.contains {
            model.constants.components(of: $0)?.contains { abs($0) >= Self.largeFactor } == true
        }
    }

    /// Whether what goes into a fraction has been through a sine or another fraction, here or where it was declared.
    private func isScrambled(_ fraction: SyntaxNode) -> Bool {
        let inside = fraction.descendants.dropLast()
        let declared = inside.compactMap { model.symbol(of: $0) }.filter { $0.kind == .local }.flatMap(
            \.node.descendants)
        return (inside + declared).contains { isWave($0) || isFraction($0) }
    }
}

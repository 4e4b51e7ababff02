import SceneModel

/// Fixes for an operation that gives an infinity or a NaN.
extension Site {
    func finiteFixes(isOverflow: Bool) -> [Fix] {
        var fixes: [Fix?] = []
        if node.operator == .divide || builtIn == .mod, !isOverflow {
            // So small a term changes no divisor that is not almost 0.
            let sum = node.kind == .binary ? "(#0 + 1e-20)" : "#0 + 1e-20"
            fixes += [changing([1: sum]), changing([1: String(sum.replacing("+", with: "-"))])]
            fixes.append(changing([1: String(sum.replacing("20", with: "10"))]))
        }
        if [.exp, .exp2].contains(builtIn) { fixes.append(changing([0: "min($0, 40.0)"])) }
        if [.sinh, .cosh].contains(builtIn) { fixes.append(changing([0: "clamp($0, -40.0, 40.0)"])) }
        if isOverflow { fixes += limitsInLoop }
        fixes += ["1e18", "1e9"].map(limited) + node.children.compactMap(site).map { $0.limited(to: "1e18") }
        return fixes.compactMap(\.self)
    }

    /// `clamp` gives its lower bound for a NaN, but that is not defined, so this helps only against an infinity.
    private func limited(to bound: String) -> Fix? {
        guard type?.scalar == .float, type?.columns == 1, constants[node] == nil else { return nil }
        let limits = "-\(bound), \(bound)"
        guard node.kind == .assignment else {
            return node.rootName == nil || node.parent?.isWrite != true
                ? replacing(with: "clamp($0, \(limits))", from: [node]) : nil
        }
        if node.operator == .assign { return changing([1: "clamp($0, \(limits))"]) }
        return replacing(with: "$0 = clamp($0 \(node.text.dropLast()) #1, \(limits))")
    }

    /// A value that grows from turn to turn is best held where the loop assigns it, low enough that its powers are finite.
    private var limitsInLoop: [Fix?] {
        guard let scope = node.lineage.first(where: \.kind.isLoop) ?? node.function else { return [] }
        let variables = node.descendants.compactMap { model.symbol(of: $0)?.node }
        let writes = scope.descendants.filter { write in
            write.kind == .assignment
                && write.target?.rootName.flatMap(model.symbol).map { variables.contains($0.node) } == true
        }
        let last = writes.suffix(2).reversed().compactMap(site)
        return last.flatMap { write in ["1e9", "1e4"].map(write.limited) }
    }
}

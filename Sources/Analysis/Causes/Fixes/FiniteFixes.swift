import SceneModel

/// Fixes for an operation that gives an infinity or a NaN.
extension Site {
    /// A quotient by the first is huge, as an infinity is, and one by the last can still be squared.
    private static let tinyDivisors = ["1e-20", "-1e-20", "1e-10"]

    func finiteFixes(isOverflow: Bool) -> [Fix] {
        var fixes: [Fix?] = []
        if node.operator == .divide || builtIn == .mod, !isOverflow { fixes += divisorFixes }
        // These are the greatest arguments that give a float.
        let limit: String? = builtIn.flatMap { [.exp: "88.72283", .exp2: "127.99999"][$0] }
        fixes.append(limit.flatMap { changing([0: "min($0, \($0))"], kind: .standIn) })
        if [.sinh, .cosh].contains(builtIn) {
            fixes.append(changing([0: "clamp($0, -88.72283, 88.72283)"], kind: .standIn))
        }
        if isOverflow { fixes += ["1e18", "1e9"].map(finite) }
        fixes.append(limit.flatMap { _ in changing([0: "min($0, 40.0)"], kind: .changesValues) })
        if isOverflow { fixes += limitsInLoop }
        fixes += ["1e18", "1e9"].map(limited) + node.children.compactMap(site).map { $0.limited(to: "1e18") }
        return fixes.compactMap(\.self)
    }

    private var divisorFixes: [Fix?] {
        guard let divisor = type(of: node.argument(1)), divisor.scalar == .float, divisor.columns == 1 else {
            return []
        }
        let floored: [Fix?] = Self.tinyDivisors.map { tiny in
            var helpers = Helpers(at: self)
            let name: String? = helpers.add("nonZeroOr", of: divisor, .float)
            return helpers.added(to: name.flatMap { changing([1: "\($0)($0, \(tiny))"], kind: .standIn) })
        }
        guard builtIn == nil, let type, type.columns == 1 else { return floored }
        return floored
            + Self.standIns.map(\.text).map { number in
                var helpers = Helpers(at: self)
                let name: String? = helpers.add("quotientOr", of: type, type, .float)
                let call: String? = name.map { "\($0)(\(operands(as: type)), \(number))" }
                return needingFixedTypes(helpers.added(to: call.flatMap { rewritten(as: $0, kind: .standIn) }))
            }
    }

    /// A large number in place of an infinity.
    private func finite(_ large: String) -> Fix? {
        guard let type, type.scalar == .float, type.columns == 1 else { return nil }
        var helpers = Helpers(at: self)
        let name: String? = helpers.add("finiteOr", of: type, .float)
        return helpers.added(to: name.flatMap { wrappingResult(in: "\($0)(", ", \(large))", kind: .standIn) })
    }

    /// `clamp` gives its lower bound for a NaN, but that is not defined, so this helps only against an infinity.
    private func limited(to bound: String) -> Fix? {
        guard type?.scalar == .float, type?.columns == 1 else { return nil }
        return wrappingResult(in: "clamp(", ", -\(bound), \(bound))", kind: .changesValues)
    }

    /// Of an assignment, the value that it assigns.
    private func wrappingResult(in before: String, _ after: String, kind: Fix.Kind) -> Fix? {
        guard constants[node] == nil else { return nil }
        guard node.kind == .assignment else {
            return node.rootName == nil || node.parent?.isWrite != true
                ? replacing(with: before + "$0" + after, from: [node], kind: kind) : nil
        }
        if node.operator == .assign { return changing([1: before + "$0" + after], kind: kind) }
        return rewritten(as: "\(before)$0 \(node.text.dropLast()) #1\(after)", kind: kind)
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

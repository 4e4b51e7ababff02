import SceneModel

/// Fixes for an index that is out of range.
extension Site {
    /// The node may be a path with several indices, of which any may be the one.
    var indexFixes: [Fix?] {
        let indexings: [Site] = node.descendants.filter { $0.kind == .index && settledValue(of: $0.index) == nil }
            .compactMap(site)
        return indexings.reversed().flatMap { $0.isStoredTo ? [$0.guardedStore] : $0.guardedReads }
    }

    private var isStoredTo: Bool {
        node.lineage.flatMap(model.changedOperands).contains { changed in
            sequence(first: changed, next: \.operand).contains(node)
        }
    }

    /// As text. An array's own length goes on being right when its size is changed.
    private var count: String? {
        guard let base = node.operand else { return nil }
        let whole: GLSLType = model.type(of: base)
        if whole.value != nil { return hasFixedTypes ? whole.indexCount?.description : nil }
        if context.hasIntegers, canRepeat(base) { return operand(base).map { $0 + ".length()" } }
        let size: SyntaxNode? = model.symbol(of: base)?.node.children(.arraySize).first
        return hasFixedTypes ? size.flatMap { $0.value?.spelling(beside: $0.keyToken) }.map { "(\($0.text))" } : nil
    }

    private func test(below count: String) -> String? {
        guard let index = node.index, canRepeat(index), let text = operand(index) else { return nil }
        return type(of: index)?.scalar == .uint ? "\(text) < uint(\(count))" : "\(text) >= 0 && \(text) < \(count)"
    }

    /// GPUs give the last element of a vector, the first of an array, and 0 from a constant array or a buffer.
    private var guardedReads: [Fix?] {
        guard let count else { return [] }
        let last: String = Int(count).map { "\($0 - 1)" } ?? count + " - 1"
        let isUnsigned = type(of: node.index)?.scalar == .uint
        let signed: String =
            context.hasIntegers ? "clamp($0, 0, \(last))" : "int(clamp(float($0), 0.0, float(\(last))))"
        let clamped: Fix? = changing([1: isUnsigned ? "min($0, uint(\(last)))" : signed], kind: .standIn)
        let elements: [Fix?] = [last, "0"].map { element in
            var helpers = Helpers(at: self)
            let name: String? = helpers.add("indexOr", of: ValueType(.int), ValueType(.int), ValueType(.int))
            let index: String = isUnsigned ? "int($0)" : "$0"
            return helpers.added(
                to: name.flatMap { changing([1: "\($0)(\(index), \(count), \(element))"], kind: .standIn) })
        }
        guard let zero = Zeroes(model, style: .forAuthor).value(of: model.type(of: node)), let test = test(below: count)
        else {
            return [clamped] + elements
        }
        let zeroed: Fix? = replacing(with: "(\(test) ? $0 : \(zero))", from: [node], kind: .standIn)
        return [clamped] + elements + [needingFixedTypes(zeroed)]
    }

    /// A store beyond the end is dropped. With a clamped index it would spoil another element.
    private var guardedStore: Fix? {
        guard let statement = node.statement, statement.kind == .expressionStatement,
            statement.parent?.loopStart != statement,
            let store = statement.value, store.children.allSatisfy(canRepeat), let test = count.flatMap(test)
        else { return nil }
        let isInBlock = statement.parent?.kind == .block && node.keyToken.expansion == nil
        return Fix(
            surrounding(statement, (isInBlock ? "" : "{ ") + "if (\(test)) ", isInBlock ? "" : " }", beside: node),
            advice: "guard the store with `if (\(test))`")
    }
}

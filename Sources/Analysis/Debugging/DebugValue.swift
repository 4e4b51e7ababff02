import Compare
import SceneModel
import ShaderVM

/// A variable, or a part of one, as a debugger shows it.
package struct DebugValue {
    struct Leaf {
        /// From the value that holds it, such as `[1].colour`.
        var path: Substring
        let type: ValueType
        let cells: ArraySlice<StepLog.Cell>
    }

    package let name: String
    private let leaves: [Leaf]

    init(_ name: String, leaves: [Leaf]) {
        self.name = name
        self.leaves = leaves
    }

    /// One for each name that the leaves' paths begin with.
    static func values(of leaves: [(path: String, type: ValueType)], cells: ArraySlice<StepLog.Cell>) -> [DebugValue] {
        var rest = cells
        let whole = leaves.map { path, type in
            defer { rest = rest.dropFirst(type.components) }
            return Leaf(path: "." + Naming.authorsName(path)[...], type: type, cells: rest.prefix(type.components))
        }
        return DebugValue("", leaves: whole).parts
    }

    private var single: Leaf? { leaves.count == 1 && leaves[0].path.isEmpty ? leaves[0] : nil }
    var isSet: Bool { leaves.contains { $0.cells.contains(where: \.isSet) } }

    /// Nil for a structure.
    package var type: String? { single?.type.description }
    package var hasParts: Bool { single?.type.components != 1 || single?.type.arrayLength != nil }

    package var text: String {
        if let single { return single.type.text(of: single.cells) }
        let parts = parts
        let shown = parts.prefix(4).map { "\($0.name): \($0.text)" } + (parts.count > 4 ? ["…"] : [])
        return "{\(shown.joined(separator: ", "))}"
    }

    /// Members, elements, columns or components.
    package var parts: [DebugValue] {
        guard let single else { return members }
        guard hasParts else { return [] }
        let whole = single.type
        let isVector = whole.arrayLength == nil && whole.columns == 1
        let part = ValueType(
            whole.scalar, rows: isVector ? 1 : whole.rows, columns: whole.arrayLength == nil ? 1 : whole.columns)
        return (0..<single.cells.count / part.components).map { index in
            let cells = single.cells.dropFirst(index * part.components).prefix(part.components)
            return DebugValue(
                isVector ? ["x", "y", "z", "w"][index] : "[\(index)]",
                leaves: [Leaf(path: "", type: part, cells: cells)])
        }
    }

    private var members: [DebugValue] {
        var groups: [(head: Substring, leaves: [Leaf])] = []
        for var leaf in leaves {
            let end = leaf.path.dropFirst().firstIndex { $0 == "." || $0 == "[" } ?? leaf.path.endIndex
            if groups.last?.head != leaf.path[..<end] { groups.append((leaf.path[..<end], [])) }
            leaf.path = leaf.path[end...]
            groups[groups.count - 1].leaves.append(leaf)
        }
        return groups.map { DebugValue(String($0.head.drop { $0 == "." }), leaves: $0.leaves) }
    }
}

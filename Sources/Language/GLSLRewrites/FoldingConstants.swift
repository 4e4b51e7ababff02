import GLSLSemantics
import GLSLSyntax

extension Rewriter {
    /// Writes out the float32 value of each constant expression whose value is known, with all its digits. A compiler that
    /// folds in float64 then gets the same as one that rounds each step. The nodes in `spared` stay as they are.
    package mutating func foldConstants(in model: SemanticModel, sparing spared: Set<Int> = []) {
        let constants = model.constants
        var id = tree.nodeCount - 1
        while id >= 0 {
            let node = tree[id]
            id -= 1
            let computes = node.kind == .binary || (node.kind == .call && model.constructed(by: node) == nil)
            guard computes || node.kind == .literal, !spared.contains(node.id), let type = model.type(of: node).value,
                type.scalar == .float, let values = constants.components(of: node)
            else { continue }
            let list = values.map { "\($0)" }.joined(separator: ", ")
            replace(node, with: computes ? "\(type)(\(list))" : list)
            id = node.subtree.lowerBound - 1
        }
    }
}

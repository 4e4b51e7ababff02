import GLSLSemantics
import GLSLSyntax

extension Rewriter {
    /// Has each operand read only after a later one has changed it, as some compilers do: `s + f(s)` becomes
    /// `(s, t = f(s), s + t)`. Returns the declarations of those temporaries, and the ids of the later operands.
    package mutating func delayReads(in model: SemanticModel) -> (declarations: String, writers: Set<Int>) {
        var declarations = ""
        var writers: Set<Int> = []
        for writer in model.sideEffects.conflicts.map(\.writer) where !writers.contains(writer.id) {
            guard let whole = writer.parent, let type = model.type(of: writer).value,
                model.type(of: whole).value != nil,
                whole.kind == .binary || (whole.kind == .call && model.symbol(of: whole) == nil)
            else { continue }
            let earlier = (whole.kind == .call ? whole.arguments : whole.children).prefix { $0 != writer }
            guard earlier.allSatisfy(model.sideEffects.isPure) else { continue }
            let name = Naming.hostPrefix + "late\(writers.count)"
            let again: [String] = earlier.map { "(\($0.code))" }
            writers.insert(writer.id)
            declarations += "\(type) \(name);"
            if whole.kind == .binary {
                wrap(whole, "(", ")")
                replace(token: whole.key, with: ",")
                wrap(writer, name + " = (", "), \(again[0]) \(whole.text) \(name)")
            } else {
                wrap(whole, "", ")")
                replace(token: whole.key, with: "")
                wrap(writer, name + " = (", "), \(whole.text)(\((again + [name]).joined(separator: ", "))")
            }
        }
        return (declarations, writers)
    }
}

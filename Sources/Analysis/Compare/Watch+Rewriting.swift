import SceneModel

extension Watch {
    /// Edits that store the variable in `ts_watched` wherever it gets the value that is watched.
    /// Nil if there is no such place.
    func edits(to source: ShaderSource) -> Rewriter? {
        var rewriter = Rewriter(source.tree)
        let count = function.map { capture(inFunction: $0, with: &rewriter) } ?? captureOnLine(with: &rewriter)
        return count > 0 && type.arrayLength == nil ? rewriter : nil
    }

    private var root: Substring { name.prefix { $0 != "." && $0 != "[" } }

    private func isNamed(_ node: SyntaxNode) -> Bool { Naming.authorsName(node.text) == root }

    /// Of a matrix, the first column.
    private func store(_ value: String) -> String {
        let part = value + name.dropFirst(root.count) + (type.columns > 1 ? "[0]" : "")
        return "ts_watched = vec4(vec3(\(part)\(type.rows == 2 ? ", 0.0" : "")), 1.0);"
    }

    /// After each statement on the line that assigns it, or else the first that mentions it. Returns how many.
    private func captureOnLine(with rewriter: inout Rewriter) -> Int {
        let tree = rewriter.tree
        let found = (tree.nodes(.declarator) + tree.nodes(.name)).filter {
            isNamed($0) && $0.place.wholeLine == place.wholeLine
        }
        let assigned = found.filter { node in
            node.kind == .declarator
                ? node.initializer != nil : node.lineage.contains { $0.target?.rootName == node }
        }
        let chosen = assigned.isEmpty ? Array(found.prefix(1)) : assigned
        for node in chosen {
            guard let statement = node.statement else { continue }
            let loop = [statement, statement.parent].compactMap(\.self).first { $0.kind.isLoop && $0.body != statement }
            if let body = loop?.body {
                rewriter.insert("{ " + store(node.text), before: body)
                rewriter.insert("}", after: body)
            } else if statement.parent?.kind == .block {
                rewriter.insert(store(node.text), after: statement)
            } else {
                rewriter.insert("{", before: statement)
                rewriter.insert(store(node.text) + "}", after: statement)
            }
        }
        return chosen.count
    }

    /// A parameter as the function begins, or its result at every return. Returns how many places that is.
    private func capture(inFunction function: String, with rewriter: inout Rewriter) -> Int {
        let tree = rewriter.tree
        var count = 0
        for definition in tree.nodes(.function) where Naming.authorsName(definition.text) == function {
            guard let body = definition.body else { continue }
            if let parameter = definition.children(.parameter).last(where: isNamed) {
                rewriter.insert(body.keyToken.replaced(by: store(parameter.text)), afterToken: body.key)
                count += 1
            }
            guard root == "return", definition.typeSpecifier?.text == type.description else { continue }
            for jump in body.descendants where jump.jump == .return {
                rewriter.replace(token: jump.key, with: "{ \(type) ts_result = (")
                rewriter.replace(
                    token: jump.tokenRange.upperBound - 1, with: "); \(store("ts_result")) return ts_result; }")
                count += 1
            }
        }
        return count
    }
}

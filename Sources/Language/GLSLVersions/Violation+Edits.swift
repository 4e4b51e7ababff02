import GLSLRewrites
import GLSLSemantics
import GLSLSyntax

extension Violation {
    /// The remedy, if it changes only the node. An export makes these edits to tokens, and `fix` to the author's text.
    /// `add` puts a helper into the code, and returns its name.
    package func edits(adding add: (Helper) -> String) -> [SyntaxEdit]? {
        guard let node else { return nil }
        let model = written.model
        switch remedy {
        case .convert(let type):
            // A macro that stands for the operand may be used as an integer elsewhere.
            let isSpeltHere = node.tokens.allSatisfy { $0.expansion === node.parent?.keyToken.expansion }
            if isSpeltHere, let literal = node.asLiteral(of: type) {
                return [.replace(tokens: node.tokenRange, with: literal)]
            }
            let hasBrackets = isSpeltHere && node.kind == .parenthesized && node.operand?.operator != .comma
            return [
                hasBrackets ? .wrap(node, before: "\(type)", after: "") : .wrap(node, before: "\(type)(", after: ")")
            ]
        case .respell(let text): return [.replace(token: node.key, with: text)]
        case .dropConst: return node.parent?.qualifiers.filter { $0.text == "const" }.map(SyntaxEdit.remove)
        case .remove where node.kind == .qualifier: return [.remove(node)]
        // The panel reads a uniform's default from such a comment.
        case .remove:
            let numbers: String? = model.constants.components(of: node.initializer)?.map { "\(Float($0))" }
                .joined(separator: ", ")
            let isPlain = node.initializer?.descendants.allSatisfy {
                $0.keyToken.expansion == nil && [.literal, .call, .prefix].contains($0.kind)
            }
            let written: String? = node.initializer?.spelling(beside: node.keyToken)?.text
            return node.replacingInitializer(
                with: (isPlain == true ? written : numbers ?? written).map { "/* = \($0) */" } ?? "")
        case .emulate(let helper) where node.kind == .call: return [.replace(token: node.key, with: add(helper))]
        case .emulate(let helper):
            return [.wrap(node, before: add(helper) + "(", after: ")"), .replace(token: node.key, with: ",")]
        case .useConstructor:
            let last = node.tokenRange.upperBound - 1
            let trailingComma: [SyntaxEdit] =
                node.tree.tokens[text: last - 1] == "," ? [.replace(token: last - 1, with: "")] : []
            return [.replace(token: node.key, with: "\(model.listType(of: node))(")] + trailingComma + [
                .replace(token: last, with: ")")
            ]
        case .spread:
            let dropped = SyntaxEdit.replace(tokens: node.key - 1..<node.key + 1, with: "")
            return node.text.count == 1
                ? [dropped] : [.wrap(node, before: "\(model.type(of: node))(", after: ")"), dropped]
        default: return nil
        }
    }
}

extension SyntaxNode {
    /// For a declarator, from its `=` on. An array that took its length from the initialiser is given it.
    package func replacingInitializer(with text: String) -> [SyntaxEdit] {
        guard let value = initializer else { return [] }
        let sizes = (parent?.typeSpecifier?.children(.arraySize) ?? []) + children(.arraySize)
        return sizes.filter { $0.value == nil }.map { .replace(token: $0.key, with: "[\(value.arguments.count)") }
            + [.replace(tokens: value.tokenRange.lowerBound - 1..<value.tokenRange.upperBound, with: text)]
    }
}

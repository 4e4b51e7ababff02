import GLSLSemantics
import GLSLSyntax

/// Something that a file declares at its top level, or a member of that.
package struct OutlineEntry {
    package let name: Token
    package let kind: Completion.Kind
    package let detail: String
    package let span: Span
    package var members: [OutlineEntry] = []
}

extension SourceFile {
    /// With every branch of each `#if`, in the order of the text.
    package var outline: [OutlineEntry] {
        let model = SemanticModel(SyntaxTree(outlineOf: self))
        func entry(_ symbol: Symbol) -> OutlineEntry {
            let kinds: [Symbol.Kind: Completion.Kind] = [
                .function: .function, .structure: .structure, .member: .member,
            ]
            return OutlineEntry(
                name: symbol.node.keyToken, kind: kinds[symbol.kind] ?? .global, detail: symbol.declaration,
                span: symbol.node.wholeSpan ?? symbol.node.keyToken.span,
                members: symbol.kind == .structure ? symbol.parts.map { entry(model.symbols[$0]) } : [])
        }
        let declared = model.symbols.filter {
            $0.kind != .member && $0.scope?.kind == .unit && ($0.kind != .function || $0.node.body != nil)
        }
        let macros = Macro.all(in: self).map {
            OutlineEntry(name: $0.name, kind: .macro, detail: "#define", span: $0.line)
        }
        return (declared.map(entry) + macros).sorted { $0.span.range.lowerBound < $1.span.range.lowerBound }
    }

    /// Each `vec3` or `vec4` of plain numbers from 0 to 1, with its three or four channels.
    package var colours: [(span: Span, channels: [Double])] {
        let tokens = tokens
        return tokens.indices.compactMap { start in
            guard let count = ["vec3": 3, "vec4": 4][tokens[start].text], tokens[text: start + 1] == "(" else {
                return nil
            }
            let marks = (1...count).map { tokens[text: start + 1 + 2 * $0] }
            let channels = (1...count).compactMap {
                Double(tokens[text: start + 2 * $0].prefix { $0 != "f" && $0 != "F" })
            }
            guard marks == repeatElement(",", count: count - 1) + [")"], channels.count == count,
                channels.allSatisfy((0...1).contains)
            else { return nil }
            return (tokens[start].span.extended(over: tokens[start + 1 + 2 * count].span), channels)
        }
    }
}

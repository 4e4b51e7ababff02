import Diagnostics
import GLSLSemantics
import GLSLSyntax

/// A declaration in GLSL, and what is said of it in words.
package struct Description {
    package let code: String
    package var text = ""
    /// Of a function, each as `code` spells it.
    package var parameters: [String] = []
    package var isVariable = false
}

extension CodeIndex {
    package func description(of word: Token) -> Description? {
        if let macro = macros(named: word).first { return macro.description }
        if let symbol = occurrences(of: word.text).first(where: { $0.token.isAt(word) })?.symbol {
            return description(of: symbol)
        }
        for model in models {
            let uses = model.tree.nodes(.member) + model.tree.nodes(.call)
            guard let node = uses.first(where: { $0.keyToken.isAt(word) }) else { continue }
            if node.kind == .member {
                return Description(code: "\(model.type(of: node)) \(word.text)", isVariable: true)
            }
            if let signature = model.builtInSignature(of: node) {
                return BuiltInManual.description(of: word.text, as: signature)
            }
        }
        if let type = BuiltInVariables.type(of: word.text), type != .unknown {
            return Description(
                code: "\(type) \(word.text)", text: BuiltInManual.summary(of: word.text), isVariable: true)
        }
        let inScope = symbolsInScope(in: word.span.file, at: word.span.range.lowerBound).last { $0.name == word.text }
        return inScope.map(description)
            ?? BuiltIn(named: word.text)?.overloads.first.map { BuiltInManual.description(of: word.text, as: $0) }
    }

    private func description(of symbol: Symbol) -> Description {
        let offered =
            symbol.scope?.kind == .unit ? host.symbols.first { $0.name == symbol.name && $0.kind == symbol.kind } : nil
        let own = symbol.node.keyToken.isSpelt ? symbol.comment : ""
        let members = symbol.node.children(.declaration).map { "    " + $0.tokens.spelled + "\n" }.joined()
        return Description(
            code: symbol.declaration + (symbol.kind == .structure ? " {\n\(members)}" : ""),
            text: own.isEmpty ? offered?.comment ?? "" : own,
            parameters: symbol.node.children(symbol.kind == .structure ? .declaration : .parameter).map(
                \.tokens.spelled), isVariable: symbol.kind != .function && symbol.kind != .structure)
    }

    /// Of the call whose brackets a byte is in, with the argument that it is in and the form that fits best.
    package func signatures(in file: SourceFile, at offset: Int) -> (all: [Description], active: Int, argument: Int)? {
        guard let (name, argument) = Self.call(in: file, around: offset) else { return nil }
        let (model, _) = scope(in: file, at: offset) ?? (host, 0)
        var seen: Set<[GLSLType]> = []
        var forms = symbolsInScope(in: file, at: offset).filter { $0.name == name.text }.compactMap {
            symbol -> (Description, [GLSLType])? in
            let parts = symbol.parts.map { (symbol.node.tree === host.tree ? host : model).symbols[$0] }
            guard symbol.kind == .function || symbol.kind == .structure, seen.insert(parts.map(\.type)).inserted else {
                return nil
            }
            guard symbol.kind == .structure else { return (description(of: symbol), parts.map(\.type)) }
            let members = parts.map(\.declaration)
            return (
                Description(code: "\(symbol.name)(\(members.joined(separator: ", ")))", parameters: members),
                parts.map(\.type)
            )
        }
        forms += macros.filter { $0.name.text == name.text && $0.parameters != nil }.map { macro in
            let names = macro.parameters!.map(\.text)
            return (
                Description(code: "\(name.text)(\(names.joined(separator: ", ")))", parameters: names),
                names.map { _ in .unknown }
            )
        }
        let builtIn = BuiltIn(named: name.text)?.overloads ?? []
        let single = builtIn.filter { !$0.parameters.contains { $0.value?.scalar == .double } }
        forms += (single.isEmpty ? builtIn : single).filter { seen.insert($0.parameters).inserted }.map {
            (BuiltInManual.description(of: name.text, as: $0), $0.parameters)
        }
        guard !forms.isEmpty else { return nil }
        let given = model.tree.nodes(.call).first { $0.keyToken.isAt(name) }?.arguments.map(model.type) ?? []
        let fitting = forms.firstIndex {
            $1.count > argument && zip(given, $1).allSatisfy { $0.costOfConverting(to: $1) == 0 }
        }
        return (forms.map(\.0), fitting ?? forms.firstIndex { $1.count > argument } ?? 0, argument)
    }

    /// Constructors of vectors, and plain brackets, are looked through.
    private static func call(in file: SourceFile, around offset: Int) -> (name: Token, argument: Int)? {
        var (depth, commas) = (0, 0)
        for index in (0..<file.tokenCount(before: offset)).reversed() {
            switch file.token(index)?.text {
            case ";", "{", "}": return nil
            case ")", "]": depth += 1
            case "," where depth == 0: commas += 1
            case "(", "[":
                if depth == 0, let name = file.token(index - 1), name.kind == .word, file.token(index)?.text == "(",
                    GLSLType(builtIn: name.text) == nil
                {
                    return (name, commas)
                }
                if depth == 0 { commas = 0 } else { depth -= 1 }
            default: break
            }
        }
        return nil
    }
}

extension Macro {
    var description: Description {
        let above = line.file.comments(above: line.range.lowerBound).map(\.text.trimmed).joined(separator: "\n")
        return Description(
            code: String(line.text.prefix(1000)),
            text: line.file.lineComment(after: line.range.upperBound)?.text.trimmed ?? above)
    }
}

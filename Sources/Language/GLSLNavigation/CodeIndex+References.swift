import Diagnostics
import GLSLSemantics
import GLSLSyntax
import Platform

/// A word that names a symbol, in one model. One in a macro's body, or in a shared file, may be several of these.
struct Occurrence {
    /// What is one thing in all the models.
    enum Identity: Hashable {
        case declared(at: Span.Key)
        /// Stages and passes agree on these by name.
        case interface
        case host
    }

    let node: SyntaxNode
    let symbol: Symbol
    let model: SemanticModel
    let identity: Identity

    var token: Token { node.keyToken }
}

extension CodeIndex {
    func occurrences(of name: String) -> [Occurrence] {
        models.flatMap { model -> [Occurrence] in
            let functions = model.symbols.filter { $0.kind == .function && $0.name == name }
            return model.tree.allNodes.compactMap { node -> Occurrence? in
                guard node.text == name, let symbol = model.symbol(of: node), node.keyToken.isSpelt,
                    node.kind != .parameter || node.isNamed
                else { return nil }
                let sameOverload = functions.first { model.partTypes(of: $0) == model.partTypes(of: symbol) }
                let first = (symbol.kind == .function ? sameOverload ?? symbol : symbol).node.keyToken
                let isInterface =
                    symbol.kind == .global && symbol.isQualified(by: "in", "out", "varying", "attribute", "uniform")
                let identity: Occurrence.Identity =
                    !first.isSpelt ? .host : isInterface ? .interface : .declared(at: first.span.key)
                return Occurrence(node: node, symbol: symbol, model: model, identity: identity)
            }
        }
    }

    /// Of all that a word names. One in code that is not compiled is taken for a global's name.
    func occurrences(like word: Token) -> [Occurrence] {
        let all = occurrences(of: word.text)
        var own = all.filter { $0.token.isAt(word) }
        if own.isEmpty, !isCompiled(word), !word.span.file.followsDot(word) {
            own = all.filter { $0.symbol.scope?.kind == .unit }
        }
        let identities = Set(own.map(\.identity))
        return all.filter { identities.contains($0.identity) }
    }

    private func isCompiled(_ word: Token) -> Bool { models.contains { $0.tree.tokens.contains(where: word.isAt) } }

    /// The macro whose parameter a word is.
    private func owner(ofParameter word: Token) -> Macro? {
        macros.first { $0.holds(word) && $0.parameters?.contains { $0.text == word.text } == true }
    }

    func macros(named word: Token) -> [Macro] {
        let named = macros.filter { $0.name.text == word.text }
        return named.isEmpty || occurrences(of: word.text).contains { $0.token.isAt(word) } ? [] : named
    }

    /// A function's body comes before its prototype. For the name in an `#include`, it is the file.
    package func definitions(of word: Token) -> [Span] {
        if word.kind == .string {
            let written = Path.normalized(
                Path.join(Path.folder(of: word.span.file.name), String(word.text.dropFirst().dropLast())))
            let named = files.filter { Path.name(of: $0.name) == Path.name(of: written) }
            return (named.first { Path.normalized($0.name) == written } ?? named.first).map { [Span($0, 0..<0)] } ?? []
        }
        if let parameter = owner(ofParameter: word)?.parameters?.first(where: { $0.text == word.text }) {
            return [parameter.span]
        }
        if case let macros = macros(named: word), !macros.isEmpty { return macros.map(\.name.span) }
        let declarations = occurrences(like: word).filter { $0.node == $0.symbol.node }
        let bodies = declarations.filter { $0.node.kind != .function || $0.node.body != nil }
        let here = bodies.filter { $0.identity == .interface && $0.token.span.file === word.span.file }
        return ([here, bodies].first { !$0.isEmpty } ?? declarations).map(\.token.span).distinct
    }

    /// With its declarations, and with the words like it in branches and macros that are not compiled.
    package func references(to word: Token) -> [Span] {
        if let macro = owner(ofParameter: word) { return macro.tokens.filter { $0.text == word.text }.map(\.span) }
        let spelt = files.flatMap(\.tokens).filter { $0.text == word.text && owner(ofParameter: $0) == nil }
        guard macros(named: word).isEmpty else {
            let others = occurrences(of: word.text)
            return spelt.filter { token in !others.contains { $0.token.isAt(token) } }.map(\.span)
        }
        let found = occurrences(like: word)
        guard let symbol = found.first?.symbol else { return [] }
        let compiled = Set(
            models.flatMap { $0.tree.tokens.filter { $0.text == word.text && $0.isSpelt }.map(\.span.key) })
        let scope = symbol.scope.flatMap { $0.kind == .unit ? nil : $0.wholeSpan }
        let dormant = spelt.filter { token in
            !compiled.contains(token.span.key) && token.span.file.followsDot(token) == (symbol.scope == nil)
                && scope.map { $0.file === token.span.file && $0.range.contains(token.span.range.lowerBound) } != false
        }
        return (found.map(\.token.span) + dormant.map(\.span)).distinct
    }

    /// Throws if the word is not the author's to rename.
    package func checkRenaming(_ word: Token) throws {
        guard word.kind == .word, !definitions(of: word).isEmpty else {
            throw Diagnostic(.refused, "'\(word.text)' is not declared in your files, so it cannot be renamed")
        }
        let found = occurrences(like: word)
        let isEntry =
            found.contains { $0.symbol.kind == .function } && (word.text == "main" || isCalledByHost(word.text))
        if isEntry || (found.contains { $0.identity == .interface } && host.globalNames.contains(word.text)) {
            throw Diagnostic(.refused, "the host knows '\(word.text)' by that name")
        }
    }

    private func isCalledByHost(_ name: String) -> Bool {
        models.contains { $0.tree.nodes(.call).contains { $0.text == name && $0.keyToken.span.file.isHostText } }
    }

    /// Who else may know a name.
    package enum Reach: Sendable {
        /// Only the function or the macro that it is in.
        case local
        /// Any file that is compiled with it.
        case code
        /// Those, and whatever defines macros for the compiler.
        case macro
        /// Those, other shaders, and whatever feeds them.
        case interface
    }

    package func reach(of word: Token) -> Reach {
        if owner(ofParameter: word) != nil { return .local }
        if !macros(named: word).isEmpty { return .macro }
        let found: [Occurrence] = occurrences(like: word)
        if found.contains(where: { $0.identity == .interface }) { return .interface }
        return found.allSatisfy { [.local, .parameter].contains($0.symbol.kind) } ? .local : .code
    }

    /// The words to replace. It throws if any name could come to mean something else.
    package func renaming(_ word: Token, to name: String) throws -> [Span] {
        try checkRenaming(word)
        let tokens = SourceFile(name, name: "").tokens
        guard tokens.count == 1, tokens[0].kind == .word, tokens[0].text == name, !Token.keywords.contains(name),
            GLSLType(builtIn: name) == nil,
            !name.hasPrefix("gl_")
        else { throw Diagnostic(.badValue, "'\(name.prefix(80))' cannot be a name in GLSL") }
        guard name == word.text || !isTaken(name, for: word) else {
            throw Diagnostic(.duplicateName, "'\(name)' already means something where '\(word.text)' is used")
        }
        return references(to: word)
    }

    private func isTaken(_ name: String, for word: Token) -> Bool {
        if macros.contains(where: { $0.name.text == name }) { return true }
        if let macro = owner(ofParameter: word) { return macro.tokens.contains { $0.text == name } }
        guard macros(named: word).isEmpty else { return files.contains { $0.tokens.mentions(name) } }
        return occurrences(like: word).filter { $0.node == $0.symbol.node }.contains { declared in
            let scope = declared.symbol.scope ?? declared.node.parent?.parent
            let others = scope?.descendants.filter { $0.text == name && $0.kind != .member } ?? []
            return others.contains {
                declared.model.symbol(of: $0).map { ($0.scope == nil) == (declared.symbol.scope == nil) } ?? true
            }
        }
    }
}

extension Span {
    struct Key: Hashable {
        let file: String
        let offset: Int
    }

    fileprivate var key: Key { Key(file: file.name, offset: range.lowerBound) }
}

extension [Span] {
    /// Each once, in the order of their files and then of the text.
    fileprivate var distinct: [Span] {
        var seen: Set<Span.Key> = []
        return filter { seen.insert($0.key).inserted }.sorted {
            ($0.file.name, $0.range.lowerBound) < ($1.file.name, $1.range.lowerBound)
        }
    }
}

extension SyntaxNode {
    var wholeSpan: Span? {
        tokens.first.flatMap { first in tokens.last.map { first.siteSpan.extended(over: $0.siteSpan) } }
    }
}

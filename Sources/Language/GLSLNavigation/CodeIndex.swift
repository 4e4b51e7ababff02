// What an editor asks about GLSL: definitions, references, completions and the like, for text that may be broken.
// This target knows no dialect and no protocol.
import Diagnostics
import GLSLSemantics
import GLSLSyntax

/// The shaders of one scene. A file may be in several, as a Common tab is, and with other branches of each `#if`.
package struct CodeIndex: Sendable {
    let models: [SemanticModel]
    let files: [SourceFile]
    let macros: [Macro]
    /// What the host offers, whether or not a shader has it yet.
    let host: SemanticModel

    /// `vocabulary` is the host's declarations, each with a comment after it.
    package init(models: [SemanticModel], files: [SourceFile], vocabulary: String) {
        self.models = models
        self.files = files.sorted { $0.name < $1.name }
        macros = self.files.flatMap(Macro.all)
        host = SemanticModel(SourceFile(vocabulary, name: "", isHostText: true).tokens)
    }

    /// The model in which the code around a byte is, and the token there.
    func scope(in file: SourceFile, at offset: Int) -> (model: SemanticModel, token: Int)? {
        let found = models.compactMap { model -> (model: SemanticModel, token: Int, distance: Int)? in
            let tokens = model.tree.tokens
            if let last = tokens.lastIndex(where: {
                $0.siteSpan.file === file && $0.siteSpan.range.upperBound <= offset
            }) {
                return (model, last + 1, offset - tokens[last].siteSpan.range.upperBound)
            }
            return tokens.firstIndex { $0.siteSpan.file === file }.map { (model, $0, offset) }
        }
        return found.min { $0.distance < $1.distance }.map { ($0.model, $0.token) }
            ?? models.first.map { ($0, $0.tree.tokens.count) }
    }

    /// The code's own, and then those of the host that it has not declared.
    func symbolsInScope(in file: SourceFile, at offset: Int) -> [Symbol] {
        let own = scope(in: file, at: offset).map { $0.model.symbolsInScope(atToken: $0.token) } ?? []
        let shown = own.filter { $0.node.keyToken.isSpelt || !$0.name.hasPrefix(Naming.hostPrefix) }
        let names = Set(shown.map(\.name))
        return shown + host.symbolsInScope(atToken: host.tree.tokens.count).filter { !names.contains($0.name) }
    }
}

/// A `#define`, whether or not its branch is taken.
struct Macro: Sendable {
    /// From its name on.
    let tokens: ArraySlice<Token>
    let line: Span

    var name: Token { tokens[tokens.startIndex] }

    /// Nil if it takes no brackets.
    var parameters: [Token]? {
        guard let bracket = tokens.dropFirst().first, bracket.text == "(", !bracket.followsSpace else { return nil }
        return tokens.dropFirst(2).prefix { $0.text != ")" }.filter { $0.kind == .word }
    }

    func holds(_ token: Token) -> Bool {
        token.span.file === line.file && line.range.contains(token.span.range.lowerBound)
    }

    static func all(in file: SourceFile) -> [Macro] {
        file.tokens.lines.filter { $0.count > 2 && $0.prefix(2).map(\.text) == ["#", "define"] }.map { line in
            Macro(tokens: Array(line.dropFirst(2))[...], line: line.first!.span.extended(over: line.last!.span))
        }
    }
}

extension Token {
    /// Whether the author's file has this very word there.
    var isSpelt: Bool { !span.file.isHostText && span.file.bytes[span.range].elementsEqual(text.utf8) }

    func isAt(_ other: Token) -> Bool { span.file === other.span.file && span.range == other.span.range }
}

extension SourceFile {
    /// The token that holds a byte, or a word that ends there.
    package func word(at offset: Int) -> Token? {
        let last = tokenCount(before: offset + 1) - 1
        return [last, last - 1].compactMap(token).first {
            ($0.kind == .word || $0.kind == .string) && $0.span.range.upperBound >= offset
        }
    }

    func followsDot(_ word: Token) -> Bool { token(tokenCount(before: word.span.range.lowerBound) - 1)?.text == "." }
}

extension Symbol {
    /// A constant's value is shown unless it has this many tokens, as a table does, which would crowd out the rest.
    private static let tokensInLongConstant = 40

    /// As it is declared, without a body or a variable's initialiser.
    var declaration: String {
        switch node.kind {
        case .function:
            node.tokens.prefix(
                (node.body?.tokenRange.lowerBound ?? node.tokenRange.upperBound - 1) - node.tokenRange.lowerBound
            ).spelled
        case .parameter: node.tokens.spelled
        case .declarator:
            ((node.parent?.qualifiers.map(\.tokens.spelled) ?? []) + ["\(type.element)", declarator]).joined(
                separator: " ")
        default: "struct " + name
        }
    }

    private var declarator: String {
        let isShort = isQualified(by: "const") && node.tokens.count < Self.tokensInLongConstant
        return isShort ? node.tokens.spelled : name + node.children(.arraySize).map(\.tokens.spelled).joined()
    }

    /// The comment after it, or else those above it.
    var comment: String {
        if node.kind == .declarator || node.keyToken.span.file.isHostText, let after = node.trailingComment {
            return after.text.trimmed
        }
        guard node.kind != .parameter, let start = node.tokens.first?.siteSpan else { return "" }
        return start.file.comments(above: start.range.lowerBound).map { $0.text.drop { "/*!".contains($0) }.trimmed }
            .joined(separator: "\n")
    }
}

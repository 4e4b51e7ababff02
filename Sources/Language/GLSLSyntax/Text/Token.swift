import Diagnostics

package struct Token: Sendable {
    package enum Kind: UInt8, Sendable { case word, number, symbol, string }

    package var text: String
    /// Where it is spelt, which for a token from a macro's body is in that macro's definition.
    package var span: Span
    /// The use of a macro whose body it comes from. An argument keeps what it had at the call.
    package var expansion: MacroExpansion?
    package var kind: Kind
    package var startsLine = false
    package var followsSpace = true
    /// A macro's name met inside its own expansion, which is never expanded again.
    var isSpent = false
    /// Made by a rewrite.
    var isSynthetic = false

    init(_ lexeme: Lexeme, in file: SourceFile) {
        text = lexeme.text
        kind = lexeme.kind
        span = Span(file, lexeme.range)
        startsLine = lexeme.startsLine
        followsSpace = lexeme.followsSpace
    }

    package var isAuthors: Bool { !isSynthetic && !span.file.isHostText }

    /// Its value, if it is a decimal, octal or hexadecimal whole number.
    package var integer: Int? {
        let digits = text.lowercased().prefix { $0 != "u" }
        if digits.hasPrefix("0x") { return Int(digits.dropFirst(2), radix: 16) }
        return Int(digits, radix: digits.hasPrefix("0") ? 8 : 10)
    }

    /// What stands for it in the author's code: itself, or the outermost macro call that led to it.
    package var siteSpan: Span { expansion?.outermostCall ?? span }

    package var place: SourcePlace {
        var place = siteSpan.place
        place.macros = expansion?.uses(spelling: span) ?? []
        return place
    }

    /// Other text that is blamed on the same place.
    package func replaced(by text: String) -> [Token] {
        var lexer = Lexer(Array(text.utf8))
        lexer.run()
        return lexer.lexemes.map { lexeme in
            var token = self
            token.text = lexeme.text
            token.kind = lexeme.kind
            token.startsLine = false
            token.followsSpace = true
            token.isSpent = false
            token.isSynthetic = true
            return token
        }
    }
}

/// One use of a macro.
package final class MacroExpansion: Sendable {
    private static let deepest = 32

    package let name: String
    /// The macro's name and arguments, where they are spelt.
    package let call: Span
    /// The use of another macro, from whose body the call comes. The middle of a very long chain is left out.
    package let parent: MacroExpansion?
    package let outermostCall: Span
    private let depth: Int

    /// `last` is the call's closing bracket, or its name again.
    init(name: Token, last: Token) {
        self.name = name.text
        call = last.expansion === name.expansion ? name.span.extended(over: last.span) : name.span
        outermostCall = name.siteSpan.extended(over: last.siteSpan)
        parent = name.expansion?.depth == Self.deepest ? name.expansion?.parent : name.expansion
        depth = (parent?.depth ?? 0) + 1
    }

    /// From the outermost in, each with the part of its body that leads to `spelling`. An importer's own are left out.
    func uses(spelling: Span) -> [SourcePlace.MacroUse] {
        let outer = parent?.uses(spelling: call) ?? []
        return spelling.file.isHostText ? outer : outer + [SourcePlace.MacroUse(name: name, place: spelling.place)]
    }
}

extension [Token] {
    /// The text at an index, or nothing beyond either end.
    package subscript(text index: Int) -> String { index >= 0 && index < count ? self[index].text : "" }

    package func mentions(_ word: String) -> Bool { contains { $0.text == word } }
}

extension Sequence<Token> {
    /// With a space wherever the author had one.
    package var spelled: String { map { ($0.followsSpace ? " " : "") + $0.text }.joined().trimmed }
}

extension Token {
    /// The uses of macros that led to it, from the innermost out.
    package var expansions: [MacroExpansion] { expansion.map { Array(sequence(first: $0, next: \.parent)) } ?? [] }
}

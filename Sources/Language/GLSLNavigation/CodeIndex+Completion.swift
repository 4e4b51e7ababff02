import Diagnostics
import GLSLSemantics
import GLSLSyntax

package struct Completion {
    package enum Kind { case local, global, member, function, structure, macro, keyword }

    package let name: String
    package let kind: Kind
    package var detail: String?
    package var text: String?
    /// The author's own names come before the language's.
    package var isBuiltIn = false
}

extension CodeIndex {
    /// For a byte of `text`, which is `file` or a later version of it.
    package func completions(at offset: Int, of text: [UInt8], indexedAs file: SourceFile) -> [Completion] {
        let change = TextChange(from: file.bytes, to: text)
        let before = change.oldOffset(of: offset)
        let lineStart = text[..<offset].lastIndex { $0 == 10 || $0 == 13 }.map { $0 + 1 } ?? 0
        let line = SourceFile(String(decoding: text[lineStart..<offset], as: UTF8.self), name: "")
        let isInComment =
            line.allComments.contains { !$0.isBlock || !$0.span.text.hasSuffix("*/") }
            || file.allComments.contains { $0.isBlock && $0.span.range.dropFirst().contains(before) }
        guard !isInComment else { return [] }
        var tokens = line.tokens
        if tokens.last?.kind == .word, tokens.last?.span.range.upperBound == line.bytes.count { tokens.removeLast() }
        if tokens.last?.kind == .number, tokens.last?.span.range.upperBound == line.bytes.count { return [] }
        if tokens.map(\.text) == ["#"] { return Self.directives }
        let symbols = symbolsInScope(in: file, at: before)
        if tokens.last?.text == "." { return members(of: Self.operand(ending: tokens.dropLast()), among: symbols) }
        var seen: Set<String> = []
        let all =
            symbols.reversed().map(completion)
            + macros.map {
                Completion(name: $0.name.text, kind: .macro, detail: String($0.line.text.onOneLine.prefix(80)))
            }
        return (all + Self.builtIns).filter { seen.insert($0.name).inserted }
    }

    private func completion(for symbol: Symbol) -> Completion {
        let kinds: [Symbol.Kind: Completion.Kind] = [
            .local: .local, .parameter: .local, .function: .function, .structure: .structure,
        ]
        let offered = symbol.node.keyToken.isSpelt ? nil : host.symbols.first { $0.name == symbol.name }
        return Completion(
            name: symbol.name, kind: kinds[symbol.kind] ?? .global, detail: symbol.declaration, text: offered?.comment)
    }

    /// The expression that a dot after these tokens would apply to.
    private static func operand(ending tokens: ArraySlice<Token>) -> [Token] {
        var depth = 0
        var next: Token?
        return tokens.reversed().prefix { token in
            defer { next = token }
            if depth > 0 || token.text == ")" || token.text == "]" {
                guard depth > 0 || next == nil || next?.text == "." || next?.text == "[" else { return false }
                depth += token.text == ")" || token.text == "]" ? 1 : token.text == "(" || token.text == "[" ? -1 : 0
                return true
            }
            return token.text == "."
                || (token.kind == .word && next?.kind != .word && !Token.keywords.contains(token.text))
        }.reversed()
    }

    /// The operand is typed in a small shader that declares only what it names.
    private func members(of operand: [Token], among symbols: [Symbol]) -> [Completion] {
        var preprocessor = Preprocessor(files: SourceFiles())
        let usesMacro = operand.contains { word in macros.contains { $0.name.text == word.text } }
        preprocessor.run(
            SourceFile((usesMacro ? macros.map { $0.line.text + "\n" }.joined() : "") + operand.spelled, name: ""))
        let words = Set(preprocessor.output.map(\.text))
        let named = symbols.filter { words.contains($0.name) }
        let structures = symbols.filter { $0.kind == .structure }.map(\.node)
        let blocks = named.compactMap { $0.node.parent?.typeSpecifier }.filter { $0.kind == .interfaceBlock }
        let declarations = named.filter { $0.kind != .structure }.map { symbol -> String in
            symbol.kind == .function ? symbol.declaration + ";" : "\(symbol.type) \(symbol.name);"
        }
        let text = (structures + blocks).map(\.structureText).joined() + declarations.joined()
        let model = SemanticModel(SourceFile(text + "void main() { \(preprocessor.output.spelled); }", name: "").tokens)
        switch model.tree.nodes(.expressionStatement).last?.value.map(model.type) {
        case .structure(let id, _):
            return model.symbols[id].parts.map { model.symbols[$0] }.map {
                Completion(name: $0.name, kind: .member, detail: $0.declaration)
            }
        case .value(let type) where type.columns == 1: return Self.swizzles(of: type)
        case .array, .value: return [Completion(name: "length", kind: .function, detail: "int length()")]
        default: return []
        }
    }

    /// Each component, each run of them in order, and for positions every order.
    private static func swizzles(of type: ValueType) -> [Completion] {
        let positions = "xyzw".prefix(type.rows).map(String.init)
        var names = positions
        for length in 1..<min(type.rows, 3) {
            names += names.filter { $0.count == length }.flatMap { head in
                positions.filter { !head.contains($0) }.map { head + $0 }
            }
        }
        for letters in ["xyzw", "rgba", "stpq"].map({ $0.prefix(type.rows) }) {
            names += letters.map(String.init) + letters.indices.map { String(letters[...$0]) }
        }
        return names.uniqued.map {
            Completion(name: $0, kind: .member, detail: "\(ValueType(type.scalar, rows: $0.count))")
        }
    }

    private static let directives = [
        "define", "undef", "include", "if", "ifdef", "ifndef", "elif", "else", "endif", "version", "extension",
    ].map {
        Completion(name: $0, kind: .keyword)
    }

    private static let builtIns: [Completion] = {
        let vectors = ["", "i", "u", "b", "d"].flatMap { prefix in (2...4).map { "\(prefix)vec\($0)" } }
        let types =
            vectors + [
                "void", "float", "int", "uint", "bool", "double", "mat2", "mat3", "mat4", "sampler2D", "sampler3D",
                "samplerCube", "image2D",
            ]
        let named =
            (BuiltIn.allCases.map(\.rawValue).sorted() + BuiltInVariables.names.sorted() + ["texture2D", "textureCube"])
            .map { name in
                let form = BuiltIn(named: name)?.overloads.first.map {
                    BuiltInManual.description(of: name, as: $0).code
                }
                let detail = form ?? BuiltInVariables.type(of: name)?.description
                return Completion(
                    name: name, kind: form == nil ? .global : .function, detail: detail,
                    text: BuiltInManual.summary(of: name), isBuiltIn: true)
            }
        return named + (types + Token.keywords.sorted()).map { Completion(name: $0, kind: .keyword, isBuiltIn: true) }
    }()
}

extension SyntaxNode {
    /// A structure or an interface block, as a structure.
    fileprivate var structureText: String {
        "struct \(text) { \(children(.declaration).map(\.tokens.spelled).joined()) };"
    }
}

/// The stretch in which two versions of a text differ.
package struct TextChange {
    private let old: ArraySlice<UInt8>
    private let new: ArraySlice<UInt8>

    package init(from old: [UInt8], to new: [UInt8]) {
        let shorter = min(old.count, new.count)
        var (head, tail) = (0, 0)
        while head < shorter, old[head] == new[head] { head += 1 }
        while head + tail < shorter, old[old.count - 1 - tail] == new[new.count - 1 - tail] { tail += 1 }
        self.old = old[head..<old.count - tail]
        self.new = new[head..<new.count - tail]
    }

    /// If so, the names in scope are much as they were, as they are while a word is being typed.
    package var isWithinStatement: Bool { ![old, new].joined().contains(where: ";{}#".utf8.contains) }

    func oldOffset(of offset: Int) -> Int {
        offset <= new.endIndex ? min(offset, new.startIndex) : offset - new.endIndex + old.endIndex
    }
}

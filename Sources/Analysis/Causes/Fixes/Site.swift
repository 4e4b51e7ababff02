import SceneModel

/// A node that is to be edited, where its author spelt it: in the code itself, or in the body of a macro.
struct Site {
    /// Longer advice would not fit on a line of a terminal.
    private static let longestAdvice = 100

    let node: SyntaxNode
    let model: SemanticModel
    let context: FixContext
    let span: Span

    init?(_ node: SyntaxNode, in model: SemanticModel, context: FixContext) {
        guard let span = node.spelling(beside: node.keyToken) else { return nil }
        self.node = node
        self.model = model
        self.context = context
        self.span = span
    }

    var constants: Constants { model.constants }
    var builtIn: BuiltIn? { model.builtIn(calledBy: node) }
    var type: ValueType? { type(of: node) }
    /// Those inside the node.
    var comments: [Comment] { span.file.allComments.filter { span.range.contains($0.span.range.lowerBound) } }
    func type(of part: SyntaxNode?) -> ValueType? { part.flatMap { model.type(of: $0).value } }
    func site(_ other: SyntaxNode?) -> Site? { other.flatMap { Site($0, in: model, context: context) } }
    func span(of part: SyntaxNode?) -> Span? { part?.spelling(beside: node.keyToken) }
    func text(of part: SyntaxNode?) -> String? { span(of: part)?.text }

    /// In brackets, unless it binds as tightly as a name does. A macro's argument may be any expression.
    func operand(_ part: SyntaxNode?, ofSum isOfSum: Bool = false) -> String? {
        guard let part, let text = text(of: part) else { return nil }
        let fitsSum =
            isOfSum && (part.binaryOperator?.isArithmetic == true || [.negate, .plus].contains(part.operator))
        let isLoose = [.binary, .conditional, .assignment, .prefix].contains(part.kind) && !fitsSum
        let isArgument = node.keyToken.expansion != nil && part.keyToken.expansion !== node.keyToken.expansion
        return isLoose || isArgument ? "(\(text))" : text
    }

    /// Whether a part may be evaluated twice, or not at all. In a macro's body that must hold wherever the macro is used.
    func canRepeat(_ part: SyntaxNode) -> Bool {
        guard model.sideEffects.isPure(part) else { return false }
        guard node.keyToken.expansion != nil else { return true }
        let key: Span = node.keyToken.span
        return context.sources.allSatisfy { source in
            let uses = source.tree.nodes(node.kind).filter {
                $0.keyToken.span.range == key.range && $0.keyToken.span.file.name == key.file.name
            }
            return uses.flatMap(\.children).allSatisfy(source.model.sideEffects.isPure)
        }
    }

    /// In a template, `$0` is the text of the first child, and `#0` the same as an operand.
    private func filled(_ template: String, from parts: [SyntaxNode]) -> String? {
        var result = ""
        var used: [Int] = []
        var rest = template[...]
        while let next = rest.popFirst() {
            guard next == "$" || next == "#", let index = rest.popFirst()?.wholeNumberValue else {
                result.append(next)
                continue
            }
            let startsSum = result.isEmpty && (rest.hasPrefix(" + ") || rest.hasPrefix(" - "))
            guard index < parts.count,
                let text = next == "$" ? text(of: parts[index]) : operand(parts[index], ofSum: startsSum)
            else {
                return nil
            }
            if used.contains(index), !canRepeat(parts[index]) { return nil }
            used.append(index)
            result += text
        }
        return result
    }

    /// Rewrites some of the node's children, in each of whose templates `$0` is that child.
    func changing(_ templates: [Int: String], effect: Fix.Effect = .local) -> Fix? {
        let edits = templates.sorted { $0.key < $1.key }.map { index, template -> TextEdit? in
            guard let part = node.argument(index), let span = span(of: part) else { return nil }
            return filled(template, from: [part]).map { TextEdit(span, $0) }
        }
        return advised(Fix(edits, effect: effect))
    }

    /// Rewrites the whole node. Nil if that would lose a comment.
    func replacing(with template: String, from parts: [SyntaxNode]? = nil, effect: Fix.Effect = .local) -> Fix? {
        guard let text = filled(template, from: parts ?? node.children) else { return nil }
        guard comments.allSatisfy({ text.contains($0.span.text) }) else { return nil }
        return advised(Fix([TextEdit(span, text)], effect: effect))
    }

    func renaming(to name: String) -> TextEdit { TextEdit(node.keyToken.span, name) }

    /// Text on each side of a part, where the code that uses it is spelt.
    func surrounding(_ part: SyntaxNode, _ before: String, _ after: String, beside user: SyntaxNode? = nil)
        -> [TextEdit?]
    {
        let user = user ?? (part.kind.isStatement ? part : part.parent ?? part)
        guard let span = part.spelling(beside: user.keyToken) else { return [nil] }
        return [TextEdit(span.start, before), TextEdit(span.end, after)].filter { !$0.text.isEmpty }.map(Optional.some)
    }

    /// The same changes to the author's text. What is taken out takes one of the gaps beside it along.
    func textEdits(_ edits: [SyntaxEdit]) -> [TextEdit?] {
        edits.flatMap { edit -> [TextEdit?] in
            switch edit {
            case .wrap(let part, let before, let after): return surrounding(part, before, after, beside: node)
            case .replace(let tokens, let text):
                guard let range = node.tree.spelling(of: tokens, beside: node.keyToken)?.range else { return [nil] }
                let blank = UInt8(ascii: " ")
                let takesNext = text.isEmpty && span.file.bytes.dropFirst(range.upperBound).first == blank
                let takesLast =
                    (text.isEmpty || text == ",") && !takesNext && span.file.bytes[..<range.lowerBound].last == blank
                let widened = range.lowerBound - (takesLast ? 1 : 0)..<range.upperBound + (takesNext ? 1 : 0)
                return [TextEdit(Span(span.file, widened), text)]
            }
        }
    }

    /// Puts statements before one that stands in a block, on a line of their own if that one has its own.
    func inserting(_ statements: String, before statement: SyntaxNode) -> TextEdit? {
        guard let start = span(of: statement)?.range.lowerBound else { return nil }
        let indentation = node.keyToken.expansion == nil ? span.file.indentation(at: start) : nil
        return TextEdit(span.file.gap(at: start), statements + (indentation.map { span.file.newline + $0 } ?? " "))
    }

    /// Puts statements first in the body of a function, other than those that an importer has put there.
    func insertingFirst(_ statements: String, in function: SyntaxNode?) -> TextEdit? {
        guard let body = function?.body, let site = site(body) else { return nil }
        if let first = body.children.first(where: { $0.tokens.contains(where: \.isAuthors) }) {
            return site.inserting(statements, before: first)
        }
        return TextEdit(site.span.file.gap(at: body.keyToken.span.range.upperBound), " \(statements) ")
    }

    func advised(_ fix: Fix?) -> Fix? {
        guard var fix else { return nil }
        var bytes = Array(span.file.bytes[span.range])
        for edit in fix.edits.reversed() {
            let range = edit.span.range
            guard range.lowerBound >= span.range.lowerBound, range.upperBound <= span.range.upperBound else {
                return nil
            }
            let start = range.lowerBound - span.range.lowerBound
            bytes.replaceSubrange(start..<start + range.count, with: edit.text.utf8)
        }
        let text = String(decoding: bytes, as: UTF8.self)
        if text.onOneLine.count <= Self.longestAdvice, !text.contains("//") { fix.advice = "write `\(text.onOneLine)`" }
        return fix
    }
}

extension SemanticModel {
    /// The author's `main`, or the function that a host's calls.
    var authorsEntryPoint: SyntaxNode? {
        let called = (tree.main?.descendants ?? []).flatMap(callGraph.definitions(calledBy:))
        return ([tree.main].compactMap(\.self) + called).first { !$0.keyToken.span.file.isHostText }
    }
}

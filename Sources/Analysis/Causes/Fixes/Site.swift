import SceneModel

/// A node that is to be edited, where its author spelt it: in the code itself, or in the body of a macro.
struct Site {
    /// Longer advice would not fit on a line of a terminal.
    private static let longestAdvice = 100

    let node: SyntaxNode
    let model: SemanticModel
    let context: FixContext
    let span: Span

    /// Nil unless the node has a stretch of text to itself.
    init?(_ node: SyntaxNode, in model: SemanticModel, context: FixContext) {
        guard let span = node.spelling(beside: node.keyToken) else { return nil }
        self.node = node
        self.model = model
        self.context = context
        self.span = span
        guard standsAlone else { return nil }
    }

    var constants: Constants { model.constants }
    var builtIn: BuiltIn? { model.builtIn(calledBy: node) }
    var type: ValueType? { type(of: node) }
    /// Those inside the node.
    var comments: [Comment] { span.file.allComments.filter { span.range.contains($0.span.range.lowerBound) } }
    func type(of part: SyntaxNode?) -> ValueType? { part.flatMap { model.type(of: $0).value } }
    func site(_ other: SyntaxNode?) -> Site? { other.flatMap { Site($0, in: model, context: context) } }

    /// Nil for an expression that is only part of what a macro stands for.
    func span(of part: SyntaxNode?) -> Span? {
        guard let part, !part.kind.isExpression || part.tree.isSpeltAlone(part.tokenRange, beside: node.keyToken) else {
            return nil
        }
        return part.spelling(beside: node.keyToken)
    }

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
    func changing(_ templates: [Int: String], kind: Fix.Kind = .exact) -> Fix? {
        let edits = templates.sorted { $0.key < $1.key }.flatMap { index, template -> [TextEdit?] in
            guard let part = node.argument(index), let span = span(of: part) else { return [nil] }
            return self.edits(putting: template, from: [part], at: span)
        }
        return checked(Fix(edits, kind: kind), writing: Array(templates.values))
    }

    /// Rewrites the whole node.
    func replacing(with template: String, from parts: [SyntaxNode]? = nil, kind: Fix.Kind = .exact) -> Fix? {
        checked(Fix(edits(putting: template, from: parts ?? node.children, at: span), kind: kind), writing: [template])
    }

    /// Code that the template only wraps stays as it is, so that other fixes can edit it. No comment or directive is lost.
    private func edits(putting template: String, from parts: [SyntaxNode], at span: Span) -> [TextEdit?] {
        let sides = template.split(separator: "$0", omittingEmptySubsequences: false).map(String.init)
        if parts.count == 1, sides.count == 2, !template.contains("#"), self.span(of: parts[0])?.range == span.range {
            return TextEdit.around(span, sides[0], sides[1])
        }
        let inside: [Comment] = comments.filter { span.range.contains($0.span.range.lowerBound) }
        guard let text = filled(template, from: parts), inside.allSatisfy({ text.contains($0.span.text) }),
            !layout.hasDirective(in: span.range)
        else { return [nil] }
        return [TextEdit(span, text)]
    }

    /// With its advice, or blocked if a function that the templates call means something else here.
    private func checked(_ fix: Fix?, writing templates: [String]) -> Fix? {
        let words = templates.flatMap { $0.split { !$0.isLetter && !$0.isNumber } }.map(String.init)
        guard fix != nil, let word = words.first(where: context.redefinedBuiltIns.contains) else { return advised(fix) }
        return Fix(blockedBy: Self.obstacle(redefining: word))
    }

    static func obstacle(redefining name: String) -> String { "the edit needs \(name)(), which this shader redefines" }

    func renaming(to name: String) -> TextEdit { TextEdit(node.keyToken.span, name) }

    /// Text on each side of a part, where the code that uses it is spelt.
    func surrounding(_ part: SyntaxNode, _ before: String, _ after: String, beside user: SyntaxNode? = nil)
        -> [TextEdit?]
    {
        let user = user ?? (part.kind.isStatement ? part : part.parent ?? part)
        guard let span = part.spelling(beside: user.keyToken), context.layout(of: span.file).isBalanced(span.range),
            !part.kind.isExpression || part.tree.isSpeltAlone(part.tokenRange, beside: user.keyToken)
        else { return [nil] }
        return TextEdit.around(span, before, after)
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
        let file: SourceFile = site.span.file
        let brace: Int = body.keyToken.span.range.upperBound
        guard let first = body.children.first(where: { $0.tokens.contains(where: \.isAuthors) }) else {
            return TextEdit(file.gap(at: brace), " \(statements) ")
        }
        // The first statement may lie in a branch, or in another file.
        guard let start = site.span(of: first)?.range.lowerBound, brace <= start,
            !site.layout.hasDirective(in: brace..<start)
        else { return TextEdit(file.gap(at: brace), " " + statements) }
        return site.inserting(statements, before: first)
    }

    func advised(_ fix: Fix?) -> Fix? {
        guard var fix else { return nil }
        var bytes = Array(span.file.bytes[span.range])
        for edit in fix.edits.sorted(by: { $0.span.range.lowerBound > $1.span.range.lowerBound }) {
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

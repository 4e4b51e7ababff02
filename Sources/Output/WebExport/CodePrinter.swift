import Diagnostics
import SceneModel

/// Lays a tree out as a person would: a statement to a line, indented, with its author's comments and line breaks.
struct CodePrinter {
    private let tree: SyntaxTree
    private let owners: [Int]
    private let dropped: [Span]
    /// For each file, the comments that are yet to be printed.
    private var comments: [ObjectIdentifier: ArraySlice<Comment>] = [:]
    private var lines: [String] = []
    private var line = ""
    private var depth = 0
    /// Of the last token that has a line in the author's text.
    private var previous: Span?

    static func text(of tree: SyntaxTree, withoutCommentsIn dropped: [Span]) -> String {
        var printer = CodePrinter(tree: tree, owners: tree.owners(), dropped: dropped)
        for index in tree.tokens.indices { printer.add(token: index) }
        printer.endLine()
        return printer.lines.joined(separator: "\n") + "\n"
    }

    private mutating func endLine() {
        if !line.trimmed.isEmpty { lines.append(line) }
        line = ""
    }

    private mutating func skipLine() {
        endLine()
        if lines.last?.isEmpty == false { lines.append("") }
    }

    private mutating func write(_ text: String, indent: Int, afterSpace: Bool) {
        line += (line.isEmpty ? String(repeating: "    ", count: min(indent, 24)) : afterSpace ? " " : "") + text
    }

    private mutating func add(token index: Int) {
        let token = tree.tokens[index]
        let owner = tree[owners[index]]
        let isBrace = owner.kind == .block || owner.kind == .structure || owner.kind == .interfaceBlock
        let closes = isBrace && token.text == "}"
        let item = owner.lineage.prefix { $0.tokenRange.lowerBound == index }.first {
            [.unit, .block, .structure, .interfaceBlock].contains($0.parent?.kind)
        }
        let span = token.siteSpan
        let isOnNewLine =
            !span.file.isHostText
            && previous.map { $0.file === span.file && span.line > $0.place.extent?.endLine ?? $0.line } == true
        let leading = span.file.isHostText ? [] : takeComments(before: span)
        let isFunction = item?.kind == .function || (item?.parent?.kind == .unit && tree.tokens[text: index - 1] == "}")
        if isFunction || (item?.parent?.kind == .unit && !leading.isEmpty) { skipLine() }
        for comment in leading {
            endLine()
            write(comment, indent: depth, afterSpace: false)
            endLine()
        }
        if closes { depth -= 1 }
        let isInStatement = item == nil && !closes && token.text != "else"
        let startsLine = item != nil || closes || (token.text == "else" && tree.tokens[text: index - 1] != "}")
        if startsLine || (isOnNewLine && isInStatement && token.text != "{") { endLine() }
        write(
            token.text, indent: depth + (isInStatement ? 1 : 0),
            afterSpace: tree.wantsSpace(before: index, owners: owners))
        if isBrace, token.text == "{" { depth += 1 }
        if !span.file.isHostText { previous = span }
    }

    /// One that ends the line of the last token is printed there. The others are returned.
    private mutating func takeComments(before span: Span) -> [String] {
        let key = ObjectIdentifier(span.file)
        var waiting = comments[key] ?? ArraySlice(span.file.allComments)
        var leading: [String] = []
        while let comment = waiting.first, comment.span.range.lowerBound < span.range.lowerBound {
            waiting.removeFirst()
            let start = comment.span.range.lowerBound
            guard !dropped.contains(where: { $0.file === span.file && $0.range.contains(start) }) else { continue }
            // A backslash at the end of a line would take the next into the comment.
            let parts = comment.span.text.withUnixLineEndings.lines.map {
                String($0).replacing("\\", with: "⧵").replacing("\t", with: "    ").printable
            }
            let text = parts.joined(separator: comment.isBlock ? "\n" : "\n// ")
            guard previous?.file === span.file, previous?.line == comment.span.line, !line.isEmpty else {
                leading.append(text)
                continue
            }
            line += " " + text
            if !comment.isBlock { endLine() }
        }
        comments[key] = waiting
        return leading
    }
}

import SceneModel

/// The functions that a fix adds to a file. One that an earlier fix added is used again.
struct Helpers {
    private let site: Site
    private var lines: [String] = []
    /// The end of the last function that is used again. New ones may call it, so they come after it.
    private var earliest: Int?

    init(at site: Site) { self.site = site }

    /// Returns the function's name, which has a number if `base` is taken. `body` has a line for each statement.
    mutating func add(_ base: String, _ result: String, _ parameters: String, _ body: String, comment: String = "")
        -> String
    {
        let types = parameters.split(separator: ",").map { String($0.split(separator: " ")[0]) }
        let newline = site.span.file.newline
        let statements = body.split(separator: "\n").map { newline + "    " + $0 }.joined()
        return add(base, parameterTypes: types, comment: comment) { name in
            let heading = "\(result) \(name)(\(parameters))"
            return heading.count + body.count < 100 && !body.contains("\n")
                ? "\(heading) { \(body) }" : "\(heading) {\(statements)\(newline)}"
        }
    }

    mutating func addVariable(_ base: String, _ type: String, _ value: String, comment: String) -> String {
        add(base, parameterTypes: [], comment: comment) { "\(type) \($0) = \(value);" }
    }

    private mutating func add(_ base: String, parameterTypes: [String], comment: String, definition: (String) -> String)
        -> String
    {
        let file = site.span.file
        let sharing = site.context.sources.filter { $0.tree.tokens.contains { $0.span.file.name == file.name } }
        var name = base
        for number in 2... {
            let text = definition(name)
            if lines.contains(text) { break }
            if let known = earlierDefinition(of: name, reading: text) {
                if known.file === file { earliest = max(earliest ?? 0, known.range.upperBound) }
                break
            }
            if !sharing.contains(where: { Self.declares(name, parameterTypes, in: $0.model) }) {
                lines += (comment.isEmpty ? [] : ["// " + comment]) + [text]
                break
            }
            name = "\(base)\(base.last?.isNumber == true ? "_" : "")\(number)"
        }
        return name
    }

    /// Other passes may use a macro, so it counts only on what its own file defines.
    private func earlierDefinition(of name: String, reading text: String) -> Span? {
        let symbols = site.model.symbols.filter { $0.name == name && $0.node.key < site.node.key }
        let spans = symbols.compactMap {
            ($0.kind == .function ? $0.node : $0.node.parent)?.spelling(beside: $0.node.keyToken)
        }
        return spans.first {
            $0.text.onOneLine == text.onOneLine && ($0.file === site.span.file || site.node.keyToken.expansion == nil)
        }
    }

    /// The fix, with the new functions. It is then too long for advice.
    func added(to fix: Fix?) -> Fix? {
        guard var fix else { return nil }
        fix.advice = nil
        guard !lines.isEmpty else { return fix }
        let file = site.span.file
        let text = lines.joined(separator: file.newline)
        let start = earliest ?? firstPlace
        let isOwnLine = file.indentation(at: start) != nil
        let padded =
            earliest != nil ? file.newline + text : (isOwnLine ? "" : file.newline) + text + file.newline + file.newline
        fix.edits.insert(TextEdit(Span(file, start..<start), padded), at: 0)
        return fix
    }

    private static func declares(_ name: String, _ types: [String], in model: SemanticModel) -> Bool {
        model.symbols.contains { symbol in
            guard symbol.name == name else { return false }
            return symbol.kind != .function || symbol.parts.map { model.symbols[$0].type.description } == types
        }
    }

    /// Before the file's first function or the site's own line, whichever is first, with the comments above that.
    private var firstPlace: Int {
        let file = site.span.file
        let tokens = file.tokens
        let items = site.model.tree.root.children.filter { $0.kind == .function || $0.subtree.contains(site.node.id) }
        let starts = items.compactMap { $0.tokens.first?.siteSpan }.filter { $0.file === file }.map(\.range.lowerBound)
        let ownLine = tokens.last { $0.startsLine && $0.span.range.lowerBound <= site.span.range.lowerBound }
        var start = starts.min() ?? ownLine?.span.range.lowerBound ?? 0
        // A comment that opens the file must stay first, and with the function below it if that can be.
        if start == tokens[0].span.range.lowerBound, file.line(at: start) > 1, site.node.keyToken.expansion == nil,
            file.bytes(ofLine: file.line(at: start) - 1)?.starts(with: "//".utf8) == true,
            let second = starts.dropFirst().first, second <= site.span.range.lowerBound
        {
            start = second
        }
        let around = Self.openConditions(at: site.span.range.lowerBound, in: tokens)
        if site.node.keyToken.expansion == nil || starts.isEmpty {
            start = Self.openConditions(at: start, in: tokens).first { !around.contains($0) } ?? start
        } else {
            start = Self.openConditions(at: start, in: tokens).first ?? start
        }
        for comment in file.allComments.reversed() where comment.span.range.upperBound <= start {
            let isAbove = file.line(at: comment.span.range.upperBound) == file.line(at: start) - 1
            guard isAbove, file.indentation(at: comment.span.range.lowerBound) != nil else { break }
            // A comment that opens the file is its header, which some hosts look for there.
            guard comment.span.range.lowerBound > tokens[0].span.range.lowerBound else { break }
            start = comment.span.range.lowerBound
        }
        return start
    }

    /// Where each `#if` around a byte begins.
    private static func openConditions(at offset: Int, in tokens: [Token]) -> [Int] {
        var open: [Int] = []
        for (index, token) in tokens.enumerated()
        where token.span.range.lowerBound < offset && token.startsLine && token.text == "#" {
            if tokens[text: index + 1].hasPrefix("if") { open.append(token.span.range.lowerBound) }
            if tokens[text: index + 1] == "endif" { _ = open.popLast() }
        }
        return open
    }
}

extension Site {
    /// Calls a new function in place of a built-in one, with the same arguments.
    func calling(_ name: String, _ parameters: [String], _ body: String, comment: String, effect: Fix.Effect = .local)
        -> Fix?
    {
        guard let type, parameters.count == node.childCount else { return nil }
        var helpers = Helpers(at: self)
        let list = zip(node.children, parameters).map { "\(model.type(of: $0)) \($1)" }.joined(separator: ", ")
        let function = helpers.add(
            name, type.description, list, body.replacing("$T", with: type.description), comment: comment)
        var fix = helpers.added(to: renaming(to: function))
        fix?.effect = effect
        return fix
    }
}

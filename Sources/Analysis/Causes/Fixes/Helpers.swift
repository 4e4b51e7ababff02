import SceneModel

/// The functions that a fix adds to a file. One that an earlier fix added is used again.
struct Helpers {
    static let library = HelperLibrary(
        [.sizes("fixes/arithmetic"), .samplers("fixes/lookups"), .samplers("fetch")], defining: Arithmetic.fixed.macros)

    private let site: Site
    private var names: [Helper: String] = [:]
    private var lines: [String] = []
    /// The end of the last function that is used again. New ones may call it, so they come after it.
    private var earliest: Int?

    init(at site: Site) { self.site = site }

    /// With all that it needs. Returns its name, which has a number if its own is taken.
    mutating func add(_ helper: Helper) -> String {
        for needed in helper.withDependencies where names[needed] == nil { place(needed) }
        return names[helper] ?? helper.name
    }

    /// Nil if the library has no such overload.
    mutating func add(_ name: String, taking parameters: [GLSLType]) -> String? {
        Self.library.helper(name, taking: parameters).map { add($0) }
    }

    /// One that takes the arguments of a call of a built-in function.
    mutating func add(_ name: String, standingFor call: Site) -> String? {
        call.model.builtInSignature(of: call.node).flatMap { add(name, taking: $0.parameters) }
    }

    mutating func addRounding(of type: ValueType) -> String { add(Self.library["roundedTo", type, ValueType(.int)]) }

    private mutating func place(_ helper: Helper) {
        let file = site.span.file
        let sharing = site.context.sources.filter { $0.tree.tokens.contains { $0.span.file.name == file.name } }
        for number in 1... {
            let name = helper.name + (number == 1 ? "" : "\(helper.name.last?.isNumber == true ? "_" : "")\(number)")
            names[helper] = name
            let text = helper.lines { names[$0] ?? $0.name }.joined(separator: file.newline)
            if let known = earlierDefinition(of: name, reading: text) {
                if known.file === file { earliest = max(earliest ?? 0, known.range.upperBound) }
                return
            }
            guard sharing.contains(where: { helper.isDeclared(in: $0.model, as: name) }) else {
                return lines += [helper.comment, text].compactMap(\.self)
            }
        }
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
        fix.edits.insert(TextEdit(file.gap(at: start), padded), at: 0)
        return fix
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
    func calling(_ name: String) -> Fix? {
        var helpers = Helpers(at: self)
        let function = helpers.add(name, standingFor: self)
        return helpers.added(to: Fix([function.map(renaming)]))
    }
}

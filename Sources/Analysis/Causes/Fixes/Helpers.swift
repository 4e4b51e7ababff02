import Diagnostics
import SceneModel
import ShaderVM

/// The functions that a fix adds to a file. One that an earlier fix added is used again.
struct Helpers {
    private static let guardFiles: [HelperLibrary.Part] = [
        .sizes("fixes/arithmetic"), .samplers("fixes/lookups"), .samplers("fetch"),
    ]
    private static let pinFiles: [HelperLibrary.Part] = [.sizes("fixes/pinned"), .matrices("fixes/pinned-matrices")]
    private static let guards: [Arithmetic: HelperLibrary] = libraries(of: guardFiles)
    private static let pins: [Arithmetic: HelperLibrary] = libraries(of: pinFiles)
    private static let names: Set<String> = HelperLibrary.names(in: guardFiles + pinFiles + [.sizes("fixes/hashes")])
        .union(["stableHash", "bitHash"])

    private static func libraries(of parts: [HelperLibrary.Part]) -> [Arithmetic: HelperLibrary] {
        Dictionary(
            uniqueKeysWithValues: GPUModel.all.map { ($0.arithmetic, HelperLibrary(parts, defining: $0.macros)) })
    }

    /// Whether a function has the parameters of a helper, and its name, perhaps with a number.
    static func haveWritten(_ function: SyntaxNode?) -> Bool {
        guard let function, case let base = String(function.text.reversed().drop(while: \.isNumber).reversed()),
            names.contains(base)
        else { return false }
        let parameters: [String] = function.children(.parameter).map { String($0.text.prefix { $0 != "_" }) }
        return ([guards, pins].flatMap(\.values) + HashReplacement.libraries).flatMap { $0.overloads(of: base) }
            .contains {
                $0.parameterNames == parameters
            }
    }

    private let site: Site
    private var placed: Set<Helper> = []
    private var definitions: [Definition] = []
    /// One that it calls, and that the author has given another meaning.
    private var redefined: String?

    init(at site: Site) { self.site = site }

    private var context: FixContext { site.context }
    private var file: SourceFile { site.span.file }

    /// With all that it needs. Returns its name, which has a number if its own is taken.
    mutating func add(_ helper: Helper) -> String {
        for needed in helper.withDependencies where placed.insert(needed).inserted { place(needed) }
        return name(of: helper)
    }

    /// Nil if there is no such overload. Where other text may give the site other types, it adds every overload.
    mutating func add(_ name: String, taking parameters: [GLSLType] = []) -> String? {
        guard context.addsHelpers else { return nil }
        let gpu: Arithmetic = context.gpu.arithmetic
        guard
            let helper = Self.guards[gpu]?.helper(name, taking: parameters)
                ?? Self.pins[gpu]?.helper(name, taking: parameters)
        else { return nil }
        for overload in parameters.isEmpty || site.hasFixedTypes ? [] : helper.overloads { _ = add(overload) }
        return add(helper)
    }

    mutating func add(_ name: String, of parameters: ValueType...) -> String? {
        add(name, taking: parameters.map(GLSLType.value))
    }

    /// One that takes the arguments of a call of a built-in function, and perhaps more.
    mutating func add(_ name: String, standingFor call: Site, and more: ValueType...) -> String? {
        call.model.builtInSignature(of: call.node).flatMap {
            add(name, taking: $0.parameters + more.map(GLSLType.value))
        }
    }

    /// The fix, with the new functions. It is then too long for advice.
    func added(to fix: Fix?) -> Fix? {
        guard var fix else { return nil }
        if let redefined { return Fix(blockedBy: Site.obstacle(redefining: redefined)) }
        if !placed.isEmpty { fix.advice = nil }
        fix.definitions += definitions
        return fix
    }

    private func text(of helper: Helper, named own: String) -> String {
        let lines: [String] = helper.lines(
            isHighp: context.mayLackPrecision || context.isES, avoiding: context.macroNames
        ) {
            $0.name == helper.name ? own : name(of: $0)
        }
        return lines.joined(separator: file.newline)
    }

    /// All overloads have one name. Anything that has it already must be one of them, from an earlier fix.
    private func name(of helper: Helper) -> String {
        if let known = context.helperNames[file.name]?[helper.name] { return known }
        let separator: String = helper.name.last?.isNumber == true ? "_" : ""
        var name: String = helper.name
        for number in 2... {
            let known: [Span?] = declarations(of: name)
            if known.isEmpty, !context.isReserved(name, in: file) { break }
            let texts: [String] = known.isEmpty ? [] : helper.overloads.map { text(of: $0, named: name).onOneLine }
            if !known.isEmpty,
                known.allSatisfy({ $0.map { isVisible($0) && texts.contains($0.text.onOneLine) } == true })
            {
                break
            }
            name = helper.name + separator + String(number)
        }
        context.helperNames[file.name, default: [:]][helper.name] = name
        return name
    }

    /// In every pass that reads the file. Nil for one that is not in the author's text.
    private func declarations(of name: String) -> [Span?] {
        context.sources(reading: file).flatMap(\.model.symbols).filter { $0.name == name }.map {
            ($0.kind == .function ? $0.node : $0.node.parent)?.spelling(beside: $0.node.keyToken)
        }
    }

    private func isVisible(_ declaration: Span) -> Bool {
        context.layout(of: declaration.file).branches(at: declaration.range.lowerBound).isEmpty
            && (declaration.file.name == file.name || context.provides(declaration.file, to: file))
    }

    private mutating func place(_ helper: Helper) {
        redefined = redefined ?? helper.builtIns.first(where: context.redefinedBuiltIns.contains)
        let name: String = name(of: helper)
        let text: String = text(of: helper, named: name)
        let known: Span? = declarations(of: name).compactMap(\.self).first { $0.text.onOneLine == text.onOneLine }
        if let known {
            if known.file.name == file.name { definitions.append(Definition(known.end, text: nil)) }
        } else {
            definitions.append(Definition(file.gap(at: firstPlace), text: text, comment: helper.comment))
        }
    }

    /// Before the file's first function or the site's own line, whichever is first, with the comments above that, and
    /// outside every `#if`.
    private var firstPlace: Int {
        let layout: FileLayout = context.layout(of: file)
        let firstToken: Int = layout.tokens[0].span.range.lowerBound
        let items = site.model.tree.root.children.filter { $0.kind == .function || $0.subtree.contains(site.node.id) }
        let starts: [Int] = items.compactMap { $0.tokens.first?.siteSpan }.filter { $0.file === file }.map(
            \.range.lowerBound)
        var start: Int =
            starts.min()
            ?? layout.tokens.last { $0.startsLine && $0.span.range.lowerBound <= site.span.range.lowerBound }?.span
            .range
            .lowerBound ?? 0
        // A branch that did not run may use the macro that is being edited.
        if site.hasUnseenUses, let own = layout.macros.first(where: { $0.range.contains(site.span.range.lowerBound) }) {
            let later: [Int] = layout.branches.map(\.opening).filter { $0 > own.range.lowerBound }
            start = min(start, later.min() ?? start)
        }
        start = layout.branches(at: start).last?.opening ?? start
        for comment in file.allComments.reversed()
        where !context.usesLineNumbers && comment.span.range.upperBound <= start {
            let isAbove = file.line(at: comment.span.range.upperBound) == file.line(at: start) - 1
            // A comment that opens the file is its header, which some hosts look for there.
            guard isAbove, file.indentation(at: comment.span.range.lowerBound) != nil,
                comment.span.range.lowerBound > firstToken
            else { break }
            start = comment.span.range.lowerBound
        }
        return start
    }
}

/// A helper that a fix needs in a file.
struct Definition: Sendable {
    /// Where it should go, or the end of it if it is there already.
    let place: Span
    /// Nil if it is there already.
    let text: String?
    let comment: String?

    init(_ place: Span, text: String?, comment: String? = nil) {
        self.place = place
        self.text = text
        self.comment = comment
    }

    /// One insertion for each file, with each helper once. They come after those that they may call.
    static func edits(adding all: [Definition], in context: FixContext) -> [TextEdit] {
        let byFile: [[Definition]] = Dictionary(grouping: all, by: \.place.file.name).sorted { $0.key < $1.key }.map(
            \.value)
        return byFile.compactMap { own -> TextEdit? in
            let file: SourceFile = own[0].place.file
            var written = Set(byFile.filter { context.provides($0[0].place.file, to: file) }.joined().map(\.text))
            let new: [Definition] = own.filter { $0.text != nil && written.insert($0.text).inserted }
            let lines: [String] = new.flatMap { [context.usesLineNumbers ? nil : $0.comment, $0.text] }.compactMap(
                \.self
            ).uniqued
            guard let start = new.map(\.place.range.lowerBound).min() else { return nil }
            let text: String = lines.joined(separator: file.newline)
            if let last = own.filter({ $0.text == nil }).map(\.place.range.lowerBound).max() {
                return TextEdit(file.gap(at: last), file.newline + text)
            }
            let lead: String = file.indentation(at: start) == nil ? file.newline : ""
            return TextEdit(file.gap(at: start), lead + text + file.newline + file.newline)
        }
    }
}

extension Site {
    /// Calls a new function in place of a built-in one, with the same arguments and perhaps a float more.
    func calling(_ name: String, otherwise: String? = nil, kind: Fix.Kind = .exact) -> Fix? {
        var helpers = Helpers(at: self)
        guard let otherwise else {
            let function: String? = helpers.add(name, standingFor: self)
            return helpers.added(to: Fix([function.map(renaming)], kind: kind))
        }
        guard let function = helpers.add(name, standingFor: self, and: .float), span.text.hasSuffix(")") else {
            return nil
        }
        let closing = TextEdit(Span(span.file, span.range.upperBound - 1..<span.range.upperBound), ", \(otherwise))")
        return helpers.added(to: Fix([renaming(to: function), closing], kind: kind))
    }
}

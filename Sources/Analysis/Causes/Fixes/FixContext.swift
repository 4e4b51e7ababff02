import Diagnostics
import SceneModel
import ShaderVM

/// What a fix must know beyond its own line: the other passes, the text that did not run, and other scenes.
package final class FixContext {
    /// What other scenes have to do with this one's files.
    package struct Outsiders {
        /// By name, the files of this scene that they read too.
        package var sharedFiles: Set<String> = []
        /// Every word of their own files.
        package var words: Set<String> = []

        package init() {}
    }

    /// One place where a macro's body has been expanded.
    typealias Use = (node: SyntaxNode, model: SemanticModel)

    /// Of all its passes.
    let sources: [ShaderSource]
    /// Whether the host's GLSL has unsigned integers and the bits of floats, as ES 3.00 and 3.30 do.
    package let hasIntegers: Bool
    /// The GPU whose results the edits keep.
    let gpu: GPUModel
    /// Advice is one expression, and so can add no function.
    let addsHelpers: Bool
    private let outsiders: Outsiders
    private var layouts: [String: FileLayout] = [:]
    /// For each file, the names that its helpers have been given.
    var helperNames: [String: [String: String]] = [:]

    package init(sources: [ShaderSource], hasIntegers: Bool, keeping gpu: GPUModel, outsiders: Outsiders = Outsiders())
    {
        self.sources = sources
        self.hasIntegers = hasIntegers
        self.gpu = gpu
        self.outsiders = outsiders
        addsHelpers = true
    }

    package init(advisingOn occurrences: [HazardOccurrence]) {
        var seen: Set<ObjectIdentifier> = []
        sources = occurrences.map(\.source).filter { seen.insert(ObjectIdentifier($0.tree)).inserted }
        hasIntegers = true
        gpu = GPUModel.all[0]
        outsiders = Outsiders()
        addsHelpers = false
    }

    func layout(of file: SourceFile) -> FileLayout {
        if let known = layouts[file.name] { return known }
        let layout = FileLayout(file)
        layouts[file.name] = layout
        return layout
    }

    func isShared(_ file: SourceFile) -> Bool { outsiders.sharedFiles.contains(file.name) }

    /// For each source, the author's files that it has tokens from.
    private lazy var filesBySource: [[SourceFile]] = sources.map { source in
        var seen: Set<ObjectIdentifier> = []
        let spans: [Span] = (source.written?.model.tree ?? source.tree).tokens.flatMap { [$0.span, $0.siteSpan] }
        return spans.map(\.file).filter { !$0.isHostText && seen.insert(ObjectIdentifier($0)).inserted }
    }

    /// The author's, with any that holds only directives.
    package var otherFiles: [SourceFile] = []

    private lazy var files: [SourceFile] = {
        var seen: Set<String> = []
        return (filesBySource.joined() + otherFiles).filter { seen.insert($0.name).inserted }
    }()

    func sources(reading file: SourceFile) -> [ShaderSource] {
        zip(sources, filesBySource).filter { $1.contains { $0.name == file.name } }.map(\.0)
    }

    /// Of every macro, whether or not its definition ran.
    lazy var macroNames: Set<String> = Set(files.flatMap { layout(of: $0).macros.map(\.name) })

    /// The names that a condition asks about.
    var testedNames: [String] { files.flatMap { layout(of: $0).testedNames }.uniqued }

    /// Those of them that a user may define, since the author defines them only in a branch, if at all.
    package var switchableMacros: [String] {
        let fixed: [String] = files.map(layout).flatMap { layout in
            layout.macros.filter { layout.branches(at: $0.range.lowerBound).isEmpty }.map(\.name)
        }
        return testedNames.filter { !fixed.contains($0) && !$0.hasPrefix("GL_") && !$0.hasPrefix("__") }
    }

    /// Those of the branches that did not run, and of macros that were not used.
    lazy var idleTokens: [Token] = {
        var seen: [String: Set<Int>] = [:]
        for token in sources.flatMap({ ($0.written?.model.tree ?? $0.tree).tokens }) {
            let calls: [Span] = token.expansions.map(\.call)
            for span in calls + [token.span] where !span.file.isHostText {
                seen[span.file.name, default: []].insert(span.range.lowerBound)
            }
        }
        return files.flatMap { layout(of: $0).idleTokens(seen: seen[$0.name] ?? []) }
    }()

    lazy var idleWords: Set<String> = Set(idleTokens.filter { $0.kind == .word }.map(\.text))

    /// Whether text that has not been parsed may use a name that a file declares.
    func hasUnseenUses(of name: String, from file: SourceFile) -> Bool {
        idleWords.contains(name) || (isShared(file) && outsiders.words.contains(name))
    }

    /// Whether a new name in a file might clash with one that no model knows of.
    func isReserved(_ name: String, in file: SourceFile) -> Bool {
        macroNames.contains(name) || hasUnseenUses(of: name, from: file)
    }

    private lazy var declaredNames: Set<String> = Set(sources.flatMap { $0.model.symbols.map(\.name) })

    /// `base`, with a number if anything has that name.
    func freeName(_ base: String, in file: SourceFile) -> String {
        let names = (1...).lazy.map { $0 == 1 ? base : base + String($0) }
        return names.first { !declaredNames.contains($0) && !isReserved($0, in: file) } ?? base
    }

    /// The built-in functions for which the author has put something else.
    lazy var redefinedBuiltIns: Set<String> = {
        let functions: [Symbol] = sources.flatMap(\.model.symbols).filter { $0.kind == .function }
        let own: [String] = functions.filter { !$0.node.keyToken.span.file.isHostText }.map(\.node.keyToken.span.text)
        return macroNames.union(own).filter { BuiltIn(rawValue: $0) != nil }
    }()

    private lazy var usesOfMacros: [Spot: [Use]] = {
        var uses: [Spot: [Use]] = [:]
        for source in sources {
            for node in source.tree.allNodes where node.kind.isExpression && node.keyToken.expansion != nil {
                uses[Spot(node.keyToken.span), default: []].append((node, source.model))
            }
        }
        return uses
    }()

    /// For an expression in a macro's body, what it has become at each use.
    func uses(ofMacroAt node: SyntaxNode) -> [Use] { usesOfMacros[Spot(node.keyToken.span)] ?? [] }

    /// Whether a function of one file is declared before all of another's, wherever that is compiled.
    func provides(_ provider: SourceFile, to user: SourceFile) -> Bool {
        guard provider.name != user.name, !isShared(user),
            !files.contains(where: { layout(of: $0).hasConditionalInclude })
        else { return false }
        return sources(reading: user).allSatisfy { source in
            let functions: [SyntaxNode] = source.tree.root.children(.function)
            let order: [String] = functions.map(\.keyToken.siteSpan.file.name)
            guard let first = order.firstIndex(of: provider.name), let own = order.firstIndex(of: user.name) else {
                return false
            }
            return first < own
        }
    }

    lazy var usesLineNumbers: Bool = files.contains { layout(of: $0).tokens.mentions("__LINE__") }

    /// Whether a float that is declared with no precision may have fewer than 32 bits.
    lazy var mayLackPrecision: Bool = files.contains { file in
        let tokens: [Token] = layout(of: file).tokens
        return tokens.indices.contains { tokens[$0].text == "precision" && tokens[text: $0 + 1] != "highp" }
    }

    /// The same for an integer, which GLSL ES makes `mediump` in a fragment shader unless its host says otherwise.
    lazy var isES: Bool = sources.contains { $0.written?.directives.version?.isES == true || $0.target.isES }
}

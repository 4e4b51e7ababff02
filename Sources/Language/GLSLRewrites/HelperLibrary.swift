import GLSLSemantics
import GLSLSyntax

/// GLSL functions and globals from the files in `helpers/`, of which a shader gets only those that it needs.
/// `helpers/prelude.glsl` explains the notation.
package final class HelperLibrary: Sendable {
    /// A file, and the types for each of which it is read once.
    package enum Part: Sendable {
        case once(String), sizes(String), matrices(String), samplers(String), arrays(String)

        fileprivate var instances: (file: String, macros: [[String: String]]) {
            func macros(size: Int, _ more: [String: String] = [:]) -> [String: String] {
                let scalars: [String: ValueType.Scalar] = ["T": .float, "I": .int, "U": .uint, "B": .bool]
                return scalars.mapValues { ValueType($0, rows: size).description }.merging(more) { $1 }.merging([
                    "SIZE": "\(size)"
                ]) { $1 }
            }
            switch self {
            case .once(let file): return (file, [macros(size: 1)])
            case .sizes(let file): return (file, (1...4).map { macros(size: $0) })
            case .samplers(let file):
                let cube = macros(size: 3, ["S": "samplerCube", "CUBE": "1"])
                return (file, [macros(size: 2, ["S": "sampler2D"]), macros(size: 3, ["S": "sampler3D"]), cube])
            case .arrays(let file): return (file, [macros(size: 2, ["S": "sampler2DArray", "LAYERED": "1"])])
            case .matrices(let file):
                let all = ValueType.matrices.map {
                    macros(
                        size: $0.rows,
                        [
                            "M": "\($0)", "COLUMNS": "\($0.columns)", "ROW": "vec\($0.columns)",
                            "TRANSPOSED": "\($0.transposed)",
                        ])
                }
                return (file, all)
            }
        }
    }

    fileprivate let model: SemanticModel
    fileprivate let prefix, suffix: String
    fileprivate let isPrecise: Bool
    /// By name, without the underscore.
    private let symbols: [String: [Symbol]]

    /// `prefix` and `suffix` go round each name. With `isPrecise`, every local variable and every result is `precise`,
    /// which forbids a compiler to fuse or reorder the arithmetic that leads to it.
    package init(
        _ parts: [Part], defining defines: [String: String] = [:], prefix: String = "", suffix: String = "",
        isPrecise: Bool = false
    ) {
        let prelude = Self.file("prelude")
        var tokens: [Token] = []
        for (name, instances) in parts.map(\.instances) {
            let file = Self.file(name)
            for macros in instances {
                var code = Preprocessor(files: SourceFiles(), defines: defines.merging(macros) { $1 })
                code.run(prelude)
                code.run(file)
                precondition(code.errors.isEmpty, "\(code.errors)")
                tokens += code.output
            }
        }
        model = SemanticModel(tokens)
        symbols = Dictionary(grouping: model.symbols.filter { $0.kind == .function || $0.kind == .global }) {
            String($0.name.dropFirst())
        }
        self.prefix = prefix
        self.suffix = suffix
        self.isPrecise = isPrecise
    }

    private static func file(_ name: String) -> SourceFile {
        guard let bytes = embeddedFile("helpers/\(name).glsl") else {
            preconditionFailure("there is no helpers/\(name).glsl")
        }
        return SourceFile(String(decoding: bytes, as: UTF8.self), name: name, isHostText: true)
    }

    /// Those that are spelt out in the files. This is much quicker than making a library.
    package static func names(in parts: [Part]) -> Set<String> {
        Set(
            parts.flatMap { file($0.instances.file).tokens }.filter { $0.text.hasPrefix("_") }.map {
                String($0.text.dropFirst())
            })
    }

    /// In the order of the files.
    package var all: [Helper] { model.tree.root.children.map { Helper(library: self, item: $0) } }

    /// The overload with just these parameters, or a global if there are none.
    package func helper(_ name: String, taking parameters: [GLSLType] = []) -> Helper? {
        symbols[name]?.first { model.partTypes(of: $0) == parameters }.map { Helper(library: self, declaring: $0) }
    }

    package func overloads(of name: String) -> [Helper] {
        (symbols[name] ?? []).map { Helper(library: self, declaring: $0) }
    }

    /// One that the library is known to have.
    package subscript(name: String, parameters: ValueType...) -> Helper {
        guard let helper = helper(name, taking: parameters.map(GLSLType.value)) else {
            preconditionFailure("no helper \(name) takes \(parameters)")
        }
        return helper
    }
}

/// One overload of a library's function, or one of its globals.
package struct Helper: Hashable, Sendable {
    /// A line that has grown longer, as a table from a macro does, is broken at its next comma.
    private static let tableWidth = 110

    private let library: HelperLibrary
    /// A function or a declaration.
    private let item: SyntaxNode

    fileprivate init(library: HelperLibrary, item: SyntaxNode) {
        self.library = library
        self.item = item
    }

    fileprivate init(library: HelperLibrary, declaring symbol: Symbol) {
        self.init(library: library, item: symbol.kind == .function ? symbol.node : symbol.node.parent ?? symbol.node)
    }

    package static func == (a: Self, b: Self) -> Bool { a.item == b.item }
    package func hash(into hasher: inout Hasher) { hasher.combine(item.id) }

    private var model: SemanticModel { library.model }
    private var declaration: SyntaxNode { item.children(.declarator).first ?? item }
    package var name: String { library.prefix + declaration.text.dropFirst() + library.suffix }

    /// By the index of each token that names a helper.
    private var references: [Int: Helper] {
        var found: [Int: Helper] = [:]
        for node in item.descendants {
            guard let symbol = model.symbol(of: node), symbol.kind == .function || symbol.kind == .global else {
                continue
            }
            found[node.key] = Helper(library: library, declaring: symbol)
        }
        return found
    }

    /// All that it needs, in an order in which they can be declared, and then itself.
    package var withDependencies: [Helper] {
        var found: Set<Helper> = [self]
        var work = [self]
        while let next = work.popLast() { work += next.references.values.filter { found.insert($0).inserted } }
        return found.sorted { $0.item.id < $1.item.id }
    }

    /// Those that have its name, itself included.
    package var overloads: [Helper] { library.overloads(of: String(declaration.text.dropFirst())) }

    package var parameterNames: [String] { item.children(.parameter).map(\.text) }

    /// The built-in functions that it calls.
    package var builtIns: [String] { item.descendants.filter { model.builtIn(calledBy: $0) != nil }.map(\.text) }

    /// Whether code has something that would clash with it, were it called `name`.
    package func isDeclared(in code: SemanticModel, as name: String? = nil) -> Bool {
        let name = name ?? self.name
        let parameters = model.symbol(of: declaration).map(model.partTypes)
        return code.symbols.contains {
            $0.name == name && ($0.kind != .function || code.partTypes(of: $0) == parameters)
        }
    }

    private func words(naming: (Helper) -> String) -> [String] {
        let references = references
        return item.tokenRange.map { references[$0].map(naming) ?? model.tree.tokens[$0].text }
    }

    /// On one line, for a compiler.
    var code: String {
        var words = words(naming: \.name)
        let start = item.tokenRange.lowerBound
        for node in library.isPrecise ? item.body?.descendants ?? [] : [] where item.kind == .function {
            let first = node.tokenRange.lowerBound - start
            if node.kind == .declaration { words[first] = "precise " + words[first] }
            guard node.jump == .return, let value = node.value, value.kind != .name else { continue }
            words[first] = "{ precise \(item.typeSpecifier?.text ?? "") result ="
            words[node.tokenRange.upperBound - 1 - start] = "; return result; }"
        }
        return words.joined(separator: " ")
    }

    /// For an author's file, laid out as in the library's. `naming` is asked about itself too. With `isHighp`, every
    /// number is declared so. A variable that has the name of one of the author's `macros` gets another.
    package func lines(isHighp: Bool = false, avoiding macros: Set<String> = [], naming: (Helper) -> String) -> [String]
    {
        var words = words(naming: naming)
        for node in item.descendants where macros.contains(node.text) {
            guard [.local, .parameter].contains(model.symbol(of: node)?.kind) else { continue }
            words[node.key - item.tokenRange.lowerBound] += "_"
        }
        for node in isHighp ? item.descendants : [] {
            guard let type = node.typeSpecifier, let scalar = ValueType(glsl: type.text)?.scalar, scalar != .bool,
                !node.kind.isExpression
            else { continue }
            words[type.key - item.tokenRange.lowerBound] = "highp " + type.text
        }
        let owners = model.tree.owners()
        var lines: [String] = []
        var lastLine = 0
        for (index, word) in zip(item.tokenRange, words) {
            let span = model.tree.tokens[index].siteSpan
            let line = span.file.line(at: span.range.lowerBound)
            if line > lastLine {
                let indentation = span.file.bytes(ofLine: line)?.prefix { $0 == UInt8(ascii: " ") }.count ?? 0
                lines.append(String(repeating: " ", count: indentation) + word)
                lastLine = line
            } else if let last = lines.last, last.utf8.count > Self.tableWidth, last.hasSuffix(",") {
                lines.append("    " + word)
            } else {
                lines[lines.count - 1] += (model.tree.wantsSpace(before: index, owners: owners) ? " " : "") + word
            }
        }
        return lines
    }

    /// The `///` comment on the line above it, as a `//` comment.
    package var comment: String? {
        guard let span = item.tokens.first?.siteSpan,
            let above = span.file.bytes(ofLine: span.file.line(at: span.range.lowerBound) - 1),
            above.starts(with: "///".utf8)
        else { return nil }
        return String(decoding: above.dropFirst(), as: UTF8.self).onOneLine
    }
}

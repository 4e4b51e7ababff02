import Diagnostics
import Platform

/// The GLSL preprocessor, with includes, in which every token keeps its place in the author's files.
///
/// It runs here rather than in glslang or the driver so that both get the very same code, and so that `GL_ES` and
/// `__VERSION__` can say what the author's own host would have said.
/// It goes on after a mistake, so that there is always something to parse.
package struct Preprocessor {
    private struct Branch {
        var isActive: Bool
        var isSettled: Bool
        let opening: Token
    }

    package private(set) var output: [Token] = []
    package private(set) var directives = Directives()
    /// The names that any condition asked about.
    package private(set) var testedNames: Set<String> = []
    /// The lines, without their `#`, of the directives that the dialect claims.
    package private(set) var ownDirectives: [[Token]] = []

    /// The includes that the host stands in for. They are passed over.
    package var suppliedIncludes: Set<String> = []
    /// The text of those that the host has, for when no file has their name.
    package var hostIncludes: [String: String] = [:]
    /// All the text that it has read, in order, with each include in the place of its directive.
    package private(set) var transcript: [Span] = []
    package let predefined: [String: String]

    private let files: SourceFiles
    private let claims: (String) -> Bool
    private var macros = MacroTable()
    /// Directives, and the lines of branches that were not taken.
    private var skippedLines: [Span] = []
    /// Code that has not been expanded yet. It waits because a macro's arguments may span an `#if`.
    private var pending: [Token] = []
    private var openFiles: [String] = []
    private var includedFiles: Set<String> = []
    /// Once a limit has been passed, nothing more is expanded.
    private var hasPassedLimit = false

    package init(
        files: SourceFiles, defines: [String: String] = [:], claims: @escaping (String) -> Bool = { _ in false }
    ) {
        self.files = files
        self.claims = claims
        predefined = defines
        let always = ["GL_FRAGMENT_PRECISION_HIGH": "1", "__FILE__": "0", "__VERSION__": "110"]
        for (name, value) in always.merging(defines, uniquingKeysWith: { $1 }) { macros.define(name, as: value) }
    }

    package var errors: [Diagnostic] { macros.errors }

    /// Parses the output so far.
    package var tree: SyntaxTree { SyntaxTree(output, consumed: skippedLines + macros.calls) }

    package func isMacro(_ name: String) -> Bool { macros.isDefined(name) }

    /// Appends to `output`. Macros carry over from one call to the next.
    package mutating func run(_ source: SourceFile) {
        openFiles.append(Files.resolved(source.name) ?? source.name)
        defer { openFiles.removeLast() }
        var branches: [Branch] = []
        var copied: Int = 0
        defer { transcript.append(Span(source, copied..<source.bytes.count)) }
        for line in source.tokens.lines {
            let first = line[line.startIndex]
            if first.text != "#", branches.last?.isActive ?? true {
                pending += line
                continue
            }
            let span = first.span.extended(over: line[line.endIndex - 1].span)
            skippedLines.append(span)
            guard first.text == "#" else { continue }
            let words = Array(line.dropFirst())
            if branches.last?.isActive ?? true, span.file === source,
                words[text: words[text: 0] == "pragma" ? 1 : 0] == "include"
            {
                transcript.append(Span(source, copied..<span.range.lowerBound))
                copied = span.range.upperBound
            }
            do {
                if try !steer(&branches, by: words), branches.last?.isActive ?? true { try obey(words, at: span) }
            } catch {
                record(Diagnostic(error).placed(at: span.place))
            }
        }
        flush()
        if let open = branches.last {
            record(Diagnostic(.preprocessor, "this #if has no #endif", at: open.opening.place))
        }
    }

    private mutating func record(_ error: Diagnostic) {
        if !hasPassedLimit { macros.errors.append(error) }
        if error.code == .tooLarge || error.code == .tooDeep { hasPassedLimit = true }
    }

    private mutating func flush() {
        let tokens = exchange(&pending, with: [])
        do { output += hasPassedLimit ? tokens : try macros.expand(tokens) } catch {
            record(Diagnostic(error))
            output += tokens
        }
    }

    /// Handles a conditional directive; returns false for any other.
    private mutating func steer(_ branches: inout [Branch], by line: [Token]) throws -> Bool {
        let name = line[text: 0]
        switch name {
        case "if", "ifdef", "ifndef":
            let isLive = branches.last?.isActive ?? true
            branches.append(Branch(isActive: false, isSettled: !isLive, opening: line[0]))
        case "elif", "else", "endif":
            if branches.isEmpty { throw Diagnostic(.preprocessor, "#\(name) has no #if before it") }
        default: return false
        }
        var branch = branches.removeLast()
        if name == "endif" { return true }
        testedNames.formUnion(line.dropFirst().map(\.text))
        // A condition that cannot be read counts as false.
        defer { branches.append(branch) }
        branch.isActive = false
        branch.isActive = try !branch.isSettled && holds(line)
        if branch.isActive { branch.isSettled = true }
        return true
    }

    private mutating func holds(_ line: [Token]) throws -> Bool {
        switch line[0].text {
        case "else": return true
        case "ifdef": return macros.isDefined(line[text: 1])
        case "ifndef": return !macros.isDefined(line[text: 1])
        default:
            var condition = Condition(try macros.expand(Array(line.dropFirst()), inCondition: true))
            let value = try condition.value()
            directives.irregularities += condition.undefinedNames.map { .undefinedName($0) }
            return value != 0
        }
    }

    private mutating func obey(_ line: [Token], at span: Span) throws {
        switch line[text: 0] {
        case "define":
            flush()
            if try macros.define(Array(line.dropFirst())) { directives.irregularities.append(.redefinition(line[1])) }
            if line[1].text.hasPrefix("GL_") { directives.irregularities.append(.reservedMacro(line[1])) }
            for token in line where token.text == "##" { directives.irregularities.append(.pasting(token)) }
        case "undef":
            flush()
            macros.undefine(line[text: 1])
        case "include": try include(Array(line.dropFirst()), from: line[0].span.file)
        case "pragma" where line[text: 1] == "include": try include(Array(line.dropFirst(2)), from: line[0].span.file)
        case "pragma" where line[text: 1] == "glslify":
            throw Diagnostic(.missingInclude, "glslify's packages are not read; run the file through glslify first")
        case "version":
            guard let number = Int(line[text: 1]) else { throw Diagnostic(.preprocessor, "#version needs a number") }
            directives.version = GLSLVersion(number, isES: number == 100 || line[text: 2] == "es")
            directives.versionLine = span
            directives.isCompatibilityProfile = line[text: 2] == "compatibility"
            macros.define("__VERSION__", as: "\(number)")
            if number == 100 || line[text: 2] == "es" { macros.define("GL_ES", as: "1") }
        case "extension":
            if line[text: 3] == "disable" || line[text: 1] == "all" { break }
            directives.extensions.append(line[text: 1])
            macros.define(line[text: 1], as: "1")
        case "error": throw Diagnostic(.preprocessor, "#" + line.spelled)
        // Places are the real ones, whatever #line says.
        case "", "pragma", "line": break
        case let name where claims(name): ownDirectives.append(line)
        case let name:
            let known = [
                "define", "undef", "include", "version", "extension", "if", "ifdef", "ifndef", "elif", "else", "endif",
            ]
            throw Diagnostic.unknown(.unknownDirective, name, among: known)
        }
    }

    private mutating func include(_ words: [Token], from file: SourceFile) throws {
        let written = words.dropLast(words.last?.text == ";" ? 1 : 0).spelled
        guard written.count > 2, ["\"\"", "<>"].contains("\(written.first!)\(written.last!)") else {
            throw Diagnostic(.preprocessor, "#include needs a file name in quotes")
        }
        let name = String(written.dropFirst().dropLast())
        guard !suppliedIncludes.contains(name) else { return }
        let places = ([file.name] + files.includeFolders.map { Path.join($0, Path.name(of: file.name)) }).map {
            files.resolve(name, from: $0)
        }
        guard let path = places.first(where: files.exists) else {
            if let text = hostIncludes[name] { return run(file.host(text)) }
            // Nothing is learnt of whether a file exists, if it could not have been included.
            try files.project?.checkQuotable(places[0])
            files.missingIncludes.insert(name)
            throw Diagnostic(.missingInclude, "cannot find \(written); looked for \(places.joined(separator: ", "))")
        }
        let identity = Files.resolved(path) ?? path
        if let first = openFiles.firstIndex(of: identity) {
            let cycle = (openFiles[first...] + [identity]).map(Path.name).joined(separator: " → ")
            throw Diagnostic(.includeCycle, "the includes form a cycle: \(cycle)")
        }
        guard openFiles.count <= Limits.includeDepth else {
            throw Diagnostic(.tooDeep, "includes nest more than \(Limits.includeDepth) deep")
        }
        if includedFiles.insert(identity).inserted { run(try files.source(path)) }
    }
}

extension [Token] {
    /// Of a file's own tokens: those of each line that has any.
    package var lines: [ArraySlice<Token>] {
        let starts = indices.filter { self[$0].startsLine }
        return zip(starts, starts.dropFirst() + [count]).map { self[$0..<$1] }
    }
}

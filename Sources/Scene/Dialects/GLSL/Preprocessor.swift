import Diagnostics
import Platform

/// The GLSL preprocessor, with includes, in which every token keeps its place in the author's files.
///
/// It runs here rather than in glslang or the driver so that both get the very same code, and so that `GL_ES` and
/// `__VERSION__` can say what the author's own host would have said.
struct Preprocessor {
    private struct Branch {
        var isActive: Bool
        var isSettled: Bool
        let place: SourcePlace
    }

    private(set) var output: [Token] = []
    /// The number from `#version`, if there was one.
    private(set) var version: Int?
    private(set) var extensions: [String] = []
    /// The names that any condition asked about.
    private(set) var testedNames: Set<String> = []
    /// The lines, without their `#`, of the directives that the dialect claims.
    private(set) var ownDirectives: [[Token]] = []

    private let files: SourceFiles
    private let claims: (String) -> Bool
    private var macros = MacroTable()
    /// Code that has not been expanded yet. It waits because a macro's arguments may span an `#if`.
    private var pending: [Token] = []
    private var openFiles: [String] = []
    private var includedFiles: Set<String> = []

    init(files: SourceFiles, defines: [String: String] = [:], claims: @escaping (String) -> Bool = { _ in false }) {
        self.files = files
        self.claims = claims
        let always = ["GL_FRAGMENT_PRECISION_HIGH": "1", "__FILE__": "0", "__VERSION__": "110"]
        for (name, value) in always.merging(defines, uniquingKeysWith: { $1 }) { macros.define(name, as: value) }
    }

    /// Appends to `output`. Macros carry over from one call to the next.
    mutating func run(_ source: SourceText) throws {
        openFiles.append(Files.resolved(source.name) ?? source.name)
        defer { openFiles.removeLast() }
        let tokens = source.tokens
        var branches: [Branch] = []
        var start = 0
        while start < tokens.count {
            var end = start + 1
            while end < tokens.count, !tokens[end].startsLine { end += 1 }
            if tokens[start].text == "#" {
                let line = Array(tokens[start + 1..<end])
                try placing(at: tokens[start].place) {
                    if try !steer(&branches, by: line), branches.last?.isActive ?? true { try obey(line) }
                }
            } else if branches.last?.isActive ?? true {
                pending += tokens[start..<end]
            }
            start = end
        }
        if let open = branches.last { throw Diagnostic(.preprocessor, "this #if has no #endif", at: open.place) }
        try flush()
    }

    func isMacro(_ name: String) -> Bool { macros.isDefined(name) }

    private mutating func flush() throws { output += try macros.expand(exchange(&pending, with: [])) }

    /// Handles a conditional directive; returns false for any other.
    private mutating func steer(_ branches: inout [Branch], by line: [Token]) throws -> Bool {
        let name = line[text: 0]
        switch name {
        case "if", "ifdef", "ifndef":
            let isLive = branches.last?.isActive ?? true
            branches.append(Branch(isActive: false, isSettled: !isLive, place: line[0].place))
        case "elif", "else", "endif":
            if branches.isEmpty { throw Diagnostic(.preprocessor, "#\(name) has no #if before it") }
        default: return false
        }
        var branch = branches.removeLast()
        if name == "endif" { return true }
        testedNames.formUnion(line.dropFirst().map(\.text))
        branch.isActive = try !branch.isSettled && holds(line)
        if branch.isActive { branch.isSettled = true }
        branches.append(branch)
        return true
    }

    private mutating func holds(_ line: [Token]) throws -> Bool {
        switch line[0].text {
        case "else": return true
        case "ifdef": return macros.isDefined(line[text: 1])
        case "ifndef": return !macros.isDefined(line[text: 1])
        default:
            var condition = Condition(try macros.expand(Array(line.dropFirst()), inCondition: true))
            return try condition.value() != 0
        }
    }

    private mutating func obey(_ line: [Token]) throws {
        switch line[text: 0] {
        case "define":
            try flush()
            try macros.define(Array(line.dropFirst()))
        case "undef":
            try flush()
            macros.undefine(line[text: 1])
        case "include": try include(Array(line.dropFirst()), at: line[0].place)
        case "pragma" where line[text: 1] == "include": try include(Array(line.dropFirst(2)), at: line[0].place)
        case "pragma" where line[text: 1] == "glslify":
            throw Diagnostic(.missingInclude, "glslify's packages are not read; run the file through glslify first")
        case "version":
            guard let number = Int(line[text: 1]) else { throw Diagnostic(.preprocessor, "#version needs a number") }
            version = number
            macros.define("__VERSION__", as: "\(number)")
            if number == 100 || line[text: 2] == "es" { macros.define("GL_ES", as: "1") }
        case "extension":
            if line[text: 3] == "disable" || line[text: 1] == "all" { break }
            extensions.append(line[text: 1])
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

    private mutating func include(_ words: [Token], at place: SourcePlace) throws {
        let written = words.dropLast(words.last?.text == ";" ? 1 : 0).spelled
        guard written.count > 2, ["\"\"", "<>"].contains("\(written.first!)\(written.last!)") else {
            throw Diagnostic(.preprocessor, "#include needs a file name in quotes")
        }
        let path = files.resolve(String(written.dropFirst().dropLast()), from: place.file)
        guard files.exists(path) else {
            throw Diagnostic(.missingInclude, "cannot find \(written); looked for \(path)")
        }
        let identity = Files.resolved(path) ?? path
        if let first = openFiles.firstIndex(of: identity) {
            let cycle = (openFiles[first...] + [identity]).map(Path.name).joined(separator: " → ")
            throw Diagnostic(.includeCycle, "the includes form a cycle: \(cycle)")
        }
        guard openFiles.count <= Limits.includeDepth else {
            throw Diagnostic(.tooDeep, "includes nest more than \(Limits.includeDepth) deep")
        }
        if includedFiles.insert(identity).inserted { try run(files.text(path)) }
    }
}

import Diagnostics
import SceneModel

/// Turns glslang's complaints into one error for each mistake, at its place in the author's code.
struct CompileErrors {
    /// Past this many faulty statements no name is suggested, because each search looks at every name.
    private static let mostSuggestions = 20

    private let source: ShaderSource
    private let owners: [Int]
    /// The statements that have an error already. Most later complaints about one are its echo.
    private var faultyStatements: Set<Int> = []
    /// glslang takes an undeclared name for a float, and goes on to complain of that wherever it is used.
    private var undeclaredNames: Set<String> = []
    private lazy var knownNames = Set(source.model.symbols.map(\.name).filter { !Naming.isHostName($0) }).sorted()

    private init(_ source: ShaderSource) {
        self.source = source
        owners = source.tree.owners()
    }

    static func explain(_ complaints: [Glslang.Complaint], in source: ShaderSource) -> Diagnostic {
        let errors = source.tree.errors.isEmpty ? describe(complaints, in: source) : afterSyntaxErrors(in: source)
        return Diagnostic(all: Array(errors.prefix(Limits.errors)))
            ?? Diagnostic(.compile, "glslang refuses this shader, and gives no reason", at: source.place)
    }

    private static func describe(_ complaints: [Glslang.Complaint], in source: ShaderSource) -> [Diagnostic] {
        var explainer = CompileErrors(source)
        return complaints.compactMap { explainer.error(for: $0) }
    }

    /// glslang stops at the first syntax error and our parser does not. So those come from the parser, and the rest
    /// from compiling what is left when they are fixed or cut out.
    private static func afterSyntaxErrors(in source: ShaderSource) -> [Diagnostic] {
        let (fixed, lostNames) = source.withoutSyntaxErrors()
        let syntax = source.tree.errors.map(\.diagnostic)
        guard fixed.tree.errors.isEmpty, case .rejected(let complaints) = try? Glslang.compile(fixed) else {
            return syntax
        }
        var explainer = CompileErrors(fixed)
        explainer.undeclaredNames = lostNames
        let others = complaints.compactMap { explainer.error(for: $0) }.filter { $0.place?.line != 0 }
        var files: [String: Int] = [:]
        for token in source.tree.tokens where files[token.siteSpan.file.name] == nil && !token.siteSpan.file.isHostText
        {
            files[token.siteSpan.file.name] = files.count
        }
        func position(_ error: Diagnostic) -> (Int, SourcePlace) {
            (files[error.place?.file ?? ""] ?? 0, error.place ?? source.place)
        }
        return (syntax + others).sorted { position($0) < position($1) }
    }

    private mutating func error(for complaint: Glslang.Complaint) -> Diagnostic? {
        if complaint.reason.contains("Missing entry point") {
            return Diagnostic(.noEntryPoint, "the shader has no main(), mainImage() or transition()", at: source.place)
        }
        guard let token = complaint.token.map({ min($0, owners.count - 1) }), token >= 0 else {
            return Diagnostic(.compile, complaint.reason, at: source.place)
        }
        guard complaint.reason != "compilation terminated" else { return nil }
        let node = source.tree[owners[token]]
        let statement = node.lineage.first { $0.kind.isStatement || $0.kind == .function } ?? node
        let isFirst = faultyStatements.insert(statement.id).inserted
        let place = node.kind.isExpression || node.kind == .declarator ? node.place : source.tree.tokens[token].place
        let name = Naming.authorsName(complaint.subject)
        if complaint.reason == "undeclared identifier" {
            guard undeclaredNames.insert(complaint.subject).inserted else { return nil }
            return undeclared(name, at: place)
        }
        guard !undeclaredNames.contains(complaint.subject) else { return nil }
        if node.kind == .call, node.text == complaint.subject, isUnknownFunction(node.text) {
            return Diagnostic(.compile, "'\(name)': no function has this name" + suggestion(for: name), at: place)
        }
        let culprit =
            node.kind.isExpression
            ? node.lineage.prefix(64).first { $0.parent?.kind.isExpression != true } ?? node : node
        guard isFirst, node.kind == .block || !culprit.tokens.contains(where: { undeclaredNames.contains($0.text) })
        else { return nil }
        // The qualifiers in glslang's names of types say nothing to the author.
        let reason = ["' temp ", "' global ", "' const ", "' uniform "].reduce(complaint.reason) {
            $0.replacing($1, with: "'")
        }
        return Diagnostic(.compile, name.isEmpty ? reason : "'\(name)': \(reason)", at: place)
    }

    private func isUnknownFunction(_ name: String) -> Bool {
        BuiltIn(named: name) == nil && GLSLType(builtIn: name) == nil && !source.model.declaresCallable(name)
    }

    private mutating func undeclared(_ name: String, at place: SourcePlace) -> Diagnostic {
        if source.stage == .fragment, ["gl_Position", "gl_VertexID"].contains(name) {
            return Diagnostic(
                .noEntryPoint, "this is a vertex shader; name it in a scene.json beside a fragment shader", at: place)
        }
        return Diagnostic(.undeclared, "'\(name)' is not declared" + suggestion(for: name), at: place)
    }

    private mutating func suggestion(for name: String) -> String {
        guard name.count > 2, faultyStatements.count <= Self.mostSuggestions else { return "" }
        let names =
            (knownNames.map(Naming.authorsName) + (BuiltIn.allCases.map(\.rawValue) + BuiltInVariables.names).sorted())
            .filter { $0 != name && $0 != "main" }
        return name.closest(among: names).map { "; did you mean '\($0)'?" } ?? ""
    }
}

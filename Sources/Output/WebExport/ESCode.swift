import Diagnostics
import GLSLVersions
import SceneModel

/// A shader as GLSL ES 3.00 that WebGL 2 takes. Whatever the grammar check finds is fixed, round after round.
struct ESCode {
    private static let mostRounds = 32
    private static let precisions = ["float", "int", "sampler2D", "sampler3D", "samplerCube"].map {
        "precision highp \($0);"
    }

    private static let helpers = HelperLibrary(
        [.sizes("targets/web"), .matrices("targets/web")], prefix: Naming.hostPrefix)

    private let source: ShaderSource
    private var model: SemanticModel
    /// The functions that nothing calls, whose comments go with them.
    private var dropped: [Span] = []

    private var tree: SyntaxTree { model.tree }

    static func text(of shader: Shader) throws -> String {
        var code = ESCode(source: shader.source, model: shader.source.model)
        code.dropWhatIsNotNeeded(colourOutput: shader.interface.colourOutput?.name)
        code.keepArithmetic()
        try code.fixViolations()
        let heading = ([GLSLVersion.es300.directive] + precisions).joined(separator: "\n")
        return heading + "\n\n" + CodePrinter.text(of: code.tree, withoutCommentsIn: code.dropped)
    }

    /// WebGL reserves some names. A uniform's may be a path, such as `lights[1].colour`.
    static func name(for name: String) -> String {
        name.split(separator: ".").map { part in
            let word = part.prefix { $0 != "[" }
            guard word.contains("__") || word.hasPrefix("webgl_") || word.hasPrefix("_webgl_") else {
                return String(part)
            }
            return "x" + word.replacing("_", with: "_x") + part[word.endIndex...]
        }.joined(separator: ".")
    }

    private mutating func apply(_ rewrite: Rewrite) { if !rewrite.isEmpty { model = SemanticModel(rewrite.tokens) } }

    /// WebGL zeroes variables itself, and draws one output.
    private mutating func dropWhatIsNotNeeded(colourOutput: String?) {
        var rewrite = Rewrite(model, file: source.file)
        if source.stage == .vertex { rewrite.removeAttributeLayouts() }
        rewrite.replace(variable: Naming.unsetMarker, with: "0")
        for declarator in tree.nodes(.declarator) {
            if declarator.initializer?.argument(0)?.text == Naming.unsetMarker {
                rewrite.edits.apply(declarator.replacingInitializer(with: ""))
            }
            if declarator.text == Naming.unsetMarker, let declaration = declarator.parent {
                rewrite.edits.remove(declaration)
            }
        }
        for output in model.globals(qualifiedBy: "out") where source.stage == .fragment && output.name != colourOutput {
            guard let declaration = output.node.parent, declaration.children(.declarator).count == 1 else { continue }
            for qualifier in declaration.qualifiers { rewrite.edits.remove(qualifier) }
        }
        for function in tree.root.children(.function) where !model.callGraph.isReachable(function) {
            rewrite.edits.remove(function)
            if let first = function.tokens.first, let last = function.tokens.last {
                dropped.append(first.siteSpan.extended(over: last.siteSpan))
            }
        }
        for stray in tree.root.children(.empty) { rewrite.edits.remove(stray) }
        apply(rewrite)
    }

    /// Stands in for `precise`, and for the `min` and `max` that exact shading counts on.
    private mutating func keepArithmetic() {
        let precise = Set(tree.nodes(.qualifier).filter { $0.text == "precise" }.compactMap(\.function?.id))
        guard !precise.isEmpty else { return }
        var rewrite = Rewrite(model, file: source.file)
        let isConstant = model.constantExpressions()
        for node in tree.allNodes where !isConstant[node.id] && model.type(of: node).value?.scalar == .float {
            if source.isExact, [.min, .max].contains(model.builtIn(calledBy: node)) {
                rewrite.redirect(node, to: Self.helpers)
            }
            guard [.add, .subtract, .multiply].contains(node.binaryOperator), precise.contains(node.function?.id ?? -1),
                let function = Self.helpers.helper("rounded", taking: [model.type(of: node)]).map({ rewrite.add($0) })
            else { continue }
            rewrite.edits.wrap(node, in: function)
        }
        apply(rewrite)
    }

    private mutating func fixViolations() throws {
        for _ in 0..<Self.mostRounds {
            var code = WrittenCode(model, stage: source.stage)
            code.hostVersion = .es300
            let violations = code.violations(of: .webGL2, includesHostText: true).filter {
                $0.isRefused && $0.code != .noPrecision
            }
            guard !violations.isEmpty else { return }
            let refusals = violations.filter { !ESRewriter.canFix($0) }.prefix(Limits.errors)
            if let error = Diagnostic(all: refusals.map { webRefusal($0.message, at: $0.place) }) { throw error }
            var fixes = ESRewriter(rewrite: Rewrite(model, file: source.file))
            fixes.fix(violations)
            apply(fixes.rewrite)
        }
        throw webRefusal("its constants depend on each other too deeply", at: source.place)
    }
}

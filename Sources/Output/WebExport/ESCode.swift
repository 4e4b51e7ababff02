import Diagnostics
import GLSLVersions
import SceneModel

/// A shader as GLSL ES 3.00 that WebGL 2 takes. Whatever the grammar check finds is fixed, round after round.
struct ESCode {
    private static let mostRounds = 32
    private static let precisions = ["float", "int", "sampler2D", "sampler3D", "samplerCube"].map {
        "precision highp \($0);"
    }

    private let source: ShaderSource
    private var model: SemanticModel
    /// The functions that nothing calls, whose comments go with them.
    private var dropped: [Span] = []
    private var helpers: Set<String> = []

    private var tree: SyntaxTree { model.tree }

    static func text(of shader: Shader) throws -> String {
        var code = ESCode(source: shader.source, model: shader.source.model)
        code.dropWhatIsNotNeeded(colourOutput: shader.interface.colourOutput?.name)
        code.hidePreciseResults()
        code.defineExtremesOfNaN()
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

    private init(source: ShaderSource, model: SemanticModel) {
        self.source = source
        self.model = model
    }

    private func host(_ text: String) -> [Token] { SourceFile(text, name: source.file, isHostText: true).tokens }

    private mutating func apply(_ rewriter: Rewriter, adding functions: [String] = []) {
        let new = functions.filter { helpers.insert($0).inserted }
        if !rewriter.isEmpty { model = SemanticModel(host(new.joined(separator: "\n")) + rewriter.tokens) }
    }

    /// WebGL zeroes variables itself, and draws one output.
    private mutating func dropWhatIsNotNeeded(colourOutput: String?) {
        var rewriter = Rewriter(tree)
        if source.stage == .vertex { rewriter.removeLayouts(ofAttributesIn: model) }
        for name in tree.nodes(.name) where name.text == Naming.unsetMarker {
            guard let value = name.parent, let holder = value.parent, holder.kind == .declarator else {
                rewriter.replace(name, with: "0")
                continue
            }
            rewriter.replace(token: value.tokenRange.lowerBound - 1, with: "")
            rewriter.remove(value)
        }
        for global in model.symbols where global.kind == .global {
            guard let declaration = global.node.parent else { continue }
            if global.name == Naming.unsetMarker { rewriter.remove(declaration) }
            let isOtherOutput =
                source.stage == .fragment && global.isQualified(by: "out") && global.name != colourOutput
            if isOtherOutput, declaration.children(.declarator).count == 1 {
                declaration.qualifiers.forEach { rewriter.remove($0) }
            }
        }
        let called = calledFunctions
        for function in tree.root.children(.function) where !called.contains(signature(of: function)) {
            rewriter.remove(function)
            if let first = function.tokens.first, let last = function.tokens.last {
                dropped.append(first.siteSpan.extended(over: last.siteSpan))
            }
        }
        for stray in tree.root.children(.empty) { rewriter.remove(stray) }
        apply(rewriter)
    }

    /// A prototype and its definition have the same.
    private func signature(of function: SyntaxNode) -> String {
        let parameters = model.symbol(of: function)?.parts.map { model.symbols[$0].type.element.description } ?? []
        return ([function.text] + parameters).joined(separator: " ")
    }

    private var calledFunctions: Set<String> {
        let functions = Dictionary(grouping: tree.root.children(.function), by: signature)
        var work = tree.root.children.filter { $0.kind != .function || $0.text == "main" }
        var called: Set<String> = ["main"]
        while let item = work.popLast() {
            for call in item.descendants where call.kind == .call && model.declaresCallable(call.text) {
                let isResolved = !call.arguments.contains { model.type(of: $0) == .unknown }
                let chosen = [model.symbol(of: call)].compactMap { $0?.kind == .function ? $0?.node : nil }
                for callee in isResolved ? chosen : tree.definitions(of: call.text)
                where called.insert(signature(of: callee)).inserted {
                    work += functions[signature(of: callee)] ?? []
                }
            }
        }
        return called
    }

    /// WebGL has no `precise`. A compiler cannot fuse or reorder across bits that pass through a uniform, though that is 0.
    private mutating func hidePreciseResults() {
        let name = Naming.hostPrefix + "rounded"
        let zero = Naming.hostPrefix + "hidden_zero"
        let precise = Set(tree.nodes(.qualifier).filter { $0.text == "precise" }.compactMap(\.function?.id))
        guard !precise.isEmpty else { return }
        var functions = ["uniform int \(zero);"]
        func define(_ type: ValueType) {
            guard type.columns > 1 else {
                return functions.append(
                    "\(type) \(name)(\(type) x) { return intBitsToFloat(floatBitsToInt(x) ^ \(zero)); }")
            }
            define(.vector(type.rows))
            let columns = (0..<type.columns).map { "\(name)(x[\($0)])" }.joined(separator: ", ")
            functions.append("\(type) \(name)(\(type) x) { return \(type)(\(columns)); }")
        }
        let isConstant = model.constantExpressions()
        func hiddenType(_ node: SyntaxNode) -> ValueType? {
            guard node.kind == .binary, ["+", "-", "*"].contains(node.text), !isConstant[node.id],
                let type = model.type(of: node).value, type.scalar == .float, precise.contains(node.function?.id ?? -1)
            else { return nil }
            return type
        }
        var rewriter = Rewriter(tree)
        tree.walk { node in
            guard let type = hiddenType(node) else { return }
            define(type)
            rewriter.insert(name + "(", before: node)
        } leave: { node in
            if hiddenType(node) != nil { rewriter.insert(")", after: node) }
        }
        apply(rewriter, adding: functions)
    }

    /// Exact shading counts on `min` and `max` to pass over a NaN, as GPUs do. A browser may be drawing on a processor.
    private mutating func defineExtremesOfNaN() {
        var rewriter = Rewriter(tree)
        var functions: [String] = []
        for call in tree.nodes(.call)
        where ["min", "max"].contains(call.text) && call.function?.text.hasPrefix(Naming.exactPrefix) == true {
            guard let types = model.builtInSignature(of: call)?.parameters.compactMap(\.value),
                types[0].scalar == .float
            else { continue }
            func isNaN(_ value: String) -> String {
                let bits = "floatBitsToInt(\(value)) & 0x7FFFFFFF"
                return types[0].rows == 1
                    ? "(\(bits)) > 0x7F800000" : "greaterThan(\(bits), ivec\(types[0].rows)(0x7F800000))"
            }
            let name = Naming.hostPrefix + call.text
            let second = "\(types[0])(b)"
            functions.append(
                "\(types[0]) \(name)(\(types[0]) a, \(types[1]) b) { return mix(mix(\(call.text)(a, b), a, \(isNaN(second))), \(second), \(isNaN("a"))); }"
            )
            rewriter.replace(token: call.key, with: name)
        }
        apply(rewriter, adding: functions)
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
            if let error = Diagnostic(
                all: refusals.map {
                    Diagnostic(.cannotExport, "cannot export for the web: " + $0.message, at: $0.place)
                }
            ) {
                throw error
            }
            var fixes = ESRewriter(model, violations: violations)
            let rewriter = fixes.rewriter()
            apply(rewriter, adding: fixes.functions)
        }
        throw Diagnostic(
            .cannotExport, "cannot export for the web: its constants depend on each other too deeply", at: source.place)
    }
}

import Diagnostics
import SceneModel
import ShaderCompiler

/// A shader in which the hazards that SPIR-V no longer shows are marked: those that glslang folds into a constant, and
/// operands whose order it has chosen. Each such expression goes through a function of its own, which the translator
/// knows by name.
struct MarkedShader: Sendable {
    struct Mark {
        let node: SyntaxNode
        let hazard: Hazard
        let message: String
        /// The operand that changes it, if that is the hazard.
        var writer: SyntaxNode?
    }

    private static let prefix = Naming.hostPrefix + "undefined"

    let original: ShaderSource
    private(set) var shader: Shader
    private var marks: [Mark] = []
    /// For each token of `shader`, its index in the original.
    private var origins: [Int?] = []

    /// A shader that would not compile with its changes goes without. For a `gpu`, it also has done beforehand what glslang
    /// would do in another way than that one's compiler.
    init(_ shader: Shader, marksHazards: Bool, for gpu: GPUModel?) {
        self.shader = shader
        original = shader.source
        guard marksHazards || gpu != nil else { return }
        let model = original.model
        let found: [Mark] = marksHazards ? Self.hazards(in: model) : []
        guard !found.isEmpty || gpu != nil else { return }
        let isConstant = model.nodesNeededAsConstants()
        let marks = found.filter { !isConstant[$0.node.id] && model.type(of: $0.node).value != nil }
        var rewriter = Rewriter(model.tree)
        if gpu != nil { rewriter.foldConstants(in: model, sparing: Set(marks.flatMap(\.node.lineage).map(\.id))) }
        let late = gpu?.readsOperandsLate == true ? rewriter.delayReads(in: model) : nil
        var head: String = late?.declarations ?? ""
        for (index, mark) in marks.enumerated() {
            // The value of a read that is done again later goes unused.
            let node: SyntaxNode = mark.writer.flatMap { late?.writers.contains($0.id) == true ? $0 : nil } ?? mark.node
            let type = model.type(of: node)
            head += "\(type) \(Self.prefix)\(index)(const \(type) value) { return value; }"
            rewriter.wrap(node, in: "\(Self.prefix)\(index)")
        }
        rewriter.demoteConstants(holding: Set(marks.map(\.node.id)), in: model)
        let source = original.rewritten {
            $0.declare(head)
            $0.edits = rewriter
        }
        guard let marked = try? ShaderCompiler.compile(source) else { return }
        self.shader = marked
        self.marks = marks
        let code = rewriter.origins
        origins = Array(repeating: nil, count: marked.source.tree.tokens.count - code.count) + code
    }

    func mark(named function: String) -> Mark? {
        guard !marks.isEmpty, function.hasPrefix(Self.prefix) else { return nil }
        return Int(function.dropFirst(Self.prefix.count)).map { marks[$0] }
    }

    /// Gives an occurrence at a node of `shader` its node in the original.
    func locate(_ occurrence: inout HazardOccurrence, at node: SyntaxNode?) {
        guard let node, !origins.isEmpty else { return occurrence.node = node }
        if let mark = mark(named: node.text) {
            occurrence.node = mark.node
            occurrence.place = mark.node.place
            if mark.hazard == occurrence.hazard { occurrence.message = mark.message }
        } else if origins.indices.contains(node.key), let key = origins[node.key] {
            occurrence.node = original.tree.nodes(node.kind).first { $0.key == key }
        }
    }

    private static func hazards(in model: SemanticModel) -> [Mark] {
        undefinedConstants(in: model) + subnormalFactors(in: model) + operandsOutOfOrder(in: model)
            + varyingSamplers(in: model)
    }

    /// Each compiler folds these in its own way.
    private static func undefinedConstants(in model: SemanticModel) -> [Mark] {
        let constants = model.constants
        return (model.tree.nodes(.call) + model.tree.nodes(.binary)).compactMap { node in
            guard let (hazard, operands) = constants.hazard(of: node, in: model) else { return nil }
            let shown = operands.map { $0.rounded() == $0 ? $0.compact : $0.significant(6) }
            return Mark(node: node, hazard: hazard, message: hazard.message(operands: shown))
        }
    }

    /// A compiler may keep such a constant until it has met a large one, or flush it at once.
    private static func subnormalFactors(in model: SemanticModel) -> [Mark] {
        let constants = model.constants
        func isProduct(_ node: SyntaxNode?) -> Bool { [.multiply, .divide].contains(node?.operator) }
        return (model.tree.nodes(.literal) + model.tree.nodes(.binary)).compactMap { node in
            guard model.type(of: node) == .value(.float), constants[node] == 0, isProduct(node.user) else { return nil }
            let isLost =
                node.kind == .literal
                ? Constants.value(ofLiteral: node.keyToken, as: .value(.float)) != 0
                : isProduct(node) && constants.operands(of: node)?.first?.contains(0) == false
            let message = "this constant is below 1.2e-38, so a GPU may flush it to 0 before it is multiplied"
            return isLost ? Mark(node: node, hazard: .subnormalBits, message: message) : nil
        }
    }

    /// Each is marked at the call that takes the sampler.
    private static func varyingSamplers(in model: SemanticModel) -> [Mark] {
        let chosen: [SyntaxNode] = model.tree.nodes(.index).filter { node in
            guard case .opaque(let type) = model.type(of: node).element else { return false }
            return type.contains("sampler") && model.constants[node.index] == nil
        }
        guard !chosen.isEmpty else { return [] }
        let uniformity = Uniformity(model)
        return chosen.compactMap { node in
            guard node.index.map(uniformity.varies) == true, let call = node.lineage.first(where: { $0.kind == .call })
            else { return nil }
            let name: String = Naming.authorsName(node.rootName?.text ?? "")
            return Mark(node: call, hazard: .samplerIndex, message: Hazard.samplerIndex.message(about: .variable(name)))
        }
    }

    private static func operandsOutOfOrder(in model: SemanticModel) -> [Mark] {
        model.sideEffects.conflicts.map { conflict in
            let name = Naming.authorsName(conflict.read.tokens.map(\.text).joined())
            return Mark(
                node: conflict.read, hazard: .operandOrder,
                message: Hazard.operandOrder.message(about: .variable(name)), writer: conflict.writer
            )
        }
    }
}

import Diagnostics
import SceneModel
import ShaderCompiler
import ShaderIR

/// A shader in which the hazards that SPIR-V no longer shows are marked: those that glslang folds into a constant, and
/// operands whose order it has chosen. Each such expression goes through a function of its own, which the translator
/// knows by name.
struct MarkedShader: Sendable {
    struct Mark {
        let node: SyntaxNode
        let hazard: Hazard
        let message: String
    }

    private static let prefix = Naming.hostPrefix + "undefined"

    let original: ShaderSource
    private(set) var shader: Shader
    private var marks: [Mark] = []
    /// For each token of `shader`, its index in the original.
    private var origins: [Int?] = []

    /// With no marks.
    init(_ shader: Shader) {
        self.shader = shader
        original = shader.source
    }

    /// A shader that would not compile with its marks goes without.
    init(marking shader: Shader) {
        self.init(shader)
        let model = original.model
        let found = FoldedHazards(model).marks + Self.operandsOutOfOrder(in: model)
        guard !found.isEmpty else { return }
        let isConstant = model.nodesNeededAsConstants()
        let marks = found.filter { !isConstant[$0.node.id] && model.type(of: $0.node).value != nil }
        var rewriter = Rewriter(model.tree)
        var head = ""
        for (index, mark) in marks.enumerated().sorted(by: { $0.element.node.id > $1.element.node.id }) {
            let type = model.type(of: mark.node)
            head += "\(type) \(Self.prefix)\(index)(const \(type) value) { return value; }"
            rewriter.insert("\(Self.prefix)\(index)(", before: mark.node)
            rewriter.insert(")", after: mark.node)
        }
        model.demoteConstants(holding: Set(marks.map(\.node.id)), with: &rewriter)
        guard let marked = try? ShaderCompiler.compile(original.rewritten(by: rewriter, head: head)) else { return }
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
        guard let node, !marks.isEmpty else { return occurrence.node = node }
        if let mark = mark(named: node.text) {
            occurrence.node = mark.node
            occurrence.place = mark.node.place
            if mark.hazard == occurrence.hazard { occurrence.message = mark.message }
        } else if origins.indices.contains(node.key), let key = origins[node.key] {
            occurrence.node = original.tree.nodes(node.kind).first { $0.key == key }
        }
    }

    private static func operandsOutOfOrder(in model: SemanticModel) -> [Mark] {
        SideEffects(model).conflicts.map { conflict in
            let name = "'\(Naming.authorsName(conflict.read.tokens.map(\.text).joined()))'"
            let message = Hazard.operandOrder.wording.problem.replacing("$name", with: name)
            return Mark(node: conflict.read, hazard: .operandOrder, message: message)
        }
    }
}

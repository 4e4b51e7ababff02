import Diagnostics
import SceneModel

/// A program's loose uniforms as the members of one struct, since Metal has no others.
struct UniformStruct {
    static let typeName = "ts_Uniforms"
    static let variable = "ts_uniforms"

    /// Those that are used. An author's structs are flattened, as GL does it.
    let members: [(name: String, uniform: ShaderInterface.Variable)]

    init(_ program: Program) {
        var scope = NameScope(avoiding: MetalNames.isReserved)
        members = program.uniforms.filter(\.isUsed).map { (scope.claim($0.name.snakeCased(or: "u")), $0) }
    }

    /// In GLSL, with the braces.
    var body: String { "{ \(members.map { "\($0.uniform.type) \($0.name);" }.joined()) }" }

    /// The code, reading the struct in place of its uniforms. `head` declares the struct.
    func applied(to source: ShaderSource, head: String) throws -> ShaderSource {
        let values = Dictionary(uniqueKeysWithValues: members.map { ($0.uniform.name, "\(Self.variable).\($0.name)") })
        var rewriter = Rewriter(source.tree)
        for symbol in source.model.globals(qualifiedBy: "uniform") where !symbol.type.isOpaque {
            if let declaration = symbol.node.parent, declaration.typeSpecifier?.kind == .typeName,
                declaration.children(.declarator).allSatisfy({
                    values[$0.text] != nil || source.model.symbol(of: $0)?.isReferenced == false
                })
            {
                rewriter.remove(declaration)
                continue
            }
            // A struct stays as a plain global, and so does a uniform that is read only by functions that are never called.
            for qualifier in symbol.node.parent?.qualifiers ?? [] { rewriter.remove(qualifier) }
            guard values[symbol.name] == nil,
                let value = try initializer(of: symbol.name, symbol.type, from: values, for: symbol, in: source.model)
            else { continue }
            if let written = symbol.node.initializer {
                rewriter.replace(written, with: value)
            } else {
                rewriter.insert("= " + value, after: symbol.node)
            }
        }
        for node in source.tree.nodes(.name) where source.model.symbol(of: node)?.isQualified(by: "uniform") == true {
            if let value = values[node.text] { rewriter.replace(node, with: value) }
        }
        return source.rewritten {
            $0.declare(head)
            $0.edits = rewriter
        }
    }

    /// Puts an author's struct, or an array of them, together again. Nil if it is not used.
    private func initializer(
        of path: String, _ type: GLSLType, from values: [String: String], for symbol: Symbol, in model: SemanticModel
    ) throws -> String? {
        if let value = values[path] { return value }
        var parts: [String] = []
        switch type {
        case .structure(let id, _):
            for member in model.symbols[id].parts.map({ model.symbols[$0] }) {
                guard !member.type.isOpaque else {
                    throw Diagnostic(
                        .cannotExport, "samplers inside structs, such as '\(path).\(member.name)', are not exported",
                        at: symbol.node.place)
                }
                let part = try initializer(
                    of: "\(path).\(member.name)", member.type, from: values, for: symbol, in: model)
                if let part { parts.append(part) }
            }
        case .array(let element, _):
            while let part = try initializer(
                of: "\(path)[\(parts.count)]", element, from: values, for: symbol, in: model)
            {
                parts.append(part)
            }
        default: break
        }
        return parts.isEmpty ? nil : "{ \(parts.joined(separator: ", ")) }"
    }
}

extension GLSLType {
    /// Whether it is a sampler, or an array of them.
    fileprivate var isOpaque: Bool { if case .opaque = element { true } else { false } }
}

import GLSLSyntax

/// Which expressions may differ between the invocations of one draw, and so are not dynamically uniform (GLSL 4.50,
/// section 3.8.2). It ignores the order of statements: a variable varies if anything that is ever put in it does.
package struct Uniformity {
    /// The built-in variables that are the same for a whole invocation group.
    private static let steady: Set<String> = [
        "gl_NumWorkGroups", "gl_WorkGroupSize", "gl_WorkGroupID", "gl_NumSamples",
    ]

    private let model: SemanticModel
    /// By the nodes that declare them: variables, and functions by their results.
    private var varying: Set<Int>

    package init(_ model: SemanticModel) {
        self.model = model
        let inputs: [SyntaxNode] = model.tree.root.children.filter { $0.isQualified(by: "in") }
        varying = Set(inputs.flatMap(\.subtree))
        var count: Int
        repeat {
            count = varying.count
            for node in model.tree.allNodes { follow(node) }
        } while varying.count > count
    }

    package func varies(_ expression: SyntaxNode) -> Bool {
        expression.subtree.contains { id in
            let node: SyntaxNode = model.tree[id]
            if let symbol = model.symbol(of: node) { return varying.contains(symbol.node.id) }
            if node.kind == .call { return model.builtIn(calledBy: node)?.kind == .atomic }
            return node.kind == .name && BuiltInVariables.contains(node.text) && !BuiltInVariables.isLimit(node.text)
                && !Self.steady.contains(node.text)
        }
    }

    private mutating func follow(_ node: SyntaxNode) {
        switch node.kind {
        case .declarator: if node.initializer.map(varies) == true { varying.insert(node.id) }
        case .jump where node.jump == .return:
            guard let function = node.lineage.first(where: { $0.kind == .function }), let value = node.value else {
                return
            }
            if varies(value) || isUnderVaryingTest(node, within: function) {
                varying.insert(model.symbol(of: function)?.node.id ?? function.id)
            }
        case .call:
            guard let function = model.symbol(of: node), function.kind == .function else { return }
            let parameters: [SyntaxNode] = model.tree.definitions(of: node.text).flatMap { $0.children(.parameter) }
            for (index, argument) in node.arguments.enumerated() {
                for parameter in parameters
                where parameter.parent?.children(.parameter).firstIndex(of: parameter) == index {
                    if varies(argument) { varying.insert(parameter.id) }
                    if varying.contains(parameter.id), parameter.isQualified(by: "out", "inout") { mark(argument) }
                }
            }
        default:
            guard let target = node.target, let variable = target.rootName.flatMap(model.symbol) else { return }
            if varies(node) || isUnderVaryingTest(node, within: variable.node) { mark(target) }
        }
    }

    private mutating func mark(_ target: SyntaxNode) {
        if let variable = target.rootName.flatMap(model.symbol) { varying.insert(variable.node.id) }
    }

    /// A test around a variable's declaration does not count: all the invocations that have the variable pass it alike.
    private func isUnderVaryingTest(_ node: SyntaxNode, within declaration: SyntaxNode) -> Bool {
        node.lineage.contains { !$0.subtree.contains(declaration.id) && $0.condition.map(varies) == true }
    }
}

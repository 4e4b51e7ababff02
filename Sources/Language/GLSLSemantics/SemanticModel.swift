// Names and types for a syntax tree, and the rewrites that need them. glslang decides what is valid GLSL, so the
// checker here may answer "unknown". This target knows no dialect and no compiler.
import Diagnostics
import GLSLSyntax

/// Something that the text declares.
package struct Symbol: Sendable {
    package enum Kind: Sendable { case global, local, parameter, member, function, structure }

    package let name: String
    package let kind: Kind
    /// A declarator, a parameter, a function, a structure or an interface block.
    package let node: SyntaxNode
    /// For a function, that of its result.
    package internal(set) var type: GLSLType
    /// The numbers of a structure's members, or of a function's parameters.
    package internal(set) var parts: [Int] = []
    /// Whether any expression names it.
    package internal(set) var isReferenced = false

    /// Whether its declaration has any of these qualifiers.
    package func isQualified(by words: String...) -> Bool {
        (node.kind == .declarator ? node.parent : node)?.qualifiers.contains { words.contains($0.text) } ?? false
    }
}

/// What the names in a tree refer to, and what type each expression has.
package struct SemanticModel: Sendable {
    package let tree: SyntaxTree
    package internal(set) var symbols: [Symbol] = []
    /// The uses of each variable that nothing declares.
    package internal(set) var undeclared: [String: [SyntaxNode]] = [:]

    /// By node.
    var types: [GLSLType]
    var references: [Int?]
    /// By name: the overloads that the text declares, in its order.
    var functions: [String: [Signature]] = [:]
    /// The number of a structure's member, by the structure's number and the member's name.
    var members: [Int: [String: Int]] = [:]
    /// Stands in for the declarations of undeclared names.
    var assumedTypes: [String: GLSLType] = [:]

    package init(_ tree: SyntaxTree) {
        self.tree = tree
        types = Array(repeating: .unknown, count: tree.nodeCount)
        references = Array(repeating: nil, count: tree.nodeCount)
        var resolver = Resolver()
        tree.walk { node in
            resolver.enter(node, in: &self)
        } leave: { node in
            resolver.leave(node, in: &self)
        }
    }

    package init(_ tokens: [Token]) { self.init(SyntaxTree(tokens)) }

    package func type(of node: SyntaxNode) -> GLSLType { types[node.id] }

    /// What a node declares or names. Nil for what is built in or undeclared.
    package func symbol(of node: SyntaxNode) -> Symbol? { references[node.id].map { symbols[$0] } }

    /// Global variables, functions, and structures wherever they are declared.
    package var globalNames: Set<String> {
        Set(symbols.filter { [.global, .function, .structure].contains($0.kind) }.map(\.name))
    }

    /// Whether the text has a function or a structure of this name.
    package func declaresCallable(_ name: String) -> Bool {
        functions[name] != nil || members.keys.contains { symbols[$0].name == name }
    }

    /// The global variables that have one of these qualifiers, in the order of the text.
    package func globals(qualifiedBy words: String...) -> [Symbol] {
        symbols.filter { symbol in symbol.kind == .global && words.contains { symbol.isQualified(by: $0) } }
    }

    /// The tree with each node's type, and the line that declares each name.
    package func dump() -> String {
        tree.dump { node in
            guard node.kind.isExpression || references[node.id] != nil else { return nil }
            let symbol = symbol(of: node)
            let origin = symbol.flatMap { $0.node == node ? nil : " (line \($0.node.place.line))" } ?? ""
            return ": \(node.kind.isExpression ? type(of: node) : symbol!.type)" + origin
        }
    }
}

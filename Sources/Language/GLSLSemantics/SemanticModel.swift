// Names and types for a syntax tree, and what follows from them: constants, side effects and calls. glslang decides what is valid GLSL, so the
// checker here may answer "unknown". This target knows no dialect and no compiler.
import Diagnostics
import GLSLSyntax
import Synchronization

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
    /// The constants up to the last array size that needed them.
    var lengths = Constants()

    /// What is worked out when it is first asked for, and then shared by every copy of the model.
    private final class Analyses: Sendable {
        let constants = Mutex<Constants?>(nil)
        let callGraph = Mutex<CallGraph?>(nil)
        let sideEffects = Mutex<SideEffects?>(nil)
    }

    private let analyses = Analyses()

    package var constants: Constants { analyses.constants.withLock { $0.made { Constants(self) } } }
    package var callGraph: CallGraph { analyses.callGraph.withLock { $0.made { CallGraph(self) } } }
    package var sideEffects: SideEffects { analyses.sideEffects.withLock { $0.made { SideEffects(self) } } }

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

    /// The types of a function's parameters, or of a structure's members.
    package func partTypes(of symbol: Symbol) -> [GLSLType] { symbol.parts.map { symbols[$0].type } }

    /// Nil for any other node, and for a call of the author's own function of the same name.
    package func builtIn(calledBy node: SyntaxNode?) -> BuiltIn? {
        node.flatMap { $0.kind == .call && references[$0.id] == nil ? BuiltIn(named: $0.text) : nil }
    }

    /// The overload of a built-in function that a call chooses.
    package func builtInSignature(of call: SyntaxNode) -> Signature? {
        builtIn(calledBy: call)?.overloads.best(for: call.arguments.map(type))
    }

    /// The scalar, vector or matrix that a constructor names.
    package func constructed(by node: SyntaxNode) -> ValueType? {
        node.kind == .call ? ValueType(glsl: node.text) : nil
    }

    /// Each argument of a call, with how it is passed.
    package func arguments(of call: SyntaxNode) -> [(node: SyntaxNode, passing: Signature.Passing)] {
        guard call.kind == .call else { return [] }
        let arguments = call.arguments
        // All overloads with as many parameters pass them alike.
        var passing = builtIn(calledBy: call)?.overloads.first { $0.passing.count == arguments.count }?.passing
        if let function = symbol(of: call), function.kind == .function {
            passing = function.parts.map { symbols[$0] }.map {
                $0.isQualified(by: "out") ? .out : $0.isQualified(by: "inout") ? .inout : .in
            }
        }
        return Array(zip(arguments, passing ?? arguments.map { _ in .in }))
    }

    /// What a node changes by itself: the target of an assignment, or the `out` and `inout` arguments of a call.
    package func changedOperands(of node: SyntaxNode) -> [SyntaxNode] {
        node.target.map { [$0] } ?? arguments(of: node).filter { $1 == .out || $1 == .inout }.map(\.node)
    }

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
}

extension Optional {
    fileprivate mutating func made(by make: () -> Wrapped) -> Wrapped {
        let value = self ?? make()
        self = value
        return value
    }
}

import Diagnostics
import SceneModel

/// What the notes of an executable for debugging mean. Every call is inlined, and has variables and stops of its own.
package struct DebugInfo: Sendable {
    package struct Call: Sendable {
        package let definition: SyntaxNode?
        /// Both are nil for `main`.
        package let caller: Int?
        package let site: SyntaxNode?
    }

    /// Where a debugger can stand: before a statement or a part of a loop's heading, or at a function's last brace.
    package struct Stop: Sendable {
        package let node: SyntaxNode
        package let call: Int

        package init(node: SyntaxNode, call: Int) {
            self.node = node
            self.call = call
        }

        package var isEnd: Bool { node.kind == .function }

        package var place: SourcePlace {
            guard isEnd, let brace = node.tokens.last else { return node.place }
            return brace.siteSpan.place
        }
    }

    package struct Variable: Sendable {
        package enum Kind: Sendable { case local, result, global, input, memory }

        /// As it was compiled. Empty for a block with no name of its own.
        package let name: String
        package let kind: Kind
        package let call: Int
        /// Its numbers, vectors, matrices and arrays of those, each by its whole path.
        package let leaves: [(path: String, type: ValueType)]
        package internal(set) var declaration: SyntaxNode?

        package var scalarCount: Int { leaves.reduce(0) { $0 + $1.type.components } }
    }

    struct Note: Sendable {
        enum Event: Sendable {
            case stop(Int)
            /// The first number is added to `offset`. A binding gives a parameter or an input its first value.
            case store(variable: Int, offset: Int, call: Int, isBinding: Bool)
            /// A declaration with no initialiser.
            case forget(variable: Int, offset: Int, count: Int)
            /// What an expression reads or writes. The first numbers are the indices that its name leaves out.
            case value(ValueSite, indices: Int, isMemory: Bool)
        }

        let event: Event
        let scalars: [ValueType.Scalar]
    }

    /// The one that the nodes belong to.
    package let source: ShaderSource
    package internal(set) var calls: [Call]
    package internal(set) var stops: [Stop] = []
    package internal(set) var variables: [Variable] = []
    var notes: [Note] = []

    init(_ source: ShaderSource) {
        self.source = source
        calls = [Call(definition: source.tree.main, caller: nil, site: nil)]
    }
}

/// An expression that reads or writes a variable, or a part of one.
package struct ValueSite: Hashable, Sendable {
    package let file: String
    /// Where the variable's name is spelt, and then that of each member, in bytes.
    package let offsets: [Int]
    /// Such as `lights[…].colour`.
    package let name: String
    package let type: ValueType
    package let isWrite: Bool
}

import GLSLSyntax

/// Which of the text's functions each call may run. A prototype and its definition count as one function, and a call
/// whose overload cannot be told may run any of its name.
package struct CallGraph: Sendable {
    /// By prototype or definition: its number.
    private var numbers: [Int: Int] = [:]
    /// These go by a function's number.
    private var definitions: [Int: SyntaxNode] = [:]
    private var calls: [Int: [SyntaxNode]] = [:]
    /// By call: the numbers of the functions.
    private var callees: [Int: [Int]] = [:]
    private var reachable: Set<Int> = []

    init(_ model: SemanticModel) {
        var overloads: [String: [[GLSLType]: Int]] = [:]
        for function in model.symbols where function.kind == .function {
            let parameters = model.partTypes(of: function).filter { $0 != .void }
            let number = overloads[function.name]?[parameters] ?? function.node.id
            overloads[function.name, default: [:]][parameters] = number
            numbers[function.node.id] = number
            if function.node.body != nil { definitions[number] = function.node }
        }
        for call in model.tree.nodes(.call) {
            guard let all = overloads[call.text] else { continue }
            let isResolved = !call.arguments.contains { model.type(of: $0).element == .unknown }
            let chosen = model.symbol(of: call).flatMap { numbers[$0.node.id] }
            callees[call.id] = isResolved ? [chosen].compactMap(\.self) : all.values.sorted()
            for number in callees[call.id] ?? [] { calls[number, default: []].append(call) }
        }
        var work = model.tree.root.children.filter { $0.kind != .function || $0.isMain }
        reachable = Set(work.compactMap { numbers[$0.id] })
        while let item = work.popLast() {
            for number in item.subtree.flatMap({ callees[$0] ?? [] }) where reachable.insert(number).inserted {
                work += [definitions[number]].compactMap(\.self)
            }
        }
    }

    /// Those that have a body. None for a built-in function or a constructor.
    package func definitions(calledBy call: SyntaxNode) -> [SyntaxNode] {
        callees[call.id]?.compactMap { definitions[$0] } ?? []
    }

    /// In the order of the text.
    package func calls(to function: SyntaxNode) -> [SyntaxNode] { numbers[function.id].flatMap { calls[$0] } ?? [] }

    /// Whether `main`, or the initialiser of a global, may come to run it.
    package func isReachable(_ function: SyntaxNode) -> Bool { numbers[function.id].map(reachable.contains) ?? false }

    /// A node, the calls of its function, the calls of their functions, and so on. The nearest come first.
    package func callsLeading(to node: SyntaxNode) -> [SyntaxNode] {
        var found = [node]
        var visited: Set<Int> = []
        var index = 0
        while index < found.count {
            if let function = found[index].function, visited.insert(function.id).inserted {
                found += calls(to: function)
            }
            index += 1
        }
        return found
    }

    /// These items of the text and all that they call, each after those that it calls.
    package func withCallees(_ items: [SyntaxNode]) -> [SyntaxNode] {
        var order: [SyntaxNode] = []
        var entered: Set<Int> = []
        var work = items.reversed().map { (item: $0, isReady: false) }
        while let (item, isReady) = work.popLast() {
            if isReady { order.append(item) }
            guard !isReady, entered.insert(item.id).inserted else { continue }
            work.append((item, true))
            work += item.subtree.flatMap { callees[$0] ?? [] }.compactMap { definitions[$0] }.map { ($0, false) }
        }
        return order
    }
}

import Diagnostics
import GLSLSemantics
import GLSLSyntax

/// What WebGL asks beyond GLSL ES.
extension GrammarCheck {
    private static let deepestStruct = 4

    mutating func checkLimits() {
        let longestName = version == .es100 ? 256 : 1024
        var depths: [Int: Int] = [:]
        var vectors: [Int: Int] = [:]
        func count(_ type: GLSLType) -> Int {
            switch type {
            case .value(let value): value.columns
            case .array(let element, let length): min(count(element) * min(length ?? 1, 1 << 20), 1 << 30)
            case .structure(let id, _): vectors[id] ?? 0
            default: 0
            }
        }
        for (id, symbol) in model.symbols.enumerated() {
            if symbol.name.utf8.count > longestName {
                report(.targetLimit, "\(browser) takes names of at most \(longestName) characters", at: symbol.node)
            }
            guard symbol.kind == .structure else { continue }
            let members = model.partTypes(of: symbol)
            let inner = members.compactMap { if case .structure(let id, _) = $0.element { depths[id] } else { nil } }
            depths[id] = 1 + (inner.max() ?? 0)
            vectors[id] = min(members.reduce(0) { $0 + count($1) }, 1 << 30)
            if depths[id] == Self.deepestStruct + 1 {
                report(.targetLimit, "WebGL nests structs at most \(Self.deepestStruct) deep", at: symbol.node)
            }
        }
        // Scalars and pairs outside arrays can share a vector.
        func share(_ type: GLSLType) -> Double {
            type.value.flatMap { $0.columns == 1 && $0.rows < 3 ? Double($0.rows) / 4 : nil } ?? Double(count(type))
        }
        let isOld = version == .es100
        let isVertex = code.stage == .vertex
        let uniforms = model.globals(qualifiedBy: "uniform").filter(\.isReferenced)
        checkTotal(of: uniforms, "uniform vectors", promised: isVertex ? (isOld ? 128 : 256) : isOld ? 16 : 224, share)
        checkTotal(of: uniforms, "samplers", promised: isOld ? (isVertex ? 0 : 8) : 16) {
            if case .opaque = $0.element { 1 } else { 0 }
        }
        let varyings = model.globals(qualifiedBy: "varying", isVertex ? "out" : "in").filter(\.isReferenced)
        checkTotal(of: varyings, "varying vectors", promised: isOld ? 8 : 15, share)
    }

    /// Other compilers mind only the calls that `main` can reach.
    mutating func checkCalleesAreDefined() {
        for call in model.tree.nodes(.call)
        where model.symbol(of: call)?.kind == .function && model.callGraph.definitions(calledBy: call).isEmpty {
            report(
                .undeclared, "\(browser) wants a body for every function that is called, and \(call.text)() has none",
                at: call)
        }
    }

    /// Most devices have more than the specification promises, so this refuses nothing.
    private mutating func checkTotal(of symbols: [Symbol], _ what: String, promised: Int, _ size: (GLSLType) -> Double)
    {
        var total = 0.0
        for symbol in symbols where isChecked(symbol.node) {
            total += size(symbol.type)
            guard total > Double(promised) else { continue }
            let message =
                "with '\(symbol.name)' this stage has more than the \(promised) \(what) that \(browser) promises"
            return report(.targetLimit, message, at: symbol.node, isRefused: false)
        }
    }

    /// GLSL ES 1.00, appendix A, sections 4 and 5.
    mutating func checkLoopsAndIndices() {
        for loop in model.tree.nodes(.whileLoop) + model.tree.nodes(.doLoop) {
            report(
                .loopForm, "\(browser) has only `for` loops", at: loop,
                remedy: loop.kind == .whileLoop ? .boundLoop : nil)
        }
        var counters: Set<Int> = []
        for loop in model.tree.nodes(.forLoop) {
            if let counter = loop.loopStart?.children(.declarator).first { counters.insert(counter.id) }
            guard let problem = problem(of: loop) else { continue }
            report(.loopForm, "in \(browser) a loop \(problem)", at: loop, remedy: .boundLoop)
        }
        let isFixed = model.constantExpressions(also: counters)
        for access in model.tree.nodes(.index) {
            guard let base = access.operand, let index = access.index, !isFixed[index.id] else { continue }
            let isUniform = base.rootName.flatMap(model.symbol)?.isQualified(by: "uniform") == true
            guard code.stage == .fragment || !isUniform || model.type(of: access).value == nil else { continue }
            report(
                .indexNotConstant, "in \(browser) an index may be made only of constants and loop counters", at: access)
        }
    }

    private func problem(of loop: SyntaxNode) -> String? {
        guard let declarators = loop.loopStart?.children(.declarator), declarators.count == 1,
            let type = model.symbol(of: declarators[0])?.type.value, type.components == 1, type.scalar != .bool
        else { return "must declare one int or float as its counter" }
        func isCounter(_ node: SyntaxNode?) -> Bool {
            node?.kind == .name && node.flatMap(model.symbol)?.node == declarators[0]
        }
        func isFixed(_ node: SyntaxNode?) -> Bool { node.map { isConstant[$0.id] } == true }
        guard isFixed(declarators[0].initializer) else { return "must start its counter at a constant" }
        guard let test = loop.condition?.withoutBrackets, test.operator?.isComparison == true, isCounter(test.left),
            isFixed(test.right)
        else { return "must compare its counter with a constant" }
        guard let step = loop.loopStep?.withoutBrackets, isCounter(step.target),
            step.kind != .assignment || ([.add, .subtract].contains(step.operator) && isFixed(step.right))
        else { return "must step its counter by a constant" }
        let changesCounter = loop.body?.descendants.flatMap(model.changedOperands).contains(where: isCounter)
        return changesCounter == true ? "must not change its counter in its body" : nil
    }
}

import SceneModel
import ShaderCompiler
import ShaderIR

/// Where the translation of a shader for debugging has got to.
struct DebugState {
    var info: DebugInfo
    var call = 0
    /// The node of the latest stop.
    var statement: SyntaxNode?
    var definitions: [Module.ID: SyntaxNode] = [:]
}

/// The notes that a debugger and a survey of values need. Each function does nothing for any other purpose.
extension Translator {
    private var currentNode: SyntaxNode? { shader.source.node(ofSpan: builder.span) }

    private func emit(_ event: DebugInfo.Note.Event, _ values: [Value] = [], as scalars: [ValueType.Scalar] = []) {
        debug?.info.notes.append(DebugInfo.Note(event: event, scalars: scalars))
        builder.note("", showing: values)
    }

    // MARK: Stops

    /// Stops before the statement that an instruction is the first of.
    func noteStatement(of x: Module.Instruction) {
        guard debug != nil, x.span != 0, x.op != SpvOpVariable, x.op != SpvOpPhi else { return }
        let statement = currentNode?.lineage.first { node in
            node.kind.isStatement || (node.parent?.kind.isLoop == true && node.kind.isExpression)
        }
        guard let statement, statement != debug?.statement, statement.kind != .block, !statement.kind.isLoop else {
            return
        }
        // What ends a block has the line of whatever came before it.
        let endsBlock = [SpvOpBranch, SpvOpBranchConditional, SpvOpReturn, SpvOpReturnValue, SpvOpUnreachable].contains(
            x.op)
        guard !endsBlock || statement.kind == .jump else { return }
        debug?.statement = statement
        stop(at: statement)
    }

    private func stop(at node: SyntaxNode) {
        guard let call = debug?.call, node.tokens.contains(where: \.isAuthors) else { return }
        debug?.info.stops.append(DebugInfo.Stop(node: node, call: call))
        emit(.stop(debug!.info.stops.count - 1))
    }

    /// Returns what `leaveCall` needs.
    func enterCall(of function: ID) -> (call: Int, statement: SyntaxNode?) {
        guard let (call, statement) = debug.map({ ($0.call, $0.statement) }) else { return (0, nil) }
        let entered = DebugInfo.Call(definition: definition(of: function), caller: call, site: currentNode)
        let number = debug!.info.calls.count
        debug?.info.calls.append(entered)
        debug?.call = number
        return (call, statement)
    }

    func leaveCall(giving result: [Value], of type: ID, to caller: (call: Int, statement: SyntaxNode?)) {
        guard let call = debug?.call else { return }
        if !result.isEmpty {
            let variable = addVariable("return", type: type, kind: .result)
            emitStore(result, of: type, in: variable, isBinding: false)
        }
        if let definition = debug?.info.calls[call].definition { stop(at: definition) }
        debug?.call = caller.call
        debug?.statement = caller.statement
    }

    /// Of several overloads, the one that holds most of the function's instructions.
    private func definition(of function: ID) -> SyntaxNode? {
        if let known = debug?.definitions[function] { return known }
        let name = String((module.names[function] ?? "").prefix { $0 != "(" })
        let spans = module.functions[function]!.blocks.values.joined().map(\.span)
        let counted = shader.source.tree.definitions(of: name).map { node in
            (node: node, count: spans.count { node.subtree.contains($0 - 1) })
        }
        let found = counted.max { $0.count < $1.count }?.node
        debug?.definitions[function] = found
        return found
    }

    // MARK: Variables

    private func addVariable(_ name: String, type: ID, kind: DebugInfo.Variable.Kind, declaration: SyntaxNode? = nil)
        -> Int
    {
        let variable = DebugInfo.Variable(
            name: name, kind: kind, call: debug!.call, leaves: leaves(of: type, named: name), declaration: declaration)
        debug?.info.variables.append(variable)
        return debug!.info.variables.count - 1
    }

    /// Lets the debugger follow the variable that `pointer` was made for, if it is the author's.
    func follow(_ pointer: inout AccessChain, of id: ID, as kind: DebugInfo.Variable.Kind) {
        guard debug != nil, pointer.space == .variable, !pointer.name.isEmpty || module.names[id] == "" else { return }
        pointer.followed = (addVariable(module.names[id] ?? "", type: pointer.type, kind: kind), pointer.offset)
    }

    /// An input that is not used may have no partner in the vertex shader.
    func noteInputs() throws {
        let used = usedInputs
        for global in module.globals where debug != nil && global.storage == SpvStorageClassInput {
            guard case let name = module.linkName(of: global), name.hasPrefix("gl_") || used.contains(name),
                let pointer = pointers[global.id], let variable = pointer.followed?.variable
            else { continue }
            emitStore(try load(pointer), of: pointer.type, in: variable, isBinding: true)
        }
    }

    /// The parameter has been bound already.
    func noteParameter(_ id: ID, at position: Int) throws {
        guard let call = debug?.call, let type = pointers[id]?.type ?? values[id]?.type, samplers[id] == nil,
            !holdsSampler(type),
            case let declared = debug?.info.calls[call].definition?.children(.parameter) ?? [],
            position < declared.count
        else { return }
        let node = declared[position]
        let variable = addVariable(node.text, type: type, kind: .local, declaration: node)
        if let offset = pointers[id]?.offset { pointers[id]?.followed = (variable, offset) }
        guard !node.isQualified(by: "out") else {
            return emit(.forget(variable: variable, offset: 0, count: kinds(of: type).count))
        }
        let scalars = try pointers[id].map(load) ?? value(id)
        emitStore(scalars, of: type, in: variable, isBinding: true)
        emitValue(scalars, of: type, named: Naming.authorsName(node.text), at: [node], isWrite: true)
    }

    private func emitStore(
        _ values: [Value], of type: ID, in variable: Int, at offset: Int = 0, plus index: Value = noValue,
        isBinding: Bool
    ) {
        let scalars = leaves(of: type, named: "").flatMap { repeatElement($0.type.scalar, count: $0.type.components) }
        guard scalars.count == values.count else { return }
        emit(
            .store(variable: variable, offset: offset, call: debug!.call, isBinding: isBinding),
            [index == noValue ? builder.word(0) : index] + values, as: [.int] + scalars)
    }

    /// After a load or a store of these values.
    func noteAccess(_ values: [Value], through pointer: AccessChain, isWrite: Bool) throws {
        guard debug != nil else { return }
        let names = names(leadingTo: pointer, isWrite: isWrite)
        if let (variable, start) = pointer.followed {
            if debug?.info.variables[variable].declaration == nil, let root = names.first {
                debug?.info.variables[variable].declaration = shader.source.model.symbol(of: root)?.node
            }
            let offset = pointer.offset - start
            if isWrite, values.first == builder.unset {
                return emit(.forget(variable: variable, offset: offset, count: values.count))
            }
            if isWrite {
                emitStore(values, of: pointer.type, in: variable, at: offset, plus: pointer.index, isBinding: false)
            }
        }
        guard let (offset, type, name) = pointer.vector else {
            return emitValue(values, of: pointer.type, named: pointer.name, at: names, isWrite: isWrite, in: pointer)
        }
        let whole = try load(AccessChain(space: .variable, type: type, offset: offset))
        emitValue(whole, of: type, named: name, at: names, isWrite: isWrite)
    }

    /// The variable and the members that the current node names, if it is the one that made this pointer.
    private func names(leadingTo pointer: AccessChain, isWrite: Bool) -> [SyntaxNode] {
        guard let node = currentNode, case let path = isWrite ? node.target ?? node : node,
            let root = path.kind == .declarator ? path : path.rootName,
            Naming.authorsName(root.text) == Naming.authorsName(Naming.variable(in: pointer.name))
        else { return [] }
        return root.lineage.prefix { $0.id <= path.id }.filter { $0 == root || $0.kind == .member }
    }

    private func emitValue(
        _ values: [Value], of type: ID, named name: String, at names: [SyntaxNode], isWrite: Bool,
        in pointer: AccessChain? = nil
    ) {
        guard let type = numeric(type), let file = names.first?.keyToken.span.file, !file.isHostText else { return }
        let site = ValueSite(
            file: file.name, offsets: names.map(\.keyToken.span.range.lowerBound), name: Naming.authorsName(name),
            type: type,
            isWrite: isWrite)
        let indices = pointer?.indices ?? []
        emit(
            .value(site, indices: indices.count, isMemory: pointer?.space == .memory), indices + values,
            as: indices.map { _ in .int } + values.map { _ in type.scalar })
    }
}

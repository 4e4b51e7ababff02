import GLSLSyntax

/// Walks a tree once, declaring names in their scopes and typing each expression as it ends.
struct Resolver {
    /// For each name, the symbols that have it, innermost last.
    private var visible: [String: [Int]] = [:]
    /// The names that each open scope has declared.
    private var scopes: [[String]] = [[]]
    /// The structures and functions whose parts are being declared.
    private var owners: [Int] = []

    mutating func enter(_ node: SyntaxNode, in model: inout SemanticModel) {
        switch node.kind {
        case .block, .forLoop, .whileLoop, .ifStatement: scopes.append([])
        case .function:
            owners.append(add(node, kind: .function, type: .unknown, to: &model))
            scopes.append([])
        case .structure, .interfaceBlock:
            let type = GLSLType.structure(id: model.symbols.count, name: node.text)
            owners.append(add(node, kind: .structure, type: type, to: &model))
        default: break
        }
    }

    mutating func leave(_ node: SyntaxNode, in model: inout SemanticModel) {
        switch node.kind {
        case .block, .forLoop, .whileLoop, .ifStatement: closeScope()
        case .function:
            closeScope()
            declareFunction(owners.removeLast(), in: &model)
        case .structure, .interfaceBlock: declareStructure(node, in: &model)
        case .typeName:
            let structure = visibleStructure(named: node.text, in: model)
            model.references[node.id] = structure
            let element = structure.map { model.symbols[$0].type } ?? GLSLType(builtIn: node.text) ?? .unknown
            let type = model.sized(element, by: node)
            model.types[node.id] = type
            if let function = node.parent, function.kind == .function, let owner = owners.last {
                model.symbols[owner].type = model.types[node.id]
            }
        case .declarator, .parameter: declareVariable(node, in: &model)
        case .name:
            let symbol = visible[node.text]?.last
            model.references[node.id] = symbol
            if symbol == nil, !BuiltInVariables.contains(node.text) {
                model.undeclared[node.text, default: []].append(node)
            }
        case .call: model.references[node.id] = visibleStructure(named: node.text, in: model)
        default: break
        }
        guard node.kind.isExpression else { return }
        model.assignType(to: node)
        if let symbol = model.references[node.id] { model.symbols[symbol].isReferenced = true }
    }

    private func add(_ node: SyntaxNode, kind: Symbol.Kind, type: GLSLType, to model: inout SemanticModel) -> Int {
        model.references[node.id] = model.symbols.count
        model.symbols.append(Symbol(name: node.text, kind: kind, node: node, type: type))
        return model.symbols.count - 1
    }

    private mutating func show(_ symbol: Int, as name: String) {
        visible[name, default: []].append(symbol)
        scopes[scopes.count - 1].append(name)
    }

    private mutating func closeScope() { for name in scopes.removeLast() { visible[name]?.removeLast() } }

    private func visibleStructure(named name: String, in model: SemanticModel) -> Int? {
        visible[name]?.last.flatMap { model.symbols[$0].kind == .structure ? $0 : nil }
    }

    /// A variable comes into scope after its own initialiser.
    private mutating func declareVariable(_ node: SyntaxNode, in model: inout SemanticModel) {
        guard let declaration = node.kind == .parameter ? node : node.parent else { return }
        let type = model.sized(declaration.typeSpecifier.map(model.type) ?? .unknown, by: node)
        let isMember = declaration.parent?.kind == .structure || declaration.parent?.kind == .interfaceBlock
        let kind: Symbol.Kind =
            node.kind == .parameter ? .parameter : isMember ? .member : scopes.count == 1 ? .global : .local
        let symbol = add(node, kind: kind, type: type, to: &model)
        if kind == .parameter || kind == .member, let owner = owners.last {
            model.symbols[owner].parts.append(symbol)
            if isMember { model.members[owner, default: [:]][node.text] = symbol }
        }
        if !isMember, node.kind == .declarator || node.isNamed { show(symbol, as: node.text) }
    }

    private mutating func declareStructure(_ node: SyntaxNode, in model: inout SemanticModel) {
        let symbol = owners.removeLast()
        let type = model.sized(model.symbols[symbol].type, by: node)
        model.types[node.id] = type
        if node.kind == .structure {
            show(symbol, as: node.text)
        } else if node.parent?.children(.declarator).isEmpty == true {
            // The members of a block with no name of its own are globals.
            for member in model.symbols[symbol].parts { show(member, as: model.symbols[member].name) }
        }
    }

    /// A definition shares the overload of its prototype.
    private func declareFunction(_ number: Int, in model: inout SemanticModel) {
        let function = model.symbols[number]
        let parameters = function.parts.map { model.symbols[$0].type }
        let overloads = model.functions[function.name] ?? []
        guard overloads.count < SemanticModel.mostOverloads, !overloads.contains(where: { $0.parameters == parameters })
        else { return }
        model.functions[function.name] =
            overloads + [Signature(result: function.type, parameters: parameters, symbol: number)]
    }
}

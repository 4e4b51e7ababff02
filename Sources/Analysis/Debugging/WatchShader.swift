import Compare
import Diagnostics
import SceneModel
import ShaderCompiler
import ShaderVM

/// Works out an expression at a stop. The shader gets a new `main`, which takes the variables from uniforms and then
/// has the expression, so all of GLSL may be used, with the author's functions, macros and textures.
struct WatchShader {
    private static let result = "twinshadeValue"
    private static let prefix = Naming.hostPrefix + "state"
    /// Bounds the uniforms that carry the variables of one run's steps.
    private static let mostScalars = 4096

    private let execution: Execution
    private let variables: [Int]
    /// How many steps one run can take.
    private let capacity: Int
    private let shader: Shader

    /// `steps` is how many it will be asked about.
    init(_ text: String, at stop: DebugInfo.Stop, in execution: Execution, isCondition: Bool = false, steps: Int = 1)
        throws
    {
        let info = execution.log.info
        let symbols = info.symbols(at: stop)
        let words = try Self.words(of: text, among: symbols, in: execution)
        let callsFunction = symbols.contains { $0.kind == .function && words.contains($0.name) }
        let globals = info.variables.indices.filter { number in
            let variable = info.variables[number]
            let isNamed = words.contains(variable.name) || variable.leaves.contains { words.contains($0.path) }
            return variable.kind == .global && execution.log.firstCells[number] != nil && (callsFunction || isNamed)
        }
        let locals = info.locals(at: stop)
        self.execution = execution
        variables = globals + locals.filter { words.contains($0.symbol.name) }.compactMap(\.variable)
        let scalars = variables.reduce(1) { $0 + info.variables[$1].scalarCount }
        capacity = max(1, min(steps, Self.mostScalars / scalars))

        var head = "uniform int \(Self.prefix)Count;"
        var body = ""
        for number in globals { Self.restore(number, of: info, capacity: capacity, head: &head, body: &body) }
        for (symbol, number) in locals {
            guard let number else {
                if symbol.kind == .local, symbol.isQualified(by: "const") {
                    body += "const \(symbol.spelledType) \(symbol.node.code);"
                }
                continue
            }
            guard words.contains(symbol.name) else { continue }
            let leaves = info.variables[number].leaves
            let isNumeric = leaves.count == 1 && leaves[0].path == symbol.name
            let sizes = symbol.node.children(.arraySize).map(\.code).joined()
            body += isNumeric ? "\(leaves[0].type) \(symbol.name);" : "\(symbol.spelledType) \(symbol.name)\(sizes);"
            Self.restore(number, of: info, capacity: capacity, head: &head, body: &body)
        }
        func source(ending last: String) -> ShaderSource {
            let loop = "for (int ts_step = 0; ts_step < \(Self.prefix)Count; ts_step++) { \(body) \(last); }"
            return info.source.rewritten {
                $0.declareAtEnd(head)
                $0.replaceMain(with: loop)
            }
        }
        let expression = "(\(words.joined(separator: " ")))"
        let type = try isCondition ? .bool : Self.type(ofLastStatementIn: source(ending: expression))
        shader = try ShaderCompiler.compile(source(ending: "\(type) \(Self.result) = \(expression)"))
    }

    /// After macros, and with the names that the shader was compiled with.
    private static func words(of text: String, among symbols: [Symbol], in execution: Execution) throws -> [String] {
        var preprocessor = Preprocessor(files: execution.files)
        let files = execution.log.info.source.tree.tokens.map(\.siteSpan.file).filter { !$0.isHostText }
        for name in files.map(\.name).uniqued { execution.files.sources[name].map { preprocessor.run($0) } }
        let start = preprocessor.output.count
        preprocessor.run(SourceFile(text, name: "expression", isHostText: true))
        let compiled = Dictionary(symbols.map { (Naming.authorsName($0.name), $0.name) }) { $1 }
        let words = preprocessor.output[start...].map(\.text).map {
            compiled[$0] ?? BuiltIn.olderLookups[$0]?.rawValue ?? ($0 == "gl_FragColor" ? Naming.colourOutput : $0)
        }
        guard !words.isEmpty, Set(words).isDisjoint(with: [";", "{", "}"]) else {
            throw Diagnostic(.badExpression, "write one GLSL expression")
        }
        if execution.writesMemory, let memory = symbols.first(where: { words.contains($0.name) && $0.isMemory }) {
            throw Diagnostic(
                .badExpression,
                "other invocations may change '\(Naming.authorsName(memory.name))'; Memory lists what this one has read and written"
            )
        }
        return words
    }

    private static func type(ofLastStatementIn source: ShaderSource) throws -> GLSLType {
        let type = source.tree.nodes(.expressionStatement).last?.value.map(source.model.type) ?? .unknown
        guard type.element == .unknown || type == .void || !source.tree.errors.isEmpty else { return type }
        _ = try ShaderCompiler.compile(source)
        throw Diagnostic(.badExpression, "this expression has no value that can be shown")
    }

    private static func restore(
        _ number: Int, of info: DebugInfo, capacity: Int, head: inout String, body: inout String
    ) {
        for (index, (path, type)) in info.variables[number].leaves.enumerated()
        where !path.hasSuffix("Distance") || !path.hasPrefix("gl_") {
            let uniform = "\(prefix)\(number)_\(index)"
            let element = ValueType(type.scalar, rows: type.rows, columns: type.columns)
            head += "uniform \(element) \(uniform)[\(capacity * (type.arrayLength ?? 1))];"
            guard let length = type.arrayLength else {
                body += "\(path) = \(uniform)[ts_step];"
                continue
            }
            body +=
                "for (int ts_index = 0; ts_index < \(length); ts_index++) \(path)[ts_index] = \(uniform)[\(length) * ts_step + ts_index];"
        }
    }

    /// The leaves of the result at each step in turn.
    private func results(at positions: [Int], in replay: inout Replay) throws -> [Trace.Assignment] {
        let start = replay.position
        defer { replay.move(to: start) }
        return try stride(from: 0, to: positions.count, by: capacity).flatMap { first in
            let batch = positions[first...].prefix(capacity)
            var uniforms = ["\(Self.prefix)Count": [Double(batch.count)]]
            for position in batch {
                replay.move(to: position)
                for number in variables { add(number, from: replay, to: &uniforms) }
            }
            let request = Trace.Request(watching: Self.result, upTo: 16 * capacity)
            return try execution.trace(shader, uniforms: uniforms, request)?.watched ?? []
        }
    }

    private func add(_ number: Int, from replay: Replay, to uniforms: inout [String: [Double]]) {
        var cells = replay.cells(of: number)
        for (index, leaf) in replay.log.info.variables[number].leaves.enumerated() {
            uniforms["\(Self.prefix)\(number)_\(index)", default: []] += cells.prefix(leaf.type.components).map(\.value)
            cells = cells.dropFirst(leaf.type.components)
        }
    }

    func value(named name: String, in replay: inout Replay) throws -> DebugValue {
        let leaves = try results(at: [replay.position], in: &replay).compactMap { result in
            result.type.map { type in
                DebugValue.Leaf(
                    path: result.name.dropFirst(Self.result.count), type: type,
                    cells: result.values.map { StepLog.Cell($0, taint: result.taint) }[...])
            }
        }
        guard !leaves.isEmpty else { throw Diagnostic(.badExpression, "this expression has no value here") }
        return DebugValue(name, leaves: leaves)
    }

    /// Those at which a condition is true.
    func filter(_ positions: [Int], in replay: inout Replay) throws -> [Int] {
        zip(positions, try results(at: positions, in: &replay)).filter { $1.values != [0] }.map(\.0)
    }
}

extension Symbol {
    fileprivate var spelledType: String {
        guard let type = (node.kind == .declarator ? node.parent : node)?.typeSpecifier else { return "" }
        return type.kind == .typeName ? type.code : type.text
    }

    /// A shared variable, a storage block, or a member of one.
    fileprivate var isMemory: Bool {
        node.lineage.contains { $0.kind == .declaration && $0.isQualified(by: "shared", "buffer") }
    }
}

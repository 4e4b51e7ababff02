import Diagnostics
import SceneModel
import ShaderVM

extension Debugger {
    package enum Scope: String, CaseIterable {
        case locals = "Locals", globals = "Globals", uniforms = "Uniforms"
        /// The latest that this invocation has read from or written to each element of a buffer or a shared variable.
        case memory = "Memory"
    }

    package var scopes: [Scope] {
        Scope.allCases.filter { $0 != .memory || log.info.variables.contains { $0.kind == .memory } }
    }

    package func variables(in scope: Scope, of frame: Frame) -> [DebugValue] {
        let info = log.info
        func numbers(_ kinds: DebugInfo.Variable.Kind...) -> [Int] {
            info.variables.indices.filter { kinds.contains(info.variables[$0].kind) }
        }
        switch scope {
        case .locals:
            let result = numbers(.result).filter { frame.stop.isEnd && info.variables[$0].call == frame.stop.call }
            return info.locals(at: frame.stop).flatMap { $0.variable.map(values) ?? constant($0.symbol) }
                + result.flatMap(values)
        case .globals:
            let constants = info.source.model.globals(qualifiedBy: "const").filter(\.node.keyToken.isAuthors)
            return numbers(.input, .global).filter { log.firstCells[$0] != nil }.flatMap(values)
                + constants.flatMap(constant)
        case .uniforms:
            let shown = log.uniforms.filter { !Naming.isHostName($0.name) && !$0.name.contains("#") }
            return DebugValue.values(
                of: shown.map { ($0.name, $0.type) }, cells: shown.flatMap(\.values).map { StepLog.Cell($0) }[...])
        case .memory:
            return numbers(.memory).map { number in
                let leaf = DebugValue.Leaf(
                    path: "", type: info.variables[number].leaves[0].type, cells: replay.cells(of: number))
                return DebugValue(info.variables[number].name, leaves: [leaf])
            }.filter(\.isSet)
        }
    }

    private func values(of variable: Int) -> [DebugValue] {
        DebugValue.values(of: log.info.variables[variable].leaves, cells: replay.cells(of: variable))
    }

    /// glslang folds a constant away. Empty if its value is not plain from the text.
    private func constant(_ symbol: Symbol) -> [DebugValue] {
        guard symbol.isQualified(by: "const"), let type = symbol.type.value,
            let numbers = log.info.source.model.constants.components(of: symbol.node.initializer),
            numbers.count == type.components
        else { return [] }
        return DebugValue.values(of: [(symbol.name, type)], cells: numbers.map { StepLog.Cell($0) }[...])
    }

    /// Any GLSL expression. It changes nothing, whatever it assigns.
    package func evaluate(_ text: String, in frame: Frame) throws -> DebugValue {
        let shown = scopes.lazy.flatMap { self.variables(in: $0, of: frame) }
        if let variable = shown.first(where: { $0.name == text.trimmed }) { return variable }
        return try WatchShader(text, at: frame.stop, in: execution).value(named: text, in: &replay)
    }
}

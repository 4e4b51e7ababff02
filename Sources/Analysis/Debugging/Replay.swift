// Steps through a recorded run of a shader, forwards and backwards. This target knows no protocol.
import SceneModel
import ShaderVM

/// A position in a recorded run, with every variable as it stands there.
struct Replay {
    let log: StepLog
    private(set) var position = 0
    private var cells: [StepLog.Cell]
    private var changes: [StepLog.Change]
    private var applied: Int

    init(_ log: StepLog) {
        self.log = log
        cells = log.cells
        changes = log.changes
        applied = changes.count
        move(to: 0)
    }

    func stop(at position: Int) -> DebugInfo.Stop { log.info.stops[Int(log.steps[position].stop)] }

    mutating func move(to position: Int) {
        self.position = position
        let wanted = Int(log.steps[position].changes)
        for index in stride(from: applied - 1, through: wanted, by: -1) { flip(index) }
        for index in stride(from: applied, to: wanted, by: 1) { flip(index) }
        applied = wanted
    }

    private mutating func flip(_ index: Int) { swap(&cells[Int(changes[index].cell)], &changes[index].other) }

    func cells(of variable: Int) -> ArraySlice<StepLog.Cell> {
        let count = log.info.variables[variable].scalarCount
        return log.firstCells[variable].map { cells[$0..<$0 + count] }
            ?? ArraySlice(repeating: StepLog.Cell(), count: count)
    }
}

extension DebugInfo {
    /// A call, and then each that it is inside.
    func chain(from call: Int) -> [Int] { Array(sequence(first: call) { calls[$0].caller }) }

    /// The locals and parameters that a stop can name, each with its variable if the compiler made one.
    func locals(at stop: Stop) -> [(symbol: Symbol, variable: Int?)] {
        let own = variables.indices.filter { variables[$0].call == stop.call && variables[$0].kind == .local }
        return symbols(at: stop).filter { $0.kind == .local || $0.kind == .parameter }.map { symbol in
            let named = own.filter { variables[$0].name == symbol.name }
            return (
                symbol,
                named.first { variables[$0].declaration == symbol.node }
                    ?? named.first { variables[$0].declaration == nil }
            )
        }
    }

    func symbols(at stop: Stop) -> [Symbol] {
        let range = stop.node.tokenRange
        // A declaration that has made an undefined value is stood at twice, and the second time its names exist.
        let token = stop.isEnd || stop.node.kind == .declaration ? range.upperBound - 1 : range.lowerBound
        return source.model.symbolsInScope(atToken: token).filter { !Naming.isHostName($0.name) }
    }
}

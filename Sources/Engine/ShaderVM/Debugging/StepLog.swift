import Diagnostics
import LaneCode
import SceneModel

/// Every statement that one invocation runs and every number that it stores, so that it can be replayed both ways.
package final class StepLog {
    /// One number of a variable.
    package struct Cell: Sendable {
        package var value = 0.0
        package var isSet = false
        fileprivate var taint: UInt32 = 0

        package init() {}

        package init(_ value: Double, taint: UInt32 = 0) {
            self.value = value
            self.taint = taint
            isSet = true
        }

        /// An infinity on the way counts only while the value is still not finite.
        package var undefinedBits: UInt32 {
            taint & (value.isFinite ? Taint.undefined : Taint.undefined | Taint.infinite)
        }
    }

    package struct Step: Sendable {
        package let stop: Int32
        /// How many changes come before it.
        package let changes: Int32
    }

    /// Swapping `other` with its cell undoes the change, and swapping again redoes it.
    package struct Change: Sendable {
        package let cell: Int32
        package var other: Cell
    }

    package private(set) var info: DebugInfo
    package let uniforms: [(name: String, type: ValueType, values: [Double])]
    /// As the last step leaves them.
    package private(set) var cells: [Cell] = []
    /// By variable. One that is never stored to has none.
    package private(set) var firstCells: [Int: Int] = [:]
    package private(set) var steps: [Step] = []
    package private(set) var changes: [Change] = []
    /// Its step is an extra one, just after the store.
    package private(set) var firstUndefined: (step: Int, variable: Int, bits: UInt32)?
    /// The latest value of each site, and how often it was reached.
    package private(set) var values: [ValueSite: (cells: [Cell], count: Int)] = [:]

    private var pending: [Cell] = []
    /// By call: the stop that it is at.
    private var currentStops: [Int: Int] = [:]
    private var memoryVariables: [String: Int] = [:]

    init(_ info: DebugInfo, uniforms: [(name: String, type: ValueType, values: [Double])]) {
        self.info = info
        self.uniforms = uniforms
    }

    /// Whether the invocation went on past what can be kept.
    package var isFull: Bool { steps.count + changes.count >= Limits.debuggedEvents }

    func record(_ note: DebugInfo.Note, _ cell: Cell) {
        guard !isFull else { return }
        pending.append(cell)
        guard pending.count >= note.scalars.count else { return }
        defer { pending.removeAll(keepingCapacity: true) }
        switch note.event {
        case .stop(let stop):
            currentStops[info.stops[stop].call] = stop
            addStep(at: stop)
        case .forget(let variable, let offset, let count):
            store(repeatElement(Cell(), count: count), in: variable, at: offset)
        case .store(let variable, let offset, let call, let isBinding):
            store(pending.dropFirst(), in: variable, at: offset + Int(pending[0].value))
            if !isBinding, let stop = currentStops[call] { noteUndefined(pending.dropFirst(), in: variable, at: stop) }
        case .value(let site, let indices, let isMemory):
            let cells = pending.dropFirst(indices)
            values[site] = (Array(cells), (values[site]?.count ?? 0) + 1)
            guard isMemory else { return }
            let variable = variable(for: site, at: pending.prefix(indices))
            store(cells, in: variable, at: 0)
            if site.isWrite, let step = steps.last { noteUndefined(cells, in: variable, at: Int(step.stop)) }
        }
    }

    private func addStep(at stop: Int) { steps.append(Step(stop: Int32(stop), changes: Int32(changes.count))) }

    private func noteUndefined(_ stored: ArraySlice<Cell>, in variable: Int, at stop: Int) {
        guard firstUndefined == nil, case let bits = stored.reduce(0, { $0 | $1.undefinedBits }), bits != 0 else {
            return
        }
        firstUndefined = (steps.count, variable, bits)
        addStep(at: stop)
    }

    private func store(_ stored: some Collection<Cell>, in variable: Int, at offset: Int) {
        if firstCells[variable] == nil {
            firstCells[variable] = cells.count
            cells += repeatElement(Cell(), count: info.variables[variable].scalarCount)
        }
        for (index, cell) in zip((firstCells[variable]! + offset)..., stored) {
            changes.append(Change(cell: Int32(index), other: exchange(&cells[index], with: cell)))
        }
    }

    /// An element of a buffer or a shared array becomes a variable when it is first touched.
    private func variable(for site: ValueSite, at indices: ArraySlice<Cell>) -> Int {
        let name = indices.reduce(site.name) { $0.replacing("…", with: String(Int($1.value)), maxReplacements: 1) }
        if let known = memoryVariables[name] { return known }
        memoryVariables[name] = info.variables.count
        info.variables.append(DebugInfo.Variable(name: name, kind: .memory, call: 0, leaves: [(name, site.type)]))
        return info.variables.count - 1
    }
}

import Diagnostics
import LaneCode
import Platform
import SceneModel
import ShaderVM

/// Runs one of the shaders before the rasteriser, a batch of invocations at a time.
struct Stage {
    /// Sets the inputs of a machine's first lanes for these invocations.
    typealias Inputs = (LaneMachine, Range<Int>) throws -> Void

    /// Where some columns are among a shader's outputs, for one of its vertices.
    struct Reader {
        private let slots: [(slot: Int32, isReal: Bool)?]

        init(_ columns: [ShadedVertices.Column], of executable: Executable, vertex: Int = 0) {
            let own = executable.outputs.filter { $0.port.vertex == vertex || $0.port.isPerPatch }
            slots = columns.map { column in
                own.first { $0.port.name == column.name && $0.port.component == column.component }.map {
                    ($0.slot, $0.port.isReal)
                }
            }
        }

        /// Adds a vertex for each of these lanes. What the shader does not write is zero.
        func read(_ lanes: Range<Int>, of machine: LaneMachine, into vertices: inout ShadedVertices) {
            let start: Int = vertices.values.count
            vertices.values += repeatElement(0, count: lanes.count * slots.count)
            if !vertices.taints.isEmpty { vertices.taints += repeatElement(0, count: lanes.count * slots.count) }
            for case (let column, let (slot, isReal)?) in slots.enumerated() {
                let (stride, words) = (slots.count, machine.words(slot))
                let isDouble: Bool = isReal && machine.isDouble
                vertices.values.withUnsafeMutableBufferPointer { values in
                    for (index, lane) in lanes.enumerated() {
                        values[start &+ index &* stride &+ column] =
                            isDouble
                            ? machine.real(slot, lane: lane)
                            : isReal ? Double(Float(bitPattern: words[lane])) : Double(words[lane])
                    }
                }
                guard machine.isTainted(slot) else { continue }
                for (index, lane) in lanes.enumerated() {
                    let at: Int = start + index * slots.count + column
                    guard case let taint = machine.taint(slot, lane: lane), taint != 0 else { continue }
                    if vertices.taints.isEmpty { vertices.taints = Array(repeating: 0, count: vertices.values.count) }
                    vertices.taints[at] = taint
                }
            }
        }
    }

    let executable: Executable
    private let bindings: Bindings

    init(_ executable: Executable, bindings: Bindings) {
        self.executable = executable
        self.bindings = bindings
    }

    /// What `collect` gives for each batch, in the order of the invocations.
    func run<Piece>(count: Int, inputs: Inputs, collect: (LaneMachine, Range<Int>) -> Piece) throws -> [Piece] {
        try Self.admit(count)
        let jobs: Int = (count + Lanes.count - 1) / Lanes.count
        var pieces = [Piece?](repeating: nil, count: jobs)
        try pieces.withUnsafeMutableBufferPointer { pieces in
            let pieces = pieces
            try inParallel(jobs: jobs, isSerial: bindings.writesMemory) { queue in
                let machine: LaneMachine = try makeMachine()
                while let position = queue.next() {
                    let job: Int = bindings.order.item(at: position, of: jobs)
                    let range: Range<Int> = job * Lanes.count..<min(count, (job + 1) * Lanes.count)
                    machine.part = position
                    try run(range, on: machine, inputs)
                    pieces[job] = collect(machine, range)
                }
            }
        }
        return pieces.compactMap(\.self)
    }

    /// For a shader that makes `each` vertices in every invocation.
    func vertices(_ columns: [ShadedVertices.Column], count: Int, each: Int = 1, inputs: Inputs) throws
        -> ShadedVertices
    {
        try Memory.require(24 * count * each * columns.count, for: "a draw of \(count * each) vertices")
        let readers: [Reader] = (0..<each).map { Reader(columns, of: executable, vertex: $0) }
        let pieces: [ShadedVertices] = try run(count: count, inputs: inputs) { machine, range in
            var piece = ShadedVertices(columns)
            if each == 1 { readers[0].read(0..<range.count, of: machine, into: &piece) }
            for lane in 0..<(each > 1 ? range.count : 0) {
                for reader in readers { reader.read(lane..<lane + 1, of: machine, into: &piece) }
            }
            return piece
        }
        guard pieces.count != 1 else { return pieces[0] }
        var all = ShadedVertices(columns)
        all.values.reserveCapacity(count * each * columns.count)
        for piece in pieces { all.append(piece) }
        return all
    }

    func trace(_ invocation: Int, _ request: Trace.Request, inputs: Inputs) throws -> Trace {
        let (machine, trace) = (try makeMachine(), Trace(request))
        machine.probe = (0, trace)
        try run(invocation..<invocation + 1, on: machine, inputs)
        return trace
    }

    static func admit(_ vertices: Int) throws {
        guard vertices > Limits.engineVertices else { return }
        throw Diagnostic(
            .cpuUnsupported, "the CPU engine cannot draw more than \(Limits.engineVertices) vertices in one pass")
    }

    private func makeMachine() throws -> LaneMachine {
        try LaneMachine(
            executable, bindings: bindings, worker: MemoryWorker(executable, bindings: bindings) { "vertex \($0)" })
    }

    private func run(_ range: Range<Int>, on machine: LaneMachine, _ inputs: Inputs) throws {
        if let memory = machine.memory {
            for (lane, index) in range.enumerated() { memory.assign(lane: lane, toInvocation: index) }
        }
        try inputs(machine, range)
        try machine.run(active: LaneMask(first: range.count))
    }
}

import Diagnostics
import LaneCode
import Platform
import SceneModel
import ShaderVM

/// What the vertex shader made of every vertex of every instance.
struct ShadedVertices {
    /// The position, then each varying scalar that the fragment shader reads, in the order of its inputs.
    /// Points have their size last.
    let stride: Int
    private(set) var values: [Double]
    /// Empty unless undefined results are followed.
    private(set) var taints: [UInt32]
    let perInstance: Int
    let arePoints: Bool

    init(of draw: Command.Draw, vertex: Executable, fragment: Executable, bindings: Bindings) throws {
        let vertices = draw.mesh.vertices
        let count = vertices.count * draw.instances
        var wanted = (0..<4).map { ("gl_Position", $0) } + fragment.inputs.map { ($0.port.name, $0.port.component) }
        arePoints = draw.mesh.primitive == .points
        if arePoints { wanted.append(("gl_PointSize", 0)) }
        let sources = wanted.map { name, component in
            vertex.outputs.first { $0.port.name == name && $0.port.component == component }
        }
        guard count <= Limits.engineVertices else {
            throw Diagnostic(
                .cpuUnsupported, "the CPU engine cannot draw more than \(Limits.engineVertices) vertices in one pass")
        }
        let triangleBytes =
            MemoryLayout<Triangle>.stride * (draw.mesh.primitiveCount * draw.instances)
            * (draw.mesh.primitive == .triangles ? 1 : 2)
        // A growing array needs its old and its new storage at once.
        try Memory.require(12 * count * wanted.count + 3 * triangleBytes, for: "a draw of \(count) vertices")
        stride = wanted.count
        perInstance = vertices.count
        var values = [Double](repeating: 0, count: count * stride)
        var taints = [UInt32](repeating: 0, count: bindings.log == nil ? 0 : values.count)
        try values.withUnsafeMutableBufferPointer { values in
            try taints.withUnsafeMutableBufferPointer { taints in
                let (values, taints) = (values, taints)
                let jobs = (count + Lanes.count - 1) / Lanes.count
                try inParallel(jobs: jobs, isSerial: bindings.writesMemory) { queue in
                    let machine = try Self.machine(for: vertex, bindings: bindings)
                    while let position = queue.next() {
                        let job = bindings.order.item(at: position, of: jobs)
                        let range = job * Lanes.count..<min(count, (job + 1) * Lanes.count)
                        machine.part = position
                        Self.setInputs(of: machine, to: range, of: vertices, draw.mesh.moreTexcoords)
                        try machine.run(active: LaneMask(first: range.count))
                        for case (let column, let (port, slot)?) in sources.enumerated() {
                            for (lane, index) in range.enumerated() {
                                let at = index * sources.count + column
                                values[at] =
                                    port.isReal ? machine.real(slot, lane: lane) : Double(machine.words(slot)[lane])
                                if !taints.isEmpty { taints[at] = machine.taint(slot, lane: lane) }
                            }
                        }
                    }
                }
            }
        }
        self.values = values
        self.taints = taints.contains { $0 != 0 } ? taints : []
    }

    func position(_ vertex: Int) -> SIMD4<Double> { SIMD4(values[vertex * stride..<vertex * stride + 4]) }

    /// Within the range that desktop drivers share.
    func pointSize(_ vertex: Int) -> Double {
        let size = values[(vertex + 1) * stride - 1]
        return size > 1 ? min(size, 255) : 1
    }

    /// `number` counts through all instances.
    static func trace(
        vertex number: Int, of draw: Command.Draw, by vertex: Executable, bindings: Bindings, _ request: Trace.Request
    ) throws -> Trace {
        let machine = try machine(for: vertex, bindings: bindings)
        let trace = Trace(request)
        machine.probe = (0, trace)
        setInputs(of: machine, to: number..<number + 1, of: draw.mesh.vertices, draw.mesh.moreTexcoords)
        try machine.run(active: LaneMask(first: 1))
        return trace
    }

    private static func machine(for vertex: Executable, bindings: Bindings) throws -> LaneMachine {
        try LaneMachine(vertex, bindings: bindings, worker: MemoryWorker(vertex, bindings: bindings) { "vertex \($0)" })
    }

    private static func setInputs(
        of machine: LaneMachine, to range: Range<Int>, of vertices: [Mesh.Vertex], _ moreTexcoords: [[SIMD2<Float>]]
    ) {
        if let memory = machine.memory {
            for (lane, index) in range.enumerated() { memory.assign(lane: lane, toInvocation: index) }
        }
        for (port, slot) in machine.executable.inputs {
            let attribute = Mesh.attributes.firstIndex(of: port.name)
            let texcoords = Mesh.texcoordAttributes.firstIndex(of: port.name).map { moreTexcoords[$0] }
            let isInstance = port.name == "gl_InstanceID"
            for (lane, index) in range.enumerated() {
                let (instance, vertex) = index.quotientAndRemainder(dividingBy: vertices.count)
                if let attribute {
                    machine.setReal(slot, lane: lane, to: Double(vertices[vertex][attribute][port.component]))
                } else if let texcoords {
                    machine.setReal(slot, lane: lane, to: Double(texcoords[vertex][port.component]))
                } else {
                    machine.words(slot)[lane] = UInt32(isInstance ? instance : vertex)
                }
            }
        }
    }
}

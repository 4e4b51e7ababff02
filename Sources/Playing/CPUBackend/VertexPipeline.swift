import SceneModel
import ShaderVM

/// The stages of a draw before the rasteriser. Each makes only the numbers that the next one reads.
struct VertexPipeline {
    typealias Column = ShadedVertices.Column
    private typealias Shaded = (vertices: ShadedVertices, primitives: Primitives)

    private static let levels: [Column] =
        (0..<4).map { Column(name: "gl_TessLevelOuter", component: $0) }
        + (0..<2).map { Column(name: "gl_TessLevelInner", component: $0) }

    private let program: Program
    /// For each of its shaders.
    private let stages: [Executable]
    private let bindings: Bindings

    init(_ program: Program, stages: [Executable], bindings: Bindings) {
        self.program = program
        self.stages = stages
        self.bindings = bindings
    }

    func run(_ fetcher: VertexFetcher) throws -> (vertices: ShadedVertices, primitives: Primitives) {
        let primitives = try Primitives(fetcher, keepsNeighbours: program[.geometry] != nil)
        let last: ShaderInterface.PrimitiveLayout = program.shaders[stages.count - 2].interface.primitives
        let corners: Int =
            program[.geometry] != nil
            ? last.outputCorners : stages.count > 2 ? last.tessellatedCorners : primitives.corners
        let makesPoints: Bool = corners == 1 || (corners == 3 && fetcher.draw.state.fill == .points)
        let vertices: ShadedVertices = try Stage(stages[0], bindings: bindings).vertices(
            columns(after: 0, makesPoints: makesPoints), count: fetcher.perInstance * fetcher.draw.instances,
            inputs: fetcher.inputs(of: stages[0], in: program))
        var shaded: Shaded = (vertices, primitives)
        for index in stages.indices.dropFirst().dropLast() {
            let wanted: [Column] = columns(after: index, makesPoints: makesPoints)
            switch program.shaders[index].source.stage {
            case .tessControl: shaded = try control(shaded, at: index, making: wanted)
            case .tessEvaluation: shaded = try evaluate(shaded, at: index, making: wanted)
            default: shaded = try emit(shaded, at: index, making: wanted)
            }
        }
        return shaded
    }

    /// The output of the stage before that feeds an input of this one.
    private func column(feeding port: Executable.Port, at index: Int) -> Column {
        let input: ShaderInterface.Variable? = program.shaders[index].interface.inputs.first { $0.name == port.name }
        return Column(
            name: input.flatMap(program.shaders[index - 1].interface.output)?.name ?? port.name,
            component: port.component)
    }

    private func columns(after index: Int, makesPoints: Bool) -> [Column] {
        let shader: Shader = program.shaders[index]
        let read: [Column] = stages[index + 1].inputs.map { column(feeding: $0.port, at: index + 1) }
        guard index == stages.count - 2 else {
            return ((shader.source.stage == .tessControl ? Self.levels : ShadedVertices.position) + read).uniqued
        }
        let distances = (0..<shader.interface.clipDistances).map {
            Column(name: ShadedVertices.clipDistance, component: $0)
        }
        return ShadedVertices.position + read + distances + (makesPoints ? [ShadedVertices.pointSize] : [])
            + (shader.interface.choosesLayer ? [ShadedVertices.layer] : [])
    }

    /// `primitive` says which one an invocation is for. `special` gives the value of any other built-in input.
    private func inputs(
        at index: Int, from shaded: Shaded, primitive: @escaping (Int) -> Int,
        special: @escaping (Executable.Port) -> ((Int) -> Double)? = { _ in nil }
    ) -> Stage.Inputs {
        let (vertices, primitives) = shaded
        let all = stages[index].inputs.map { input in
            let own: ((Int) -> Double)? =
                switch input.port.name {
                case "gl_PrimitiveID", "gl_PrimitiveIDIn": { Double(primitives.numbers[primitive($0)]) }
                case "gl_PatchVerticesIn": { _ in Double(primitives.corners) }
                default: special(input.port)
                }
            return (
                input: input, own: own, column: vertices.columns.firstIndex(of: column(feeding: input.port, at: index))
            )
        }
        let readsBeyond: Bool = all.contains { $0.input.port.vertex >= primitives.corners }
        let beyond: UInt32 =
            (readsBeyond ? bindings.log : nil).map {
                stages[index].taint(beyondPatchOf: primitives.corners, pass: bindings.pass, in: $0)
            } ?? 0
        return { machine, invocations in
            let owners: [Int] = invocations.map(primitive)
            for (input, own, column) in all {
                if let own {
                    machine.fill(input, lanes: invocations.count) { own(invocations.lowerBound + $0) }
                    continue
                }
                let corner: Int = input.port.vertex
                vertices.feed(input, of: machine, from: column, lanes: invocations.count) { lane in
                    corner < primitives.corners ? primitives.vertex(corner, of: owners[lane]) : nil
                }
                for lane in 0..<(corner >= primitives.corners && beyond != 0 ? invocations.count : 0) {
                    machine.setTaint(input.slot, lane: lane, to: beyond)
                }
            }
        }
    }

    /// Each vertex of a patch also has the patch's own outputs.
    private func control(_ shaded: Shaded, at index: Int, making columns: [Column]) throws -> Shaded {
        let corners: Int = program.shaders[index].interface.primitives.outputVertices
        let vertices: ShadedVertices = try Stage(stages[index], bindings: bindings).vertices(
            columns, count: shaded.primitives.count, each: corners, inputs: inputs(at: index, from: shaded) { $0 })
        var patches = Primitives(corners: corners)
        for (patch, number) in shaded.primitives.numbers.enumerated() {
            patches.append(patch * corners..<(patch + 1) * corners, number: number)
        }
        return (vertices, patches)
    }

    private func evaluate(_ shaded: Shaded, at index: Int, making columns: [Column]) throws -> Shaded {
        let layout: ShaderInterface.PrimitiveLayout = program.shaders[index].interface.primitives
        let hasLevels: Bool = program[.tessControl] != nil
        var primitives = Primitives(corners: layout.tessellatedCorners)
        var points: [SIMD2<Float>] = []
        var patches: [Int32] = []
        var taints: [UInt32] = []
        var tessellator = Tessellator(layout)
        for patch in 0..<shaded.primitives.count {
            let first: Int = shaded.primitives.vertex(0, of: patch) * shaded.vertices.stride
            let levels: [Float] = Self.levels.indices.map { hasLevels ? Float(shaded.vertices.values[first + $0]) : 1 }
            let made: Tessellation = tessellator.tessellate(levels)
            primitives.append(made.primitives, movedBy: points.count, number: shaded.primitives.numbers[patch])
            points += made.points
            patches += repeatElement(Int32(patch), count: made.points.count)
            try Stage.admit(points.count)
            guard hasLevels, !shaded.vertices.taints.isEmpty else { continue }
            taints.append(tessellator.usedLevels.reduce(0) { $0 | shaded.vertices.taints[first + $1] })
        }
        let inputs: Stage.Inputs = inputs(at: index, from: shaded, primitive: { Int(patches[$0]) }) { port in
            if port.name.hasPrefix("gl_TessLevel"), !hasLevels { return { _ in 1 } }
            guard port.name == "gl_TessCoord" else { return nil }
            guard port.component == 2 else { return { Double(points[$0][port.component]) } }
            return { layout.domain == .triangles ? Double(1 - points[$0].x - points[$0].y) : 0 }
        }
        var vertices: ShadedVertices = try Stage(stages[index], bindings: bindings).vertices(
            columns, count: points.count, inputs: inputs)
        if taints.contains(where: { $0 != 0 }) {
            // A level that is undefined makes the place of each vertex so.
            if vertices.taints.isEmpty { vertices.taints = Array(repeating: 0, count: vertices.values.count) }
            for (vertex, patch) in patches.enumerated() {
                vertices.taints[vertex * vertices.stride] |= taints[Int(patch)]
            }
        }
        return (vertices, primitives)
    }

    private func emit(_ shaded: Shaded, at index: Int, making columns: [Column]) throws -> Shaded {
        let (executable, layout) = (stages[index], program.shaders[index].interface.primitives)
        let readers = (0..<layout.outputVertices).map { Stage.Reader(columns, of: executable, vertex: $0) }
        func slots(_ name: String) -> [Int32] { executable.outputs.filter { $0.port.name == name }.map(\.slot) }
        let (emitted, strips) = (slots(Executable.Port.emitted)[0], slots(Executable.Port.strip))
        let topology: Topology = [.points, .lineStrip, .triangleStrip][layout.outputCorners - 1]
        let numbers: Int? = columns.firstIndex(of: ShadedVertices.primitive)
        let inputs: Stage.Inputs = inputs(at: index, from: shaded, primitive: { $0 / layout.invocations }) { port in
            port.name == "gl_InvocationID" ? { Double($0 % layout.invocations) } : nil
        }
        let count: Int = shaded.primitives.count * layout.invocations
        let pieces: [Shaded] = try Stage(executable, bindings: bindings).run(count: count, inputs: inputs) {
            machine, invocations in
            var (vertices, primitives) = (ShadedVertices(columns), Primitives(corners: layout.outputCorners))
            for lane in 0..<invocations.count {
                var length: Int = 0
                for vertex in 0..<min(Int(machine.words(emitted)[lane]), readers.count) {
                    readers[vertex].read(lane..<lane + 1, of: machine, into: &vertices)
                    let goesOn: Bool =
                        vertex > 0 && machine.words(strips[vertex])[lane] == machine.words(strips[vertex - 1])[lane]
                    length = goesOn ? length + 1 : 1
                    guard case let number = length - topology.corners, number >= 0 else { continue }
                    let corners = (0..<topology.corners).lazy.map { [start = vertices.count - length, length] in
                        start + topology.vertex($0, of: number, among: length)
                    }
                    let own: Double = numbers.map { vertices.values[(vertices.count - 1) * vertices.stride + $0] } ?? 0
                    primitives.append(corners, number: Int32(truncatingIfNeeded: Int(own)))
                }
            }
            return (vertices, primitives)
        }
        var all: Shaded = (ShadedVertices(columns), Primitives(corners: layout.outputCorners))
        for piece in pieces {
            all.primitives.append(piece.primitives, movedBy: all.vertices.count)
            all.vertices.append(piece.vertices)
        }
        return all
    }
}

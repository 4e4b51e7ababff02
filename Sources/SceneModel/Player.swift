import Diagnostics
import Pixels

/// Runs a graph on a back end. Window, recorder and comparison all advance a scene through `advance`.
package final class Player {
    package let graph: CheckedGraph
    package let backend: any Backend
    /// By name. Every parameter has an entry with the right number of components.
    package var parameters: [String: [Double]]
    /// The commands of the latest frame, without those of its simulation steps.
    package private(set) var commands: [Command] = []

    private let feeds: [String: any InputFeed]
    private var programs: [ResourceID] = []
    private let programOfPass: [ResourceID]
    private let uniformsOfPass: [[ShaderInterface.Variable]]
    private let resources: Resources
    /// Nil until the `start` passes have run.
    private var stepsTaken: Int?

    /// Loads every program, so that a driver's objection comes before anything is drawn.
    package init(_ graph: CheckedGraph, on backend: any Backend, feeds: [String: any InputFeed]) throws {
        self.graph = graph
        self.backend = backend
        self.feeds = feeds
        parameters = Dictionary(uniqueKeysWithValues: graph.parameters.map { ($0.name, $0.defaultValue) })
        resources = Resources(graph: graph.graph, backend: backend)
        uniformsOfPass = graph.passes.map { $0.program.uniforms.filter(\.isUsed) }
        var loaded: [[ShaderSource]: ResourceID] = [:]
        do {
            programOfPass = try graph.passes.map { pass in
                let sources = pass.program.shaders.map(\.source)
                if let id = loaded[sources] { return id }
                let id = ResourceID()
                try placing(at: pass.place) { try backend.load(pass.program, as: id) }
                loaded[sources] = id
                return id
            }
        } catch {
            loaded.values.forEach(backend.release)
            throw error
        }
        programs = Array(loaded.values)
    }

    /// Releases everything. A GL back end can do that only on its own thread, which `deinit` cannot promise.
    package func close() {
        programs.forEach(backend.release)
        programs = []
        resources.releaseAll()
    }

    /// The finished frame. It exists once `advance` has been called.
    package var screen: ResourceID { resources.image(.current(Graph.screen))!.id }

    /// False for a still picture, which a window need not draw again.
    package var changesOverTime: Bool { graph.changesOverTime || feeds.values.contains(where: \.changesOverTime) }

    package func buffer(_ name: String) -> ResourceID? { resources.buffers[name]?.id }

    /// Copies the kept images and buffers of the player that this one is to replace after a reload.
    package func inheritState(from old: Player) throws {
        if try resources.copyState(from: old.resources) { stepsTaken = old.stepsTaken }
    }

    /// Forgets all that earlier frames left behind.
    package func restart() {
        resources.releaseState()
        stepsTaken = nil
    }

    package func advance(_ input: FrameInput) throws {
        let stepsDue = graph.stepRate.map { Int(min(max(0, input.time * $0 + 1e-6), 1e15)) } ?? 0
        if stepsDue < stepsTaken ?? 0 { restart() }
        var environment = Environment(input: input, parameters: parameters)
        for source in graph.inputs {
            if let picture = try feeds[source.name]?.nextPicture(for: input) {
                try resources.upload(picture, for: source)
            }
            environment.layouts[source.name] = resources.image(.current(source.name))?.layout
        }
        if try resources.beginFrame(in: &environment) { stepsTaken = nil }
        if stepsTaken == nil { try run(.start, in: environment) }
        for step in (stepsTaken ?? 0)..<stepsDue {
            environment.step = step
            try run(.step, in: environment)
        }
        stepsTaken = stepsDue
        environment.step = stepsDue
        try run(.frame, in: environment)
    }

    private func run(_ schedule: Pass.Schedule, in environment: Environment) throws {
        commands = []
        for (index, pass) in graph.passes.enumerated()
        where pass.schedule == schedule && environment.value(pass.condition) != 0 {
            try placing(at: pass.place) { try run(pass, index: index, in: environment) }
        }
    }

    private func run(_ pass: Pass, index: Int, in environment: Environment) throws {
        var environment = environment
        let textures = try pass.reads.mapValues { read in
            (
                image: try resources.image(toRead: read.source, whileDrawing: pass.drawing?.target),
                sampling: read.sampling
            )
        }
        func execute(_ work: Command.Work) throws {
            var uniforms: [String: [Double]] = [:]
            for uniform in uniformsOfPass[index] {
                switch pass.uniforms[uniform.name]! {
                case .parameter(let name): uniforms[uniform.name] = parameters[name]
                case .computed(let parts):
                    uniforms[uniform.name] = (0..<uniform.type.components).map {
                        $0 < parts.count ? environment.value(parts[$0]) : 0
                    }
                }
            }
            let command = Command(
                pass: pass.name, program: programOfPass[index], work: work, uniforms: uniforms, textures: textures,
                buffers: pass.buffers.compactMapValues(buffer), drawsScreen: pass.drawing?.target == Graph.screen)
            commands.append(command)
            try backend.execute(command)
        }
        switch pass.work {
        case .compute(let groups):
            var counts = SIMD3<Int>.one
            for (axis, count) in groups.prefix(3).enumerated() {
                counts[axis] = try environment.count(count, in: 0...65535, of: "the number of work groups")
            }
            try execute(.compute(groups: counts))
        case .draw(let drawing):
            let target = resources.image(.current(drawing.target))!
            let depth = drawing.depthTarget.flatMap { resources.image(.current($0)) }
            if let depth, depth.layout.size != target.layout.size {
                throw Diagnostic("bad-size", "pass '\(pass.name)' has a target and a depth image of different sizes")
            }
            environment.target = target.layout.size
            if let colour = drawing.clear { backend.clear(target.id, to: colour) }
            let mesh = try mesh(for: drawing.geometry, in: environment)
            let instances = try environment.count(drawing.instances, in: 0...Limits.instances, of: "the instance count")
            for face in 0..<target.layout.layers {
                environment.face = face
                let draw = Command.Draw(
                    target: target.id, face: face, depthTarget: depth?.id, mesh: mesh, instances: instances,
                    state: drawing.state)
                try execute(.draw(draw))
            }
        }
    }

    private func mesh(for geometry: Drawing.Geometry, in environment: Environment) throws -> Mesh {
        switch geometry {
        case .fullScreen: return .fullScreen
        case .cube: return .cube
        case .grid(let columns, let rows):
            let columns = try environment.count(columns, in: 1...Limits.meshCells, of: "the number of columns")
            let rows = try environment.count(rows, in: 1...Limits.meshCells / columns, of: "the number of rows")
            return .grid(columns: columns, rows: rows)
        }
    }
}

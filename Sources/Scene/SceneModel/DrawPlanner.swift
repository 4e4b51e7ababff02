import Diagnostics
import Pixels

/// Works out one draw of a pass, and refuses it if it would read or write outside its resources.
struct DrawPlanner {
    private let drawing: Drawing
    private let pass: Pass
    private let resources: Resources

    init(_ drawing: Drawing, of pass: Pass, resources: Resources) {
        self.drawing = drawing
        self.pass = pass
        self.resources = resources
    }

    /// Also returns the level that is drawn, whose size it gives `environment`.
    func plan(in environment: inout Environment) throws -> (Command.Draw, ImageLayout) {
        let images: [Resources.Image] = drawing.targets.map { resources.image($0)! }
        let depth: Resources.Image? = drawing.depthTarget.flatMap(resources.image)
        let levels: Int =
            (images + [depth].compactMap(\.self)).map { $0.layout.ownLevels == nil ? 1 : $0.layout.levels }.min() ?? 1
        let level: Int = try environment.count(drawing.level, in: 0...levels - 1, of: "the mip level to draw")
        let layout: ImageLayout = images[0].layout.level(level)
        environment.target = layout.size
        var draw = Command.Draw(
            target: images[0].id, depthTarget: depth?.id, mesh: try mesh(in: environment),
            instances: try environment.count(drawing.instances, in: 0...Limits.instances, of: "the instance count"),
            state: drawing.state)
        draw.moreTargets = images.dropFirst().map(\.id)
        draw.level = level
        draw.face = try environment.count(drawing.layer ?? 0, in: 0...layout.layers - 1, of: "the layer to draw")
        draw.isLayered =
            drawing.layer == nil && layout.layers > 1
            && pass.program.lastBeforeFragments?.interface.choosesLayer == true
        draw.viewport = try drawing.viewport.map { try box($0, in: environment, of: "the viewport") }
        draw.scissor = try drawing.scissor.map { try box($0, in: environment, of: "the scissor") }
        draw.topology = drawing.topology
        draw.attributes = drawing.attributes
        for name in drawing.buffers { draw.buffers[name] = resources.buffers[name]?.id }
        draw.state.stencilValue = UInt8(
            try environment.count(drawing.stencilValue, in: 0...255, of: "the stencil value"))
        try checkSizes(of: images.map(\.layout), depth: depth?.layout, isLayered: draw.isLayered)
        try checkStreams(of: draw)
        return (draw, layout)
    }

    private func checkSizes(of targets: [ImageLayout], depth: ImageLayout?, isLayered: Bool) throws {
        let first: ImageLayout = targets[0]
        if let depth, depth.size != first.size || (depth.layers != first.layers && (isLayered || depth.layers > 1)) {
            throw Diagnostic(.badSize, "pass '\(pass.name)' has a target and a depth image of different sizes")
        }
        guard targets.allSatisfy({ $0.size == first.size && $0.shape == first.shape && $0.layers == first.layers })
        else {
            throw Diagnostic(.badSize, "the targets of pass '\(pass.name)' differ in size or shape")
        }
    }

    /// What indices in a buffer lead to is not known here. The engine checks that as it draws.
    private func checkStreams(of draw: Command.Draw) throws {
        guard !drawing.attributes.isEmpty || !draw.buffers.isEmpty || draw.mesh.isModel else { return }
        let range: VertexRange = draw.range
        func require(_ needed: Int, of stream: VertexStream, columns: Int = 1, for what: String) throws {
            let bytes: Int =
                switch stream.source {
                case .fixed(let bytes): bytes.count
                case .buffer(let name): resources.buffers[name]?.bytes ?? 0
                }
            let held: Int = stream.count(within: bytes, columns: columns)
            if needed > held, range.count > 0, draw.instances > 0 {
                throw Diagnostic.shortStream(what, holds: held, needs: needed)
            }
        }
        if let indices = range.indices { try require(range.first + range.count, of: indices, for: "indices") }
        for input in pass.program[.vertex]?.interface.inputs ?? [] where input.isUsed {
            guard let stream = draw.stream(for: input.name) else { continue }
            let needed: Int =
                stream.divisor > 0
                ? range.baseInstance + (draw.instances - 1) / stream.divisor + 1
                : range.indices == nil ? range.first + range.count : 1
            try require(needed, of: stream, columns: input.type.locations, for: Naming.authorsName(input.name))
        }
    }

    private func box(_ sides: [Expression], in environment: Environment, of what: String) throws -> PixelBox {
        let most: Int = Limits.imageSide
        let corner: [Int] = try sides.prefix(2).map {
            try environment.count($0, in: -most...most, of: "a corner of " + what)
        }
        let size: [Int] = try sides.suffix(2).map { try environment.count($0, in: 0...most, of: "a side of " + what) }
        return PixelBox(columns: corner[0]..<corner[0] + size[0], rows: corner[1]..<corner[1] + size[1])
    }

    private func mesh(in environment: Environment) throws -> Mesh {
        switch drawing.geometry {
        case .fullScreen: return .fullScreen
        case .cube: return .cube
        case .indexed(let mesh): return .indexed(mesh)
        case .grid(let columns, let rows):
            let columns = try environment.count(columns, in: 1...Limits.meshCells, of: "the number of columns")
            let rows = try environment.count(rows, in: 1...Limits.meshCells / columns, of: "the number of rows")
            return .grid(columns: columns, rows: rows)
        case .listed(var range, let first, let count):
            range.first = try environment.count(first, in: 0...Limits.drawnVertices, of: "the first vertex")
            range.count = try environment.count(count, in: 0...Limits.drawnVertices, of: "the number of vertices")
            return .listed(range)
        }
    }
}

extension Diagnostic {
    package static func shortStream(_ name: String, holds: Int, needs: Int) -> Diagnostic {
        Diagnostic(.badSize, "the draw needs \(needs) values of '\(name)', and there are \(holds)")
    }
}

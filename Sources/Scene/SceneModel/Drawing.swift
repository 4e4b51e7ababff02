import Pixels

/// What a pass draws, where, and with which fixed-function state.
package struct Drawing: Sendable {
    package enum Geometry: Sendable {
        case fullScreen
        case grid(columns: Expression, rows: Expression)
        case cube
        case indexed(IndexedMesh)
        /// Vertices that have only what `attributes` gives them. `first` and `count` go into the range.
        case listed(VertexRange, first: Expression, count: Expression)

        package static let quad = grid(columns: .number(1), rows: .number(1))
    }

    /// An image with layers is drawn once for each, with `HostValue.face` counting them, unless `layer` or a shader
    /// chooses. If this is the depth target too, no colour is drawn.
    package var target: String
    /// For the outputs at locations from 1 on.
    package var moreTargets: [String] = []
    package var depthTarget: String?
    package var level = Expression.number(0)
    package var layer: Expression?
    /// Each is x, y, width and height, from the bottom left. The whole target if nil.
    package var viewport: [Expression]?
    package var scissor: [Expression]?
    package var geometry = Geometry.fullScreen
    /// In place of the geometry's own.
    package var topology: Topology?
    /// By the names of the vertex shader's inputs. Any other takes the mesh's stream of its own name.
    package var attributes: [String: Attribute] = [:]
    package var instances = Expression.number(1)
    package var clear: Colour?
    package var clearsDepth = false
    package var clearedDepth: Float = 1
    package var clearedStencil: UInt8 = 0
    /// Goes into `state` as its stencil value.
    package var stencilValue = Expression.number(0)
    package var state = DrawState()
    /// How far from the camera it lies, if it is transparent. Such passes that follow each other and share a target run
    /// from the farthest to the nearest, and must clear nothing.
    package var distance: Expression?

    package init(target: String = Graph.screen, geometry: Geometry = .fullScreen) {
        self.target = target
        self.geometry = geometry
    }

    package var targets: [String] { [target] + moreTargets }
    package var isDepthOnly: Bool { target == depthTarget }
    /// Whether it may leave some of its target as it was, whatever its vertices are.
    package var isPartial: Bool { viewport != nil || scissor != nil || layer != nil || level != .number(0) }

    package var drawnTopology: Topology {
        if let topology { return topology }
        switch geometry {
        case .indexed(let mesh): return Topology(mesh.primitive)
        case .listed(let range, _, _): return range.topology
        default: return .triangles
        }
    }

    /// The buffers that hold its vertices and indices.
    package var buffers: [String] {
        var streams: [VertexStream?] = attributes.values.map {
            if case .stream(let stream) = $0 { stream } else { nil }
        }
        if case .listed(let range, _, _) = geometry { streams.append(range.indices) }
        return streams.compactMap { if case .buffer(let name) = $0?.source { name } else { nil } }
    }

    /// All that it works out in order to run.
    var expressions: [Expression] {
        var all: [Expression] = [instances, level, stencilValue] + [layer].compactMap(\.self)
        all += (viewport ?? []) + (scissor ?? [])
        if case .grid(let columns, let rows) = geometry { all += [columns, rows] }
        if case .listed(_, let first, let count) = geometry { all += [first, count] }
        return all
    }
}

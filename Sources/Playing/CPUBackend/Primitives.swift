import SceneModel

/// Points, lines, triangles or patches, by their vertices. The last vertex of each provides its flat varyings.
struct Primitives {
    private(set) var corners: Int
    private(set) var indices: [Int32] = []
    /// What `gl_PrimitiveID` is for each.
    private(set) var numbers: [Int32] = []

    init(corners: Int) { self.corners = corners }

    /// Of every instance. `keepsNeighbours` is for a geometry shader, which sees adjacent vertices too.
    init(_ fetcher: VertexFetcher, keepsNeighbours: Bool) throws {
        let topology: Topology = fetcher.range.topology
        let isTrimmed: Bool = !keepsNeighbours && !topology.isPatches && topology.corners > 3
        let kept: [Int] = !isTrimmed ? Array(0..<topology.corners) : topology.corners == 4 ? [1, 2] : [0, 2, 4]
        var one = Primitives(corners: kept.count)
        let isList: Bool = !isTrimmed && !fetcher.range.restarts && [.points, .lines, .triangles].contains(topology)
        if isList {
            let count: Int = fetcher.order.count / topology.corners
            one.indices = fetcher.order
            one.numbers = Array(0..<Int32(count))
            if count * topology.corners < fetcher.order.count {
                one.indices.removeLast(fetcher.order.count % topology.corners)
            }
        }
        for strip in isList ? [] : fetcher.order.split(separator: -1) {
            for number in 0..<topology.primitiveCount(of: strip.count) {
                for corner in kept {
                    one.indices.append(
                        strip[strip.startIndex + topology.vertex(corner, of: number, among: strip.count)])
                }
                one.numbers.append(Int32(one.numbers.count))
            }
        }
        self = one
        guard fetcher.draw.instances != 1 else { return }
        try Stage.admit(fetcher.draw.instances * max(fetcher.perInstance, one.count / 2))
        self = Primitives(corners: kept.count)
        for instance in 0..<fetcher.draw.instances { append(one, movedBy: instance * fetcher.perInstance) }
    }

    var count: Int { numbers.count }

    @inline(__always) func vertex(_ corner: Int, of primitive: Int) -> Int {
        Int(indices[primitive * corners + corner])
    }

    /// With `number`, they all get that one.
    mutating func append(_ other: Primitives, movedBy vertices: Int, number: Int32? = nil) {
        indices += other.indices.lazy.map { $0 + Int32(vertices) }
        numbers += other.numbers.lazy.map { number ?? $0 }
    }

    mutating func append(_ vertices: some Sequence<Int>, number: Int32 = 0) {
        indices += vertices.lazy.map(Int32.init)
        numbers.append(number)
    }
}

extension Topology {
    /// OpenGL 4.5, section 10.1. Every other triangle of a strip is turned, so that all face one way.
    @inline(__always) func vertex(_ corner: Int, of primitive: Int, among count: Int) -> Int {
        let isOdd: Bool = primitive & 1 == 1
        switch self {
        case .lineStrip, .lineStripAdjacency: return primitive + corner
        case .lineLoop: return (primitive + corner) % count
        case .triangleStrip: return primitive + (isOdd && corner < 2 ? 1 - corner : corner)
        case .triangleFan: return corner == 0 ? 0 : primitive + corner
        case .triangleStripAdjacency:
            let before: Int = primitive == 0 ? 1 : -2
            let after: Int = primitive == primitiveCount(of: count) - 1 ? 5 : 6
            return 2 * primitive + (isOdd ? [2, before, 0, 3, 4, after] : [0, before, 2, after, 4, 3])[corner]
        default: return primitive * corners + corner
        }
    }
}

import ShaderVM

/// What one stage has made: the same numbers for each of many vertices.
struct ShadedVertices {
    /// One scalar of an output.
    struct Column: Hashable {
        let name: String
        var component = 0
    }

    /// The rasteriser's begin with these. Then come the fragment shader's inputs, in their order.
    static let position: [Column] = (0..<4).map { Column(name: "gl_Position", component: $0) }
    static let pointSize = Column(name: "gl_PointSize")
    static let layer = Column(name: "gl_Layer")
    static let primitive = Column(name: "gl_PrimitiveID")
    static let clipDistance = "gl_ClipDistance"
    /// Desktop drivers all draw points of up to this many pixels.
    private static let largestPoint: Double = 255

    let columns: [Column]
    let stride: Int
    /// Words are whole numbers without a sign.
    var values: [Double] = []
    /// Empty if nothing in them is undefined.
    var taints: [UInt32] = []
    private let pointSizes: Int?
    private let layers: Int?

    init(_ columns: [Column]) {
        self.columns = columns
        stride = columns.count
        pointSizes = columns.lastIndex(of: Self.pointSize)
        layers = columns.lastIndex(of: Self.layer)
    }

    var count: Int { values.count / max(1, stride) }
    var arePoints: Bool { pointSizes != nil }

    @inline(__always) func position(_ vertex: Int) -> SIMD4<Double> {
        let first: Int = vertex * stride
        return SIMD4(values[first], values[first + 1], values[first + 2], values[first + 3])
    }

    @inline(__always) func values(in column: Int, of vertices: SIMD3<Int>) -> SIMD3<Double> {
        SIMD3(
            values[vertices.x &* stride &+ column], values[vertices.y &* stride &+ column],
            values[vertices.z &* stride &+ column])
    }

    func pointSize(_ vertex: Int) -> Double {
        let size: Double = pointSizes.map { values[vertex * stride + $0] } ?? 1
        return size > 1 ? min(size, Self.largestPoint) : 1
    }

    func layer(_ vertex: Int) -> Int { layers.map { Int(values[vertex * stride + $0]) } ?? 0 }

    mutating func append(_ other: ShadedVertices) {
        if !other.taints.isEmpty, taints.isEmpty { taints = Array(repeating: 0, count: values.count) }
        if !other.taints.isEmpty || !taints.isEmpty {
            taints += other.taints.isEmpty ? Array(repeating: 0, count: other.values.count) : other.taints
        }
        values += other.values
    }

    /// Gives one input of a shader its values from a column, or zeros. `vertex` is nil where a lane has none.
    @inline(__always) func feed(
        _ input: (port: Executable.Port, slot: Int32), of machine: LaneMachine, from column: Int?, lanes: Int,
        vertex: (Int) -> Int?
    ) {
        @inline(__always) func index(_ lane: Int) -> Int? {
            column.flatMap { column in vertex(lane).map { $0 * stride + column } }
        }
        machine.fill(input, lanes: lanes) { index($0).map { values[$0] } ?? 0 }
        for lane in 0..<(taints.isEmpty && !machine.isTainted(input.slot) ? 0 : lanes) {
            machine.setTaint(input.slot, lane: lane, to: taints.isEmpty ? 0 : index(lane).map { taints[$0] } ?? 0)
        }
    }
}

extension LaneMachine {
    /// Gives an input a value in each of some lanes, in their order.
    @inline(__always) func fill(
        _ input: (port: Executable.Port, slot: Int32), from start: Int = 0, lanes: Int, _ value: (Int) -> Double
    ) {
        let words: UnsafeMutablePointer<UInt32> = words(input.slot) + start
        if !input.port.isReal {
            for lane in 0..<lanes { words[lane] = UInt32(truncatingIfNeeded: Int(value(lane))) }
        } else if isDouble {
            for lane in 0..<lanes { setReal(input.slot, lane: start + lane, to: value(lane)) }
        } else {
            for lane in 0..<lanes { words[lane] = Float(value(lane)).bitPattern }
        }
    }
}

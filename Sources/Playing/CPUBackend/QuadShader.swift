import LaneCode
import Pixels
import SceneModel
import ShaderVM

/// Collects one thread's quads into batches, shades them, and hands the fragments to the framebuffer in order.
final class QuadShader {
    private enum Input {
        case fragCoord(Int), pointCoord(Int), frontFacing, primitive, varying(Executable.Port.Interpolation), zero
    }

    /// Gets the work of each fragment, if that is counted.
    var cost: DrawCost?

    let machine: LaneMachine
    private let bindings: Bindings
    private let vertices: ShadedVertices
    /// The caller keeps them.
    private let triangles: UnsafePointer<Triangle>
    private let framebuffer: Framebuffer
    /// The targets after the first, each with the slots of its channels.
    private var others: [(framebuffer: Framebuffer, colour: SIMD4<Int32>)]
    /// Empty unless the framebuffer holds samples.
    let sampleOffsets: [SIMD2<Int>]
    /// The slots of outputs that are integers.
    private let integers: Set<Int32>
    /// Numbers the fragments, for a shader that touches memory.
    private let fragments: FragmentNumbers
    private let probe: Probe?
    private let inputs: [Input]
    /// Slot 0, which is zero, stands for a channel that the shader's output lacks.
    private var colour = SIMD4<Int32>.zero
    private var secondColour = SIMD4<Int32>.zero
    private let depth: Int32?
    private let depthMapping: DepthMapping
    private let isLayered: Bool
    /// The columns of the vertices that hold clip distances.
    private let clipDistances: [Int]
    /// Whether a quad that is hidden already need not be shaded.
    private let skipsHiddenQuads: Bool
    private let discarded: Int32
    private let needsWeights: Bool
    /// Whether each "quad" is only its first pixel. That spares the other three where pixels are scattered.
    let shadesLonePixels: Bool
    private var lanesEach: Int { shadesLonePixels ? 1 : 4 }
    private let capacity: Int
    private var quads: UnsafeMutableBufferPointer<Quad> { UnsafeMutableBufferPointer(start: waiting, count: count) }
    private var count: Int = 0
    /// These have an element for each quad of the batch. The last two are set only if it `needsWeights`.
    private let waiting = UnsafeMutablePointer<Quad>.allocate(capacity: Lanes.count)
    private let weights = UnsafeMutablePointer<QuadWeights>.allocate(capacity: Lanes.count)
    private let depths = UnsafeMutablePointer<QuadValues>.allocate(capacity: Lanes.count)

    init(
        _ machine: LaneMachine, for draw: Command.Draw, bindings: Bindings, vertices: ShadedVertices,
        triangles: UnsafePointer<Triangle>,
        framebuffers: [Framebuffer], sampleOffsets: [SIMD2<Int>], fragments: FragmentNumbers,
        probe: Probe?, isSparse: Bool
    ) {
        self.machine = machine
        self.bindings = bindings
        self.vertices = vertices
        self.triangles = triangles
        framebuffer = framebuffers[0]
        depthMapping = DepthMapping(draw.state)
        isLayered = draw.isLayered
        let extras = vertices.columns.indices.dropFirst(ShadedVertices.position.count + machine.executable.inputs.count)
        clipDistances = extras.filter { vertices.columns[$0].name == ShadedVertices.clipDistance }
        self.sampleOffsets = sampleOffsets
        self.probe = probe
        self.fragments = fragments
        others = framebuffers.dropFirst().map { ($0, .zero) }
        shadesLonePixels = isSparse && probe == nil && !machine.executable.needsQuads
        capacity = probe != nil ? 1 : Lanes.count / (bindings.pairsLanes ? 2 : 1) / (shadesLonePixels ? 1 : 4)
        inputs = machine.executable.inputs.map { port, _ in
            switch port.name {
            case "gl_FragCoord": .fragCoord(port.component)
            case "gl_PointCoord" where vertices.arePoints: .pointCoord(port.component)
            case "gl_FrontFacing": .frontFacing
            case "gl_PrimitiveID": .primitive
            case ShadedVertices.layer.name, ShadedVertices.clipDistance: .varying(port.interpolation)
            default: port.name.hasPrefix("gl_") ? .zero : .varying(port.interpolation)
            }
        }
        let outputs = machine.executable.outputs
        integers = Set(outputs.filter { !$0.port.isReal }.map(\.slot))
        for (port, slot) in outputs where port.name == Executable.Port.colour {
            let (target, channel) = port.component.quotientAndRemainder(dividingBy: 4)
            if target == 0 {
                colour[channel] = slot
            } else if target <= others.count {
                others[target - 1].colour[channel] = slot
            }
        }
        for (port, slot) in outputs where port.name == Executable.Port.secondColour {
            secondColour[port.component % 4] = slot
        }
        depth = outputs.first { $0.port.name == "gl_FragDepth" }?.slot
        discarded = outputs.first { $0.port.name == Executable.Port.discarded }!.slot
        // With other tests, a fragment that is still waiting in the batch might uncover this one.
        let onlyComesNearer: Bool = [.less, .lessOrEqual, .greater, .greaterOrEqual].contains(draw.state.depthTest)
        skipsHiddenQuads =
            framebuffer.ignoresHiddenFragments && onlyComesNearer && depth == nil && sampleOffsets.isEmpty
            && probe == nil
            && bindings.log == nil && bindings.costs == nil && bindings.survey == nil && machine.memory == nil
        needsWeights =
            framebuffer.hasDepth || !clipDistances.isEmpty
            || inputs.contains { if case .fragCoord(...1) = $0 { false } else { true } }
    }

    deinit {
        waiting.deallocate()
        weights.deallocate()
        depths.deallocate()
    }

    @inline(__always) func add(_ quad: Quad) throws {
        if needsWeights, !weigh(quad) { return }
        waiting[count] = quad
        count &+= 1
        if count == capacity { try flush() }
    }

    /// Sets the weights and depths of the next quad. Returns false if it need not be shaded.
    private func weigh(_ quad: Quad) -> Bool {
        let triangle: UnsafePointer<Triangle> = triangles + quad.triangle
        let own = QuadWeights(of: triangle, x: quad.x, y: quad.y)
        let depth: QuadValues = depthMapping.depths(at: own, of: triangle)
        weights[count] = own
        depths[count] = depth
        return !skipsHiddenQuads
            || framebuffer.wouldPassAny(quad.coverage, ofQuadAt: pixel(0, of: quad), depths: depth.singles)
    }

    func flush() throws {
        guard let first = quads.first else { return }
        defer { self.count = 0 }
        var active = LaneMask(first: lanesEach * quads.count)
        setInputs(from: 0)
        if bindings.pairsLanes {
            setInputs(from: Lanes.count / 2)
            active.highHalf = active.lowHalf
        }
        let (width, count) = (framebuffer.size.width, framebuffer.size.count)
        machine.probe = probe.map {
            (
                $0.pixel % width - first.x + 2 * ($0.pixel % count / width - first.y),
                Trace($0.request)
            )
        }
        if let memory = machine.memory { invoke(on: memory) }
        if bindings.survey != nil || bindings.costs != nil { machine.helpers = ~coveredLanes }
        try machine.run(active: active)
        if let cost, let lanes = machine.laneCosts { add(lanes, to: cost) }
        if isPlain { return framebuffer.onlyReplaces ? replacePixels() : mergePixels() }
        for (index, quad) in quads.enumerated() {
            for corner in 0..<4 where quad.coverage >> corner & 1 != 0 {
                let isDrawn = emit(corner: corner, ofQuad: index)
                guard let probe, let (lane, trace) = machine.probe, lane == corner,
                    pixel(corner, of: quad) == probe.pixel
                else { continue }
                probe.report(
                    trace, isDrawn && framebuffer.shows(machine.single(colour.w, lane: lane), hasAlpha: colour.w != 0))
            }
        }
    }

    private var coveredLanes: LaneMask {
        var lanes = LaneMask.zero
        for (index, quad) in quads.enumerated() {
            for corner in 0..<4 where quad.coverage >> corner & 1 != 0 { lanes.insert(lanesEach * index + corner) }
        }
        return lanes
    }

    /// Only fragments that are covered, and that pass an early test, may write to memory.
    private func invoke(on memory: MemoryUnit) {
        memory.invoked = .zero
        for (index, quad) in quads.enumerated() {
            for corner in 0..<4 where quad.coverage >> corner & 1 != 0 {
                let lane = lanesEach * index + corner
                let pixel = pixel(corner, of: quad)
                if testsEarly,
                    !framebuffer.wouldPass(
                        at: pixel * max(1, sampleOffsets.count), depth: Float(depths[index][corner]),
                        isFrontFacing: triangles[quad.triangle].isFrontFacing)
                {
                    continue
                }
                memory.invoked.insert(lane)
                memory.assign(lane: lane, toInvocation: fragments.next(at: pixel))
            }
        }
    }

    /// Each triangle must then have reached the depth image before the next is shaded.
    var testsEarly: Bool { machine.executable.testsEarly && framebuffer.hasDepth && machine.memory != nil }

    private func add(_ laneCosts: [Float], to cost: DrawCost) {
        for (index, quad) in quads.enumerated() {
            for corner in 0..<4 where quad.coverage >> corner & 1 != 0 {
                cost.add(laneCosts[lanesEach * index + corner], at: pixel(corner, of: quad))
            }
        }
    }

    @inline(__always) private func pixel(_ corner: Int, of quad: Quad) -> Int {
        let bottom: Int = isLayered ? triangles[quad.triangle].layer * framebuffer.size.height : 0
        return (bottom &+ quad.y &+ corner >> 1) &* framebuffer.size.width &+ quad.x &+ corner & 1
    }

    /// Whether each fragment of the batch that has just run is one colour for one pixel, with no taint.
    private var isPlain: Bool {
        others.isEmpty && sampleOffsets.isEmpty && probe == nil && !machine.isDouble && vertices.taints.isEmpty
            && clipDistances.isEmpty && secondColour == .zero && (depth == nil || !framebuffer.hasDepth)
            && !machine.isTainted(discarded) && !(0..<4).contains { machine.isTainted(colour[$0]) }
    }

    // These are what `emit` comes to for a plain batch.

    private func replacePixels() {
        let (framebuffer, depths) = (framebuffer, UnsafeRawPointer(depths).assumingMemoryBound(to: Double.self))
        forEachFragment { pixel, colour, index, corner in
            framebuffer.replace(pixel, with: colour, depth: Float(depths[4 &* index &+ corner]))
        }
    }

    private func mergePixels() {
        let (framebuffer, depths, waiting, triangles) = (framebuffer, depths, waiting, triangles)
        forEachFragment { pixel, colour, index, corner in
            var fragment = Fragment(pixel: pixel, colour: colour)
            if framebuffer.hasDepth {
                fragment.depth = Float(depths[index][corner])
                fragment.isFrontFacing = triangles[waiting[index].triangle].isFrontFacing
            }
            _ = framebuffer.merge(fragment)
        }
    }

    @inline(__always) private func forEachFragment(_ body: (_ pixel: Int, Colour, _ quad: Int, _ corner: Int) -> Void) {
        let width = framebuffer.size.width
        let lanesEach = lanesEach
        let isDiscarded = machine.words(discarded)
        let (red, green, blue, alpha) = (
            machine.words(colour.x), machine.words(colour.y), machine.words(colour.z), machine.words(colour.w)
        )
        let opaque = colour.w == 0 ? Float(1).bitPattern : 0
        for (index, quad) in quads.enumerated() {
            let first: Int = pixel(0, of: quad)
            for corner in 0..<4 {
                let lane = lanesEach &* index &+ corner
                guard quad.coverage & 1 &<< UInt8(corner) != 0, isDiscarded[lane] == 0 else { continue }
                let bits = SIMD4(red[lane], green[lane], blue[lane], alpha[lane] | opaque)
                body(first &+ corner & 1 &+ (corner >> 1) &* width, unsafeBitCast(bits, to: Colour.self), index, corner)
            }
        }
    }

    private func setInputs(from start: Int) {
        let quads: UnsafeMutableBufferPointer<Quad> = quads
        let count = lanesEach * quads.count
        let (shift, corners) = (lanesEach.trailingZeroBitCount, lanesEach - 1)
        @inline(__always) func position(_ lane: Int) -> (x: Int, y: Int) {
            (quads[lane &>> shift].x + lane & corners & 1, quads[lane &>> shift].y + (lane & corners) >> 1)
        }
        @inline(__always) func triangle(_ lane: Int) -> Int { quads[lane &>> shift].triangle }
        let goesByQuads = !machine.isDouble && !shadesLonePixels
        let layout = machine.executable.fragCoordLayout
        let centre = layout.hasIntegerCentres ? 0 : 0.5
        let topRow = framebuffer.size.height - 1
        for (column, input) in inputs.enumerated() {
            let (port, slot) = machine.executable.inputs[column]
            @inline(__always) func fill(_ value: (Int) -> Double) {
                machine.fill((port, slot), from: start, lanes: count, value)
            }
            /// Coordinates are exact in float32, so a quad's four come from its first.
            @inline(__always) func fill(adding steps: SIMD4<Float>, to first: (Quad) -> Int) {
                let corners = UnsafeMutableRawPointer(machine.words(slot) + start).assumingMemoryBound(
                    to: SIMD4<Float>.self)
                let offsets = steps + Float(centre)
                for (index, quad) in quads.enumerated() { corners[index] = offsets + Float(first(quad)) }
            }
            @inline(__always) func fill(byQuad values: (Int) -> QuadValues) {
                guard goesByQuads, port.isReal else { return fill { values($0 &>> shift)[$0 & corners] } }
                let singles = UnsafeMutableRawPointer(machine.words(slot) + start).assumingMemoryBound(
                    to: SIMD4<Float>.self)
                for index in 0..<quads.count { singles[index] = values(index).singles }
            }
            switch input {
            case .fragCoord(0) where goesByQuads: fill(adding: [0, 1, 0, 1], to: \.x)
            case .fragCoord(1) where goesByQuads && !layout.hasUpperLeftOrigin:
                fill(adding: [0, 0, 1, 1], to: \.y)
            case .fragCoord(0): fill { Double(position($0).x) + centre }
            case .fragCoord(1) where layout.hasUpperLeftOrigin: fill { Double(topRow - position($0).y) + centre }
            case .fragCoord(1): fill { Double(position($0).y) + centre }
            case .fragCoord(2): fill(byQuad: { depths[$0] })
            case .fragCoord: fill(byQuad: { weights[$0].sum })
            case .pointCoord(let axis): fill { pointCoord(axis, at: position($0), in: triangle($0)) }
            case .frontFacing: fill { triangles[triangle($0)].isFrontFacing ? Double(UInt32.max) : 0 }
            case .primitive: fill { Double(UInt32(truncatingIfNeeded: triangles[triangle($0)].number)) }
            case .zero: fill { _ in 0 }
            case .varying(let interpolation):
                let rounds = bindings.rounding.perturbs && (start != 0 || !bindings.pairsLanes)
                fill(byQuad: { interpolate(4 + column, interpolation, inQuad: $0, rounds: rounds) })
                guard !vertices.taints.isEmpty else { continue }
                for lane in 0..<count {
                    machine.setTaint(slot, lane: start + lane, to: taint(of: 4 + column, in: triangle(lane)))
                }
            }
        }
    }

    @inline(__always) private func interpolate(
        _ column: Int, _ interpolation: Executable.Port.Interpolation, inQuad index: Int, rounds: Bool
    ) -> QuadValues {
        let triangle: UnsafePointer<Triangle> = triangles + waiting[index].triangle
        let corners: SIMD3<Double> = vertices.values(in: column, of: triangle.pointee.vertices)
        if case .flat = interpolation { return QuadValues(repeating: corners.z) }
        if corners.x == corners.z, corners.y == corners.z { return QuadValues(repeating: corners.z) }
        let values: QuadValues = weights[index].interpolating(corners, interpolation, w: triangle.pointee.w)
        return rounds ? perturbed(values, between: corners) : values
    }

    /// GPUs interpolate in float32, from the corners' values.
    private func perturbed(_ values: QuadValues, between corners: SIMD3<Double>) -> QuadValues {
        var result: QuadValues = values
        for corner in 0..<4 {
            let hash =
                (UInt64(Float(values[corner]).bitPattern) &+ UInt64(bindings.rounding.seed) << 32)
                &* 0x9E37_79B9_7F4A_7C15
            result[corner] +=
                Double(Int64(bitPattern: (hash ^ hash >> 31) &* 0xBF58_476D_1CE4_E5B9)) * 0x1p-87
                * max(corners.max(), -corners.min())
        }
        return result
    }

    /// From the top left.
    private func pointCoord(_ axis: Int, at pixel: (x: Int, y: Int), in triangle: Int) -> Double {
        let centre = triangles[triangle].centre[axis]
        let offset = axis == 0 ? Double(pixel.x) + 0.5 - centre : centre - Double(pixel.y) - 0.5
        return 0.5 + offset / vertices.pointSize(triangles[triangle].vertices.x)
    }

    private func taint(of column: Int, in triangle: Int) -> UInt32 {
        let at = triangles[triangle].vertices &* vertices.stride &+ column
        return vertices.taints[at.x] | vertices.taints[at.y] | vertices.taints[at.z]
    }

    private func emit(corner: Int, ofQuad index: Int) -> Bool {
        let (quad, lane) = (waiting[index], lanesEach * index + corner)
        var fragment = Fragment(pixel: pixel(corner, of: quad))
        read(colour, lane: lane, into: &fragment)
        fragment.isDiscarded = machine.words(discarded)[lane] != 0
        for column in clipDistances
        where interpolate(column, .smooth, inQuad: index, rounds: bindings.rounding.perturbs)[corner] < 0 {
            fragment.isDiscarded = true
        }
        if secondColour != .zero {
            for channel in 0..<4 { fragment.secondColour[channel] = machine.single(secondColour[channel], lane: lane) }
        }
        if framebuffer.hasDepth {
            fragment.isFrontFacing = triangles[quad.triangle].isFrontFacing
            fragment.depth = Float(depth.map { machine.real($0, lane: lane) } ?? depths[index][corner])
        }
        if bindings.log != nil {
            var presence = machine.taint(discarded, lane: lane)
            if framebuffer.hasDepth, let depth { presence |= machine.taint(depth, lane: lane) }
            for column in 0..<(vertices.taints.isEmpty ? 0 : 4) { presence |= taint(of: column, in: quad.triangle) }
            fragment.presenceTaint = presence & ~Taint.infinite
        }
        return sampleOffsets.isEmpty
            ? merge(fragment, lane: lane) : mergeSamples(of: fragment, quad: quad, corner: corner, lane: lane)
    }

    /// Into every target.
    @inline(__always) private func merge(_ first: Fragment, lane: Int) -> Bool {
        let isDrawn = framebuffer.merge(first)
        guard !others.isEmpty else { return isDrawn }
        var fragment: Fragment = first
        fragment.isDiscarded = !isDrawn
        for other in others {
            read(other.colour, lane: lane, into: &fragment)
            _ = other.framebuffer.merge(fragment)
        }
        return isDrawn
    }

    private func mergeSamples(of fragment: Fragment, quad: Quad, corner: Int, lane: Int) -> Bool {
        let triangle = triangles[quad.triangle]
        var isDrawn = false
        for (index, offset) in sampleOffsets.enumerated()
        where triangle.covers(quad.x + corner & 1, quad.y + corner >> 1, offset: offset) {
            var sample = fragment
            sample.pixel = fragment.pixel * sampleOffsets.count + index
            if depth == nil {
                sample.depth += Float(
                    depthMapping.length
                        * triangle.depthChange(
                            over: bindings.rounding.driver.reflectsSampleDepths ? 0 &- offset : offset))
            }
            if merge(sample, lane: lane) { isDrawn = true }
        }
        return isDrawn
    }

    @inline(__always) private func read(_ slots: SIMD4<Int32>, lane: Int, into fragment: inout Fragment) {
        let isWords = !machine.isDouble || integers.contains(slots.x)
        for channel in 0..<4 {
            let slot = slots[channel]
            fragment.colour[channel] =
                isWords ? Float(bitPattern: machine.words(slot)[lane]) : machine.single(slot, lane: lane)
            guard bindings.log != nil else { continue }
            fragment.taint[channel] =
                machine.taint(slot, lane: lane) & (fragment.colour[channel].isFinite ? ~Taint.infinite : .max)
        }
        if slots.w == 0 { fragment.colour.w = 1 }
    }
}

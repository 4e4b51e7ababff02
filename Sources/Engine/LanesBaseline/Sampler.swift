import Glibc
import LaneCode
import Pixels
import ShaderIR

/// Answers a lookup for up to 32 lanes.
///
/// `slots` is the first of those lanes in a group laid out as `SampleSlots` says. `taints`, if wanted, gets the four
/// channels' own taints where the outcome has any, `Lanes.count` apart. Lanes go in eights, and an inactive one among
/// active ones gets zeros.
package func answer(
    _ lookup: UnsafePointer<TextureLookup>, slots: UnsafeMutablePointer<Float>, taints: UnsafeMutablePointer<UInt32>?,
    active: UInt32, scratch: UnsafeMutableRawPointer
) -> LookupOutcome {
    var outcome = LookupOutcome()
    var rest = active
    while rest != 0 {
        let first = rest.trailingZeroBitCount & ~7
        let sampler = Sampler(
            lookup: lookup, slots: slots + first, active: UInt8(truncatingIfNeeded: rest &>> UInt32(first)),
            rows: Rows(base: scratch))
        rest &= ~(0xFF &<< UInt32(first))
        outcome.outside |= UInt32(sampler.answer()) &<< UInt32(first)
        sampler.deliver()
        guard let taints else { continue }
        if sampler.deliver(taints: taints + first) { outcome.tainted |= 0xFF &<< UInt32(first) }
        outcome.notFinite |= UInt32(sampler.lanesNotFinite) &<< UInt32(first)
    }
    return outcome
}

/// The working memory that `answer` needs.
package let samplerScratchBytes = 32 * 92

/// Runs over eight lanes. The compiler makes vector code of it if it only reads and writes `Rows`.
@inline(__always) func eachLane(_ body: (Int) -> Void) { for lane in 0..<8 { body(lane) } }

@inline(__always) func eachLane(of lanes: UInt8, _ body: (Int) -> Void) {
    var rest = lanes
    while rest != 0 {
        body(rest.trailingZeroBitCount)
        rest &= rest &- 1
    }
}

/// A sampler's working memory, with eight lanes to a row. Fixed offsets show the compiler that no two overlap.
struct Rows {
    typealias Row<T> = UnsafeMutablePointer<T>

    let base: UnsafeMutableRawPointer

    @inline(__always) private func row<T>(_ index: Int) -> Row<T> {
        (base + 32 &* index).assumingMemoryBound(to: T.self)
    }

    @inline(__always) var colours: Row<Colour> { row(0) }
    @inline(__always) var taints: Row<SIMD4<UInt32>> { row(4) }
    @inline(__always) var detail: Row<Float> { row(8) }
    /// The level being filtered, and its share of the answer.
    @inline(__always) var level: Row<Int32> { row(9) }
    @inline(__always) var weight: Row<Float> { row(10) }
    @inline(__always) var noise: Row<Float> { row(11) }
    /// A hash of the coordinate.
    @inline(__always) var key: Row<UInt32> { row(12) }

    /// Along an axis, from 0 to 1. The third of a cube is the face, in `texel`.
    @inline(__always) func point(_ axis: Int) -> Row<Float> { row(13 + axis) }
    /// The level's size.
    @inline(__always) func count(_ axis: Int) -> Row<Int32> { row(16 + axis) }
    /// The first of the two texels around the point, before wrapping, and how far it is from there to the second.
    @inline(__always) func texel(_ axis: Int) -> Row<Int32> { row(19 + axis) }
    @inline(__always) func fraction(_ axis: Int) -> Row<Float> { row(22 + axis) }
    /// The first (side 0) or the second, after wrapping.
    @inline(__always) func wrapped(_ axis: Int, side: Int) -> Row<Int32> { row(25 + 2 * axis + side) }

    /// A corner's number has a bit for each axis on which it is the second.
    @inline(__always) func index(_ corner: Int) -> Row<Int32> { row(32 &+ corner) }
    @inline(__always) func share(_ corner: Int) -> Row<Float> { row(40 &+ corner) }
    @inline(__always) func channel(_ channel: Int) -> Row<Float> { row(48 &+ channel) }
    /// A modelled unit's sums of floats, before they are rounded.
    @inline(__always) var sums: Row<Double> { row(52) }
    /// For those sums: one of four texels, and its weight. These too have a place for each channel of each lane.
    @inline(__always) func texels(_ corner: Int) -> Row<UInt32> { row(60 &+ 4 &* corner) }
    @inline(__always) func weights(_ corner: Int) -> Row<Float> { row(76 &+ 4 &* corner) }
}

/// Texture lookups as OpenGL 4.5 defines them in section 8.14, with seamless cubes. Positions are worked out for eight
/// lanes at once, and then each lane adds up its texels.
///
/// In a trial it approximates as GPUs do: 8 bits between texels, 8-bit arithmetic on 8-bit images,
/// and an approximate level of detail.
struct Sampler {
    let lookup: UnsafePointer<TextureLookup>
    let slots: UnsafeMutablePointer<Float>
    let active: UInt8
    let rows: Rows

    @inline(__always) var texture: Texture { lookup.pointee.texture }
    @inline(__always) var rounding: RoundingModel { lookup.pointee.rounding }

    @inline(__always) func argument(_ slot: Int) -> UnsafeMutablePointer<Float> { slots + slot &* Lanes.count }

    @inline(__always) func vector(_ slot: Int, lane: Int) -> SIMD3<Float> {
        SIMD3(argument(slot)[lane], argument(slot + 1)[lane], argument(slot + 2)[lane])
    }

    /// Returns the lanes that fetch outside the image.
    @inline(__always) fileprivate func answer() -> UInt8 {
        eachLane { rows.colours[$0] = .zero }
        eachLane { rows.taints[$0] = .zero }
        for axis in 0..<3 { rows.point(axis).copyRow(from: argument(SampleSlots.coordinate + axis)) }
        rows.detail.copyRow(from: argument(SampleSlots.level))
        switch lookup.pointee.mode {
        case .size: measure()
        case .detail: measureDetail()
        case .fetch:
            defer { if texture.swizzle != nil { swizzle() } }
            return fetch()
        case .gather(let channel): gather(channel: Int(texture.swizzle?[channel] ?? Int32(channel)))
        case .level, .gradients:
            if let extras = texture.extras { filter(with: extras) } else { filter() }
            if texture.swizzle != nil { swizzle() }
        }
        return 0
    }

    @inline(__always) fileprivate func deliver() {
        let colours = rows.colours
        let (a, b, c, d, e, f, g, h) = (
            colours[0], colours[1], colours[2], colours[3], colours[4], colours[5], colours[6], colours[7]
        )
        @inline(__always) func deliver(_ n: Int) {
            let row = SIMD8(a[n], b[n], c[n], d[n], e[n], f[n], g[n], h[n])
            UnsafeMutableRawPointer(argument(SampleSlots.colour + n)).storeBytes(of: row, as: SIMD8<Float>.self)
        }
        deliver(0)
        deliver(1)
        deliver(2)
        deliver(3)
    }

    /// Returns false, and writes nothing, if there is no taint.
    @inline(__always) fileprivate func deliver(taints: UnsafeMutablePointer<UInt32>) -> Bool {
        guard texture.levels[0].taints != nil else { return false }
        var any = SIMD4<UInt32>.zero
        eachLane { any |= rows.taints[$0] }
        guard any.max() != 0 else { return false }
        for channel in 0..<4 { eachLane { taints[channel &* Lanes.count &+ $0] = rows.taints[$0][channel] } }
        return true
    }

    @inline(__always) fileprivate var lanesNotFinite: UInt8 {
        var zeros = Colour.zero
        eachLane { zeros += rows.colours[$0] * 0 }
        guard zeros.sum() != 0 else { return 0 }
        var lanes: UInt8 = 0
        eachLane { lanes |= ((rows.colours[$0] * 0).sum() != 0 ? 1 : 0) &<< UInt8($0) }
        return lanes
    }

    @inline(never) private func measure() {
        eachLane(of: active) { lane in
            let size = texture.levels[min(max(Int(rows.detail[lane].limited), 0), texture.levels.count - 1)].size
            rows.colours[lane] = Colour(SIMD4(size, Int32(texture.levels.count)))
        }
    }

    @inline(never) private func measureDetail() {
        findPoints()
        findLengths()
        makeNoise(0)
        let top = texture.usesGradients ? Float(texture.levels.count - 1) : 0
        eachLane(of: active) { lane in
            let scale = max(rows.share(0)[lane], rows.share(1)[lane], .leastNormalMagnitude)
            let level = log2f(scale) + rounding.mipLevelError * rows.noise[lane] + (texture.extras?.detailBias ?? 0)
            let limited: Float = texture.extras.map { min(max(level, $0.leastDetail), $0.greatestDetail) } ?? level
            let read: Float = texture.extras?.takesNearestLevel == true ? (limited - 0.5).rounded(.up) : limited
            rows.colours[lane] = Colour(min(max(read, 0), top), level, 0, 0)
        }
    }

    @inline(never) private func fetch() -> UInt8 {
        let rows = rows
        let texture = texture
        let offset = lookup.pointee.offset
        eachLane { rows.texel(0)[$0] = Int32(rows.point(0)[$0].limited) &+ offset.x }
        eachLane { rows.texel(1)[$0] = Int32(rows.point(1)[$0].limited) &+ offset.y }
        eachLane { rows.texel(2)[$0] = Int32(rows.point(2)[$0].limited) &+ offset.z }
        eachLane { rows.level[$0] = Int32(rows.detail[$0].limited) }
        let levels = Int32(texture.usesGradients ? texture.levels.count : 1)
        @inline(__always) func isBelow(_ count: Int32, _ index: Int32) -> Bool {
            UInt32(bitPattern: index) < UInt32(bitPattern: count)
        }
        var outside = active
        eachLane(of: active) { lane in
            guard isBelow(levels, rows.level[lane]) else { return }
            let level = texture.levels[Int(rows.level[lane])]
            let (x, y, z) = (rows.texel(0)[lane], rows.texel(1)[lane], rows.texel(2)[lane])
            guard isBelow(level.size.x, x), isBelow(level.size.y, y), isBelow(level.size.z, z) else { return }
            outside ^= 1 &<< UInt8(lane)
            let index = level.index(x, y, z)
            rows.colours[lane] = level.texels[index]
            if let taints = level.taints { rows.taints[lane] = taints[index] }
            if texture.hasBytes { drift(lane, atLevel: Float(rows.level[lane])) }
        }
        return outside
    }

    /// Turns a cube's directions into points on its faces, and finds the layers of an array.
    @inline(__always) func findPoints() {
        let rows = rows
        eachLane { rows.key[$0] = rows.point(0)[$0].bitPattern &* 31 &+ rows.point(1)[$0].bitPattern }
        eachLane { rows.texel(2)[$0] = 0 }
        eachLane(of: texture.isCube ? active : 0) { lane in
            let (point, face) = CubeFace.project(vector(SampleSlots.coordinate, lane: lane))
            rows.point(0)[lane] = point.x
            rows.point(1)[lane] = point.y
            rows.texel(2)[lane] = Int32(face)
        }
        if texture.isArray { findLayers() }
    }

    @inline(never) private func gather(channel: Int) {
        findPoints()
        eachLane { rows.level[$0] = 0 }
        place(isLinear: true)
        eachLane(of: active) { lane in
            for component in 0..<4 {
                guard channel < 4 else {
                    rows.colours[lane][component] = texture.constants[channel - 4]
                    continue
                }
                // They go anticlockwise from the top left.
                let texel: Answer = texel(atCorner: component < 2 ? component + 2 : 3 - component, lane: lane)
                rows.colours[lane][component] = texel.colour[channel]
                rows.taints[lane][component] = texel.taint[channel]
            }
        }
    }

    @inline(never) private func filter() {
        let rows = rows
        findPoints()
        if texture.usesGradients { findDetail() } else { eachLane { rows.detail[$0] = 0 } }
        if texture.unit != nil { startSums() }
        eachLane { rows.level[$0] = Int32(rows.detail[$0]) }
        eachLane { rows.weight[$0] = 1 - (rows.detail[$0] - Float(rows.level[$0])) }
        addLevel(to: active)
        if texture.usesGradients {
            var between: UInt8 = 0
            eachLane { rows.weight[$0] = rows.detail[$0] - Float(rows.level[$0]) }
            eachLane { between |= (rows.weight[$0] > 0 ? 1 : 0) &<< UInt8($0) }
            eachLane { rows.level[$0] &+= rows.weight[$0] > 0 ? 1 : 0 }
            if between & active != 0 { addLevel(to: between & active) }
        }
        if texture.unit != nil { return roundSums() }
        guard texture.hasBytes, rounding.perturbs else { return }
        // Software answers in 8 bits too, which makes ties of values that were only close.
        let answersInBytes = rounding.answersInBytes && texture.hasLinearBytes
        eachLane(of: active) { lane in
            drift(lane, atLevel: rows.detail[lane])
            if answersInBytes { rows.colours[lane] = Colour(bytes: rows.colours[lane].bytes) }
        }
    }

    /// Each 8-bit mipmap is rounded from the one above, and a driver that breaks ties one way drifts level by level.
    /// Black and white stay as they are.
    @inline(__always) private func drift(_ lane: Int, atLevel level: Float) {
        guard rounding.mipmapLean != 0, level > 0 else { return }
        let step = rounding.mipmapLean * 0.375 / 255
        let colour = rows.colours[lane]
        rows.colours[lane] += Colour(repeating: step * level).replacing(
            with: 0, where: (colour .<= 0) .| (colour .>= 1))
    }

    /// Fills the row with numbers from −1 to 1, which are the same for the same lookup.
    @inline(__always) func makeNoise(_ salt: UInt32) {
        let rows = rows
        let trial = (rounding.seed &* 8 &+ salt) &* 0x9E37_79B9
        eachLane { lane in
            let seed = rows.key[lane] ^ trial
            let mixed = (seed ^ seed &>> 16) &* 0x85EB_CA6B
            rows.noise[lane] = Float(Int32(bitPattern: (mixed ^ mixed &>> 13) &* 0xC2B2_AE35)) * 0x1p-31
        }
    }

    /// The level of detail, from the argument that the row holds.
    @inline(never) private func findDetail() {
        let rows = rows
        if case .gradients = lookup.pointee.mode {
            let (across, up) = (rows.share(0), rows.share(1))
            findLengths()
            let scales = across
            eachLane { scales[$0] = choose(up[$0] >= across[$0], up[$0], across[$0]) }
            // A magnified image has no use for the logarithm, unless a trial moves the level.
            let magnified: Float = rounding.perturbs ? 0.5 : 1
            var minified: UInt32 = 0
            eachLane { minified |= ~(truth(scales[$0] <= magnified) & truth(rows.detail[$0] <= 0)) & 1 &<< UInt32($0) }
            guard UInt8(truncatingIfNeeded: minified) & active != 0 else { return eachLane { rows.detail[$0] = 0 } }
            var last: (scale: Float, level: Float) = (1, 0)
            eachLane(of: active) { lane in
                if scales[lane] != last.scale { last = (scales[lane], log2f(scales[lane])) }
                rows.detail[lane] += texture.unit == nil ? last.level : Self.onGrid(level: last.level)
            }
            // The specification lets the scale be anything from its largest term to the sum of its terms.
            if rounding.perturbs {
                let error = rounding.mipLevelError
                makeNoise(0)
                eachLane { rows.detail[$0] += error * rows.noise[$0] }
            }
        }
        let top = Float(texture.levels.count - 1)
        eachLane {
            rows.detail[$0] = choose(rows.detail[$0] > 0, choose(rows.detail[$0] < top, rows.detail[$0], top), 0)
        }
    }

    /// Of the two gradients, in the first two rows of shares.
    @inline(__always) func findLengths() {
        if let unit = texture.unit { return findLengths(as: unit) }
        findLength(ofGradient: SampleSlots.gradientX, into: rows.share(0))
        findLength(ofGradient: SampleSlots.gradientY, into: rows.share(1))
    }

    /// In texels of the first level.
    @inline(__always) private func findLength(ofGradient slot: Int, into lengths: Rows.Row<Float>) {
        let rows = rows
        for axis in 0..<3 { rows.channel(axis).copyRow(from: argument(slot + axis)) }
        eachLane(of: texture.isCube ? active : 0) { lane in
            let at = CubeFace.turn(vector(SampleSlots.coordinate, lane: lane), to: Int(rows.texel(2)[lane]) % 6)
            let change = CubeFace.turn(vector(slot, lane: lane), to: Int(rows.texel(2)[lane]) % 6)
            let step = 0.5 * (change * at.z - at * change.z) / (at.z * at.z)
            for axis in 0..<3 { rows.channel(axis)[lane] = step[axis] }
        }
        let size = texture.levels[0].size
        let (width, height, depth) = (Float(size.x), Float(size.y), Float(size.z))
        eachLane { lane in
            let (x, y, z) = (
                rows.channel(0)[lane] * width, rows.channel(1)[lane] * height, rows.channel(2)[lane] * depth
            )
            lengths[lane] = (x * x + y * y + z * z).squareRoot()
        }
    }
}

extension Float {
    /// Safe to convert to an integer, whatever the shader computed.
    @inline(__always) var limited: Float { choose(magnitude < 1e9, self, 0) }
}

extension Texture.Level {
    @inline(__always) func index(_ x: Int32, _ y: Int32, _ z: Int32) -> Int {
        Int((z &* size.y &+ y) &* size.x &+ x)
    }
}

extension UnsafeMutablePointer<Float> {
    @inline(__always) fileprivate func copyRow(from source: UnsafeMutablePointer<Float>) {
        memcpy(self, source, 8 * MemoryLayout<Float>.size)
    }
}

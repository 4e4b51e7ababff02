import Glibc
import LaneCode
import Pixels
import SceneModel
import ShaderVM

/// Texture filtering as OpenGL 4.5 defines it in section 8.14, with seamless cubes.
///
/// In a trial it approximates as GPUs do: 8 bits between texels, 8-bit arithmetic on 8-bit images,
/// and an approximate level of detail.
final class Sampler: TextureUnit {
    private let levels: [CPUImage.Level]
    private let format: TexelFormat
    // Worked out once, because comparing another module's enums costs a call.
    private let isCube: Bool
    private let isVolume: Bool
    private let hasBytes: Bool
    private let isNearest: Bool
    private let interpolates: Bool
    private let clamps: Bool
    private let mirrors: Bool
    let usesGradients: Bool
    /// Differs between images, whose arithmetic errs independently even at one coordinate.
    private let identity: UInt32

    init(_ image: CPUImage, sampling: Sampling) {
        levels = image.levels
        format = image.layout.format
        isCube = image.layout.shape == .cube
        isVolume = image.layout.shape == .volume
        hasBytes = format == .rgba8 || format == .srgba8
        isNearest = sampling.filter == .nearest
        interpolates = !isNearest && !sampling.isExact
        clamps = sampling.wrap == .clamp || isCube
        mirrors = sampling.wrap == .mirror
        usesGradients = sampling.filter == .mipmap
        identity = stride(from: 0, to: image.texels.count, by: image.texels.count / 61 + 1).reduce(0) {
            ($0 &+ image.texels[$1].sum().bitPattern) &* 0x0100_0193
        }
    }

    func answer(_ request: TextureRequest) -> TextureAnswer {
        var answer = TextureAnswer()
        let wanted = Int(limited(request.level))
        switch request.mode {
        case .size:
            let size = levels[min(max(wanted, 0), levels.count - 1)].size
            answer.colour = Colour(SIMD4(size, levels.count))
        case .fetch:
            let texel =
                SIMD3(
                    Int(limited(request.coordinate.x)), Int(limited(request.coordinate.y)),
                    Int(limited(request.coordinate.z)))
                &+ SIMD3(truncatingIfNeeded: request.offset)
            answer.isOutside =
                wanted < 0 || wanted >= (usesGradients ? levels.count : 1) || texel.min() < 0
                || (levels[wanted].size &- texel).min() <= 0
            if answer.isOutside { break }
            add(texel.x, texel.y, texel.z, of: wanted, weight: 1, to: &answer)
            if hasBytes { answer.colour += drift(atLevel: Float(wanted), request, of: answer.colour) }
        default:
            var (point, face) = (request.coordinate, 0)
            if isCube { (point, face) = CubeFace.project(point) }
            let detail = usesGradients ? levelOfDetail(request, face: face) : 0
            let lower = Int(detail)
            let share = detail - Float(lower)
            filter(at: point, face: face, level: lower, weight: 1 - share, request, into: &answer)
            if share > 0 { filter(at: point, face: face, level: lower + 1, weight: share, request, into: &answer) }
            if hasBytes { answer.colour += drift(atLevel: detail, request, of: answer.colour) }
            // Software answers in 8 bits too, which makes ties of values that were only close.
            if request.rounding.answersInBytes, format == .rgba8 {
                answer.colour = format.rounded(answer.colour)
            }
        }
        return answer
    }

    /// Each 8-bit mipmap is rounded from the one above, and a driver that breaks ties one way drifts level by level.
    /// Black and white stay as they are.
    private func drift(atLevel level: Float, _ request: TextureRequest, of colour: Colour) -> Colour {
        guard request.rounding.perturbs, level > 0 else { return .zero }
        let step = request.rounding.mipmapLean * 0.375 / 255
        return Colour(repeating: step * level).replacing(with: 0, where: (colour .<= 0) .| (colour .>= 1))
    }

    /// Safe to convert to an integer, whatever the shader computed.
    @inline(__always) private func limited(_ value: Float) -> Float { value.magnitude < 1e9 ? value : 0 }

    /// From −1 to 1, and the same for the same lookup.
    private func noise(_ request: TextureRequest, _ salt: UInt32) -> Float {
        let seed =
            (request.coordinate.x.bitPattern &* 31 &+ request.coordinate.y.bitPattern)
            ^ (request.rounding.seed &* 8 &+ salt)
            &* 0x9E37_79B9
        let mixed = (seed ^ seed >> 16) &* 0x85EB_CA6B
        return Float(Int32(bitPattern: (mixed ^ mixed >> 13) &* 0xC2B2_AE35)) * 0x1p-31
    }

    private func levelOfDetail(_ request: TextureRequest, face: Int) -> Float {
        var detail = request.level
        if request.mode == .gradients {
            func length(_ gradient: SIMD3<Float>) -> Float {
                var step = gradient
                if isCube {
                    let (at, change) = (CubeFace.turn(request.coordinate, to: face), CubeFace.turn(gradient, to: face))
                    step = 0.5 * (change * at.z - at * change.z) / (at.z * at.z)
                }
                step *= SIMD3<Float>(levels[0].size)
                return (step * step).sum().squareRoot()
            }
            detail += log2f(max(length(request.gradientX), length(request.gradientY)))
            // The specification lets the scale be anything from its largest term to the sum of its terms.
            if request.rounding.perturbs { detail += request.rounding.mipLevelError * noise(request, 0) }
        }
        return detail > 0 ? min(detail, Float(levels.count - 1)) : 0
    }

    private func filter(
        at point: SIMD3<Float>, face: Int, level: Int, weight: Float, _ request: TextureRequest,
        into answer: inout TextureAnswer
    ) {
        let size = levels[level].size
        var isGather = false
        if case .gather = request.mode { isGather = true }
        let isLinear = interpolates || isGather
        @inline(__always) func place(_ axis: Int) -> (texel: Int, fraction: Float) {
            var position = limited(point[axis] * Float(size[axis])) - (isLinear ? 0.5 : 0)
            if request.rounding.usesFloatWeights, !hasBytes {
                // Software filters floats with float weights, where the position's last bit can let in a huge neighbour.
                position += (noise(request, UInt32(axis)) * 1.5).rounded() * (position.magnitude + 0.5).ulp
            } else if request.rounding.perturbs {
                let grid = position * 256
                let isOnGrid = request.rounding.isLikely && grid == grid.rounded()
                let slack =
                    isOnGrid || (isLinear && Int(grid.rounded()) & 255 == 0)
                    ? 0 : noise(request, UInt32(axis))
                position = (grid + 0.75 * slack).rounded() / 256
            }
            let whole = floorf(position)
            return (Int(whole) + Int(request.offset[axis]), isLinear ? position - whole : 0)
        }
        let (x, y, z) = (place(0), place(1), isVolume ? place(2) : (texel: face, fraction: 0))
        if case .gather(let channel) = request.mode {
            for (component, (right, up)) in [(0, 1), (1, 1), (1, 0), (0, 0)].enumerated() {
                var texel = TextureAnswer()
                addWrapped(x.texel + right, y.texel + up, z.texel, of: 0, weight: 1, to: &texel)
                answer.colour[component] = texel.colour[channel]
                answer.taint[component] = texel.taint[channel]
            }
            return
        }
        let columns = SIMD2(wrap(x.texel, size.x), wrap(x.texel + 1, size.x))
        let rows = SIMD2(wrap(y.texel, size.y), wrap(y.texel + 1, size.y))
        for corner in 0..<(!isLinear ? 1 : isVolume ? 8 : 4) {
            let (right, up, deep) = (corner & 1, corner >> 1 & 1, corner >> 2)
            let across: Float = right == 1 ? x.fraction : 1 - x.fraction
            let upwards: Float = up == 1 ? y.fraction : 1 - y.fraction
            let inwards: Float = deep == 1 ? z.fraction : 1 - z.fraction
            let share = across * upwards * inwards
            // A GPU multiplies by a weight of zero too, which spreads a neighbour's NaN.
            guard share > 0 || (request.rounding.perturbs && !hasBytes) else { continue }
            if isCube || isVolume {
                addWrapped(
                    x.texel + right, y.texel + up, z.texel + deep, of: level, weight: weight * share, to: &answer)
            } else {
                add(columns[right], rows[up], 0, of: level, weight: weight * share, to: &answer)
            }
        }
        if request.rounding.perturbs, hasBytes, x.fraction + y.fraction + z.fraction > 0 || weight < 1 {
            // Between equal texels no arithmetic errs, so the error is kept within the distance to one of them.
            var nearest = TextureAnswer()
            addWrapped(x.texel, y.texel, z.texel, of: level, weight: 1, to: &nearest)
            let spread = answer.colour - nearest.colour
            let isFlat = pointwiseMax(spread, -spread) .< 1e-6
            // Channels round on their own. Some drivers also lean one way, which no sum over many lookups evens out.
            let lean = 0.5 * request.rounding.filterLean
            func error(_ channel: UInt32) -> Float { noise(request, identity &+ channel) }
            let errors = Colour(error(3), error(4), error(5), error(6))
            let size: Float = request.rounding.isLikely ? 1 : 1.5
            answer.colour += (weight * size / 255 * (errors * (1 - abs(lean)) + lean)).replacing(with: 0, where: isFlat)
        }
    }

    @inline(__always) private func wrap(_ index: Int, _ count: Int) -> Int {
        if index >= 0, index < count { return index }
        if clamps { return min(max(index, 0), count - 1) }
        let period = mirrors ? 2 * count : count
        let rest = period & (period - 1) == 0 ? index & (period - 1) : index % period
        let inside = rest < 0 ? rest + period : rest
        return inside < count ? inside : period - 1 - inside
    }

    private func addWrapped(
        _ x: Int, _ y: Int, _ z: Int, of level: Int, weight: Float, to answer: inout TextureAnswer
    ) {
        let size = levels[level].size
        var (x, y, z) = (x, y, z)
        if isCube, !isNearest, min(x, y) < 0 || max(x, y) >= size.x {
            guard x == wrap(x, size.x) || y == wrap(y, size.y) else {
                // Past a corner there is no texel, and OpenGL recommends the mean of the three that meet there.
                let (column, row) = (wrap(x, size.x), wrap(y, size.y))
                for (x, y) in [(column, row), (x, row), (column, y)] {
                    addWrapped(x, y, z, of: level, weight: weight / 3, to: &answer)
                }
                return
            }
            // Past a face's edge lies the first texel of its neighbour.
            let side = Float(size.x)
            let (point, face) = CubeFace.project(
                CubeFace.direction((2 * Float(x) + 1) / side - 1, (2 * Float(y) + 1) / side - 1, on: z))
            (x, y, z) = (Int(point.x * side), Int(point.y * side), face)
        }
        add(wrap(x, size.x), wrap(y, size.y), wrap(z, size.z), of: level, weight: weight, to: &answer)
    }

    @inline(__always) private func add(
        _ x: Int, _ y: Int, _ z: Int, of level: Int, weight: Float, to answer: inout TextureAnswer
    ) {
        let size = levels[level].size
        let index = (z * size.y + y) * size.x + x
        // A texel that stands alone keeps its bits: arithmetic would flush a subnormal.
        let texel = levels[level].texels[index]
        answer.colour = weight == 1 && answer.colour == .zero ? texel : answer.colour + weight * texel
        // A weight that 8 bits round to nothing is only the coordinate's own rounding.
        if !levels[level].taints.isEmpty, weight > 0x1p-9 { answer.taint |= levels[level].taints[index] }
    }
}

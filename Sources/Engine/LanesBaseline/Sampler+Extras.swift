import Glibc
import LaneCode
import Pixels
import ShaderIR

/// Arrays, swizzles, borders, shadows, and filters that differ with the level of detail. It goes lane by lane.
extension Sampler {
    @inline(never) func findLayers() {
        let each: Int32 = texture.isCube ? 6 : 1
        let last: Int32 = texture.levels[0].size.z / each - 1
        eachLane(of: active) { lane in
            let layer = Int32(argument(SampleSlots.layer)[lane].limited.rounded(.toNearestOrEven))
            rows.texel(2)[lane] += each * min(max(layer, 0), last)
        }
    }

    @inline(never) func swizzle() {
        guard let sources = texture.swizzle else { return }
        eachLane(of: active) { lane in
            let colours = SIMD8(
                lowHalf: rows.colours[lane], highHalf: SIMD4(lowHalf: texture.constants, highHalf: .zero))
            let taints = SIMD8(lowHalf: rows.taints[lane], highHalf: .zero)
            rows.colours[lane] = colours[sources]
            rows.taints[lane] = taints[sources]
        }
    }

    /// OpenGL 4.5, sections 8.14 and 8.15.
    @inline(never) func filter(with extras: Texture.Extras) {
        findPoints()
        findDetail(with: extras)
        var magnified: UInt8 = 0
        let top = Float(texture.levels.count - 1)
        eachLane { lane in
            let detail: Float = rows.detail[lane]
            if !(detail > 0) { magnified |= 1 << UInt8(lane) }
            let inside: Float = detail > 0 ? min(detail, top) : 0
            rows.detail[lane] = extras.takesNearestLevel ? (inside - 0.5).rounded(.up).magnitude : inside
            rows.level[lane] = Int32(rows.detail[lane])
            rows.weight[lane] = 1 - (rows.detail[lane] - Float(rows.level[lane]))
        }
        addTexels(to: active & magnified, isLinear: !extras.magnifiesNearest)
        addTexels(to: active & ~magnified, isLinear: texture.interpolates)
        var between: UInt8 = 0
        eachLane { lane in
            rows.weight[lane] = 1 - rows.weight[lane]
            guard rows.weight[lane] > 0 else { return }
            between |= 1 << UInt8(lane)
            rows.level[lane] += 1
        }
        addTexels(to: active & between, isLinear: texture.interpolates)
    }

    private func findDetail(with extras: Texture.Extras) {
        if case .gradients = lookup.pointee.mode, texture.usesGradients {
            findLengths()
            makeNoise(0)
            let error: Float = rounding.perturbs ? rounding.mipLevelError : 0
            eachLane(of: active) { lane in
                rows.detail[lane] += log2f(max(rows.share(0)[lane], rows.share(1)[lane])) + error * rows.noise[lane]
            }
        }
        eachLane {
            rows.detail[$0] = min(max(rows.detail[$0] + extras.detailBias, extras.leastDetail), extras.greatestDetail)
        }
    }

    private func addTexels(to lanes: UInt8, isLinear: Bool) {
        guard lanes != 0 else { return }
        place(isLinear: isLinear)
        eachLane(of: lanes) { lane in
            for corner in 0..<(!isLinear ? 1 : texture.isVolume ? 8 : 4) {
                var share: Float = rows.weight[lane]
                for axis in 0..<3 {
                    share *= corner >> axis & 1 == 1 ? rows.fraction(axis)[lane] : 1 - rows.fraction(axis)[lane]
                }
                guard share > 0 else { continue }
                let texel: Answer = texel(atCorner: corner, lane: lane)
                rows.colours[lane] += share * texel.colour
                rows.taints[lane] |= texel.taint
            }
        }
    }

    /// One of those that `place` has found, or the border. For a shadow sampler, what comparing with it gives.
    func texel(atCorner corner: Int, lane: Int) -> Answer {
        let level: Texture.Level = texture.levels[Int(rows.level[lane])]
        var at = SIMD3<Int32>.zero
        var isOnBorder = false
        for axis in 0..<3 {
            at[axis] = rows.texel(axis)[lane] &+ Int32(corner >> axis & 1)
            let hasBorder: Bool = (texture.extras?.borderedAxes ?? 0) >> axis & 1 != 0
            if hasBorder, at[axis] < 0 || at[axis] >= level.size[axis] { isOnBorder = true }
        }
        var answer = Answer()
        if isOnBorder {
            answer.colour = texture.extras?.border ?? .zero
        } else {
            let slice: Int32 = texture.isVolume ? wrap(at.z, level.size.z, axis: 2) : at.z
            addWrapped(at.x, at.y, slice, of: level, weight: 1, to: &answer)
        }
        guard let answers = texture.extras?.comparison else { return answer }
        let (reference, depth) = (argument(SampleSlots.reference)[lane], answer.colour.x)
        answer.colour.x = answers[reference < depth ? 0 : reference == depth ? 1 : 2]
        return answer
    }
}

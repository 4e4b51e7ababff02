import Pixels
import SceneModel
import ShaderVM

struct Fragment {
    var pixel: Int
    var colour = Colour.zero
    var depth: Float = 0
    var isDiscarded = false
    var taint = ChannelTaints.zero
    /// What makes it undefined whether the fragment is drawn at all.
    var presenceTaint: UInt32 = 0
}

/// The per-fragment operations: stencil, depth, blending. Threads may share one as long as they keep to their own pixels.
struct Framebuffer {
    let size: PixelSize
    private let rounding: TexelRounding
    private let state: DrawState
    private let colours: UnsafeMutablePointer<Colour>
    private let taints: UnsafeMutablePointer<ChannelTaints>?
    private let depths: UnsafeMutablePointer<Colour>?

    /// Whether nothing is tested or blended.
    let onlyReplaces: Bool

    var hasDepth: Bool { depths != nil }

    static func with(
        _ target: inout CPUImage, face: Int, depth: inout CPUImage?, state: DrawState, bindings: Bindings,
        _ body: (Framebuffer) throws -> Void
    ) rethrows {
        let layout = target.layout
        let tracksTaint = bindings.log != nil
        var rounding = layout.format.rounding
        rounding.truncates = bindings.model?.truncatesColours == true
        // Moved out rather than copied, so that an image which nothing else holds is drawn on in place.
        var colours = exchange(&target.texels, with: [])
        var taints = tracksTaint ? target.taints : []
        var depths = depth?.texels ?? []
        depth?.texels = []
        defer {
            target.texels = colours
            target.mipmaps = []
            target.taints = taints.contains { $0.x | $0.y | $0.z | $0.w != 0 } ? taints : []
            depth?.texels = depths
        }
        if tracksTaint, taints.isEmpty { taints = Array(repeating: .zero, count: colours.count) }
        try colours.withUnsafeMutableBufferPointer { colours in
            try taints.withUnsafeMutableBufferPointer { taints in
                try depths.withUnsafeMutableBufferPointer { depths in
                    let start = face * layout.size.count
                    try body(
                        Framebuffer(
                            size: layout.size, rounding: rounding, state: state,
                            colours: colours.baseAddress! + start,
                            taints: tracksTaint ? taints.baseAddress! + start : nil,
                            depths: depths.isEmpty ? nil : depths.baseAddress,
                            onlyReplaces: depths.isEmpty && state.writesColour && state.blend == .replace))
                }
            }
        }
    }

    /// For the targets after the first, which have no depth of their own.
    static func with(
        _ targets: inout [CPUImage], face: Int, state: DrawState, bindings: Bindings,
        _ body: ([Framebuffer]) throws -> Void
    ) throws {
        guard var last = targets.popLast() else { return try body([]) }
        defer { targets.append(last) }
        var depth: CPUImage?
        try with(&last, face: face, depth: &depth, state: state, bindings: bindings) { framebuffer in
            try with(&targets, face: face, state: state, bindings: bindings) { try body($0 + [framebuffer]) }
        }
    }

    func bytes(columns: Range<Int>, rows: Range<Int>) -> [SIMD4<UInt8>] {
        rows.flatMap { y in columns.map { colours[y * size.width + $0].bytes } }
    }

    @inline(__always) func replace(_ pixel: Int, with colour: Colour) {
        colours[pixel] = rounding.rounded(colour)
        taints?[pixel] = .zero
    }

    /// Returns whether the fragment survived.
    @inline(__always) func merge(_ fragment: Fragment) -> Bool {
        let pixel = fragment.pixel
        defer { if fragment.presenceTaint != 0 { taints?[pixel] |= fragment.presenceTaint } }
        guard !fragment.isDiscarded, depths == nil || passesTests(fragment) else { return false }
        guard state.writesColour else { return true }
        var (colour, taint) = (fragment.colour, fragment.taint)
        if state.blend != .replace {
            if rounding.channel == .byte { colour = colour.clamped(lowerBound: .zero, upperBound: .one) }
            let alpha = colour.w
            if state.blend == .alpha { colour *= Colour(alpha, alpha, alpha, 1) }
            if state.blend == .sourceAlpha { colour *= alpha }
            colour += colours[pixel] * (state.blend == .add ? 1 : 1 - alpha)
            if state.blend != .add { taint |= taint.w }
            if state.blend == .add || alpha != 1 { taint |= taints?[pixel] ?? .zero }
        }
        colours[pixel] = rounding.rounded(colour)
        taints?[pixel] = taint
        return true
    }

    /// It changes nothing.
    func wouldPass(at pixel: Int, depth: Float) -> Bool {
        guard let stored = depths?[pixel] else { return true }
        return state.stencilTest.holds(Float(state.stencilValue), stored.y)
            && state.depthTest.holds(min(max(depth, 0), 1), stored.x)
    }

    private func passesTests(_ fragment: Fragment) -> Bool {
        guard wouldPass(at: fragment.pixel, depth: fragment.depth) else { return false }
        let stored = depths! + fragment.pixel
        let depth = min(max(fragment.depth, 0), 1)
        if state.writesDepth { stored.pointee.x = depth }
        switch state.stencilWrite {
        case .keep: break
        case .replace: stored.pointee.y = Float(state.stencilValue)
        case .increment: stored.pointee.y = min(stored.pointee.y + 1, 255)
        case .invert: stored.pointee.y = 255 - stored.pointee.y
        }
        return true
    }
}

extension DrawState.Test {
    fileprivate func holds(_ new: Float, _ stored: Float) -> Bool {
        switch self {
        case .always: true
        case .never: false
        case .less: new < stored
        case .lessOrEqual: new <= stored
        case .equal: new == stored
        case .notEqual: new != stored
        case .greater: new > stored
        case .greaterOrEqual: new >= stored
        }
    }
}

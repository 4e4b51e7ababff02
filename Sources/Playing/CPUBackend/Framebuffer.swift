import Pixels
import SceneModel
import ShaderVM

struct Fragment {
    var pixel: Int
    var colour = Colour.zero
    var secondColour = Colour.zero
    var depth: Float = 0
    var isDiscarded = false
    var isFrontFacing = true
    var taint = ChannelTaints.zero
    /// What makes it undefined whether the fragment is drawn at all.
    var presenceTaint: UInt32 = 0
}

/// The per-fragment operations on one target: stencil, depth, blending. Threads may share one as long as they keep to their
/// own pixels.
struct Framebuffer {
    /// An image's pixels or samples, from the layer that is drawn on.
    struct Memory {
        let colours: UnsafeMutablePointer<Colour>
        let taints: UnsafeMutablePointer<ChannelTaints>?
    }

    let size: PixelSize
    /// Whether nothing is blended or masked, and only depth is tested.
    let onlyReplaces: Bool
    private let isSRGB: Bool
    private let holdsBytes: Bool
    private var rounding: TexelRounding
    private let memory: Memory
    private let depths: UnsafeMutablePointer<Colour>?
    private let blender: Blender?
    private let mask: UInt8
    private let depthTest: Ordering
    private let writesDepth: Bool
    private let front: DrawState.Stencil, back: DrawState.Stencil
    private let stencilValue: UInt8
    private let hasStencil: Bool

    var hasDepth: Bool { depths != nil }

    /// For the draw's target with this number. Only the first has `depths`.
    init(
        _ number: Int, of draw: Command.Draw, layout: ImageLayout, in memory: Memory,
        depths: UnsafeMutablePointer<Colour>?,
        bindings: Bindings
    ) {
        let state: DrawState = draw.state
        size = layout.size
        let format: TexelFormat = layout.format
        isSRGB = format == .srgba8
        rounding = format.rounding
        rounding.truncates = bindings.model?.truncatesColours == true
        holdsBytes = format == .rgba8 && !rounding.truncates
        self.memory = memory
        self.depths = depths
        blender = Blender(state.blend(of: number), constant: state.blendColour, clamps: format.clamps)
        mask = draw.isDepthOnly ? 0 : state.colourMask(of: number)
        (depthTest, writesDepth, stencilValue) = (Ordering(state.depthTest), state.writesDepth, state.stencilValue)
        (front, back) = (state.stencil, state.backStencil ?? state.stencil)
        hasStencil = front != DrawState.Stencil() || back != front
        onlyReplaces =
            !hasStencil && mask == DrawState.allChannels && blender == nil && !isSRGB
    }

    func bytes(columns: Range<Int>, rows: Range<Int>) -> [SIMD4<UInt8>] {
        rows.flatMap { y in columns.map { memory.colours[y * size.width + $0].bytes } }
    }

    /// What `merge` comes to if it `onlyReplaces`, and the fragment has no taint.
    @inline(__always) func replace(_ pixel: Int, with colour: Colour, depth: @autoclosure () -> Float) {
        if let depths {
            let new: Float = Self.clamped(depth())
            guard depthTest.holds(new, depths[pixel].x) else { return }
            if writesDepth { depths[pixel].x = new }
        }
        memory.colours[pixel] = holdsBytes ? colour.roundedToBytes : rounding.rounded(colour)
        memory.taints?[pixel] = .zero
    }

    @inline(__always) private static func clamped(_ depth: Float) -> Float { depth <= 0 ? 0 : depth > 1 ? 1 : depth }

    /// Returns whether the fragment survived.
    @inline(__always) func merge(_ fragment: Fragment) -> Bool {
        let pixel = fragment.pixel
        defer { if fragment.presenceTaint != 0 { memory.taints?[pixel] |= fragment.presenceTaint } }
        guard !fragment.isDiscarded, depths == nil || passesTests(fragment) else { return false }
        guard mask != 0 else { return true }
        var (colour, taint) = (fragment.colour, fragment.taint)
        if blender != nil || mask != DrawState.allChannels { (colour, taint) = mixed(fragment) }
        memory.colours[pixel] = isSRGB ? TexelFormat.srgba8.stored(colour) : rounding.rounded(colour)
        memory.taints?[pixel] = taint
        return true
    }

    private func mixed(_ fragment: Fragment) -> (Colour, ChannelTaints) {
        let (old, oldTaint) = (memory.colours[fragment.pixel], memory.taints?[fragment.pixel] ?? .zero)
        var (colour, taint) = blender?.blend(fragment, over: old, oldTaint) ?? (fragment.colour, fragment.taint)
        for channel in 0..<4 where mask >> channel & 1 == 0 {
            (colour[channel], taint[channel]) = (old[channel], oldTaint[channel])
        }
        return (colour, taint)
    }

    /// It changes nothing.
    @inline(__always) func wouldPass(at pixel: Int, depth: Float, isFrontFacing: Bool) -> Bool {
        guard let stored = depths?[pixel] else { return true }
        return (!hasStencil || passes(isFrontFacing ? front : back, UInt8(stored.y)))
            && depthTest.holds(Self.clamped(depth), stored.x)
    }

    /// The same for the covered pixels of a quad, where there is no stencil.
    @inline(__always) func wouldPassAny(_ coverage: UInt8, ofQuadAt first: Int, depths new: SIMD4<Float>) -> Bool {
        for corner in 0..<4 where coverage & 1 &<< UInt8(corner) != 0 {
            let stored: Float = depths.unsafelyUnwrapped[first &+ corner & 1 &+ (corner >> 1) &* size.width].x
            if depthTest.holds(Self.clamped(new[corner]), stored) { return true }
        }
        return false
    }

    /// Whether a fragment that survives with this alpha has a part in the colour.
    func shows(_ alpha: Float, hasAlpha: Bool) -> Bool {
        mask != 0 && !(hasAlpha && alpha <= 0 && blender?.weighsByAlpha == true)
    }

    /// Whether a fragment that fails the depth test leaves no trace.
    var ignoresHiddenFragments: Bool { hasDepth && !hasStencil }

    private func passes(_ stencil: DrawState.Stencil, _ stored: UInt8) -> Bool {
        stencil.test.holds(Float(stencilValue & stencil.readMask), Float(stored & stencil.readMask))
    }

    @inline(__always) private func passesTests(_ fragment: Fragment) -> Bool {
        let stored = depths! + fragment.pixel
        let survives: Bool = wouldPass(at: fragment.pixel, depth: fragment.depth, isFrontFacing: fragment.isFrontFacing)
        if survives, writesDepth { stored.pointee.x = Self.clamped(fragment.depth) }
        if hasStencil { writeStencil(at: stored, for: fragment, survives: survives) }
        return survives
    }

    private func writeStencil(at stored: UnsafeMutablePointer<Colour>, for fragment: Fragment, survives: Bool) {
        let (stencil, old) = (fragment.isFrontFacing ? front : back, UInt8(stored.pointee.y))
        let write: DrawState.StencilWrite =
            survives ? stencil.write : passes(stencil, old) ? stencil.onDepthFail : stencil.onFail
        stored.pointee.y = Float(
            write.applied(to: old, reference: stencilValue) & stencil.writeMask | old & ~stencil.writeMask)
    }
}

/// A test as the outcomes that pass it, which needs no branch.
private struct Ordering {
    /// A bit each for unordered, less, greater and equal.
    private let passing: UInt8

    init(_ test: DrawState.Test) {
        passing = [Float.nan, -1, 1, 0].enumerated().reduce(0) { $0 | (test.holds($1.element, 0) ? 1 << $1.offset : 0) }
    }

    @inline(__always) func holds(_ new: Float, _ stored: Float) -> Bool {
        passing &>> ((new <= stored ? 1 : 0) | (new >= stored ? 2 : 0) as UInt8) & 1 != 0
    }
}

extension DrawState.StencilWrite {
    fileprivate func applied(to old: UInt8, reference: UInt8) -> UInt8 {
        switch self {
        case .keep: old
        case .replace: reference
        case .increment: old == .max ? old : old + 1
        case .decrement: old == 0 ? old : old - 1
        case .incrementWrap: old &+ 1
        case .decrementWrap: old &- 1
        case .invert: ~old
        case .zero: 0
        }
    }
}

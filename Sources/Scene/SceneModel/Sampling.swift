import Pixels

/// How a sampler reads an image: GL's sampler object, with the texture's swizzle and range of levels.
package struct Sampling: Hashable, Sendable {
    package enum Filter: String, CaseIterable, Sendable { case nearest, linear, mipmap }
    package enum Wrap: String, CaseIterable, Sendable { case clamp, `repeat`, mirror, border }

    /// Where one channel of an answer comes from.
    package enum Channel: Character, CaseIterable, Sendable {
        case red = "r"
        case green = "g"
        case blue = "b"
        case alpha = "a"
        case zero = "0"
        case one = "1"
    }

    /// What shaders for the whole screen seldom need.
    package struct Extras: Hashable, Sendable {
        /// Whether a magnified image is filtered in the other way: linearly if `isNearest`, and otherwise not.
        package var magnifiesOtherwise = false
        /// Whether a lookup in mipmaps reads one level, and not two.
        package var takesNearestLevel = false
        package var border = Colour.zero
        /// For a shadow sampler: how the reference is held to each texel.
        package var comparison: DrawState.Test?
        package var detailBias: Float = 0
        package var detailRange: ClosedRange<Float> = -1000...1000

        package init() {}
    }

    package static let unswizzled: [Channel] = [.red, .green, .blue, .alpha]
    package static let allLevels: ClosedRange<Int> = 0...1000

    /// Of a minified image.
    package var filter: Filter
    package var wrap: Wrap
    /// Along v and along w, where those differ from `wrap`.
    package var verticalWrap: Wrap?
    package var depthWrap: Wrap?
    /// Whether a lookup in mipmaps takes the nearest texel of each of its levels.
    package var hasSharpLevels: Bool = false
    package var extras = Extras()
    package var swizzle = unswizzled
    /// Those that the sampler sees. The first is its level 0.
    package var levels = allLevels
    /// Whether the sampler fetches single samples of a multisampled image.
    package var readsSamples = false
    /// The shader filters for itself. A lookup gives the nearest texel of the level that it names, and mipmaps have the
    /// same bits on every back end.
    package var isExact = false

    package init(filter: Filter = .linear, wrap: Wrap = .clamp) {
        self.filter = filter
        self.wrap = wrap
    }

    /// Along u, v and w.
    package var wraps: [Wrap] { [wrap, verticalWrap ?? wrap, depthWrap ?? wrap] }
    /// Whether a lookup in a minified image takes one texel of a level.
    package var isNearest: Bool { filter == .nearest || hasSharpLevels }
    package var magnifiesNearest: Bool { isNearest != extras.magnifiesOtherwise }
    package var hasExtras: Bool { extras != Extras() || wraps.contains(.border) }
    /// Whether one filter and two wraps say all about it.
    package var isBasic: Bool {
        !hasExtras && depthWrap == nil && swizzle == Self.unswizzled && levels == Self.allLevels && !readsSamples
    }

    /// Those of an image's levels that it sees.
    package func levels(among count: Int) -> ClosedRange<Int> { levels.clamped(to: 0...count - 1) }
}

import SceneModel

/// The points along one edge of a patch, for one level of tessellation.
///
/// OpenGL leaves the places of fractional points to the driver. Desktop drivers put them where Direct3D 11 asks: in fixed
/// point, alike in both halves of the edge, and with each new pair growing out of a point that is known beforehand.
struct Subdivision {
    /// In 65536ths.
    typealias Fixed = Int

    static let one: Fixed = 1 << 16
    static let greatestLevel: Float = 64

    let segments: Int
    /// Of the way from the level below to the one above, which have two segments between them.
    private let fraction: Fixed
    /// In the first half. The points after it have one number less at the level below.
    private let splitPoint: Int

    /// With `isInner`, a level of 1 counts as a little more.
    init(level: Float, _ spacing: ShaderInterface.PrimitiveLayout.Spacing, isInner: Bool = false) {
        let isOdd: Bool = spacing == .fractionalOdd
        let least: Float = isInner ? 1 + 0x1p-16 : 1
        let limited: Float = min(level > least ? level : least, Self.greatestLevel - (isOdd ? 1 : 0))
        guard spacing != .equal else {
            (segments, fraction, splitPoint) = (Int(limited.rounded(.up)), 0, .max)
            return
        }
        let fixed = Fixed((max(limited, isOdd ? 1 : 2) * Float(Self.one)).rounded(.toNearestOrEven))
        let half: Fixed = (fixed + 1) / 2 + (isOdd ? Self.one / 2 : 0)
        let below: Int = half / Self.one - (isOdd ? 1 : 0)
        fraction = half % Self.one
        segments = 2 * (below + (fraction > 0 ? 1 : 0)) + (isOdd ? 1 : 0)
        let highestBit: Int = below == 0 ? 0 : 1 << (Int.bitWidth - 1 - below.leadingZeroBitCount)
        splitPoint = fraction == 0 ? .max : below == 0 ? 0 : 2 * (below - highestBit) + 1
    }

    var isOdd: Bool { segments % 2 == 1 }

    /// From 0 to `one`, for a point from 0 to `segments`.
    subscript(point: Int) -> Fixed {
        guard 2 * point != segments else { return Self.one / 2 }
        guard 2 * point < segments else { return Self.one - self[segments - point] }
        func step(among count: Int) -> Fixed { (2 * Self.one / count + 1) / 2 }
        let above: Fixed = point * step(among: segments)
        guard fraction > 0 else { return above }
        let below: Fixed = (point > splitPoint ? point - 1 : point) * step(among: segments - 2)
        return (below * (Self.one - fraction) + above * fraction + Self.one / 2) / Self.one
    }
}

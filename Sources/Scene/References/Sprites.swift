import Glibc
import Numbers
import Pixels

/// A sprite that falls along an easing curve.
struct Bounce: Reference {
    private let frame: SIMD2<Double>
    private let centre: SIMD2<Double>
    private let image: BilinearImage

    init(input: ReferenceInput) throws {
        guard let easing = Easing.allCases.dropFirst(try input.whole("easing", in: 0...1000)).first else {
            throw ReferenceInput.Missing(name: "easing")
        }
        frame = input.frame
        centre = SIMD2(150, 32 + 236 * easing(input.time / (try input.number("duration"))))
        image = try input.image("image")
    }

    func colour(at p: SIMD2<Double>, noise: inout RoundingNoise) -> Colour {
        // The bounce's parabolas have terms near 20, and are scaled by 236.
        let point = 150 + (p - 0.5) * frame * 300 / frame.min() + noise.rounding(of: 4000)
        let offset = (point - centre) / 30
        guard offset.min() >= -0.5, offset.max() <= 0.5, abs(point.y - 150) <= 150 else { return .black }
        return image.colour(at: SIMD2(0.5 + offset.x, 0.5 - offset.y), noise: &noise).over(.black)
    }
}

/// Square bodies where the physics has put them.
struct Crates: Reference {
    private let frame: SIMD2<Double>
    /// In pixels from the frame's centre, with y up.
    private let crates: [(centre: SIMD2<Double>, axis: SIMD2<Double>, side: Double)]
    private let image: BilinearImage

    init(input: ReferenceInput) throws {
        guard let world = input.provided["bodies.world"] else { throw ReferenceInput.Missing(name: "bodies") }
        let scale = input.frame.min() / world
        frame = input.frame
        crates = try input.rows(of: "bodies", ["x", "y", "angle", "size"]).map {
            ((SIMD2($0[0], $0[1]) - world / 2) * scale, SIMD2(cos($0[2]), sin($0[2])), $0[3] * scale)
        }
        image = try input.image("image")
    }

    func colour(at p: SIMD2<Double>, noise: inout RoundingNoise) -> Colour {
        let point = (p - 0.5) * frame * SIMD2(1, -1) + noise.snapping()
        return crates.reduce(.black) { behind, crate in
            let place = (point - crate.centre).along(crate.axis)
            let coverage = crate.side / 2 - max(place.max(), -place.min()) + 0.5
            guard coverage > 0 else { return behind }
            var colour = image.colour(at: 0.5 + place / crate.side, noise: &noise)
            colour.w *= Float(min(coverage, 1))
            return colour.over(behind)
        }
    }
}

extension Colour {
    static let black = Colour(0, 0, 0, 1)

    /// Blended onto an opaque pixel of an 8-bit image.
    func over(_ behind: Colour) -> Colour { Colour(bytes: (behind + (Colour(x, y, z, 1) - behind) * w).bytes) }
}

extension SIMD2<Double> {
    var length: Double { (self * self).sum().squareRoot() }

    /// In the frame whose x axis is this unit vector.
    func along(_ axis: Self) -> Self { SIMD2(x * axis.x + y * axis.y, y * axis.x - x * axis.y) }
}

import Glibc
import Pixels

/// The colours of the fractals, for a count of steps.
struct Palette {
    private static let loops: [[Int]] = [
        [0x02071C, 0x0B4A8F, 0x7FD6F0, 0xFFF6DF, 0xE08A1E], [0x0B0414, 0x5A1445, 0xE0512B, 0xFFD98A, 0x7A2A3A],
        [0x060A1F, 0x3B2A86, 0x17B0A0, 0xE8F7B0, 0x1F5F6E], [0xF6F1E6, 0x8A94A0, 0x141A26, 0x5B4A42, 0xD8C8AE],
    ]

    /// Nil for the classic bands.
    private let loop: [SIMD3<Double>]?

    private let pace: Double

    var isSmooth: Bool { loop != nil }

    /// An older copy of a scene has no such parameters.
    init(input: ReferenceInput) {
        pace = min(max((try? input.number("pace")) ?? 1, 0), 100)
        let choice = (try? input.whole("palette", in: 0...Self.loops.count)) ?? 0
        loop =
            choice == 0 ? nil : Self.loops[choice - 1].map { SIMD3<Double>(SIMD3($0 >> 16, $0 >> 8, $0) & 255) / 255 }
    }

    func colour(after n: Double) -> Colour {
        guard let loop else {
            return Colour(
                SIMD4(sin(n / 3), cos(n / 6), cos(n / 12 + 0.785), 1).clamped(lowerBound: .zero, upperBound: .one))
        }
        let place = 0.45 * pace * (sqrt(max(n, 2) - 1.75) - 0.5)
        let (from, to) = (loop[Int(place) % 5], loop[(Int(place) + 1) % 5])
        let part = place - place.rounded(.down)
        return Colour(SIMD4(from + (to - from) * part * part * (3 - 2 * part), 1))
    }
}

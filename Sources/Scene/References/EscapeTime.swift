import Glibc
import Pixels

/// The five fractals that count how many steps a point takes to leave the disc of radius 2.
struct EscapeTime: Reference {
    enum Kind: String {
        case mandelbrot, julia, sierpinski
        case burningShip = "burning-ship"
        case juliaImage = "julia-image"
    }

    private let kind: Kind
    private let zoom: Double
    private let offset: SIMD2<Double>
    private let aspect: Double
    private let iterations: Int
    /// Nil where c is the pixel's own point.
    private let c: SIMD2<Double>?
    private let isComponentwise: Bool
    private let trap: BilinearImage?
    private let palette: Palette

    init(_ kind: Kind, input: ReferenceInput) throws {
        self.kind = kind
        palette = Palette(input: input)
        zoom = try input.number("zoom")
        offset = try input.vector("offset")
        aspect = input.frame.x / input.frame.y
        iterations = try input.whole("iterations", in: 0...1_000_000_000)
        c = kind == .mandelbrot || kind == .burningShip ? nil : try input.vector("c")
        isComponentwise = try kind == .sierpinski && input.flag("componentwise")
        trap = kind == .juliaImage ? try input.image("image") : nil
    }

    func colour(at p: SIMD2<Double>, noise: inout RoundingNoise) -> Colour {
        let shift = SIMD2(c == nil ? 1.5 : 1, 1)
        var z = (2 * (offset + p / zoom) - shift + noise.rounding(of: 1)) * SIMD2(aspect, 1)
        let c = c ?? z
        var n = 0
        while n < iterations {
            z = step(z, c: c, noise: &noise)
            if let trap, z.min() >= 0.01, z.max() <= 0.99 {
                let sample = trap.colour(at: z, noise: &noise)
                if sample.w > 0.1 { return Colour(sample.x, sample.y, sample.z, 1) }
            }
            // Written so that a point thrown to NaN by the pole at 0 has escaped.
            if !((z * z).sum() <= 4) { break }
            n += 1
        }
        if trap != nil { return Colour(SIMD3(repeating: min(Float(n) / 80, 1)), 1) }
        guard n < iterations else { return .black }
        guard palette.isSmooth else { return palette.colour(after: Double(n)) }
        for _ in 0..<6 where (z * z).sum() < 1e4 {
            z = step(z, c: c, noise: &noise)
            n += 1
        }
        let size = hypot(z.x, z.y)
        return palette.colour(after: size.isFinite ? Double(n + 1) - log2(log2(max(size, 2))) : 0)
    }

    private func step(_ z: SIMD2<Double>, c: SIMD2<Double>, noise: inout RoundingNoise) -> SIMD2<Double> {
        let square = product(z, z)
        var term = c
        if kind == .sierpinski {
            let inverse = SIMD2(square.x, -square.y) / (square * square).sum()
            term = 0.5 * (isComponentwise ? c * product(inverse, inverse) : product(c, inverse))
        }
        let next = square + term + noise.rounding(of: (z * z).sum() + abs(term.x) + abs(term.y))
        return kind == .burningShip ? SIMD2(abs(next.x), abs(next.y)) : next
    }

    private func product(_ a: SIMD2<Double>, _ b: SIMD2<Double>) -> SIMD2<Double> {
        SIMD2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x)
    }
}

import Glibc
import Pixels
import Platform

/// Two Gaussian blurs of the whole frame, with no tiles: along each row, and then along each column.
struct TiltShift: Reference {
    private static let reach = 8
    private let size: PixelSize
    /// For each row from −`reach`, the weights from −`reach` to `reach`. They add up to 1.
    private let weights: [[Float]]
    /// Those rows, blurred.
    private let rows: [[Colour]]

    init(input: ReferenceInput) throws {
        let image = try input.image("image")
        let band = try input.number("focus") + input.number("sweep") * sin(input.time)
        let blur = try input.number("blur")
        let frame = input.frame
        let shown = image.extent * (frame / image.extent).max()
        let reach = Self.reach
        let weights = (-reach..<input.size.height + reach).map { row -> [Float] in
            let deviation = max(0.1, blur * min(1, 4 * abs((Double(row) + 0.5) / frame.y - band)))
            let bell = (-reach...reach).map { exp(-0.5 * pow(Double($0) / deviation, 2)) }
            let total = bell.reduce(0, +)
            return bell.map { Float($0 / total) }
        }
        size = input.size
        self.weights = weights
        rows = parallelMap(count: weights.count, grain: 8) { row in
            var exact = RoundingNoise(trial: 0, pixel: 0)
            let sharp = (-reach..<input.size.width + reach).map { column -> Colour in
                let centre = SIMD2(Double(column), Double(row - reach)) + 0.5
                let texel = image.colour(at: 0.5 + (centre - frame / 2) / shown, noise: &exact)
                return texel * texel.w + 0.06 * (1 - texel.w)
            }
            return (0..<input.size.width).map { column in
                zip(weights[row], sharp[column...]).reduce(.zero) { $0 + $1.0 * $1.1 }
            }
        }
    }

    func colour(at p: SIMD2<Double>, noise: inout RoundingNoise) -> Colour {
        let column = min(Int(p.x * Double(size.width)), size.width - 1)
        let row = min(Int((1 - p.y) * Double(size.height)), size.height - 1)
        var colour = zip(weights[row + Self.reach], rows[row...]).reduce(Colour.zero) { $0 + $1.0 * $1.1[column] }
        colour.w = 1
        return colour
    }
}

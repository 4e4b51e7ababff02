import Pixels

/// A picture sampled bilinearly and clamped at its edges, with (0, 0) at its bottom left.
struct BilinearImage {
    private let size: PixelSize
    private let colours: [Colour]

    init(_ picture: Picture) {
        size = picture.size
        colours = picture.colours
    }

    var extent: SIMD2<Double> { SIMD2(Double(size.width), Double(size.height)) }

    func colour(at uv: SIMD2<Double>, noise: inout RoundingNoise) -> Colour {
        // GPUs keep 8 bits of a position between texels, and may round the result to 8 bits.
        let position = uv * extent - 0.5 + noise.error(upTo: [0x1p-8, 0x1p-8])
        let corner = position.rounded(.down)
        var sum = Colour(repeating: Float(noise.error(upTo: [1.5 / 255, 0]).x))
        for row in 0...1 {
            for column in 0...1 {
                let x = min(max(Int(corner.x) + column, 0), size.width - 1)
                let y = min(max(Int(corner.y) + row, 0), size.height - 1)
                let distance = position - corner - SIMD2(Double(column), Double(row))
                sum += colours[y * size.width + x] * Float((1 - abs(distance.x)) * (1 - abs(distance.y)))
            }
        }
        return sum
    }
}

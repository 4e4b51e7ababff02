import CMPFR
import Glibc
import Numbers
import Pixels

/// The deep Mandelbrot set with no step skipped: plain perturbation in doubles where they reach, and beyond that
/// every pixel in full precision.
package struct DeepZoom: Reference {
    /// As a power of ten. In a smaller view the squares of distances come near the least normal double.
    private static let leastLogHeight = -140.0

    private let palette: Palette
    private let centre: (x: LongDecimal, y: LongDecimal)
    /// The view's height, as a power of ten.
    private let logHeight: Double
    private let aspect: Double
    private let iterations: Int
    /// Of the centre, from 0. Empty where doubles do not reach.
    private var orbit: [SIMD2<Double>] = []

    init(input: ReferenceInput) throws {
        palette = Palette(input: input)
        centre = (try input.decimal("center_x"), try input.decimal("center_y"))
        logHeight = log10(4) - (try input.decimal("zoom")).log10
        aspect = input.frame.x / input.frame.y
        iterations = try input.whole("iterations", in: 1...100_000_000)
        guard logHeight > Self.leastLogHeight else { return }
        var orbit = [SIMD2<Double>.zero]
        _ = survivedSteps(x: centre.x, y: centre.y) { orbit.append($0) }
        self.orbit = orbit
    }

    package func colour(at p: SIMD2<Double>, noise: inout RoundingNoise) -> Colour {
        // Each skip on the GPU is good to 2⁻²⁴, and a pixel takes many, which is as if it lay that much elsewhere.
        let p = p + noise.error(upTo: SIMD2(repeating: 0x1p-19))
        return orbit.isEmpty
            ? exactColour(at: p) : colour(steps: perturbed((p - 0.5) * SIMD2(aspect, 1) * pow(10, logHeight)))
    }

    /// By iterating the pixel's own point with every digit.
    package func exactColour(at p: SIMD2<Double>) -> Colour {
        let x = centre.x + LongDecimal((p.x - 0.5) * aspect, timesExp10: logHeight)
        return colour(steps: survivedSteps(x: x, y: centre.y + LongDecimal(p.y - 0.5, timesExp10: logHeight)))
    }

    private func colour(steps: Int) -> Colour { steps < iterations ? palette.colour(after: Double(steps)) : .black }

    private func perturbed(_ d: SIMD2<Double>) -> Int {
        var (delta, m) = (d, 1)
        for n in 0..<iterations {
            let factor = 2 * orbit[m] + delta
            delta = SIMD2(factor.x * delta.x - factor.y * delta.y, factor.x * delta.y + factor.y * delta.x) + d
            m += 1
            let z = orbit[m] + delta
            let squared = z.x * z.x + z.y * z.y
            if squared > 4 { return n }
            if squared < delta.x * delta.x + delta.y * delta.y || m == orbit.count - 1 { (delta, m) = (z, 0) }
        }
        return iterations
    }

    /// `visit` sees c and each point after it, the one that escapes too.
    private func survivedSteps(x: LongDecimal, y: LongDecimal, visit: (SIMD2<Double>) -> Void = { _ in }) -> Int {
        withUnsafeTemporaryAllocation(of: __mpfr_struct.self, capacity: 5) { all in
            let numbers = (0..<5).map { all.baseAddress! + $0 }
            for number in numbers { mpfr_init2(number, 128 + Int(max(0, -logHeight) * log2(10))) }
            defer { numbers.forEach(mpfr_clear) }
            let (cx, cy, re, im, product) = (numbers[0], numbers[1], numbers[2], numbers[3], numbers[4])
            for (number, value) in zip(numbers, [x, y, x, y]) { mpfr_set_str(number, value.description, 10, MPFR_RNDN) }
            var z: SIMD2<Double> { SIMD2(mpfr_get_d(re, MPFR_RNDN), mpfr_get_d(im, MPFR_RNDN)) }
            visit(z)
            for n in 0..<iterations {
                mpfr_mul(product, re, im, MPFR_RNDN)
                mpfr_fmms(re, re, re, im, im, MPFR_RNDN)
                mpfr_add(re, re, cx, MPFR_RNDN)
                mpfr_add(im, product, product, MPFR_RNDN)
                mpfr_add(im, im, cy, MPFR_RNDN)
                let z = z
                visit(z)
                if (z * z).sum() > 4 { return n }
            }
            return iterations
        }
    }
}

import CMPFR
import Diagnostics
import Glibc
import JSON
import Numbers
import Pixels
import SceneModel

/// The Mandelbrot orbit of a view's centre, in as many bits as the zoom needs, and a table of skips along it.
///
/// The buffer holds `length` numbers Z₀, Z₁, …, and then three for each skip: A, B and the radius r.
/// Level k has a skip of 2^k steps from each m = 1 + j·2^k that ends before the orbit does, for k from 2.
struct OrbitSource: ProviderSource {
    let identity: String
    let columns: [BufferResource.Column] = [("re", .double), ("im", .double), ("exponent", .int)]
    let stride = MemoryLayout<WideComplex>.stride
    let valueNames = ["length", "wide", "pixel", "pixel_exponent"]
    /// The parameters' names.
    fileprivate let names: [String]
    fileprivate let height: Double

    init(_ json: JSON, context: ProviderContext) throws {
        try json.allow(keys: ["provider", "x", "y", "zoom", "iterations", "height"])
        identity = json.text()
        names =
            try ["x", "y", "zoom"].map { try context.parameter(json.required($0), type: "decimal") }
            + [context.parameter(json.required("iterations"), type: "int")]
        height = try json.number("height", in: 1e-6...1e6, default: 4)
    }

    func makeProvider() -> any Provider { OrbitProvider(self) }
}

private final class OrbitProvider: Provider {
    private let source: OrbitSource
    private var view: (values: [[Double]], size: PixelSize)?
    /// A zoom into one point needs new skips for each frame, but not a new orbit.
    private var orbit: (key: [[Double]], points: [WideComplex])?

    init(_ source: OrbitSource) { self.source = source }

    func contents(parameters: [String: [Double]], size: PixelSize) throws -> ProvidedContents? {
        let values = source.names.map { parameters[$0]! }
        if let view, view == (values, size) { return nil }
        let decimals = values.prefix(3).map { LongDecimal(packed: $0)! }
        guard values[2][0] > 0, values[0][0].magnitude < 1e6, values[1][0].magnitude < 1e6 else {
            throw Diagnostic(.badValue, "the zoom must be above 0, and the centre within a million of the origin")
        }
        guard values[3][0] <= Double(Limits.orbitLength) else {
            throw Diagnostic(
                .tooLarge, "\(values[3][0].compact) iterations are more than the limit of \(Limits.orbitLength)")
        }
        let logPixel = log2(source.height / Double(size.height)) - decimals[2].log10 * log2(10)
        let exponent = logPixel.rounded(.down)
        let bits = (max(0, -Int(exponent)) + 127) / 64 * 64
        let key = [values[0], values[1], values[3], [Double(bits)]]
        if orbit?.key != key {
            orbit = (
                key, Self.iterate(x: decimals[0], y: decimals[1], steps: max(1, Int(values[3][0])) + 1, bits: bits)
            )
        }
        let pixel = WideComplex(exp2(logPixel - exponent), 0, exponent: Int(exponent))
        let reach = pixel * WideComplex(hypot(Double(size.width), Double(size.height)) / 2, 0)
        // Above this, the square of every distance is still a normal double.
        let isWide = exponent < -480
        var numbers = orbit!.points + Self.skips(along: orbit!.points, reach: reach)
        if !isWide { numbers = numbers.map(\.flattened) }
        view = (values, size)
        let shown = isWide ? pixel : pixel.flattened
        return ProvidedContents(
            numbers,
            values: [
                "length": Double(orbit!.points.count), "wide": isWide ? 1 : 0, "pixel": shown.re,
                "pixel_exponent": Double(shown.exponent),
            ])
    }

    private static func iterate(x: LongDecimal, y: LongDecimal, steps: Int, bits: Int) -> [WideComplex] {
        let all = UnsafeMutablePointer<__mpfr_struct>.allocate(capacity: 6)
        for index in 0..<6 { mpfr_init2(all + index, bits) }
        defer {
            for index in 0..<6 { mpfr_clear(all + index) }
            all.deallocate()
        }
        let (cx, cy, re, im, sum, difference) = (all, all + 1, all + 2, all + 3, all + 4, all + 5)
        mpfr_set_str(cx, x.description, 10, MPFR_RNDN)
        mpfr_set_str(cy, y.description, 10, MPFR_RNDN)
        mpfr_set_zero(re, 1)
        mpfr_set_zero(im, 1)
        var points = [WideComplex.zero]
        while points.count <= steps, points.count < 3 || points[points.count - 1].magnitude < WideComplex(2, 0) {
            mpfr_add(sum, re, im, MPFR_RNDN)
            mpfr_sub(difference, re, im, MPFR_RNDN)
            mpfr_mul(im, im, re, MPFR_RNDN)
            mpfr_mul_2ui(im, im, 1, MPFR_RNDN)
            mpfr_add(im, im, cy, MPFR_RNDN)
            mpfr_mul(re, sum, difference, MPFR_RNDN)
            mpfr_add(re, re, cx, MPFR_RNDN)
            var (a, b) = (0, 0)
            let parts = (mpfr_get_d_2exp(&a, re, MPFR_RNDN), mpfr_get_d_2exp(&b, im, MPFR_RNDN))
            points.append(WideComplex(parts.0, 0, exponent: a) + WideComplex(0, parts.1, exponent: b))
        }
        return points
    }

    /// Bilinear approximation: while |δ| < r, a run of steps is δ ← A·δ + B·d. `reach` is the largest |d|.
    private static func skips(along points: [WideComplex], reach: WideComplex) -> [WideComplex] {
        typealias Skip = (a: WideComplex, b: WideComplex, r: WideComplex)
        func single(_ m: Int) -> Skip {
            let a = points[m] * WideComplex(2, 0)
            return (a, WideComplex(1, 0), a.magnitude * WideComplex(0x1p-24, 0))
        }
        func merge(_ x: Skip, _ y: Skip) -> Skip {
            let room = y.r + x.b.magnitude * reach * WideComplex(-1, 0)
            guard x.r.re > 0, room.re > 0 else { return (.zero, .zero, .zero) }
            let r = room.divided(byReal: x.a.magnitude)
            return (y.a * x.a, y.a * x.b + y.b, r < x.r ? r : x.r)
        }
        var level = (0..<(points.count - 2) / 2).map { merge(single(1 + 2 * $0), single(2 + 2 * $0)) }
        var table: [WideComplex] = []
        while level.count > 1 {
            level = (0..<level.count / 2).map { merge(level[2 * $0], level[2 * $0 + 1]) }
            for skip in level {
                table.append(skip.a)
                table.append(skip.b)
                table.append(skip.r)
            }
        }
        return table
    }
}

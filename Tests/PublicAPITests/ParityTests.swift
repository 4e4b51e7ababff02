import Glibc
import Testing
import TwinshadeKit

// The built-in fractals and the genie, held to their formulas as a user would hold a shader. docs/suites.md quotes one.

private let processors: [ShaderScene.Processor] = [.gpu, .cpu]
private let frame = ShaderScene.Frame(width: 160, height: 90)

private func product(_ a: SIMD2<Double>, _ b: SIMD2<Double>) -> SIMD2<Double> {
    SIMD2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x)
}

/// The point of the complex plane under a pixel. The imaginary axis grows downward.
private func point(at pixel: SIMD2<Double>, shift: Double) -> SIMD2<Double> {
    SIMD2((pixel.x / 80 - shift) * 160 / 90, 1 - pixel.y / 45)
}

/// The classic bands, by the number of steps that stay within the disc of radius 2.
private func escape(from start: SIMD2<Double>, step: (SIMD2<Double>) -> SIMD2<Double>) -> SIMD4<Double> {
    var z = start
    for n in (0..<128).lazy.map(Double.init) {
        z = step(z)
        if !((z * z).sum() <= 4) { return SIMD4(sin(n / 3), cos(n / 6), cos(n / 12 + 0.785), 1) }
    }
    return SIMD4(0, 0, 0, 1)
}

@Test func complexNumbersMultiply() throws {
    let times = try ShaderFunction("times", in: "julia")
    #expect(try times(SIMD2<Float>(0, 1), SIMD2<Float>(0, 1)) == SIMD2<Float>(-1, 0))
    let end = SIMD2<Double>(2, 2)
    let result = try times.compare(from: -end, -end, to: end, end, calls: 4096) { a, b in product(a, b) }
    #expect(result.verdict == .ok, "\(result)")
}

@Test(arguments: processors) func juliaIsItsFormula(processor: ShaderScene.Processor) throws {
    let scene = try ShaderScene("julia", values: ["c": "-0.4,0.6"])
    let result = try scene.compare(frame, on: processor) { pixel in
        escape(from: point(at: pixel, shift: 1)) { z in product(z, z) + SIMD2(-0.4, 0.6) }
    }
    #expect(result.passed, "\(result)")
}

@Test(arguments: ["mandelbrot", "burning-ship"]) func aSetOfConstantsIsItsFormula(name: String) throws {
    let folds = name == "burning-ship"
    let result = try ShaderScene(name, values: ["iterations": "128"]).compare(frame) { pixel in
        let c = point(at: pixel, shift: 1.5)
        return escape(from: c) { z in
            let next = product(z, z) + c
            return folds ? SIMD2(abs(next.x), abs(next.y)) : next
        }
    }
    #expect(result.passed, "\(result)")
}

@Test func sierpinskiIsItsFormula() throws {
    let result = try ShaderScene("sierpinski", values: ["c": "-0.12,0", "iterations": "128"]).compare(frame) { pixel in
        escape(from: point(at: pixel, shift: 1)) { z in
            let square = product(z, z)
            return square - 0.06 * SIMD2(square.x, -square.y) / (square * square).sum()
        }
    }
    #expect(result.passed, "\(result)")
}

@Test(arguments: processors) func genieNarrowsIntoAFunnel(processor: ShaderScene.Processor) throws {
    let scene = try ShaderScene("genie", values: ["duration": "1", "first_stage": "0.5", "gather": "0.8,-1"])
    let halfway = ShaderScene.Frame(width: 160, height: 90, time: 0.25)
    let result = try scene.compare(halfway, on: processor) { _, position in
        let neck = 0.51 + 0.49 * cos(3.14 * (position.y + 1) / 2 + 3.14)
        return SIMD4(0.8 + (position.x - 0.8) * (1 + neck) / 2, position.y, 0, 1)
    }
    #expect(result.verdict == .ok, "\(result)")
}

@Test func wrongFormulasFail() throws {
    let julia = try ShaderScene("julia", values: ["c": "-0.4,0.6"]).compare(frame) { pixel in
        escape(from: point(at: pixel, shift: 1)) { z in product(z, z) + SIMD2(-0.401, 0.6) }
    }
    #expect(julia.verdict == .mismatch && julia.description.contains("twinshade trace julia"))
    let genie = try ShaderScene("genie").compare(frame) { number, position in
        SIMD4(position.x + (number == 7 ? 1e-4 : 0), position.y, 0, 1)
    }
    #expect(genie.verdict == .mismatch && genie.description.contains("--vertex 7"))
    let one = SIMD2<Double>.one
    let times = try ShaderFunction("times", in: "julia").compare(from: -one, one, to: one, one, calls: 64) { $0 * $1 }
    #expect(times.verdict == .mismatch && times.description.contains("--trace"))
}

import Testing
import TwinshadeKit

private func fixture(_ name: String) -> String {
    #filePath.replacing("PublicAPITests/ChoiceTests.swift", with: "Fixtures/library/" + name)
}

private struct Ray: ShaderValue {
    var components: [Double]
}

@Test func theTypesOfTheArgumentsChooseTheOverload() throws {
    let which = try ShaderFunction("which", in: fixture("overloads.glsl"))
    let pair = SIMD2<Float>(1, 2)
    let chosen: [Int] = try [
        which(Float(1)), which(1), which(UInt32(1)), which(true), which(pair), which(SIMD2<Int32>(1, 2)),
        which(SIMD2<UInt32>(1, 2)), which([true, false]), which(SIMD4<Double>.one), which([pair, pair]),
        which([Float](repeating: 1, count: 4)), which(Ray(components: [1, 2, 3, 4])),
    ]
    #expect(chosen == Array(0..<12))
    #expect(try which.compare(from: UInt32(0), to: UInt32(9), calls: 16) { _ in 2 }.passed)
    #expect(try which.compare(from: 0.0, to: 9.0, calls: 16) { _ in 0 }.passed)
}

@Test func aComparisonThatChecksLittleDoesNotPass() throws {
    let frame = ShaderScene.Frame(width: 32, height: 32)
    let picture = try ShaderScene(fixture("undefined.frag")).compare(frame) { _ in SIMD4(1, 0, 0, 1) }
    #expect(!picture.passed && picture.verdict == .undefined && picture.uncheckedShare > 0.9, "\(picture)")
    #expect(try !ShaderScene(fixture("undefined.frag")).lint(frame).passed)
    let root = try ShaderFunction("root", in: fixture("overloads.glsl"))
    #expect(try !root.compare(from: -9.0, to: 1.0, calls: 256) { $0.squareRoot() }.passed)
    #expect(try root.compare(from: 1.0, to: 9.0, calls: 256) { $0.squareRoot() }.passed)
}

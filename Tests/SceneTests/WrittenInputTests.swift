import Providers
import TestSupport
import Testing

/// Ranges and recipes as people write them.
@Suite struct WrittenInputTests {
    static func parameter(_ comment: String) throws -> (parameter: Parameter, warnings: [String]) {
        try withScene(["a.frag": "uniform float k; // \(comment)\nvoid main() { gl_FragColor = vec4(k); }"]) {
            ($0.graph.parameters[0], $0.warnings.map(\.code.rawValue))
        }
    }

    @Test(arguments: [
        "0..2", "0...2", "0 .. 2", "0. .. 2.", "0.0..2.0", "0…2", "0..<2", "0-2", "0 - 2", "0–2", "0 to 2", "[0, 2]",
        "[0..2]", "{0,2}", "(0, 2)", "0..2 (brightness)", "0..2(gain)", "0..2, the gain in stops", "0..2.",
        "[0, 2] in metres",
    ])
    func aRangeIsRead(text: String) throws {
        let (parameter, warnings) = try Self.parameter("= 0.5 in " + text)
        #expect(
            parameter.range == 0...2 && parameter.defaultValue == [0.5] && !parameter.isLogarithmic && warnings == [])
    }

    @Test(arguments: [
        ("= 1 in 0.1..10 LOG", 0.1...10), ("= 1 IN 1e-3-1e3 (log scale)", 0.001...1000),
        ("in [0.5, 4] Log: the size", 0.5...4),
    ])
    func aLogarithmicRangeIsRead(comment: String, range: ClosedRange<Double>) throws {
        let parameter = try Self.parameter(comment).parameter
        #expect(parameter.range == range && parameter.isLogarithmic)
    }

    @Test func signsAndProseAreToldApart() throws {
        #expect(try Self.parameter("= -1 in -2--1").parameter.range == (-2)...(-1))
        #expect(try Self.parameter("= 0 in -.5...5").parameter.range == -0.5...5)
        for prose in ["speed in pixels", "time in 1/60 s", "= 2 in pixels"] {
            let (parameter, warnings) = try Self.parameter(prose)
            #expect(parameter.range == nil && !warnings.contains("bad-range"))
        }
    }

    @Test(arguments: ["2..0", "0,5..2", "0..2*PI", "0..2 * PI", "0..1 000", "0..", "[0, 1, 2]", "0..two"])
    func aRangeThatCannotBeReadIsNamed(text: String) throws {
        let (parameter, warnings) = try Self.parameter("= 0.5 in " + text)
        #expect(parameter.range == nil && parameter.defaultValue == [0.5] && warnings == ["bad-range"])
    }

    static let genes = "(80, 4, 12, 0.6, 0.5, 30, 0.05, 0.5)"

    @Test(arguments: [
        "1 200 * G", "1\u{202F}200 * G", "30\t80\t4\t12\t0.6\t0.5\t30\t0.05\t0.5", "30;80;4;12;0.6;0.5;30;0.05;0.5",
        "30 80 4 12 0.6 0.5 30 0.05 0.5", "30 G 12 * G", "30 x G", "30 × [80 4]",
    ])
    func aRecipeLosesNoParticles(row: String) {
        let text = "12 * G\n\(row)".replacing("G", with: Self.genes)
        let error = failure { try Recipe(text, file: "r") }
        #expect(error?.code.rawValue == "bad-recipe" && error?.place?.line == 2)
    }

    @Test func aRecipeMayHaveATitle() throws {
        let text = "Swarm 2, 12 May 2020\nBlobs 120 * G 30 * G".replacing("G", with: Self.genes)
        #expect(try Recipe(text, file: "r").genomes.map(\.count) == [120, 30])
    }
}

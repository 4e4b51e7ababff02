import Numbers
import Providers
import References
import TestSupport
import Testing

@Suite struct SwarmTests {
    static func particles(_ settings: [String], steps: Int, on device: Device = .gpu, recipe: String? = nil) throws
        -> Table
    {
        try load(settings, recipe: recipe).tables(["particles"], at: at(Double(steps) / 60), on: device)[0]
    }

    static func load(_ settings: [String], recipe: String? = nil) throws -> Scene {
        let folder = try Folder(["r.txt": recipe ?? ""])
        var request = SceneRequest("swarm")
        request.options.settings = settings.map {
            (String($0.split(separator: "=")[0]), String($0.split(separator: "=")[1]))
        }
        if recipe != nil { request.options.inputs = [("recipe", folder["r.txt"])] }
        return try withExtendedLifetime(folder) { try Scene(request) }
    }

    static let sparse = "2000 * (30, 3, 9, 0.3, 0.2, 20, 0.2, 0.5)\n1001 * (12, 1, 30, 0.9, 0.9, 2, 0.5, 0.1)"

    @Test(arguments: ["world=open", "world=wrap"], ["solver=bins", "solver=all-pairs"])
    func eachSolverTakesTheReferencesStep(world: String, solver: String) throws {
        for (recipe, spread, time) in [(Self.sparse, 900, 0.0), (Self.sparse, 900, 0.2), (nil, 1000, 0.5)] {
            let comparison = try Self.load([world, solver, "spread=\(spread)"], recipe: recipe).compareWithReference(
                at(time, 320, 180))
            let step = try #require(comparison.step)
            #expect(
                step.count == (recipe == nil ? 800 : 3001) && step.mismatches == 0 && step.sensitive <= step.count / 50,
                "\(step) at \(time) s")
            // In world units a step, against speeds of up to 30.
            #expect(step.largestError < 0.01)
            #expect(comparison.screen.counts[.mismatch] <= 5 && Set(comparison.screen.gpu.colours).count > 100)
        }
    }

    @Test(arguments: [
        ("squared < s.sight", "squared < 1.02 * s.sight"),
        ("g.separation * s.crowding", "1.001 * g.separation * s.crowding"),
    ])
    func aWrongRuleFails(old: String, new: String) throws {
        let folder = try Folder()
        try SceneCopy(of: Scene("swarm")).write(to: folder["copy"])
        try folder.replace("copy/rule.glsl", with: folder.text("copy/rule.glsl").replacing(old, with: new))
        #expect(try Scene(folder["copy"]).compareWithReference(at(0.1, 64, 36)).verdict == .mismatch)
    }

    /// Worked by hand: two particles that only cohere each gain half of the way to the other.
    @Test(arguments: [Device.gpu, .reference]) func aKnownStep(device: Device) throws {
        let states = try [0, 1].map {
            try Self.particles(["spread=20"], steps: $0, on: device, recipe: "2 * (300, 0, 40, 0.5, 0, 0, 0, 0)")
        }
        let (x, vx) = (states[0]["x"]!, states[0]["vx"]!)
        #expect(abs(states[1]["vx"]![0] - (vx[0] + 0.5 * (x[1] - x[0]))) < 1e-5)
        #expect(abs(states[1]["x"]![1] - (x[1] + vx[1] + 0.5 * (x[0] - x[1]))) < 1e-5)
    }

    @Test(arguments: ["world=open", "world=wrap"]) func theReferencesTwoSolversAgree(world: String) throws {
        let scene = try Self.load([world, "spread=700"], recipe: Self.sparse)
        var input = ReferenceInput(size: PixelSize(8, 8), time: 0, parameters: scene.parameters, pictures: [:])
        input.tables = try ReferencePlayer(scene).tables(at: at()[0])
        let rule = try SwarmRule(input: input)
        var state = rule.start
        for step in 0..<4 {
            let (plain, binned) = (
                rule.advanced(state, step: step, by: .allPairs), rule.advanced(state, step: step, by: .bins)
            )
            // The sums differ only in order, which may tip the rounding to float32.
            #expect(
                zip(plain, binned).allSatisfy {
                    abs($0.velocity.x - $1.velocity.x) < 4e-6 && abs($0.position.y - $1.position.y) < 1e-4
                })
            state = binned
        }
    }

    @Test func aRunIsTheSameEveryTimeAndFollowsItsSeed() throws {
        let runs = try ["seed=1", "seed=1", "seed=2"].map {
            try Self.particles([$0, "solver=bins", "spread=600"], steps: 30, recipe: Self.sparse)
        }
        #expect(runs[0] == runs[1] && runs[0] != runs[2])
    }

    @Test(arguments: [
        ("swarm", "particles", "genome1.cohesion", "1", "0.1"), ("crates", "bodies", "gravity", "0,-1000", "900,0"),
    ])
    func theStateDoesNotDependOnTheFrameRate(name: String, buffer: String, parameter: String, from: String, to: String)
        throws
    {
        var request = SceneRequest(name)
        request.keys = try ["\(parameter)@0=\(from)", "\(parameter)@0.5=\(to)"].map(Keyframes.entry)
        let states = try [30, 60, 144].map { fps in
            try withGPU { gpu in
                let timeline = Timeline(size: PixelSize(8, 8), fps: Double(fps))
                return try Scene(request).play(timeline, on: gpu) { player in
                    for frame in 0...fps / 2 { try player.advance(timeline[frame]) }
                    return player.table(buffer)
                }
            }
        }
        #expect(states[0] == states[1] && states[1] == states[2])
        #expect(try states[0] != Scene(name).tables([buffer], at: at(0.5))[0])
    }

    @Test func countRescalesThePopulation() throws {
        let genomes = try Self.particles(
            ["count=30"], steps: 0, recipe: "2 * (1,1,1,1,1,1,0,1)\n1 * (1,1,1,1,1,1,0,1)")["genome"]
        #expect(genomes == Array(repeating: 0, count: 20) + Array(repeating: 1, count: 10))
        #expect(failure { try Self.particles(["count=4000001"], steps: 0) }?.code.rawValue == "too-large")
    }

    @Test func recipesAsPeoplePasteThem() throws {
        let text =
            "Recipe 2: 3 blobs (2009)\r\n\r\n  12*(1,2,3, 0.4 ,0.5,6,0.7,0.8)\r\nEye\u{A0}7 * ( 1 2 3 .4 .5 6 .1 .8 ) 9 × (1,2,3,0,0,0,0,0)"
        let recipe = try Recipe(text, file: "r")
        #expect(
            recipe.genomes.map(\.count) == [12, 7, 9] && recipe.genomes[0].genes == [1, 2, 3, 0.4, 0.5, 6, 0.5, 0.8])
        #expect(recipe.warnings.map { "\($0.place!) \($0.code.rawValue)" } == ["r:3 clamped"])
    }

    @Test(arguments: [
        "5 * (1,2,3)", "5 * (1,2,3,x,0,0,0,0)", "-5 * (1,2,3,0,0,0,0,0)", "5 * (1,2,3,0,0,0,0,0", "5 (1,2,3,0,0,0,0,0)",
        "99999999999999999999 * (1,2,3,0,0,0,0,0)",
    ])
    func aMalformedRecipeNamesItsLine(line: String) {
        #expect(failure { try Recipe("Title\n1 * (1,1,1,1,1,1,0,1)\n" + line, file: "r") }?.place?.line == 3)
    }
}

import Numbers
import References
import TestSupport
import Testing

@Suite struct MovingSceneTests {
    @Test func everyEasingCurveIsTheReferences() throws {
        #expect(
            try Scene("bounce").graph.graph.parameter("easing")?.choices.map(\.name) == Easing.allCases.map(\.rawValue))
        try withGPU { gpu in
            for easing in Easing.allCases {
                let scene = try scene("bounce", set: ["easing": easing.rawValue])
                for time in [0.3, 0.8] {
                    #expect(
                        try ReferenceComparer(scene).compare(at(time, 120, 120), on: gpu, tolerance: 3).screen.counts[
                            .mismatch] == 0, "\(easing.rawValue)")
                }
            }
        }
        #expect(
            abs(Easing(rawValue: "bounce-out")!(0.5) - 0.71875) < 1e-12
                && Easing(rawValue: "cubic-in-out")!(0.25) == 0.0625)
    }

    @Test func cratesFallByGravityAndNeverLeave() throws {
        let falling = try Scene("crates").tables(["bodies"], at: at(0.5), on: .cpu)[0]
        // Chipmunk moves a body before it speeds it up: 60 steps give 59·60/2 steps' worth of g·dt².
        #expect(falling["size"] == [32, 32, 64, 32, 64] && abs(falling["y"]![3] - (284 - 1000 * 1770 / 14400.0)) < 1.5)
        var request = SceneRequest("crates")
        request.keys = try (0..<40).map {
            try Keyframes.entry("gravity@\(Double($0) * 0.3)=\([-1, 1, 1][$0 % 3] * 10000),\([1, -1][$0 % 2] * 10000)")
        }
        let references = try ReferencePlayer(Scene(request))
        for frame in 0..<720 {
            let bodies = try references.tables(at: at()[frame])["bodies"]!
            try #require((bodies["x"]! + bodies["y"]!).allSatisfy { $0 > 0 && $0 < 300 })
        }
    }

    @Test(arguments: [
        ("\"mass\": 100", "\"mass\": 0"), ("\"size\": 64", "\"size\": -1"), ("\"x\": 48", "\"x\": 1e999"),
        ("\"friction\": 0.5", "\"friction\": -1"),
    ])
    func badBodiesAreRefusedBeforeChipmunkSeesThem(old: String, new: String) throws {
        let folder = try Folder()
        try SceneCopy(of: Scene("crates")).write(to: folder["copy"])
        try folder.replace("copy/scene.json", with: folder.text("copy/scene.json").replacing(old, with: new))
        #expect(failure { try Scene(folder["copy"]) }?.place?.line ?? 0 > 8)
    }

    @Test func aDumpRoundTripsAndStandardOutputIsOnlyJSON() throws {
        let folder = try Folder()
        #expect(
            try folder.twinshade("render crates --time 1 --size 8x8 -o a.png --dump bodies=out/b.csv --json").json[
                "output"]?.string == "a.png")
        let lines = try folder.text("out/b.csv").split(separator: "\n")
        #expect(lines[0] == "x,y,angle,size")
        #expect(
            try lines.dropFirst().flatMap { $0.split(separator: ",").map { Double(Float($0)!) } }
                == Scene("crates").tables(["bodies"], at: at(1))[0].values)
        #expect(try folder.twinshade("render crates --dump bodis=b.csv").errors.contains("did you mean 'bodies'"))
    }

    @Test func aClickAddsACrateAndATiltTurnsGravity() throws {
        let size = PixelSize(600, 300)
        try withGPU { gpu in
            try Scene("crates").play(at(), on: gpu) { player in
                try player.advance(FrameInput(size: size))
                player.providers["bodies"]?.click(at: [375, 75], size: size)
                try player.advance(FrameInput(size: size))
                #expect(
                    player.table("bodies")?.values.suffix(4) == [225, 75, 0, 32]
                )
            }
        }
        var tuning = ParameterEditor(try Scene("crates"))
        tuning.tilt(toward: [3, 0])
        #expect(tuning["gravity"] == [1000, 0])
    }

    @Test(arguments: [Device.gpu, .cpu, .reference]) func theCubeFacesTheRightWay(device: Device) throws {
        let solid = try scene("mirror-cube", set: ["mode": "solid"]).render(at(0, 100, 100), on: device).picture
        #expect([solid.rgba(62, 60), solid.rgba(25, 50), solid.rgba(50, 25)] == [blue, green, [0, 255, 255, 255]])
        // Straight on, the sky is the back face, upright, and the mirror shows the front face, left for right.
        let folder = try Folder()
        try Files.write(
            Picture.quadrants.rearranged(to: PixelSize(200, 200)) { $0 / 20000 * 2 + $0 % 200 / 100 }.png(),
            to: folder["q.png"])
        let mirror = try scene(
            "mirror-cube", set: ["pitch": "0", "yaw": "0"], inputs: ["back": folder["q.png"], "front": folder["q.png"]]
        )
        .render(at(0, 100, 100), on: device).picture
        #expect(
            [mirror.rgba(10, 10), mirror.rgba(90, 90), mirror.rgba(42, 42), mirror.rgba(58, 58)] == [
                red, white, green, blue,
            ])
    }

    @Test func aScenePlaysOnAFaceAndInTheMirror() throws {
        let folder = try Folder([
            "a.frag": "uniform float u_time; void main() { gl_FragColor = vec4(u_time, 0, 1, 1); }"
        ])
        let live = try scene(
            "mirror-cube", set: ["pitch": "0", "yaw": "0", "spin": "0"],
            inputs: ["front": "scene:" + folder["a.frag"], "back": "scene:julia"])
        for device in [Device.gpu, .reference] {
            #expect(try live.render(at(0.2, 64, 64), on: device).picture.rgba(32, 32) == [51, 0, 255, 255])
        }
        #expect(try live.compare(at(0.2, 64, 64)).verdict == .ok)
        let loop = #"{"version": 1, "inputs": {"a": {"scene": "./scene.json"}}, "passes": [{"fragment": "a.frag"}]}"#
        #expect(refusal(["scene.json": loop, "a.frag": "void main() {}"]) == "scene.json:1 too-deep")
    }

    @Test func theClockUsesMeasuredDurationsAndAnInterval() {
        var clock = FrameClock(refreshPeriod: 0.01, interval: 3)
        #expect(clock.tick(at: 5, stepRate: nil) == 0 && abs(clock.wait(at: 5.01) - 0.019) < 1e-9)
        #expect(clock.tick(at: 7, stepRate: nil) == 2)
        clock.suspend()
        #expect(clock.tick(at: 100, stepRate: 60) == 0 && clock.droppedSeconds == 0)
    }

    /// Each step costs three times what it simulates, and once the machine stalls for a minute.
    @Test func aSlowSimulationCannotSpiral() {
        var clock = FrameClock(refreshPeriod: 1.0 / 60)
        var (now, time, steps, most) = (0.0, 0.0, 0, 0)
        for frame in 0..<200 {
            time += clock.tick(at: now, stepRate: 60)
            let due = Int(time * 60 + 1e-6) - steps
            (steps, most) = (steps + due, max(most, due))
            now += 1.0 / 60 + Double(due) * 3 / 60 + (frame == 50 ? 60 : 0)
        }
        #expect((6...7).contains(most) && clock.droppedSeconds > 60)
    }
}

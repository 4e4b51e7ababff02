import Numbers
import References
import TestSupport
import Testing

@Suite struct DeepZoomTests {
    /// Centre, zoom and iterations. The point i is on the boundary, so it has detail at any depth.
    static let places = [
        ["-0.75", "0.1", "1.3", "300"], ["3", "3", "0.2", "20"],
        ["-1.7598171308048478136108", "-0.0125933107997498653837", "1e14", "4036"],
        ["-0.743643887037158704752191506114774", "0.131825904205311970493132056385139", "1e30", "100000"],
        [
            "-0.0494700290631040937516922267273536301187457124882248793181",
            "-0.6747875758446753640113920531305976563347707068224034806980", "1e50", "263010",
        ],
        ["0", "1", "1e139", "2000"], ["0", "1", "1e300", "2000"], ["1e-501", "1", "1e500", "2000"],
    ]

    static func load(_ place: [String], skip: String = "true") throws -> Scene {
        try scene(
            "deep-zoom",
            set: ["center_x": place[0], "center_y": place[1], "zoom": place[2], "iterations": place[3], "skip": skip])
    }

    @Test(arguments: places) func agreesWithTheReferenceAndWithFullPrecision(place: [String]) throws {
        let (scene, timeline) = (try Self.load(place), at(0, 27, 15))
        let judged = try scene.compareWithReference(timeline).screen
        #expect(judged.counts[.mismatch] == 0)
        #expect(Set(judged.gpu.colours).count > 3, "the view shows something")
        let reference = try #require(scene.reference(for: timeline[0]) as? DeepZoom)
        // Most of a deep view is boundary. The GPU may differ at no more pixels than the skips' error moves in the reference.
        let moved = zip(reference.colours(of: 0..<405, size: timeline.size, trial: 1), judged.cpu.colours).count {
            $0.bytes != $1.bytes
        }
        #expect(judged.counts[.sensitive] <= moved + 2 && judged.counts[.ok] > 300)
        for pixel in stride(from: 3, to: 405, by: 47) where judged.verdicts[pixel] == .ok {
            let (x, y) = timeline.size.positionFromTop(of: pixel)
            let difference =
                reference.exactColour(at: [(Double(x) + 0.5) / 27, (Double(y) + 0.5) / 15])
                - judged.gpu[x: x, fromTop: y]
            #expect(max(difference.max(), -difference.min()) <= 1 / 255)
        }
    }

    @Test func aViewThatIsSlightlyOffFails() throws {
        let moved = try Self.load(["-1.759817130804845", Self.places[2][1], "1e14", "4036"]).render(at(0, 27, 15))
            .picture
        #expect(try Scene("deep-zoom").reference(for: at(0, 27, 15)[0]).judge(moved).counts.verdict == .mismatch)
    }

    /// More steps than llvmpipe lets one dispatch take.
    @Test func plainPerturbationIsSplitAcrossRounds() throws {
        #expect(try Self.load(Self.places[4], skip: "false").compareWithReference(at(0, 8, 4)).screen.counts[.ok] >= 30)
    }

    @Test func aFrameRefinedInInstalmentsIsTheSame() throws {
        let (scene, timeline) = (try Scene("deep-zoom"), at(0, 160, 90))
        try withGPU { gpu in
            try scene.play(timeline, on: gpu) { player in
                player.refiningBudget = .microseconds(200)
                var calls = 0
                repeat {
                    try player.advance(timeline[0])
                    calls += 1
                } while player.isRefining
                let whole = try scene.render(timeline, on: gpu)
                #expect(calls > 1 && gpu.readImage(player.screen) == whole)
            }
        }
    }

    @Test func panAndZoomKeepEveryDigit() throws {
        var tuning = ParameterEditor(try Self.load(["0.25", "1", "1e400", "9"]))
        func text(_ name: String) -> String { LongDecimal(packed: tuning[name])!.description }
        tuning.drag(by: [-0.25, 0], size: PixelSize(200, 100))
        #expect(text("center_x") == "0.25" + String(repeating: "0", count: 397) + "2")
        tuning.zoom(by: 2, about: [0.5, 0], size: PixelSize(200, 100))
        #expect(text("zoom") == "2e400" && text("center_y") == "0." + String(repeating: "9", count: 400))
    }

    @Test(arguments: [
        ("1e-30", "-1", "-0." + String(repeating: "9", count: 30)), ("99.5", ".5", "100"), ("-2.5E+20", "0", "-2.5e20"),
        ("0.1", "-0.10", "0"),
    ])
    func decimalsAddExactly(a: String, b: String, sum: String) {
        #expect(LongDecimal(packed: (LongDecimal(a)! + LongDecimal(b)!).packed)?.description == sum)
    }
}

import CPUBackend
import Causes
import Compare
import LaneCode
import Pixels
import SceneLoading

/// Draws edited scenes, and holds them to the kept picture of the scene that they came from.
final class PictureCheck {
    /// What tells one probe from another.
    private struct Frame: Hashable {
        let size: PixelSize
        let start: Double
        let sampled: Int?

        init(_ probe: Timeline) { (size, start, sampled) = (probe.size, probe.start, probe.pixels?.count) }
    }

    /// How far other drivers are from the kept GPU.
    struct Unsteadiness {
        /// Grows with the pixels that differ, and with how plainly they do.
        var score = 0
        /// Whether every driver draws the same but for its edges.
        var isSteady = true
    }

    /// The engine's own arithmetic is one real driver's, nearly, so it counts twice. The trials err in opposite ways.
    private static let drivers: [(trial: Int, weight: Int)] =
        [(0, 2)] + RoundingModel.likelyTrials.prefix(2).map { ($0, 1) }
    /// Of those drivers and of the kept GPU. A trial takes twice as long.
    static let drawsForUnsteadiness = 6
    /// A pixel that differs plainly counts for so many that differ faintly.
    private static let plainWeight = 4

    private let original: Scene
    private let kept: KeptPicture
    private let criteria: Criteria
    /// Most passes are the same from one try to the next.
    private let programs = CPUPrograms()
    private var originals: [Frame: [Colour]] = [:]
    private var undefined: [Frame: [Bool]] = [:]
    private var agreed: [Frame: Set<Int>] = [:]
    private var looks: [Frame: [PictureStatistics]] = [:]

    init(_ original: Scene, keeping kept: KeptPicture, criteria: Criteria) {
        self.original = original
        self.kept = kept
        self.criteria = criteria
    }

    private func before(at probe: Timeline) throws -> [Colour] {
        if let known = originals[Frame(probe)] { return known }
        let colours: [Colour] = try kept.picture(of: original, at: probe, sharing: programs).colours
        originals[Frame(probe)] = colours
        return colours
    }

    /// Those that an edit changes, other than to the colour that a screenshot has.
    func changedPixels(in scene: Scene, at probe: Timeline) throws -> [Int] {
        let after: [Colour] = try kept.picture(of: scene, at: probe, sharing: programs).colours
        let before: [Colour] = try before(at: probe)
        let changed: [Int] = after.pixels(apartFrom: before, by: criteria.tolerance)
        guard let wanted = kept.screenshot(at: probe)?.colours else { return changed }
        return changed.filter { distance(after[$0], wanted[$0]) > criteria.tolerance }
    }

    /// Of the original.
    func undefinedPixels(at probe: Timeline) throws -> [Bool] {
        if let known = undefined[Frame(probe)] { return known }
        let pixels: [Bool] = try CheckedFrame(of: original, at: probe).undefinedPixels(criteria)
        undefined[Frame(probe)] = pixels
        return pixels
    }

    /// Why an edit of a safe kind does not keep the picture, or nil if it does. Any edit may lead a compiler to round
    /// otherwise, which moves a few edges.
    func objection(to scene: Scene, edited kind: Fix.Kind, at probes: [Timeline]) throws -> String? {
        for probe in probes {
            var changed: [Int] = try changedPixels(in: scene, at: probe)
            let before: [Colour] = try before(at: probe)
            if kind == .pinning, kept.isScreenshot {
                // Only the screenshot says what is right, and only where the engine had it right can an edit spoil it.
                guard let wanted = kept.screenshot(at: probe)?.colours else { continue }
                changed.removeAll { distance(before[$0], wanted[$0]) > criteria.tolerance }
            }
            guard !changed.isEmpty else { continue }
            if kind == .pinning, changed.count <= FixPolicy.writtenOut.of(before.count) { continue }
            let isFew = changed.count <= FixPolicy.edgePixels.of(before.count)
            if isFew, kind != .standIn { continue }
            if isFew, case let isUndefined = try undefinedPixels(at: probe),
                !changed.contains(where: { isUndefined[$0] })
            {
                continue
            }
            return Self.changesPicture
                + "\(kept.name), in \(changed.count) of \(before.count) pixels at \(probe.start.significant(3)) s"
        }
        return nil
    }

    /// How an edit changes the pixels on which another driver has the kept picture. A right value can lead its noise elsewhere.
    func agreement(after scene: Scene, at probe: Timeline) throws -> (lost: Int, gained: Int, total: Int) {
        func agreeing(_ scene: Scene) throws -> Set<Int> {
            let wanted: [Colour] = try before(at: probe)
            let apart: [Int] = try elsewhere(scene, at: probe).pixels(apartFrom: wanted, by: FixPolicy.plainDifference)
            return Set(wanted.indices).subtracting(apart)
        }
        let old: Set<Int> = try agreed[Frame(probe)] ?? agreeing(original)
        agreed[Frame(probe)] = old
        let new: Set<Int> = try agreeing(scene)
        return (old.subtracting(new).count, new.subtracting(old).count, old.count)
    }

    /// The pixels that an edit plainly changes on another driver, and those that then plainly differ from the kept ones.
    func movedPixels(after scene: Scene, at probe: Timeline) throws -> (moved: Int, apart: Int, total: Int) {
        let new: [Colour] = try elsewhere(scene, at: probe)
        func count(apartFrom other: [Colour]) -> Int {
            new.pixels(apartFrom: other, by: FixPolicy.plainDifference).count
        }
        return try (count(apartFrom: elsewhere(original, at: probe)), count(apartFrom: before(at: probe)), new.count)
    }

    private func elsewhere(_ scene: Scene, at probe: Timeline) throws -> [Colour] {
        try SceneRunner(scene).render(probe, on: CPUBackend(sharing: programs)).colours
    }

    static let changesPicture = "an edit would change the picture of "

    func unsteadiness(of scene: Scene, at probe: Timeline) throws -> Unsteadiness {
        let wanted: [Colour] = try (kept.screenshot(at: probe) ?? kept.picture(of: scene, at: probe, sharing: programs))
            .colours
        var result = Unsteadiness()
        for (trial, weight) in Self.drivers {
            var drawn: Picture = try SceneRunner(scene).render(probe, on: CPUBackend(trial: trial, sharing: programs))
            if kept.isScreenshot { drawn = drawn.opaque }
            let colours: [Colour] = drawn.colours
            let faint: [Int] = colours.pixels(apartFrom: wanted, by: criteria.tolerance)
            let plain: Int = faint.count { distance(colours[$0], wanted[$0]) > FixPolicy.plainDifference }
            result.score += weight * (faint.count + (Self.plainWeight - 1) * plain)
            if faint.count > FixPolicy.halving.of(FixPolicy.agreement.of(wanted.count)) { result.isSteady = false }
        }
        return result
    }

    /// Why an unsafe edit stops a slow change between two frames, or nil.
    func objection(toDriftOf scene: Scene, from first: Timeline, to second: Timeline) throws -> String? {
        func drift(_ a: [Colour], _ b: [Colour]) -> Float {
            zip(a, b).reduce(0) { $0 + distance($1.0, $1.1) } / Float(a.count)
        }
        let frames: [[Colour]] = try [first, second].map {
            try kept.picture(of: scene, at: $0, sharing: programs).colours
        }
        let isKept =
            try 2 * drift(frames[0], frames[1]) + criteria.tolerance >= drift(before(at: first), before(at: second))
        return isKept ? nil : "an edit would slow down how the picture changes"
    }

    /// Why an unsafe edit loses the look, or nil. A hash may have collapsed on one side alone, so either side's look will do.
    func objection(toLookOf scene: Scene, edited kind: Fix.Kind, at probes: [Timeline]) throws -> String? {
        for probe in probes {
            let known: [PictureStatistics] =
                try looks[Frame(probe)]
                ?? [
                    kept.picture(of: original, at: probe, sharing: programs),
                    SceneRunner(original).render(probe, on: CPUBackend(sharing: programs)),
                ].map(PictureStatistics.init)
            looks[Frame(probe)] = known
            let after = PictureStatistics(try kept.picture(of: scene, at: probe, sharing: programs))
            guard known.contains(where: kind == .reseeds ? after.resembles : after.differsOnlyInDetail) else {
                return
                    "an edit would change the grain or the brightness at \(probe.size) and \(probe.start.significant(3)) s"
            }
        }
        return nil
    }
}

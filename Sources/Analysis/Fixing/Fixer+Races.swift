import Causes
import Compare
import SceneLoading
import ShaderIR
import ShaderVM

/// A barrier is added if every invocation of a work group reaches it whatever the input, and it ends the race.
extension Fixer {
    /// One barrier often ends several races, so they are taken one at a time. Returns whether a fix held.
    mutating func fixRace(_ race: Finding, atProbe index: Int) throws -> Bool {
        let faults: [Finding] = try undefinedResults(atProbe: index).findings.filter(\.isFault)
        let doubtful: Int = try doubtfulBarriers(in: scene)
        var best: (attempt: Attempt, ended: [Finding])?
        let search = try Search([race.causes[0].barrierFixes(in: context)]) { picks in
            try Self.objection {
                let attempt: Attempt = try attempt(picks[0])
                let isReached = try doubtfulBarriers(in: attempt.scene) <= doubtful
                try require(no: isReached ? nil : "some of a work group might not reach a barrier there")
                let after: [Finding] = try undefinedResults(of: attempt.scene, at: searched[index]).findings.filter(
                    \.isFault)
                let ended: [Finding] = faults.filter { old in
                    !after.contains {
                        $0.code == old.code && zip($0.sides, old.sides).allSatisfy(attempt.patch.isAtSamePlace)
                    }
                }
                try require(
                    no: ended.contains(where: race.hasSameCause) && after.count < faults.count
                        ? nil : "no barrier ends it")
                best = (attempt, ended)
            }
        }
        guard let (attempt, ended) = best else {
            leave(race, because: search.objections[0])
            return false
        }
        try accept(attempt, for: ended, at: searched[index])
        // What a race gave was no GPU's picture.
        rebase()
        return true
    }
}

extension Finding {
    /// Where each access of a race is spelt.
    fileprivate var sides: [Cause.Key] {
        [causes.first?.node, causes.first?.occurrence.other?.node].compactMap { $0.map(Cause.Key.init) }
    }
}

/// How many barriers are not proved to be reached by all of a work group or none.
private func doubtfulBarriers(in scene: Scene) throws -> Int {
    try scene.graph.passes.compactMap { $0.program[.compute] }.reduce(0) { count, shader in
        count + Uniformity(try Executable.program(of: shader, for: .drawing)).doubtfulBarriers
    }
}

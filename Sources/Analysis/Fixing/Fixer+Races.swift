import Causes
import Compare
import SceneLoading
import ShaderIR
import ShaderVM

/// A barrier is added if every invocation of a work group reaches it whatever the input, and it ends the race.
extension Fixer {
    /// With `only`, no other is fixed.
    package mutating func fixRaces(at timeline: Timeline, only: Finding? = nil) throws {
        guard scene.hasComputePasses else { return }
        var state = try faults(of: scene, at: timeline)
        while changes.count < Self.mostChanges, let next = try fixOneRace(in: state, at: timeline, only: only),
            only == nil
        { state = next }
    }

    private typealias State = (frame: CheckedFrame, faults: [Finding])

    private func faults(of scene: Scene, at timeline: Timeline) throws -> State {
        let frame = try checkedFrame(of: scene, at: timeline)
        let faults = try frame.undefinedFindings(criteria).filter { $0.isFault && !$0.isAllowed }
        return (frame, faults.sorted { ($0.place, $0.message) < ($1.place, $1.message) })
    }

    private mutating func fixOneRace(in state: State, at timeline: Timeline, only: Finding?) throws -> State? {
        for finding in state.faults where finding.code == .dataRace && only?.hasSameCause(as: finding) != false {
            let doubtfulBefore = try doubtfulBarriers(in: scene)
            for fix in finding.causes[0].barrierFixes(in: context) {
                guard let attempt = attempt(fix),
                    let doubtful = try trying({ try doubtfulBarriers(in: attempt.scene) }),
                    doubtful <= doubtfulBefore,
                    let next = try trying({ try faults(of: attempt.scene, at: timeline) })
                else { continue }
                func isSame(_ after: Finding, as before: Finding) -> Bool {
                    after.code == before.code
                        && zip(after.sides, before.sides).allSatisfy { attempt.edits.isAtSamePlace($0, as: $1) }
                }
                let ended = state.faults.filter { before in !next.faults.contains { isSame($0, as: before) } }
                guard ended.contains(where: finding.hasSameCause), next.faults.count < state.faults.count else {
                    continue
                }
                let changed = changedPixels(from: state.frame.picture.colours, to: next.frame.picture.colours)
                accept(attempt, for: ended, changedPixels: changed.count)
                return next
            }
        }
        return nil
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

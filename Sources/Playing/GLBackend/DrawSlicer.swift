import CGL
import SceneModel

/// Cuts slow draws and dispatches into slices that each take a short time. Other contexts get the GPU in between, and a
/// desktop's watchdog, which resets a GPU that has been busy for a few seconds, does not fire.
package final class DrawSlicer {
    /// A command as a range of steps, any part of which can be run alone.
    struct Work {
        let steps: Int
        /// Of one step, in any unit that stays the same for the program, such as pixels.
        let weight: Int
        /// Slices are whole multiples of this many steps.
        let grain: Int
    }

    /// Two timestamps around a command that was not waited for.
    private struct Timing {
        let queries: [GLuint]
        let weight: Int
    }

    /// Short enough for a window to keep answering.
    package static let windowSeconds = 0.01
    /// A tenth of the shortest watchdog, which is 2 s, and long enough for the pauses between slices to cost nothing.
    package static let headlessSeconds = 0.2
    /// A slice is at most this many times the one before, since the steps that come next may be dearer.
    private static let growth = 4

    /// Called between slices. It may throw to give the command up.
    package var pause: () throws -> Void = {}
    /// Whether to slice dispatches and large meshes too. That costs a little, and only a GPU has a watchdog.
    package var slicesEverything = false
    /// How many slices have been waited for.
    package private(set) var sliceCount = 0

    private let sliceSeconds: Double
    private let waitsForQuickCommands: Bool
    /// For each program, the seconds that a unit of weight took in the slowest slice of its last run.
    private var costs: [ResourceID: Double] = [:]
    private var timings: [ResourceID: Timing] = [:]
    /// Of the commands that the driver may still be gathering into one submission.
    private var unflushedSeconds = 0.0

    /// Without `waitsForQuickCommands`, a command that is known to be quick is left to overlap with other work.
    package init(sliceSeconds: Double, waitsForQuickCommands: Bool) {
        self.sliceSeconds = sliceSeconds
        self.waitsForQuickCommands = waitsForQuickCommands
    }

    func forget(_ program: ResourceID) {
        costs[program] = nil
        if let timing = timings.removeValue(forKey: program) { glDeleteQueries(2, timing.queries) }
    }

    func run(_ work: Work, of program: ResourceID, slice: (Range<Int>) -> Void) throws {
        collectTiming(of: program)
        if !waitsForQuickCommands, let cost = costs[program], steps(of: work, costing: cost) == work.steps {
            return runWithoutWaiting(work, of: program, costing: cost, slice: slice)
        }
        // Earlier commands must not count against this one.
        glFinish()
        unflushedSeconds = 0
        let known = costs[program]
        var count = known.map { steps(of: work, costing: $0) } ?? work.grain
        var start = 0
        var worst = 0.0
        var total = (seconds: 0.0, weight: 0)
        while start < work.steps {
            let steps = start..<min(start + count, work.steps)
            let seconds = timed {
                slice(steps)
                glFinish()
            }
            sliceCount += 1
            let cost = seconds / Double(steps.count * work.weight)
            // A program's very first slice includes the driver's compiling it.
            let includesCompiling = known == nil && start == 0 && steps.count < work.steps
            if !includesCompiling {
                total = (total.seconds + seconds, total.weight + steps.count * work.weight)
                // A quick slice is mostly overhead, and says little about the cost of its steps.
                if seconds * Double(Self.growth) > sliceSeconds { worst = max(worst, cost) }
            }
            let affordable = includesCompiling ? .max : self.steps(of: work, costing: max(cost, known ?? 0))
            count = min(Self.growth * count, affordable)
            start = steps.upperBound
            if start < work.steps { try pause() }
        }
        costs[program] = max(worst, total.seconds / Double(total.weight))
    }

    /// Cheap commands go whole: a slice has a cost of its own.
    private func steps(of work: Work, costing cost: Double) -> Int {
        let perStep = cost * Double(work.weight)
        if perStep * Double(work.steps) < 2 * sliceSeconds { return work.steps }
        return max(1, Int(sliceSeconds / perStep) / work.grain) * work.grain
    }

    /// The GPU times it, in case it is growing slower as the scene goes on.
    private func runWithoutWaiting(
        _ work: Work, of program: ResourceID, costing cost: Double, slice: (Range<Int>) -> Void
    ) {
        let weight = work.steps * work.weight
        if timings[program] == nil {
            var queries: [GLuint] = [0, 0]
            glGenQueries(2, &queries)
            glQueryCounter(queries[0], GLenum(GL_TIMESTAMP))
            slice(0..<work.steps)
            glQueryCounter(queries[1], GLenum(GL_TIMESTAMP))
            timings[program] = Timing(queries: queries, weight: weight)
        } else {
            slice(0..<work.steps)
        }
        unflushedSeconds += cost * Double(weight)
        guard unflushedSeconds > sliceSeconds else { return }
        glFlush()
        unflushedSeconds = 0
    }

    private func collectTiming(of program: ResourceID) {
        guard let timing = timings[program] else { return }
        var isReady: GLint = 0
        glGetQueryObjectiv(timing.queries[1], GLenum(GL_QUERY_RESULT_AVAILABLE), &isReady)
        guard isReady != 0 else { return }
        let nanoseconds = timing.queries.map { query in
            var result: GLuint64 = 0
            glGetQueryObjectui64v(query, GLenum(GL_QUERY_RESULT), &result)
            return Double(result)
        }
        forget(program)
        costs[program] = max(0, nanoseconds[1] - nanoseconds[0]) / 1e9 / Double(timing.weight)
    }
}

func timed(_ body: () throws -> Void) rethrows -> Double { try ContinuousClock().measure(body) / .seconds(1) }

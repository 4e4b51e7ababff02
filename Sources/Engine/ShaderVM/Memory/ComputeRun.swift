import Diagnostics
import Platform
import Synchronization

/// Runs a compute shader. Its result is always that of one thread that takes the jobs in order.
package struct ComputeRun {
    /// Gives the bindings, with each buffer and image as it was before the dispatch.
    package typealias Bind = () -> Bindings

    private let executable: Executable
    private let groups: SIMD3<Int>
    /// Called between jobs, and now and then in a long one. It may throw to end the run.
    package var pause: @Sendable () throws -> Void = {}

    package init(_ executable: Executable, groups: SIMD3<Int>) throws {
        guard groups.x * groups.y * groups.z <= Limits.engineInvocations / executable.invocationsPerGroup else {
            throw Diagnostic(
                .tooLarge, "the CPU engine cannot run more than \(Limits.engineInvocations) invocations in one dispatch"
            )
        }
        self.executable = executable
        self.groups = groups
    }

    /// The memory that `bind` gave last holds the result. The worker, if one ran alone, knows who wrote each word.
    @discardableResult
    package func run(_ bind: Bind) throws -> MemoryWorker? {
        guard executable.memoryUse != nil else {
            _ = bind()
            return nil
        }
        var bindings = bind()
        let grid = Grid(groups: groups, of: executable, pairsLanes: bindings.pairsLanes)
        let written = bindings.storage.values.filter(\.isWritten)
        let isAliased = Set(written.map(ObjectIdentifier.init)).count < written.count
        if bindings.log == nil, bindings.costs == nil, bindings.survey == nil, !isAliased,
            min(grid.jobCount, Machine.cores) > 1,
            !executable.jobsOverlap.load(ordering: .relaxed)
        {
            if try runOnAllCores(grid, bindings: bindings) { return nil }
            executable.jobsOverlap.store(true, ordering: .relaxed)
            bindings = bind()
        }
        let worker = try runInOrder(grid, bindings: bindings)
        guard let earlyReads = worker.races?.earlyReads, !earlyReads.isEmpty else { return worker }
        // Those loads took their values before the race showed.
        bindings = bind()
        bindings.costs = nil
        return try runInOrder(grid, bindings: bindings, earlyReads: earlyReads)
    }

    /// Nil if the dispatch has no such invocation.
    package func trace(_ invocation: SIMD3<Int>, _ request: Trace.Request, _ bind: Bind) throws -> Trace? {
        let grid = Grid(groups: groups, of: executable, pairsLanes: false)
        guard let number = grid.number(of: invocation) else { return nil }
        let earlyReads = try runInOrder(grid, bindings: bind()).races?.earlyReads ?? [:]
        let trace = Trace(request)
        _ = try runInOrder(grid, bindings: bind(), earlyReads: earlyReads, probe: (number, trace))
        return trace
    }

    package func id(ofInvocation number: Int) -> SIMD3<Int> {
        Grid(groups: groups, of: executable, pairsLanes: false).id(of: number)
    }

    package var extent: SIMD3<Int> { groups &* executable.workGroupSize }

    private func runInOrder(
        _ grid: Grid, bindings: Bindings, earlyReads: [Int: UInt32] = [:], probe: (invocation: Int, trace: Trace)? = nil
    ) throws -> MemoryWorker {
        let runner = try WorkGroups(executable, grid: grid, bindings: bindings, turns: nil)
        runner.worker.pause = pause
        runner.worker.races?.earlyReads = earlyReads
        for position in 0..<(probe.map { $0.invocation / (grid.groupSize * grid.groupsPerJob) + 1 } ?? grid.jobCount) {
            try pause()
            try runner.run(job: bindings.order.item(at: position, of: grid.jobCount), at: position, probe: probe)
        }
        return runner.worker
    }

    /// Returns false if one thread may have seen what another wrote, so that the result cannot be kept.
    private func runOnAllCores(_ grid: Grid, bindings: Bindings) throws -> Bool {
        let turns = JobTurns()
        var workers: [MemoryWorker] = []
        let outcome = Result {
            try inParallel(jobs: grid.jobCount) { queue in
                let runner = try WorkGroups(executable, grid: grid, bindings: bindings, turns: turns)
                runner.worker.pause = pause
                turns.locked { workers.append(runner.worker) }
                while let position = queue.next() {
                    defer { turns.finish(position) }
                    try pause()
                    try runner.run(job: bindings.order.item(at: position, of: grid.jobCount), at: position, probe: nil)
                }
            }
        }
        let overlaps = workers.first?.footprints.keys.contains { key in
            Footprint.overlap(workers.compactMap { $0.footprints[key] })
        }
        if overlaps == true { return false }
        try outcome.get()
        return true
    }
}

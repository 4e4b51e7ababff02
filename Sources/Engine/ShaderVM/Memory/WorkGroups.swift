import LaneCode

/// Runs a dispatch's work groups on one thread, a job at a time. A job is several small groups in one batch, or one large
/// group in several batches that wait for each other at barriers.
final class WorkGroups {
    let worker: MemoryWorker
    private let grid: Grid
    private let machines: [LaneMachine]
    private let pairsLanes: Bool

    init(_ executable: Executable, grid: Grid, bindings: Bindings, turns: JobTurns?) throws {
        self.grid = grid
        pairsLanes = bindings.pairsLanes
        let worker = MemoryWorker(
            executable, bindings: bindings, groups: grid.groupsPerJob, turns: turns, describe: grid.name)
        self.worker = worker
        let count = (grid.groupsPerJob * grid.groupSize + grid.lanes - 1) / grid.lanes
        machines = try (0..<count).map { _ in try LaneMachine(executable, bindings: bindings, worker: worker) }
        for (index, machine) in machines.enumerated() { setLocalInputs(of: machine, from: index * grid.lanes) }
    }

    /// `probe` is an invocation of this job, by its number in the dispatch.
    func run(job: Int, at position: Int, probe: (invocation: Int, trace: Trace)?) throws {
        let groups = job * grid.groupsPerJob..<min((job + 1) * grid.groupsPerJob, grid.groupCount)
        let first = groups.lowerBound * grid.groupSize
        let total = groups.count * grid.groupSize
        worker.start(job: position)
        for (slot, group) in groups.enumerated() { worker.races?.startGroup(slot, at: group * grid.groupSize) }
        let sequence = machines.indices.map { worker.order.item(at: $0, of: machines.count) }
        var waiting = [LaneMachine.Barrier?](repeating: nil, count: machines.count)
        for index in sequence {
            let machine = machines[index]
            let start = index * grid.lanes
            let count = min(grid.lanes, total - start)
            setInputs(of: machine, to: first + start..<first + start + count)
            machine.batchesLeft = (grid.jobCount - position) * machines.count
            machine.probe = probe.flatMap { (0..<count).contains($0 - first - start) ? ($0 - first - start, $1) : nil }
            var active = LaneMask(first: count)
            if pairsLanes { active.highHalf = active.lowHalf }
            waiting[index] = try machine.start(active: active)
        }
        while waiting.contains(where: { $0 != nil }) {
            if let races = worker.races { pass(waiting, groups: groups, races: races) }
            for index in sequence { waiting[index] = try waiting[index].flatMap(machines[index].resume) }
        }
    }

    /// Each group must be at one barrier with all of its invocations, or with none. Either way the run goes on.
    private func pass(_ waiting: [LaneMachine.Barrier?], groups: Range<Int>, races: RaceDetector) {
        for barrier in Set(waiting.compactMap { $0?.instruction }).sorted() {
            let present = waiting.map { $0?.instruction == barrier ? $0!.active : .zero }
            let isEveryone =
                present.reduce(0) { sum, mask in (0..<8).reduce(sum) { $0 + mask[$1].nonzeroBitCount } } == groups.count
                * grid.groupSize
            for (slot, group) in groups.enumerated() {
                let members = slot * grid.groupSize..<(slot + 1) * grid.groupSize
                let absent = isEveryone ? [] : members.filter { !present[$0 / Lanes.count].contains($0 % Lanes.count) }
                guard absent.count < members.count else { continue }
                races.passBarrier(slot)
                guard let example = absent.first else { continue }
                races.groups[slot].taint |= races.report.divergence(
                    at: barrier, reachedBy: members.count - absent.count,
                    without: group * grid.groupSize + example - members.lowerBound)
            }
        }
    }

    /// Those that are the same in every job. `start` counts within the job.
    private func setLocalInputs(of machine: LaneMachine, from start: Int) {
        let places = (0..<Lanes.count).map {
            (start + $0 % grid.lanes).quotientAndRemainder(dividingBy: grid.groupSize)
        }
        for (lane, place) in places.enumerated() {
            machine.memory?.slots[lane] = Int32(min(place.quotient, grid.groupsPerJob - 1))
        }
        for (port, slot) in machine.executable.inputs {
            func fill(_ value: (_ index: Int) -> UInt32) {
                for (lane, place) in places.enumerated() { machine.words(slot)[lane] = value(place.remainder) }
            }
            switch port.name {
            case "gl_LocalInvocationIndex": fill { UInt32($0) }
            case "gl_LocalInvocationID": fill { grid.localPositions[port.component][$0] }
            case "gl_NumWorkGroups": fill { _ in UInt32(grid.groups[port.component]) }
            default: break
            }
        }
    }

    private func setInputs(of machine: LaneMachine, to invocations: Range<Int>) {
        if let numbers = machine.memory?.invocations {
            for lane in 0..<invocations.count {
                numbers[lane] = UInt32(truncatingIfNeeded: invocations.lowerBound &+ lane &+ 1)
            }
        }
        for (port, slot) in machine.executable.inputs {
            let isGlobal = port.name == "gl_GlobalInvocationID"
            guard isGlobal || port.name == "gl_WorkGroupID" else { continue }
            let words = machine.words(slot)
            var lane = 0
            while lane < invocations.count {
                let (group, index) = (invocations.lowerBound + lane).quotientAndRemainder(dividingBy: grid.groupSize)
                let count = min(grid.groupSize - index, invocations.count - lane)
                let place = UInt32(Grid.position(of: group, in: grid.groups)[port.component])
                let corner = place * UInt32(grid.size[port.component])
                let destination = words + lane
                if isGlobal {
                    grid.localPositions[port.component].withUnsafeBufferPointer { local in
                        let local = local.baseAddress.unsafelyUnwrapped + index
                        for step in 0..<count { destination[step] = corner &+ local[step] }
                    }
                } else {
                    destination.update(repeating: place, count: count)
                }
                lane += count
            }
            if pairsLanes { (words + grid.lanes).update(from: words, count: grid.lanes) }
        }
    }
}

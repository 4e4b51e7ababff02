import LaneCode

/// Numbers a dispatch's invocations, group by group, and deals them into jobs.
struct Grid {
    let groups: SIMD3<Int>
    /// Of one group.
    let size: SIMD3<Int>
    let groupSize: Int
    /// Invocations in a batch.
    let lanes: Int
    let groupsPerJob: Int
    /// By axis, and index within a group.
    let localPositions: [[UInt32]]

    init(groups: SIMD3<Int>, of executable: Executable, pairsLanes: Bool) {
        self.groups = groups
        let size = executable.workGroupSize
        self.size = size
        groupSize = executable.invocationsPerGroup
        lanes = Lanes.count / (pairsLanes ? 2 : 1)
        groupsPerJob = executable.memoryUse?.mayWait == true ? 1 : max(1, lanes / groupSize)
        let positions = (0..<groupSize).map { Self.position(of: $0, in: size) }
        localPositions = (0..<3).map { axis in positions.map { UInt32($0[axis]) } }
    }

    var groupCount: Int { groups.x * groups.y * groups.z }
    var jobCount: Int { (groupCount + groupsPerJob - 1) / groupsPerJob }

    static func position(of index: Int, in size: SIMD3<Int>) -> SIMD3<Int> {
        SIMD3(index % size.x, index / size.x % size.y, index / (size.x * size.y))
    }

    /// From `gl_GlobalInvocationID`. Nil if the dispatch has none such.
    func number(of invocation: SIMD3<Int>) -> Int? {
        guard all(invocation .>= 0), all(invocation .< groups &* size) else { return nil }
        func index(_ position: SIMD3<Int>, in size: SIMD3<Int>) -> Int {
            (position.z * size.y + position.y) * size.x + position.x
        }
        return index(invocation / size, in: groups) * groupSize + index(invocation % size, in: size)
    }

    func id(of number: Int) -> SIMD3<Int> {
        Self.position(of: number / groupSize, in: groups) &* size &+ Self.position(of: number % groupSize, in: size)
    }

    func name(of number: Int) -> String { "invocation " + id(of: number).written }
}

extension SIMD3<Int> {
    /// As `--invocation` takes it.
    package var written: String { "\(x),\(y),\(z)" }
}

import Synchronization

/// The least and greatest value that each expression reads or writes, over all the invocations of a run.
package final class ValueSurvey: Sendable {
    /// Of one component. NaNs are not among them.
    package struct Extremes: Sendable {
        package var least = Double.infinity
        package var greatest = -Double.infinity
        package var hasNaN = false

        var isEmpty: Bool { least > greatest && !hasNaN }

        @inline(__always) mutating func include(_ value: Double) {
            if value < least { least = value }
            if value > greatest { greatest = value }
            if value.isNaN { hasNaN = true }
        }

        package func merged(with other: Self) -> Self {
            Self(
                least: min(least, other.least), greatest: max(greatest, other.greatest), hasNaN: hasNaN || other.hasNaN)
        }
    }

    private let shared = Mutex<[ValueSite: [Extremes]]>([:])

    package init() {}

    package var extremes: [ValueSite: [Extremes]] { shared.withLock { $0 } }

    /// `found` has an entry for each instruction.
    func add(_ found: [Extremes], of executable: Executable) {
        shared.withLock { all in
            for (x, extremes) in zip(executable.code.instructions, found) where !extremes.isEmpty {
                guard case .value(let site, let indices, _) = executable.debugInfo?.notes[x.note].event else {
                    continue
                }
                var components = all[site] ?? Array(repeating: Extremes(), count: site.type.components)
                components[x.noteComponent - indices] = components[x.noteComponent - indices].merged(with: extremes)
                all[site] = components
            }
        }
    }
}

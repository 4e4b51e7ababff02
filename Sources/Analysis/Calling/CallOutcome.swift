import Compare
import Diagnostics
import SceneModel

/// What a `CallCheck` has found.
package struct CallOutcome: Sendable {
    /// One number of one call.
    package struct Example: Sendable {
        package let arguments: [Double]
        /// In the table, if there is one.
        package let line: Int?
        package let column: Columns.Column
        package let actual: Double
        package let expected: Double
        package let deviation: Deviation
    }

    /// One device.
    package struct Side: Sendable {
        package var renderer = Renderer(name: "", isSoftware: true)
        /// Of the first call.
        package var results: [Double] = []
        /// These are nil while there has been no error.
        package var greatestAbsolute: Example?
        package var greatestInUlps: Example?
        /// The calls with a number beyond the tolerance, and the number that is farthest beyond it.
        package var failures = 0
        package var worstFailure: Example?
        /// The calls that are defined in float32, and that float64 has no number for.
        var unmeasured = 0
        fileprivate var worstExcess = 1.0
    }

    package let function: CalledFunction
    package let isAgainstFloat64: Bool
    /// Nil if errors were only measured.
    package internal(set) var tolerance: Tolerance?
    package internal(set) var sides: [Side]
    package private(set) var calls = 0
    package internal(set) var undefinedCalls = 0
    /// The calls of which no number was compared.
    package private(set) var callsSetAside = 0
    /// Of the first call.
    package private(set) var arguments: [Double] = []
    package private(set) var baseline: [Double] = []
    package private(set) var findings: [CallFinding] = []
    /// The findings that comments accept.
    package private(set) var allowed: [CallFinding] = []
    private(set) var checkedColumns: [Bool] = []
    /// The table that the calls came from.
    package var table: String?
    package var notes: [String] = []

    init(_ function: CalledFunction, sides: Int, isAgainstFloat64: Bool) {
        self.function = function
        self.isAgainstFloat64 = isAgainstFloat64
        self.sides = Array(repeating: Side(), count: sides)
    }

    /// Nil if errors were only measured, and nothing is undefined.
    package var verdict: Verdict? {
        if sides.contains(where: { $0.failures > 0 }) { return .mismatch }
        if findings.contains(where: { $0.finding.verdict == .undefined }) { return .undefined }
        return tolerance == nil ? nil : .ok
    }

    /// Whether a check or a sweep was asked for, and has not held. One that has compared nothing has not.
    package var hasFailed: Bool { verdict == .mismatch || ((tolerance != nil || calls > 1) && callsSetAside == calls) }

    /// Of all sides, with the one that has it.
    package var worstFailure: (side: Side, example: Example)? {
        sides.max { $0.worstExcess < $1.worstExcess }.flatMap { side in side.worstFailure.map { (side, $0) } }
    }

    mutating func add(_ found: [CallFinding]) {
        findings += found.filter { !$0.finding.isAllowed }
        allowed += found.filter(\.finding.isAllowed)
    }

    mutating func add(_ batch: CallCheck.Batch) {
        if calls == 0 {
            arguments = batch.calls[arguments: 0]
            baseline = batch.baseline.row(0, of: batch.calls.count)
            checkedColumns = batch.checkedColumns
            for side in sides.indices { sides[side].results = batch.results[side].row(0, of: batch.calls.count) }
        }
        calls += batch.calls.count
        callsSetAside += (0..<batch.calls.count).count(where: batch.setsAside(wholeCall:))
        for side in sides.indices { sides[side] = measuring(batch.results[side], of: batch, on: sides[side]) }
    }

    private func measuring(_ results: [Double], of batch: CallCheck.Batch, on before: Side) -> Side {
        var side: Side = before
        let columns: [Columns.Column] = function.columns.outputs
        let scalars: [ValueType.Scalar] = columns.map(\.scalar)
        let checked: [Int] = columns.indices.filter { batch.checkedColumns[$0] }
        var greatestAbsolute: Double = side.greatestAbsolute?.deviation.absolute ?? 0
        var greatestInUlps: Double = side.greatestInUlps?.deviation.ulps ?? 0
        var worstAbsolute: Double = side.worstFailure?.deviation.absolute ?? 0
        for call in 0..<batch.calls.count {
            var fails = false
            var isUnmeasured = false
            for column in checked {
                let actual: Double = results[call * scalars.count + column]
                let expected: Double = batch.baseline[call * scalars.count + column]
                if actual == expected || batch.setsAside(call: call, baseline: expected) { continue }
                if isAgainstFloat64, expected.isNaN, !actual.isNaN {
                    isUnmeasured = true
                    continue
                }
                let deviation = Deviation.between(actual, and: expected, of: scalars[column])
                func example() -> Example {
                    Example(
                        arguments: batch.calls[arguments: call],
                        line: batch.calls.lines.isEmpty ? nil : batch.calls.lines[call],
                        column: columns[column], actual: actual, expected: expected, deviation: deviation)
                }
                if deviation.absolute > greatestAbsolute {
                    greatestAbsolute = deviation.absolute
                    side.greatestAbsolute = example()
                }
                if deviation.ulps > greatestInUlps {
                    greatestInUlps = deviation.ulps
                    side.greatestInUlps = example()
                }
                guard let excess = tolerance?.excess(of: deviation, in: scalars[column]), !(excess <= 1) else {
                    continue
                }
                // No result could be nearer, and a table's shortest text for a float is seldom that very number.
                if scalars[column].rounded(expected) == actual { continue }
                fails = true
                guard (excess, deviation.absolute) > (side.worstExcess, worstAbsolute) else { continue }
                side.worstExcess = excess
                worstAbsolute = deviation.absolute
                side.worstFailure = example()
            }
            if fails { side.failures += 1 }
            if isUnmeasured { side.unmeasured += 1 }
        }
        return side
    }
}

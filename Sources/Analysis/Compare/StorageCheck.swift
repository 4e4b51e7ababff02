import JSON

/// How the elements of one buffer or image came out, over all the runs of a pass that were judged.
package struct StorageCheck: Sendable {
    package let pass: String
    package let name: String
    package var total = 0
    package var sensitive = 0
    package var undefined = 0
    /// Those that differ as the order of atomic functions allows.
    package var reordered = 0
    package var mismatches = 0
    /// The first mismatch, such as `cells[12]`.
    package var firstMismatch: String?
    /// What is undefined counts only if it reaches the frame.
    package var verdict = Verdict.ok

    package var isAllOK: Bool { ok == total }
    private var ok: Int { total - sensitive - undefined - reordered - mismatches }

    mutating func add(_ other: StorageCheck) {
        total += other.total
        sensitive += other.sensitive
        undefined += other.undefined
        reordered += other.reordered
        mismatches += other.mismatches
        firstMismatch = firstMismatch ?? other.firstMismatch
        verdict = max(verdict, other.verdict)
    }

    package var summary: String {
        let parts = [
            (ok, "ok"), (sensitive, "sensitive"), (undefined, "undefined"),
            (reordered, "set aside, since atomics may order them otherwise"),
            (mismatches, "mismatch, first \(firstMismatch ?? "")"),
        ]
        return "'\(name)' after pass '\(pass)': "
            + parts.filter { $0.0 > 0 }.map { "\($0) \($1)" }.joined(separator: ", ")
    }
}

extension StorageCheck: JSONConvertible {
    package var json: JSON {
        [
            "pass": pass, "name": name, "verdict": verdict.name, "total": total, "ok": ok, "sensitive": sensitive,
            "undefined": undefined,
            "reordered": reordered, "mismatch": mismatches, "first_mismatch": firstMismatch,
        ]
    }
}

import Causes
import Compare
import Diagnostics
import GLSLVersions
import SceneLoading

/// A fix of something that a grammar forbids holds if the scene still loads, less is forbidden, and the picture stays.
extension Fixer {
    private typealias Option = (violations: [Violation], fix: Fix)

    /// Code that is for another version of GLSL moves to the target's only if all of it can, or it would compile in neither.
    mutating func fixViolations() throws {
        let start = self
        let changesVersion = scene.imported.violations.contains { $0.code == .wrongVersion && $0.isRefused }
        try fixViolations(keepingVersion: false)
        guard changesVersion, let stuck = scene.imported.violations.first(where: \.isRefused) else { return }
        let cause: String = "\(stuck.place) keeps the file at its version: " + reason(for: Finding(stuck))
        self = start
        for violation in scene.imported.violations { leave(Finding(violation), because: [cause]) }
        try fixViolations(keepingVersion: true)
    }

    private mutating func fixViolations(keepingVersion: Bool) throws {
        var failed: Set<Diagnostic> = []
        func identity(_ violation: Violation) -> Diagnostic {
            Diagnostic(violation.code, violation.message, at: draft.originalPlace(of: violation.place))
        }
        while draft.version < Self.mostPatches {
            let open: [Violation] = sources.compactMap(\.written).flatMap(\.violations).filter {
                $0.remedy.map { !keepingVersion || $0.suitsEveryVersion } == true && !failed.contains(identity($0))
            }
            guard !open.isEmpty else { return }
            let options = disjoint(fixes(for: open))
            var best: Attempt?
            let search = try Search(options.map { subject, fixes in fixes.map { Option(subject, $0) } }) { picks in
                try Self.objection {
                    let attempt: Attempt = try attempt(Fix(joining: picks.map(\.fix)))
                    let weight: Int = attempt.scene.imported.violations.weight
                    let isProgress =
                        weight < scene.imported.violations.weight
                        && weight <= best?.scene.imported.violations.weight ?? .max
                    try require(no: isProgress ? nil : "the target refuses the edit too")
                    try requireKeptPicture(after: attempt)
                    best = attempt
                }
            }
            for (position, option) in options.enumerated() where search.picks[position] == nil {
                for violation in option.subject { leave(Finding(violation), because: search.objections[position]) }
                failed.formUnion(option.subject.map(identity))
            }
            var seen: Set<Diagnostic> = []
            let fixed: [Violation] = search.picked.flatMap(\.violations).filter { seen.insert($0.diagnostic).inserted }
            if let best { try accept(best, for: fixed.map(Finding.init), at: searched[0]) }
        }
    }

    /// A `const` that is dropped adds an initialiser that must move, and those all move together. So they wait.
    private func fixes(for violations: [Violation]) -> [(subject: [Violation], fixes: [Fix])] {
        let early: [Violation] = violations.filter { if case .initialiseInMain = $0.remedy { false } else { true } }
        guard !early.isEmpty else {
            return [(violations, Fix(initialisingInEntry: violations, in: context).map { [$0] } ?? [])]
        }
        return early.map { ([$0], $0.fix(in: context).map { [$0] } ?? []) }
    }
}

extension [Violation] {
    /// A `const` that is dropped may leave a global whose initialiser must move, which is a step forward all the same.
    fileprivate var weight: Int { reduce(0) { if case .dropConst = $1.remedy { $0 + 100 } else { $0 + 1 } } }
}

extension Violation.Remedy {
    fileprivate var suitsEveryVersion: Bool {
        switch self {
        case .respell, .declareOutput, .setVersion, .addPrecision, .addExtension, .remove: false
        default: true
        }
    }
}

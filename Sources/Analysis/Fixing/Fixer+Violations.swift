import Causes
import Compare
import Diagnostics
import GLSLVersions
import SceneLoading

/// A fix of something that a grammar forbids holds if the scene still loads, less is forbidden, and the picture stays.
extension Fixer {
    /// The picture is checked at no more than this size: these fixes change no meaning, unless a macro or a name misleads them.
    private static let checkedPixels = 160 * 90

    /// Code that is for another version of GLSL moves to the target's only if all of it can, or it would compile in neither.
    package mutating func fixViolations(at timeline: Timeline) throws {
        let start = self
        let changesVersion = scene.imported.violations.contains { $0.code == .wrongVersion && $0.isRefused }
        try fixViolations(at: timeline, keepingVersion: false)
        guard changesVersion, scene.imported.violations.contains(where: \.isRefused) else { return }
        self = start
        try fixViolations(at: timeline, keepingVersion: true)
    }

    private mutating func fixViolations(at timeline: Timeline, keepingVersion: Bool) throws {
        guard !scene.imported.violations.isEmpty else { return }
        let small = timeline.resized(toAtMost: Self.checkedPixels)
        let original = try scene.drawnByEngine(at: small).colours
        var tried: Set<Diagnostic> = []
        func identity(_ violation: Violation) -> Diagnostic {
            Diagnostic(violation.code, violation.message, at: draft.originalPlace(of: violation.place))
        }
        while changes.count < 10 * Self.mostChanges {
            let open = sources.compactMap(\.written).flatMap(\.violations).filter {
                $0.remedy.map { !keepingVersion || $0.suitsEveryVersion } == true && !tried.contains(identity($0))
            }
            guard let first = open.first else { return }
            let alike = open.filter { $0.remedy?.isMadeTogether(with: first.remedy) == true }
            let groups =
                first.code == .notConstant && !alike.isEmpty ? [alike] : [alike, [first]].filter { !$0.isEmpty }
            var isFixed = false
            for group in groups where !isFixed {
                guard let attempt = Fix(for: group, in: context).flatMap({ attempt($0) }),
                    attempt.scene.imported.violations.weight < scene.imported.violations.weight,
                    let after = try trying({ try attempt.scene.drawnByEngine(at: small) })
                else { continue }
                let changed = changedPixels(from: original, to: after.colours).count
                guard changed <= FixPolicy.respelling.of(original.count) else { continue }
                var seen: Set<Diagnostic> = []
                accept(
                    attempt, for: group.filter { seen.insert($0.diagnostic).inserted }.map(Finding.init),
                    changedPixels: changed)
                isFixed = true
            }
            if !isFixed { tried.formUnion((groups.last ?? []).map(identity)) }
        }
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

    fileprivate func isMadeTogether(with other: Self?) -> Bool {
        switch (self, other) {
        case (.convert, .convert), (.respell, .respell), (.initialiseInMain, .initialiseInMain): true
        default: false
        }
    }
}

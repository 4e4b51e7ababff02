import Causes
import Diagnostics
import Dialects
import Platform
import SceneLoading

/// Edits are made to respect text that did not run. As a second check, what can be made to run is loaded and drawn: the
/// scene with each macro that it asks about, and the scenes that share a file with it.
extension Fixer {
    /// Each costs a compile and a draw at every try that gets so far.
    private static let mostMacros = 4, mostDrawnNeighbours = 8

    /// Another way to load some of the same text.
    struct Variant {
        let name: String
        let scene: Scene
        /// Nil if it is only loaded.
        let drawn: (check: PictureCheck, probe: Timeline)?
        let isNeighbour: Bool
    }

    mutating func objection(fromVariantsOf attempt: Attempt, at timeline: Timeline) throws -> String? {
        let isShared = attempt.patch.byFile.contains { neighbours.outsiders.sharedFiles.contains($0.file.name) }
        let variants: [Variant] = self.variants ?? loadVariants(like: timeline)
        self.variants = variants
        for variant in variants where isShared || !variant.isNeighbour {
            try willDraw()
            guard let edited = try? attempt.draft.load(variant.scene.request, isLenient: true).asWritten,
                attempt.kind == .spelling && !variant.isNeighbour || edited.refusals <= variant.scene.refusals
            else { return "after an edit, \(variant.name) would not compile" }
            guard attempt.kind.isSafe, let (check, probe) = variant.drawn else { continue }
            // A variant that cannot be drawn at all says nothing about the edit.
            guard (try? check.objection(to: edited, edited: attempt.kind, at: [probe])) == nil else {
                return PictureCheck.changesPicture + variant.name
            }
        }
        return nil
    }

    private mutating func loadVariants(like timeline: Timeline) -> [Variant] {
        func variant(_ name: String, _ request: SceneRequest, isDrawn: Bool, isNeighbour: Bool) -> Variant? {
            guard let loaded = try? draft.load(request, isLenient: true).asWritten else { return nil }
            let probe: Timeline? = isDrawn ? try? Probes.glance(at: loaded, like: timeline) : nil
            let check = PictureCheck(loaded, keeping: kept, criteria: criteria)
            return Variant(name: name, scene: loaded, drawn: probe.map { (check, $0) }, isNeighbour: isNeighbour)
        }
        let macros: [String] = context.switchableMacros.filter { scene.request.options.defines[$0] == nil }
        let withMacros: [Variant] = macros.prefix(Self.mostMacros).compactMap { macro in
            var request: SceneRequest = scene.request
            request.options.defines[macro] = "1"
            return variant("the scene with -D \(macro)", request, isDrawn: true, isNeighbour: false)
        }
        return withMacros
            + neighbours.paths.enumerated().compactMap { index, path in
                var request: SceneRequest = scene.request
                request.name = path
                request.preset = nil
                return variant(
                    Path.name(of: path), request, isDrawn: index < Self.mostDrawnNeighbours, isNeighbour: true)
            }
    }
}

extension Scene {
    fileprivate var refusals: Int { imported.violations.count(where: \.isRefused) }
}

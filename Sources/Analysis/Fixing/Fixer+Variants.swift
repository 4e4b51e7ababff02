import Causes
import Diagnostics
import Dialects
import Platform
import SceneLoading
import SceneModel

/// Edits are made to respect text that did not run. As a second check, what can be made to run is loaded and drawn: the
/// scene with other values and with each macro that it asks about, and the scenes that share a file with it.
extension Fixer {
    /// Each costs a compile and a draw at every try that gets so far.
    private static let mostMacros = 4, mostDrawnNeighbours = 8
    private static let sharesOfRanges: [Double] = [0.15, 0.85]

    /// Another way to load some of the same text.
    struct Variant {
        let name: String
        let scene: Scene
        /// Nil if it is only loaded.
        let drawn: (check: PictureCheck, probe: Timeline)?
        let isNeighbour: Bool
        /// Values in place of the scene's own.
        var parameters: [String: [Double]] = [:]
    }

    mutating func objection(fromVariantsOf attempt: Attempt, at timeline: Timeline) throws -> String? {
        let isShared = attempt.patch.byFile.contains { neighbours.outsiders.sharedFiles.contains($0.file.name) }
        let variants: [Variant] = self.variants ?? loadVariants(like: timeline)
        self.variants = variants
        for variant in variants where isShared || !variant.isNeighbour {
            try willDraw()
            guard var edited = try? attempt.draft.load(variant.scene.request, isLenient: true).asWritten,
                attempt.kind == .spelling && !variant.isNeighbour || edited.refusals <= variant.scene.refusals
            else { return "after an edit, \(variant.name) would not compile" }
            edited.parameters.merge(variant.parameters) { $1 }
            guard attempt.kind.isSafe, let (check, probe) = variant.drawn else { continue }
            // A variant that cannot be drawn at all says nothing about the edit.
            guard (try? check.objection(to: edited, edited: attempt.kind, at: [probe])) == nil else {
                return PictureCheck.changesPicture + variant.name
            }
        }
        return nil
    }

    /// The scene with every parameter low in its range, and with every one high.
    private func withOtherValues(like timeline: Timeline) -> [Variant] {
        let free: [Parameter] = scene.graph.parameters.filter { $0.range != nil && !$0.isMomentary && !$0.isHidden }
        guard !free.isEmpty, !scene.graph.hasState else { return [] }
        return Self.sharesOfRanges.compactMap { share in
            var values: [String: [Double]] = [:]
            for parameter in free {
                guard let range = parameter.range else { continue }
                let value: Double = range.lowerBound + share * (range.upperBound - range.lowerBound)
                values[parameter.name] = parameter.clamped(parameter.defaultValue.map { _ in value })
            }
            var other: Scene = scene
            other.parameters.merge(values) { $1 }
            guard let probe = try? Probes.glance(at: other, like: timeline) else { return nil }
            let check = PictureCheck(other, keeping: kept, criteria: criteria)
            return Variant(
                name: "the scene with other values of its parameters", scene: other, drawn: (check, probe),
                isNeighbour: false,
                parameters: other.parameters)
        }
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
        return withOtherValues(like: timeline) + withMacros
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

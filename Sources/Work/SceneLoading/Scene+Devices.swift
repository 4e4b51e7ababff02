import Diagnostics
import References
import SceneModel

extension Scene {
    /// Whether the reference stands in for the engine, which runs no compute pass.
    package var needsReference: Bool { imported.reference != nil && graph.passes.contains { $0.drawing == nil } }

    package var cpuDevice: Device { needsReference ? .reference : .cpu }

    package static let referenceNote =
        "the CPU engine cannot run compute passes, so the scene's Swift reference stood in for it"

    package func reference(for frame: FrameInput) throws -> any Reference {
        try ReferencePlayer(self).reference(for: frame)
    }

    /// Says so if the shaders are no longer those that the reference was written for.
    package var staleReferenceWarning: Diagnostic? {
        func code(_ scene: Scene) -> [[Substring]] {
            scene.graph.passes.flatMap(\.program.shaders).map { $0.source.text.split(whereSeparator: \.isWhitespace) }
        }
        guard let name = imported.reference, name != request.name, Self.builtInNames.contains(name),
            let original = try? Scene(name), code(original) != code(self)
        else { return nil }
        return Diagnostic(
            .referenceStale,
            "the shader has been edited since it was copied; the reference still draws the original '\(name)'",
            at: SourcePlace(request.name), severity: .warning)
    }
}

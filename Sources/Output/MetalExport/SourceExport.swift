// Writes a scene as Metal, or as a Swift package for SwiftUI. The GLSL is rewritten, compiled again, and translated by
// SPIRV-Cross. This target knows no dialect and no back end.
import Diagnostics
import SceneLoading

/// The files of an export, before they are written.
package struct SourceExport {
    /// By path within the folder.
    package private(set) var files: [String: [UInt8]] = [:]
    /// One for each way in which the export draws something else than the scene does.
    package internal(set) var warnings: [Diagnostic] = []

    /// Metal functions for every pass, with a manifest of what to bind.
    package static func metal(_ scene: Scene) throws -> SourceExport {
        try of(scene) { try MetalFolder(scene).export() }
    }

    /// A Swift package with a view, a modifier or both.
    package static func swiftUI(_ scene: Scene) throws -> SourceExport {
        try of(scene) { try SwiftUIPackage(scene).export() }
    }

    private static func of(_ scene: Scene, _ make: () throws -> SourceExport) throws -> SourceExport {
        var export = try placing(at: SourcePlace(scene.imported.file), make)
        if scene.imported.hasSoundPass {
            let message = "the sound pass is not exported; `record -o FILE.wav` writes its sound for an app to play"
            export.warnings.append(ExportedScene(scene).warning(message, at: nil))
        }
        return export
    }

    mutating func add(_ path: String, text: String) { files[path] = Array((text + "\n").utf8) }

    mutating func add(_ path: String, bytes: [UInt8]) { files[path] = bytes }
}

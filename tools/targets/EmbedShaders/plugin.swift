import Foundation
import PackagePlugin

/// Turns the files in a target's folders into Swift source, so that the binary needs no files beside it.
@main
struct EmbedShaders: BuildToolPlugin {
    func createBuildCommands(context: PluginContext, target: any Target) throws -> [Command] {
        let root = target.directoryURL
        let files = try FileManager.default.subpathsOfDirectory(atPath: root.path)
            .filter { $0.contains("/") && !URL(fileURLWithPath: $0).lastPathComponent.hasPrefix(".") }
            .filter { !root.appending(path: $0).pathExtension.isEmpty }.sorted()
        let output = context.pluginWorkDirectoryURL.appending(path: "EmbeddedFiles.swift")
        return [
            .buildCommand(
                displayName: "Embedding the files of \(target.name)", executable: try context.tool(named: "embed").url,
                arguments: [output.path, root.path] + files, inputFiles: files.map { root.appending(path: $0) },
                outputFiles: [output])
        ]
    }
}

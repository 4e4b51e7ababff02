import Foundation
import PackagePlugin

/// Compiles the library that `attach` preloads, and turns it and the page's script into Swift source.
///
/// It is no product of the package, because it must link nothing of Swift's, and be there whichever product is built.
@main
struct EmbedShims: BuildToolPlugin {
    func createBuildCommands(context: PluginContext, target: any Target) throws -> [Command] {
        let (root, work) = (target.directoryURL, context.pluginWorkDirectoryURL)
        let files = try FileManager.default.subpathsOfDirectory(atPath: root.path).filter { $0.contains("/") }.sorted()
        let output = work.appending(path: "EmbeddedFiles.swift")
        // One command does both, since the package would take the output of a first one for a resource.
        let script = """
            set -e
            "$1" -shared -fPIC -O2 -s -fvisibility=hidden -Wall -Werror -Wl,-Bsymbolic "$3"/preload/*.c -o "$4/libtwinshade-attach.so"
            cp -r "$3/page" "$4"
            cd "$3"
            "$2" "$5" "$4" libtwinshade-attach.so page/*.js
            """
        let tools = try ["clang", "embed"].map { try context.tool(named: $0).url }
        return [
            .buildCommand(
                displayName: "Building the shims", executable: URL(filePath: "/bin/sh"),
                arguments: ["-c", script, "sh"] + (tools + [root, work, output]).map(\.path),
                environment: ["PATH": ProcessInfo.processInfo.environment["PATH"] ?? "/usr/bin:/bin"],
                inputFiles: files.map { root.appending(path: $0) } + [tools[1]], outputFiles: [output])
        ]
    }
}

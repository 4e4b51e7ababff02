import Diagnostics
import JSON
import Media
import Platform
import TwinshadeKit

private let output = Option("output", short: "-o", "FILE", help: "the PNG file to write")

extension Subcommand {
    static let render = Subcommand(
        name: "render", operands: "SCENE", summary: "Draw one frame to a file",
        options: [output] + Option.moment + Option.scene + [.dump, .backend, .precision, .json],
        examples: ["julia -o julia.png --set c=-0.4,0.6", "waves.frag -o waves.png --size 1080p --time 2.5"]
    ) { arguments in
        let path = try pngPath(arguments.required(output))
        let timeline = try arguments.timeline()
        let scene = try arguments.scene()
        let (picture, renderer) = try scene.render(timeline, on: arguments.device(for: scene))
        try arguments.dump(scene, at: timeline, on: arguments.device(for: scene))
        try Files.write(picture.png(), to: path)
        arguments.print(
            "wrote \(path): \(timeline.size), drawn by \(renderer)",
            json: [
                "output": path, "width": timeline.size.width, "height": timeline.size.height, "time": timeline.start,
                "renderer": renderer.name, "software": renderer.isSoftware,
            ])
        return .success
    }
}

/// Refuses a name that promises another format.
func pngPath(_ path: String) throws -> String {
    guard Path.fileExtension(of: path) == "png" || path.hasPrefix("/dev/") else {
        throw Diagnostic("bad-output", "'\(path)' must end in .png, the format that Twinshade writes")
    }
    return path
}

import Diagnostics
import JSON
import Platform
import WebExport

private let format = Option("to", "FORMAT", help: "web")
private let output = Option("output", short: "-o", "PATH", help: "the folder to write")

extension Subcommand {
    static let export = Subcommand(
        name: "export", operands: "SCENE", summary: "Write a scene as a web page",
        options: [format, output, .exact] + Option.scene + [.json], examples: ["julia --to web -o julia.html"]
    ) { arguments in
        let path = try arguments.required(output)
        try Files.write(Array(try WebPage(arguments.scene()).html.utf8), to: path)
        return .success
    }
}

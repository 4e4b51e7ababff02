import Diagnostics
import JSON
import MetalExport

private enum Format: String, CaseIterable { case metal, swiftui }

private let format = Option("to", "FORMAT", help: Format.allCases.map(\.rawValue).joined(separator: " or "))
private let output = Option("output", short: "-o", "PATH", help: "the folder to write")

extension Subcommand {
    static let export = Subcommand(
        name: "export", operands: "SCENE", summary: "Write a scene as Metal, or as a Swift package for SwiftUI",
        details: "Values given with --set or --preset become the defaults.",
        options: [format, output] + Option.scene + [.json],
        examples: ["julia --to swiftui -o JuliaShader --set c=-0.4,0.6", "genie --to metal -o genie-metal"]
    ) { arguments in
        _ = try arguments.required(format)
        let chosen: Format = try arguments.choice(format)!
        let path = try arguments.required(output)
        let scene = try arguments.scene()
        let export: SourceExport =
            switch chosen {
            case .metal: try .metal(scene)
            case .swiftui: try .swiftUI(scene)
            }
        try export.write(to: path, sparing: scene.inputPaths)
        export.warnings.forEach(Console.report)
        let names = export.files.keys.sorted()
        arguments.print(
            "wrote \(names.joined(separator: ", ")) in \(path)",
            json: ["output": path, "to": chosen.rawValue, "files": names, "warnings": scene.warnings + export.warnings])
        return .success
    }
}

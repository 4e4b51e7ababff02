import Diagnostics
import Dialects
import JSON
import Models
import Pixels
import Platform
import SceneLoading
import SceneModel

/// How an editor wants its scenes loaded, and which frame it is asking about. docs/editors.md lists the keys.
package struct EditorSettings: Sendable {
    package var targets = [Target.desktop]
    package var size: PixelSize
    package var time = 0.0
    /// From the top left. Nil for the centre.
    package var pixel: SIMD2<Int>?
    /// Whether to run scenes at all.
    package var analyses = true
    private var template = SceneRequest("")

    package init(size: PixelSize) { self.size = size }

    /// Keys that are absent keep their values, and those that it does not know are the editor's own. Relative paths
    /// start from `folder`.
    package func merging(_ json: JSON, from folder: String = "") throws -> EditorSettings {
        func path(_ json: JSON) throws -> String { Path.join(folder, try json.asString()) }
        var new = self
        if let names = json["targets"] ?? json["target"] {
            new.targets =
                try names.string == "all"
                ? Target.allCases : names.asList().map { try $0.asCase(.unknownChoice) }.uniqued
            if new.targets.isEmpty { new.targets = [.desktop] }
        }
        new.size = try json["size"].map { try PixelSize(written: $0.asString()).checked(as: "the size") } ?? size
        new.time = try json.number("time", in: -1e9...1e9, default: time)
        new.pixel = try json["pixel"].map { try SIMD2($0.asWholeNumbers(2...2, like: "[x, y]")) } ?? pixel
        new.analyses = try json["analyse"]?.asBool() ?? analyses
        new.template.preset = try json["preset"]?.asString() ?? template.preset
        new.template.gpuArithmetic =
            try json["as"].map { try Arithmetic(ofGPU: $0.asString()) } ?? template.gpuArithmetic
        var options = template.options
        options.settings = try json["set"]?.asMembers().map { ($0, $1.written) } ?? options.settings
        options.inputs =
            try json["input"]?.asMembers().map { ($0, Self.input(try $1.asString(), from: folder)) } ?? options.inputs
        options.defines = try json["defines"].map(ImportOptions.defines) ?? options.defines
        options.includeFolders =
            try json["include"].map { try ($0.array ?? [$0]).map(path) } ?? options.includeFolders
        options.model =
            try json["model"].map { try Model.isFile($0.asString()) ? path($0) : $0.asString() } ?? options.model
        options.dialect = try json["dialect"]?.asCase(.unknownChoice) ?? options.dialect
        new.template.options = options
        return new
    }

    private static func input(_ written: String, from folder: String) -> String {
        switch Input.Source(written: written) {
        case .file(let path): Path.join(folder, path)
        case .scene(let name) where !SceneNames.builtInNames.contains(name):
            Input.Source.scene(Path.join(folder, name)).description
        default: written
        }
    }

    package func request(for name: String, on target: Target? = nil) -> SceneRequest {
        var request = template
        request.name = name
        request.options.target = target ?? targets[0]
        return request
    }
}

extension JSON {
    package func asWholeNumbers(_ counts: ClosedRange<Int>, like example: String) throws -> [Int] {
        guard let numbers = try? asArray().map({ try $0.asInt() }), counts.contains(numbers.count),
            numbers.allSatisfy({ $0.magnitude < 1 << 31 })
        else {
            throw mistake("expected \(example), in whole numbers")
        }
        return numbers
    }
}

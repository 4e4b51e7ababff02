import Diagnostics
import JSON
import Platform
import SceneModel

/// Reads scene.json. docs/scene-files.md describes the format.
package struct SceneFile {
    package static let name = "scene.json"
    package static let version = 1

    let importer: Importer

    init(_ importer: Importer) { self.importer = importer }

    func read(_ root: JSON) throws {
        let version = try root.required("version")
        guard try version.asInt() == Self.version else {
            throw Diagnostic(
                "unknown-version",
                "this is format version \(version.text()); this Twinshade reads version \(Self.version)",
                at: version.place)
        }
        importer.summary = try root["summary"]?.asString()
        importer.reference = try root["reference"]?.asString()
        if let shader = root["shader"] {
            try root.allow(keys: ["version", "summary", "reference", "shader"])
            return try importer.open(text(named: shader))
        }
        try root.allow(keys: [
            "version", "summary", "reference", "shader", "parameters", "inputs", "images", "buffers", "step_rate",
            "passes", "gestures",
        ])
        importer.dialect = "scene"
        importer.graph.parameters = try members(root["parameters"]).map(parameter)
        importer.graph.inputs = try members(root["inputs"]).map(input)
        for (name, json) in try members(root["images"]) { importer.graph.images.append(try image(name, json)) }
        for (name, json) in try members(root["buffers"]) {
            try json.allow(keys: ["bytes"])
            importer.graph.buffers.append(BufferResource(name, bytes: try expression(json.required("bytes"))))
        }
        if let rate = root["step_rate"] {
            guard try (0.001...100_000).contains(rate.asNumber()) else {
                throw rate.mistake("the step rate must be from 0.001 to 100000")
            }
            importer.graph.stepRate = rate.number
        }
        for json in try root.required("passes").asArray() { try placing(at: json.place) { try addPass(json) } }
        importer.graph.gestures = try root["gestures"]?.asArray().map(gesture) ?? []
    }

    func members(_ json: JSON?) throws -> [(key: String, value: JSON)] { try json?.asMembers() ?? [] }

    func path(named json: JSON) throws -> String {
        importer.files.resolve(try json.asString(), from: json.place?.file ?? "")
    }

    func text(named json: JSON) throws -> SourceText {
        let path = try path(named: json)
        guard importer.files.exists(path) else {
            throw Diagnostic("missing-file", "cannot find \(path)", at: json.place)
        }
        return try importer.files.text(path)
    }

    func expression(_ json: JSON) throws -> Expression {
        if let number = json.number ?? json.bool.map({ $0 ? 1 : 0 }) { return .number(number) }
        return try placing(at: json.place) {
            try Expression(parsing: json.asString(), names: importer.graph.expressionNames)
        }
    }

    /// A list of expressions, or a single one.
    func expressions(_ json: JSON) throws -> [Expression] { try (json.array ?? [json]).map(expression) }

    private func parameter(_ name: String, _ json: JSON) throws -> Parameter {
        try json.allow(keys: ["type", "default", "range", "choices", "summary"])
        let choices = try json["choices"]?.asArray().map { try $0.asString() } ?? []
        let typeName = choices.isEmpty ? try json.required("type").asString() : "int"
        guard let type = ValueType(glsl: typeName) else {
            throw Diagnostic.unknown(
                "type", typeName, among: ["float", "int", "uint", "bool", "vec2", "vec3", "vec4", "mat4"],
                at: json.place)
        }
        var parameter = Parameter(name, type: type)
        parameter.choices = choices.enumerated().map { ($1, Double($0)) }
        parameter.summary = try json["summary"]?.asString()
        if let range = json["range"] {
            let ends = try range.asArray().map { try $0.asNumber() }
            guard ends.count == 2, ends[0] <= ends[1] else { throw range.mistake("a range is [least, greatest]") }
            parameter.range = ends[0]...ends[1]
        }
        if let value = json["default"] {
            parameter.defaultValue = try placing(at: value.place) { try parameter.parse(value.string ?? value.text()) }
        }
        parameter.defaultValue = parameter.clamped(parameter.defaultValue)
        return parameter
    }

    private func input(_ name: String, _ json: JSON) throws -> Input {
        try json.allow(keys: ["file", "shape", "upright", "srgb"])
        var input = Input(name, source: try json["file"].map { .file(try path(named: $0)) } ?? .blank, at: json.place)
        input.shape = try json["shape"]?.asCase("shape") ?? .flat
        input.isUpright = try json["upright"]?.asBool() ?? (input.shape == .flat)
        input.decodesSRGB = try json["srgb"]?.asBool() ?? false
        return input
    }

    private func image(_ name: String, _ json: JSON) throws -> ImageResource {
        try json.allow(keys: ["format", "shape", "size", "kept"])
        var image = ImageResource(name, format: try json["format"]?.asCase("format") ?? .rgba8)
        if image.format == .srgba8 { throw json.mistake("passes cannot draw into srgba8; use rgba16f") }
        image.shape = try json["shape"]?.asCase("shape") ?? .flat
        image.isKept = try json["kept"]?.asBool() ?? false
        if let size = json["size"] {
            let sides = try expressions(size)
            guard (1...2).contains(sides.count) else { throw size.mistake("a size is [width, height]") }
            (image.width, image.height) = (sides[0], sides[sides.count - 1])
        }
        return image
    }

    private func gesture(_ json: JSON) throws -> Gesture {
        let kind = try json.required("kind").asString()
        try json.allow(keys: kind == "pan-zoom" ? ["kind", "zoom", "offset"] : ["kind", "parameter"])
        switch kind {
        case "pan-zoom":
            return .panZoom(zoom: try json.required("zoom").asString(), offset: try json.required("offset").asString())
        case "right-drag": return .rightDrag(try json.required("parameter").asString())
        case "click-edge": return .clickEdge(try json.required("parameter").asString())
        default:
            throw Diagnostic.unknown("gesture", kind, among: ["pan-zoom", "right-drag", "click-edge"], at: json.place)
        }
    }
}

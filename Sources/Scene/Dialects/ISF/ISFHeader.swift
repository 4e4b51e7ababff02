import Diagnostics
import JSON
import Pixels
import Platform
import SceneModel

/// The JSON in the first block comment of an ISF file, version 1 or 2. Keys are matched in any letter case.
struct ISFHeader {
    private let root: JSON
    private let file: String

    static func isPresent(in source: SourceFile) -> Bool {
        guard let (text, _) = comment(in: source) else { return false }
        return ["ISFVSN", "INPUTS", "PASSES", "IMPORTED", "DESCRIPTION", "CATEGORIES", "CREDIT"].contains {
            text.contains("\"\($0)\"")
        }
    }

    private static func comment(in source: SourceFile) -> (text: String, line: Int)? {
        // A licence may come first, in a comment of its own.
        let comments = source.allComments.lazy.filter(\.isBlock).prefix(3)
        let header = comments.first { $0.text.first { !$0.isWhitespace } == "{" }
        return header.map { ($0.text.withUnixLineEndings, $0.span.line) }
    }

    init(_ source: SourceFile) throws {
        guard let (text, line) = Self.comment(in: source) else {
            throw Diagnostic(
                .badJSON, "an ISF file starts with a JSON object in a /* */ comment", at: SourcePlace(source.name))
        }
        (root, file) = (try JSON(parsing: text, at: SourcePlace(source.name, line: line)), source.name)
    }

    var summary: String? { root[loosely: "DESCRIPTION"]?.string.flatMap { $0.isEmpty ? nil : $0 } }

    /// Adds parameters and inputs to the graph.
    func declareInputs(in importer: Importer) throws {
        for json in try root[loosely: "INPUTS"]?.asArray() ?? [] {
            let (name, kind) = (try json.requiredText("NAME"), try json.requiredText("TYPE"))
            guard importer.graph.parameter(name) == nil, importer.graph.input(name) == nil else { continue }
            var input = Input(name, source: .standIn(.photo(variant: importer.graph.inputs.count)), at: json.place)
            let width = Int(min(max(json[loosely: "MAX"]?.numbers.first ?? 512, 1), 2048))
            switch kind.lowercased() {
            case "image": break
            case "cube": (input.source, input.shape, input.isUpright) = (.standIn(.sky), .cube, false)
            case "audio": (input.source, input.soundLayout) = (.standIn(.music), .wave(width: width))
            case "audiofft": (input.source, input.soundLayout) = (.standIn(.music), .spectrum(width: width))
            default:
                importer.graph.parameters.append(try parameter(name, kind: kind, json))
                continue
            }
            importer.graph.inputs.append(input)
        }
        for (name, json) in try Self.named(root[loosely: "IMPORTED"]) {
            let paths = try (json[loosely: "PATH"] ?? json).asList().map {
                importer.files.resolve(try $0.asString(), from: file)
            }
            guard paths.count == 1 || paths.count == 6 else {
                throw json.mistake("PATH is one file, or six for a cube")
            }
            var input = Input(
                name, source: paths.count == 6 ? .faces(paths) : .file(paths[0]),
                shape: paths.count == 6 ? .cube : .flat, at: json.place)
            input.isUpright = paths.count == 1
            importer.graph.inputs.append(input)
        }
    }

    private func parameter(_ name: String, kind: String, _ json: JSON) throws -> Parameter {
        let types = [
            "bool": "bool", "event": "bool", "long": "int", "int": "int", "float": "float", "point2d": "vec2",
            "color": "vec4", "floatrange": "vec2",
        ]
        guard let type = types[kind.lowercased()].flatMap(ValueType.init(glsl:)) else {
            throw Diagnostic.unknown(
                .unknownInputType, kind,
                among: ["bool", "event", "long", "float", "point2D", "color", "image", "audio", "audioFFT"],
                at: json.place)
        }
        func numbers(_ key: String) -> [Double] { json[loosely: key]?.numbers ?? [] }
        var parameter = Parameter(name, type: type)
        parameter.summary = json[loosely: "LABEL"]?.string
        parameter.isMomentary = kind.lowercased() == "event"
        if type.scalar != .bool, let least = numbers("MIN").min(), let greatest = numbers("MAX").max(), least < greatest
        {
            parameter.range = least...greatest
        }
        let labels = json[loosely: "LABELS"]?.array?.map(\.written) ?? []
        if type.scalar == .int { parameter.choices = Array(zip(labels, numbers("VALUES"))) }
        var value =
            [numbers("DEFAULT"), numbers("IDENTITY"), Array(numbers("VALUES").prefix(1))].first { !$0.isEmpty }
            ?? parameter.clamped(parameter.defaultValue)
        if type.rows == 4, json[loosely: "DEFAULT"] == nil { value = [0, 0, 0, 1] }
        parameter.defaultValue = (0..<type.components).map { $0 < value.count ? value[$0] : $0 == 3 ? 1 : value[0] }
        if !type.scalar.isReal {
            parameter.defaultValue = parameter.defaultValue.map {
                type.scalar == .bool ? ($0 != 0 ? 1 : 0) : $0.rounded(.towardZero)
            }
        }
        return parameter
    }

    /// Adds the passes' images to the graph. Returns each pass's target.
    func declareTargets(in importer: Importer) throws -> [String] {
        var names = ["$WIDTH": Expression.host(.width), "$HEIGHT": .host(.height)]
        for (name, value) in importer.graph.expressionNames { if case .parameter = value { names["$" + name] = value } }
        func declare(_ name: String, _ json: JSON, isKept: Bool) throws {
            if importer.graph.image(name) == nil { importer.graph.images.append(ImageResource(name)) }
            let index = importer.graph.images.firstIndex { $0.name == name }!
            if isKept || json.isOn("PERSISTENT") { importer.graph.images[index].isKept = true }
            if json.isOn("FLOAT") { importer.graph.images[index].format = .rgba32f }
            for (key, side) in [("WIDTH", \ImageResource.width), ("HEIGHT", \.height)] {
                guard let size = json[loosely: key] else { continue }
                importer.graph.images[index][keyPath: side] = try placing(at: size.place) {
                    try Expression(parsing: size.written, names: names)
                }
            }
        }
        for (name, json) in try Self.named(root[loosely: "PERSISTENT_BUFFERS"]) {
            try declare(name, json, isKept: true)
        }
        let targets = try (root[loosely: "PASSES"]?.asArray() ?? []).map { json in
            guard let name = json[loosely: "TARGET"]?.string, !name.isEmpty else { return Graph.screen }
            try declare(name, json, isKept: false)
            return name
        }
        return targets.isEmpty ? [Graph.screen] : targets
    }

    /// An object by name, or a list of names or of objects with a `NAME`.
    private static func named(_ json: JSON?) throws -> [(key: String, value: JSON)] {
        try json?.members ?? json?.asArray().map { (try $0.string ?? $0.requiredText("NAME"), $0) } ?? []
    }
}

extension JSON {
    fileprivate subscript(loosely key: String) -> JSON? {
        members?.first { $0.key.uppercased() == key }.flatMap { self[$0.key] }
    }

    fileprivate func requiredText(_ key: String) throws -> String {
        try (self[loosely: key] ?? required(key)).asString()
    }

    fileprivate func isOn(_ key: String) -> Bool { self[loosely: key]?.numbers.first ?? 0 != 0 }

    /// Authors write numbers as numbers, truth values or text.
    fileprivate var numbers: [Double] { asList().compactMap { TypedValue.number($0.written) } }
}

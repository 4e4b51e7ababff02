import Diagnostics
import JSON
import Pixels
import Platform
import SceneModel

/// A whole Shadertoy shader, as its API or its export gives it. A pass may have a `file` in place of its `code`.
package struct ShadertoyJSON {
    private static let bufferIDs = [["257", "4dXGR8"], ["258", "XsXGR8"], ["259", "4sXGR8"], ["260", "XdfGR8"]]
    private static let cubeIDs = ["41", "4dX3Rr"]
    /// The site's stock textures that shaders use as data, by the start of their file names.
    private static let stock: [String: StandIn] = [
        "f735bee5": .noise(side: 256, isGrey: false), "tex16": .noise(side: 256, isGrey: false),
        "0c7bf5fe": .noise(side: 256, isGrey: true),
        "tex12": .noise(side: 256, isGrey: true), "3083c722": .noise(side: 64, isGrey: false),
        "tex11": .noise(side: 64, isGrey: false),
        "0a405623": .noise(side: 64, isGrey: true), "tex10": .noise(side: 64, isGrey: true),
        "cb49c003": .noise(side: 1024, isGrey: false),
        "85a6d686": .bayer, "tex15": .bayer, "08b42b43": .glyphs,
    ]

    private let shader: JSON
    private let file: String

    /// Nil if this is some other JSON.
    init?(_ root: JSON, file: String) throws {
        let shaders = (root.array ?? root["shaders"]?.array ?? [root]).map { $0["Shader"] ?? $0 }.filter {
            $0["renderpass"] != nil
        }
        guard let first = shaders.first else { return nil }
        guard shaders.count == 1 else {
            throw Diagnostic(
                .ambiguous,
                "this export holds \(shaders.count) shaders; save the one that you want in a file of its own",
                at: SourcePlace(file))
        }
        (shader, self.file) = (first, file)
    }

    /// The shader as editable files: one for each pass, and a scene.json that wires them as the original did.
    package static func unpack(_ file: String, files: SourceFiles) throws -> [String: String]? {
        guard let text = files.sources[file]?.text, let root = try? JSON(parsing: text, at: SourcePlace(file)),
            let export = try ShadertoyJSON(root, file: file)
        else { return nil }
        var unpacked: [String: String] = [:]
        let passes = try export.passes.map { name, pass in
            var pass = pass
            unpacked[name + ".glsl"] = try export.source(of: pass, named: name, files: files).text
            (pass["code"], pass["file"]) = (nil, (name + ".glsl").json)
            return pass
        }
        unpacked["shadertoy.json"] =
            (["ver": export.shader["ver"], "info": export.shader["info"], "renderpass": passes] as JSON).text() + "\n"
        return unpacked
    }

    /// The string that holds the code of the pass whose source has this name.
    package static func literal(of name: String, in file: SourceFile) throws -> JSONLiteral {
        // Marks at either end become spaces, which keeps every offset.
        var bytes = file.bytes
        for index in bytes.indices.prefix(while: { bytes[$0] >= 0x80 }) { bytes[index] = 32 }
        let root = try JSON(parsing: String(decoding: bytes, as: UTF8.self), at: SourcePlace(file.name))
        let pass = try ShadertoyJSON(root, file: file.name)?.passes.first { "\(file.name)#\($0.name)" == name }
        guard let range = pass?.json["code"]?.spelling else {
            throw Diagnostic(.missingKey, "there is no code for '\(name)'", at: SourcePlace(file.name))
        }
        return JSONLiteral(range, in: file.bytes)
    }

    /// With names of our own, since the site's vary and may be empty.
    private var passes: [(name: String, json: JSON)] {
        get throws {
            var taken: Set<String> = []
            return try shader.required("renderpass").asArray().enumerated().map { index, pass in
                let type = pass["type"]?.string ?? "image"
                var name =
                    type == "buffer"
                    ? Self.imageName(for: pass["outputs"]?.array?.first?["id"]) ?? ""
                    : type == "cubemap" ? "cubeA" : type
                if !["buffer", "cubemap", "image", "common", "sound"].contains(type) {
                    throw Diagnostic.unknown(
                        .unknownPassType, type, among: ["image", "buffer", "common", "cubemap", "sound"], at: pass.place
                    )
                }
                if name.isEmpty || !taken.insert(name).inserted { name = "\(type)\(index)" }
                return (name, pass)
            }
        }
    }

    private static func imageName(for id: JSON?) -> String? {
        guard let id = id?.written else { return nil }
        return cubeIDs.contains(id)
            ? "cubeA" : bufferIDs.firstIndex { $0.contains(id) }.map { "buffer" + ["A", "B", "C", "D"][$0] }
    }

    private func source(of pass: JSON, named name: String, files: SourceFiles) throws -> SourceFile {
        if let path = pass["file"] { return try files.source(files.resolve(path.asString(), from: file)) }
        return files.register(SourceFile(try pass.required("code").asString(), name: "\(file)#\(name)"))
    }

    func read(into importer: Importer) throws {
        importer.summary = shader["info"]?["name"]?.string
        let passes = try passes
        func all(_ type: String) -> [(name: String, json: JSON)] {
            passes.filter { ($0.json["type"]?.string ?? "image") == type }
        }
        importer.hasSoundPass = !all("sound").isEmpty
        let isForSound = importer.options.isForSound && importer.hasSoundPass
        var targets: [String: String] = [:]
        for (name, json) in all("buffer") + all("cubemap") where !isForSound {
            var image = ImageResource(name, format: .rgba32f)
            if json["type"]?.string == "cubemap" {
                (image.format, image.shape, image.width, image.height) = (.rgba16f, .cube, .number(1024), .number(1024))
            }
            importer.graph.images.append(image)
            if let id = json["outputs"]?.array?.first?["id"] { targets[id.text()] = name }
        }
        let common = try all("common").map { try source(of: $0.json, named: $0.name, files: importer.files) }
        let kinds: KeyValuePairs<ShadertoyPass.Kind, String> =
            isForSound ? [.sound: "sound"] : [.buffer: "buffer", .cubemap: "cubemap", .image: "image"]
        let drawn = kinds.flatMap { kind, type in all(type).map { (kind, $0.name, $0.json) } }
        _ = try importer.compileEach(of: drawn) { kind, name, json in
            let text = try source(of: json, named: name, files: importer.files)
            let code = try ShadertoyPass.preprocess(common + [text], for: importer)
            var pass = ShadertoyPass(
                name: name, kind: kind, target: kind == .image || kind == .sound ? Graph.screen : name, code: code,
                source: text)
            for input in try json["inputs"]?.asArray() ?? [] {
                guard
                    let channel = input["channel"].flatMap({
                        $0.number.flatMap { Int(exactly: $0) } ?? Int($0.string ?? "")
                    }),
                    (0..<10).contains(channel), pass.channels[channel] == nil
                else { continue }
                pass.channels[channel] = try read(
                    input, as: pass.inputName(channel), channel: channel, targets: targets, importer: importer)
            }
            try pass.add(to: importer)
        }
    }

    private func read(_ json: JSON, as name: String, channel: Int, targets: [String: String], importer: Importer) throws
        -> Read
    {
        func setting(_ key: String) -> String? { json["sampler"]?[key]?.written }
        let kind = (json["ctype"] ?? json["type"])?.string ?? "texture"
        var sampling = Sampling(
            filter: setting("filter").flatMap(Sampling.Filter.init) ?? .linear,
            wrap: setting("wrap").flatMap(Sampling.Wrap.init) ?? .clamp)
        let known = Self.imageName(for: json["id"])
        if kind == "buffer" || kind == "cubemap",
            let image = targets[json["id"]?.text() ?? ""] ?? known.flatMap(importer.graph.image)?.name
        {
            return Read(.thisFrame(image), sampling)
        }
        let path = (json["src"] ?? json["filepath"])?.string ?? ""
        var input = Input(name, source: .blank, shape: kind == "cubemap" ? .cube : kind == "volume" ? .volume : .flat)
        (input.isUpright, input.decodesSRGB) = (setting("vflip") == "true", setting("srgb") == "true")
        switch kind {
        case "buffer": break
        case "keyboard": (input.source, sampling) = (.keyboard, Sampling(filter: .nearest))
        case "music", "musicstream", "mic": (input.source, input.soundLayout) = (.standIn(.music), .spectrumAndWave)
        case "cubemap": if known == nil { input.source = .standIn(.sky) }
        case "volume": input.source = .standIn(.volumeNoise)
        default: input.source = .standIn(Self.stock[String(Path.stem(of: path).prefix(8))] ?? .photo(variant: channel))
        }
        if case .standIn = input.source, let found = media(named: path, isCube: kind == "cubemap", importer: importer) {
            input.source = found
        }
        importer.graph.inputs.append(input)
        return Read(.input(name), sampling)
    }

    /// Only the last part of the site's path is used, and only inside the media folder.
    private func media(named path: String, isCube: Bool, importer: Importer) -> Input.Source? {
        let folder = importer.options.mediaFolder ?? Path.join(Path.folder(of: file), "media")
        guard !Path.fileExtension(of: path).isEmpty,
            let found = [folder, Path.join(folder, "a")].map({ Path.join($0, Path.name(of: path)) }).first(
                where: importer.files.exists)
        else { return nil }
        guard isCube, let dot = found.lastIndex(of: ".") else { return .file(found) }
        return .faces([found] + (1...5).map { "\(found[..<dot])_\($0)\(found[dot...])" })
    }
}

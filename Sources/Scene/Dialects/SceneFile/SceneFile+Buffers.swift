import Diagnostics
import JSON
import Providers
import SceneModel

extension SceneFile {
    /// `texts` are the inputs whose kind is text, which only providers read.
    func addProvidedBuffer(_ name: String, _ json: JSON, texts: [(key: String, value: JSON)]) throws {
        var context = ProviderContext(parameters: importer.graph.parameters) { json in
            let name = try json.asString()
            guard let input = texts.first(where: { $0.key == name })?.value else {
                throw Diagnostic.unknown(.unknownTextInput, name, among: texts.map(\.key), at: json.place)
            }
            try input.allow(keys: ["kind", "file"])
            let given = importer.options.inputs.last { $0.name == name }?.path
            let source = try given.map(importer.files.source) ?? text(named: input.required("file"))
            importer.textInputs[name] = source.name
            return (source.text, source.name)
        }
        importer.graph.buffers.append(BufferResource(name, provider: try context.source(json)))
        importer.graph.parameters = context.parameters
        importer.warnings += context.warnings
    }

    func buffer(_ name: String, _ json: JSON) throws -> BufferResource {
        if json["file"] != nil || json["values"] != nil {
            try json.allow(keys: json["file"] != nil ? ["file", "kept"] : ["values", "type", "kept"])
            let contents: [UInt8] =
                try json["file"].map { try importer.files.bytes(path(named: $0), limit: Limits.bufferBytes) }
                ?? bytes(of: json.required("values"), as: json["type"]?.asCase(.unknownType) ?? .float)
            // A buffer is whole words.
            var buffer = BufferResource(name, count: .number(Double((contents.count + 3) / 4)), stride: 4)
            buffer.contents = contents
            buffer.isKept = try json["kept"]?.asBool() ?? true
            return buffer
        }
        if let bytes = json["bytes"] {
            try json.allow(keys: ["bytes"])
            return BufferResource(name, count: try expression(bytes), stride: 1)
        }
        try json.allow(keys: ["bytes", "count", "stride", "columns", "provider"])
        let columns: [BufferResource.Column] = try members(json["columns"]).map { ($0, try $1.asCase(.unknownType)) }
        let least = max(4, columns.reduce(0) { $0 + $1.type.bytes })
        let stride = try json["stride"]?.asInt() ?? least
        guard (least...Limits.bufferBytes).contains(stride) else {
            throw json.mistake("the stride must be at least \(least) bytes")
        }
        var buffer = BufferResource(
            name, count: .apply(.floor, [try expression(json.required("count"))]), stride: stride)
        buffer.columns = columns
        return buffer
    }
}

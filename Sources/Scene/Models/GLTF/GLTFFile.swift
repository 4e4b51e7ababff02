import CMeshOptimizer
import Diagnostics
import JSON
import Media
import Platform

/// The JSON of a glTF 2.0 file, and the bytes of its buffers and buffer views, which are read when they are first used.
///
/// assimp is not used, since it misreads integer attributes and lacks most extensions.
final class GLTFFile {
    /// Those that a file may require.
    private static let extensions: Set<String> = [
        "EXT_mesh_gpu_instancing", "EXT_meshopt_compression", "EXT_texture_webp", "KHR_draco_mesh_compression",
        "KHR_materials_emissive_strength", "KHR_materials_pbrSpecularGlossiness", "KHR_materials_unlit",
        "KHR_mesh_quantization", "KHR_texture_transform",
    ]
    /// Blender requires this of any file with a lamp in it, though the meshes are whole without.
    private static let lightsExtension: String = "KHR_lights_punctual"

    let root: JSON
    let reader: ModelReader
    var warnings: [Diagnostic] = []
    private var binaryChunk: ArraySlice<UInt8>?
    private var buffers: [Int: ArraySlice<UInt8>] = [:]
    private var views: [Int: ArraySlice<UInt8>] = [:]
    private var reservedBytes: Int = 0

    init(readBy reader: ModelReader) throws {
        self.reader = reader
        let saved: [UInt8] = try reader.use(reader.path) ?? []
        guard !saved.isEmpty else { throw Diagnostic.damagedModel("the file is empty") }
        let text: String
        if saved.starts(with: "glTF".utf8) || (reader.format == "glb" && saved.contains(0)) {
            let chunks: [(name: String, body: ArraySlice<UInt8>)] = try Self.chunks(of: saved)
            guard let first = chunks.first, first.name == "JSON" else {
                throw Diagnostic.damagedModel("it has no JSON")
            }
            text = String(decoding: first.body, as: UTF8.self).asPlainText
            binaryChunk = chunks.first { $0.name == "BIN\0" }?.body
        } else {
            text = try ModelFile.text(of: saved, from: reader.path)
        }
        root = try JSON(parsing: text, at: SourcePlace(reader.path))
        let version: JSON = try root.required("asset").required("version")
        guard version.written.hasPrefix("2") else { throw Self.otherVersion(version.text()) }
        if let least = root["asset"]?["minVersion"], least.string != "2.0" { throw Self.otherVersion(least.text()) }
        try checkExtensions()
    }

    private static func otherVersion(_ version: String) -> Diagnostic {
        Diagnostic(.badModel, "this is glTF version \(version.prefix(20)); convert it to glTF 2.0")
    }

    private static func chunks(of file: [UInt8]) throws -> [(name: String, body: ArraySlice<UInt8>)] {
        func word(at offset: Int) -> Int {
            file.withUnsafeBytes { Int($0.loadUnaligned(fromByteOffset: offset, as: UInt32.self)) }
        }
        guard file.count >= 12, file.starts(with: "glTF".utf8) else {
            throw Diagnostic.damagedModel("it does not begin as a GLB file does")
        }
        guard word(at: 4) == 2 else { throw otherVersion(String(word(at: 4))) }
        let length: Int = word(at: 8)
        guard length <= file.count else {
            throw Diagnostic.damagedModel("it promises \(length) bytes, and holds \(file.count)")
        }
        var chunks: [(name: String, body: ArraySlice<UInt8>)] = []
        var start: Int = 12
        // Any chunks after the JSON and the buffer belong to extensions.
        while start + 8 <= length, chunks.count < 2 {
            let end: Int = start + 8 + word(at: start)
            guard end <= file.count else { throw Diagnostic.damagedModel("a chunk runs past the end of the file") }
            chunks.append((String(decoding: file[start + 4..<start + 8], as: UTF8.self), file[start + 8..<end]))
            start = end
        }
        return chunks
    }

    private func checkExtensions() throws {
        let required: [String] = try root.list("extensionsRequired").map { try $0.asString() }
        let lacking: [String] = required.filter { !Self.extensions.contains($0) && $0 != Self.lightsExtension }
        guard lacking.isEmpty else {
            let names: String = String(lacking.joined(separator: ", ").prefix(300))
            throw Diagnostic(
                .unsupported, "this model requires \(names), which Twinshade cannot read; export it without")
        }
        if required.contains(Self.lightsExtension) {
            warn(.unsupported, "its own lights (\(Self.lightsExtension)) are not used; the light is u_light")
        }
    }

    func warn(_ code: Diagnostic.Code, _ message: String) {
        warnings.append(Diagnostic(code, message, at: SourcePlace(reader.path), severity: .warning))
    }

    /// A few bytes of JSON can ask for any amount of memory, so whatever is kept is counted before it is made.
    func reserve(bytes: Int) throws {
        reservedBytes += bytes
        try Memory.require(reservedBytes, for: "this model", advice: Model.adviceWhenTooLarge)
    }

    /// The member of a list at the top of the file that `index` names.
    func item(_ index: JSON, of list: String) throws -> JSON {
        let items: [JSON] = try root.list(list)
        let number: Int = try index.asInt()
        guard items.indices.contains(number) else { throw index.mistake("\"\(list)\" has no item \(number)") }
        return items[number]
    }

    /// Nil unless the URI holds its own data.
    func data(inURI uri: String) throws -> [UInt8]? {
        guard uri.utf8.starts(with: "data:".utf8) else { return nil }
        guard let comma = uri.utf8.firstIndex(of: UInt8(ascii: ",")), uri[..<comma].hasSuffix(";base64") else {
            throw Diagnostic.damagedModel("a data URI is not in base64")
        }
        return bytes(ofBase64: String(uri[comma...].dropFirst()))
    }

    func path(ofURI uri: String) -> String { reader.files.resolve(Path.unescaping(uri), from: reader.path) }

    func view(_ index: JSON) throws -> ArraySlice<UInt8> {
        let number: Int = try index.asInt()
        if let known = views[number] { return known }
        let view: JSON = try item(index, of: "bufferViews")
        let bytes: ArraySlice<UInt8> = try view.extension("EXT_meshopt_compression").map(expanded) ?? range(view)
        views[number] = bytes
        return bytes
    }

    private func buffer(_ index: JSON) throws -> ArraySlice<UInt8> {
        let number: Int = try index.asInt()
        if let known = buffers[number] { return known }
        let buffer: JSON = try item(index, of: "buffers")
        guard let uri = try buffer["uri"]?.asString() else {
            guard let binaryChunk else { throw buffer.mistake("buffer \(number) has no data") }
            return binaryChunk
        }
        guard let bytes = try data(inURI: uri) ?? reader.use(path(ofURI: uri)) else {
            throw Diagnostic(.missingFile, "cannot find \(path(ofURI: uri)), which this model needs")
        }
        try reserve(bytes: bytes.count)
        buffers[number] = bytes[...]
        return bytes[...]
    }

    private func range(_ view: JSON) throws -> ArraySlice<UInt8> {
        let whole: ArraySlice<UInt8> = try buffer(view.required("buffer"))
        let offset: Int = try view.size("byteOffset", default: 0)
        let length: Int = try view.size("byteLength")
        guard offset + length <= whole.count else {
            throw view.mistake("a buffer view ends at byte \(offset + length), and its buffer holds \(whole.count)")
        }
        return whole.dropFirst(offset).prefix(length)
    }

    /// meshoptimizer is safe on any bytes, and asserts that the sizes are those that the extension allows.
    private func expanded(_ view: JSON) throws -> ArraySlice<UInt8> {
        let count: Int = try view.size("count")
        let stride: Int = try view.size("byteStride")
        let mode: String = try view.required("mode").asString()
        let filter: String = try view["filter"]?.asString() ?? "NONE"
        let fitsVertices: Bool = (4...256).contains(stride) && stride % 4 == 0
        let fitsIndices: Bool = stride == 2 || stride == 4
        let isAllowed: Bool =
            switch (mode, filter) {
            case ("ATTRIBUTES", "NONE"), ("ATTRIBUTES", "EXPONENTIAL"): fitsVertices
            case ("ATTRIBUTES", "OCTAHEDRAL"): stride == 4 || stride == 8
            case ("ATTRIBUTES", "QUATERNION"): stride == 8
            case ("TRIANGLES", "NONE"): fitsIndices && count % 3 == 0
            case ("INDICES", "NONE"): fitsIndices
            default: false
            }
        guard isAllowed else { throw view.mistake("meshopt has no such mode, filter and stride") }
        try reserve(bytes: count * stride)
        let packed = Array(try range(view))
        var bytes = [UInt8](repeating: 0, count: count * stride)
        let status: Int32 =
            switch mode {
            case "TRIANGLES": meshopt_decodeIndexBuffer(&bytes, count, stride, packed, packed.count)
            case "INDICES": meshopt_decodeIndexSequence(&bytes, count, stride, packed, packed.count)
            default: meshopt_decodeVertexBuffer(&bytes, count, stride, packed, packed.count)
            }
        guard status == 0 else { throw view.mistake("meshopt cannot expand a buffer view") }
        switch filter {
        case "OCTAHEDRAL": meshopt_decodeFilterOct(&bytes, count, stride)
        case "QUATERNION": meshopt_decodeFilterQuat(&bytes, count, stride)
        case "EXPONENTIAL": meshopt_decodeFilterExp(&bytes, count, stride)
        default: break
        }
        return bytes[...]
    }
}

extension JSON {
    func `extension`(_ name: String) -> JSON? { self["extensions"]?[name] }

    /// Empty if it is absent.
    func list(_ key: String) throws -> [JSON] { try self[key]?.asArray() ?? [] }

    /// A count, an offset or a length. It is small enough that sums and products of a few cannot overflow.
    func size(_ key: String, default fallback: Int? = nil) throws -> Int {
        Int(try number(key, in: 0...Double(Int32.max), default: fallback.map(Double.init)))
    }

    /// As many numbers as the default has. Each fits in a float.
    func numbers(_ key: String, default fallback: [Double]) throws -> [Double] {
        guard let member = self[key] else { return fallback }
        let numbers: [Double] = try member.asList().map { try $0.asNumber() }
        guard numbers.count == fallback.count, numbers.allSatisfy({ Float($0).isFinite }) else {
            throw member.mistake("\"\(key)\" must be \(fallback.count) finite numbers")
        }
        return numbers
    }
}

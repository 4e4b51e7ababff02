import CGL
import Diagnostics
import JSON
import SceneModel

/// The scene's buffers: one for all the vertices that the frame read, and one for each block.
struct StreamBuffers {
    static let name: String = "vertices"

    /// A buffer that a shader may have written, as it stands after the latest draw that had it.
    struct Written {
        let name: String
        /// Where it starts in GL's buffer.
        let offset: Int
        var bytes: [UInt8]
    }

    private var vertices: [UInt8] = []
    /// By whatever tells their contents apart.
    private var offsets: [[Int]: Int] = [:]
    /// By the shim's number for their bytes.
    var blocks: [Int: String] = [:]
    /// By the shim's name for GL's buffer.
    var written: [String: [Written]] = [:]

    /// Returns where they start.
    mutating func add(key: [Int], _ bytes: () -> [UInt8]) -> Int {
        if let known = offsets[key] { return known }
        let alignment: Int = 8
        vertices += repeatElement(0, count: (alignment - vertices.count % alignment) % alignment)
        offsets[key] = vertices.count
        defer { vertices += bytes() }
        return vertices.count
    }

    func finish(in draft: inout SceneDraft) {
        guard !vertices.isEmpty else { return }
        draft.files["buffers/\(Self.name).bin"] = vertices
        draft.buffers.append((Self.name, ["file": "buffers/\(Self.name).bin"]))
    }
}

extension FrameTranslator {
    // MARK: Blocks

    /// A buffer that an earlier pass wrote stays one buffer, unless the program has changed it since.
    func buffer(for block: JSON, isWritable: Bool) -> String {
        let (key, offset, bytes) = (block.name("buffer"), block.int("offset"), frame.bytes(of: block) ?? [])
        if let known = streams.written[key]?.first(where: { $0.offset == offset && $0.bytes.starts(with: bytes) }) {
            return known.name
        }
        if !isWritable, let known = streams.blocks[block.int("bytes")] { return known }
        let name: String = newName(like: key.hasSuffix("-0") ? String(key.dropLast(2)) : key)
        // A driver may leave off the padding at the end of a uniform block.
        draft.files["buffers/\(name).bin"] =
            bytes + repeatElement(0, count: isWritable && !bytes.isEmpty ? 0 : 16 - bytes.count % 16)
        draft.buffers.append((name, ["file": "buffers/\(name).bin", "kept": isWritable ? false : nil]))
        if isWritable {
            streams.written[key] =
                (streams.written[key] ?? []).filter { $0.offset != offset } + [
                    .init(name: name, offset: offset, bytes: bytes)
                ]
        } else {
            streams.blocks[block.int("bytes")] = name
        }
        return name
    }

    func noteWrittenBuffers(_ message: JSON) {
        for block in message.list("storage") {
            let key: String = block.name("buffer")
            guard let index = streams.written[key]?.firstIndex(where: { $0.offset == block.int("offset") }) else {
                continue
            }
            streams.written[key]?[index].bytes = frame.bytes(of: block) ?? []
        }
    }

    // MARK: Vertices

    func vertexKeys(of message: JSON, program: LinkedProgram) throws -> JSON {
        let attributes: [JSON] = message.list("attributes")
        let columns: [JSON] = attributes.flatMap { $0.list("columns") }
        // The shim sends values from the first that the draw reads. Unless something can tell, that one becomes number 0.
        let keepsNumbers: Bool =
            ["gl_VertexID", "gl_BaseVertex", "gl_BaseInstance"].contains(where: program.mentions)
            || columns.contains { writtenBuffer(holding: $0) != nil }
        let shift: Int = keepsNumbers ? 0 : message.int("least_vertex")
        var members: SceneDraft.Members = []
        for attribute in attributes {
            let name: String = attribute.name("name")
            if ["Vertex", "Normal", "Color", "SecondaryColor", "FogCoord"].contains(name.dropFirst(3))
                && name.hasPrefix("gl_")
                || name.hasPrefix("gl_MultiTexCoord")
            {
                throw Omission("draws that read fixed-function attributes, such as \(name)")
            }
            if let keys = try keys(ofAttribute: attribute, keepsNumbers: keepsNumbers) {
                members.append((String(name.prefix { $0 != "[" }), keys))
            }
        }
        let instances: Int = message.int("instances")
        let mesh: JSON = try mesh(of: message, shift: shift).adding([
            "base_instance": keepsNumbers && message.int("base_instance") > 0 ? message.int("base_instance") : nil
        ])
        let mode: Int32 = message.constant("mode")
        guard let primitive = Self.primitives[mode] else { throw Omission("draws of primitives that no scene has") }
        return [
            "primitive": primitive == "triangles" ? nil : primitive, "instances": instances == 1 ? nil : instances,
            "patch_vertices": mode == GL_PATCHES ? GLState(message)[GL_PATCH_VERTICES].map(Int.init) : nil,
            "mesh": mesh,
            "attributes": members.object,
        ]
    }

    private static let primitives: [Int32: String] = [
        GL_POINTS: "points", GL_LINES: "lines", GL_LINE_LOOP: "line-loop", GL_LINE_STRIP: "line-strip",
        GL_TRIANGLES: "triangles", GL_TRIANGLE_STRIP: "triangle-strip", GL_TRIANGLE_FAN: "triangle-fan",
        GL_LINES_ADJACENCY: "lines-adjacency", GL_LINE_STRIP_ADJACENCY: "line-strip-adjacency",
        GL_TRIANGLES_ADJACENCY: "triangles-adjacency", GL_TRIANGLE_STRIP_ADJACENCY: "triangle-strip-adjacency",
        GL_PATCHES: "patches", GL_QUADS: "triangles", Legacy.quadStrip: "triangle-strip",
        Legacy.polygon: "triangle-fan",
    ]

    private static let numbers: [Int32: VertexStream.Number] = [
        GL_FLOAT: .float, GL_HALF_FLOAT: .half, GL_DOUBLE: .double, GL_BYTE: .byte, GL_UNSIGNED_BYTE: .ubyte,
        GL_SHORT: .short, GL_UNSIGNED_SHORT: .ushort, GL_INT: .int, GL_UNSIGNED_INT: .uint,
        GL_INT_2_10_10_10_REV: .packed, GL_UNSIGNED_INT_2_10_10_10_REV: .unsignedPacked,
    ]

    private func mesh(of message: JSON, shift: Int) throws -> JSON {
        let (count, first) = (message.int("count"), message.int("first") - shift)
        let isQuads: Bool = message.constant("mode") == GL_QUADS
        let given: JSON? = message["indices"]
        guard given != nil || isQuads else { return ["first": first == 0 ? nil : first, "count": count] }
        let base: Int = given == nil ? first : message.int("base_vertex") - shift
        var number: VertexStream.Number = given.flatMap { Self.numbers[$0.constant("type")] } ?? .uint
        var bytes: [UInt8] = frame.bytes(of: given) ?? []
        let restart: Int = given?["restart"]?.whole ?? -1
        let isPlain: Bool = !isQuads && (restart < 0 || restart == 1 << (8 * number.bytes) - 1)
        if !isPlain {
            let listed: [UInt32] = stride(from: 0, to: bytes.count - number.bytes + 1, by: number.bytes).map { start in
                bytes[start..<start + number.bytes].reversed().reduce(0) { $0 << 8 | UInt32($1) }
            }
            var indices: [UInt32] =
                given == nil ? (0..<count).map(UInt32.init) : listed.map { $0 == restart ? .max : $0 }
            // Each triangle ends with the quad's last corner, which flat shading takes.
            if isQuads {
                indices = (0..<indices.count / 4).flatMap { [indices] quad in
                    [0, 1, 3, 1, 2, 3].map { indices[4 * quad + $0] }
                }
            }
            (bytes, number) = (indices.withUnsafeBytes(Array.init), .uint)
        }
        let offset: Int = streams.add(key: [given?.int("bytes") ?? -count, isPlain ? -1 : restart, isQuads ? 1 : 0]) {
            bytes
        }
        return [
            "count": bytes.count / number.bytes, "base_vertex": base == 0 ? nil : base,
            "restart": restart < 0 ? nil : true,
            "indices": ["buffer": StreamBuffers.name, "type": number.rawValue, "offset": offset] as JSON,
        ]
    }

    /// Nil for a built-in one, such as gl_VertexID.
    private func keys(ofAttribute attribute: JSON, keepsNumbers: Bool) throws -> JSON? {
        let columns: [JSON] = attribute.list("columns")
        guard let first = columns.first, let type = GLType.all[attribute.constant("type")] else { return nil }
        if columns.allSatisfy({ $0["words"] != nil }) {
            let single = GLType(scalar: type.scalar == .double ? .float : type.scalar)
            return ["value": columns.flatMap { single.numbers(of: $0.words("words")).prefix(Int(type.rows)) }]
        }
        let parts: [[UInt8]] = columns.compactMap(frame.bytes)
        let (width, isBGRA) = (first.int("width"), first.constant("size") == GL_BGRA)
        guard let number = Self.numbers[first.constant("type")], !(isBGRA && number.isPacked), width > 0,
            parts.count == columns.count, parts.allSatisfy({ $0.count == parts[0].count })
        else { throw Omission("draws with attributes such as \(attribute.name("name")), whose format no scene has") }
        let format: JSON = [
            "type": number == .float && type.scalar == .float ? nil : number.rawValue,
            "size": isBGRA ? 4 : first.int("size"),
            "normalized": first.flag("normalized") && (number.isInteger || number.isPacked) ? true : nil,
            "divisor": first.int("divisor") == 0 ? nil : first.int("divisor"),
        ]
        if columns.count == 1, !isBGRA, let buffer = writtenBuffer(holding: first) {
            return format.adding([
                "buffer": buffer.name, "offset": first.int("offset") - buffer.offset, "stride": first.int("stride"),
            ])
        }
        let padding: Int = keepsNumbers ? first.int("first") * width * columns.count : 0
        guard padding <= Limits.bufferBytes else { throw Omission("draws that start very far into a buffer") }
        let offset: Int = streams.add(key: columns.map { $0.int("bytes") } + [padding, isBGRA ? -2 : -3]) {
            var bytes = [UInt8](repeating: 0, count: padding)
            if parts.count == 1 { bytes += parts[0] }
            for start in stride(from: 0, to: parts.count == 1 ? 0 : parts[0].count - width + 1, by: width) {
                for part in parts { bytes += part[start..<start + width] }
            }
            for start in stride(from: 0, to: isBGRA ? bytes.count - 3 : 0, by: 4) { bytes.swapAt(start, start + 2) }
            return bytes
        }
        return format.adding(["buffer": StreamBuffers.name, "offset": offset])
    }

    /// The scene's buffer, if these values are those that an earlier pass wrote.
    private func writtenBuffer(holding column: JSON) -> StreamBuffers.Written? {
        let (width, stride) = (column.int("width"), column.int("stride"))
        guard let known = streams.written[column.name("buffer")], let values = frame.bytes(of: column), width > 0,
            stride > 0
        else { return nil }
        return known.first { buffer in
            let start: Int = column.int("offset") - buffer.offset
            return start >= 0
                && (0..<values.count / width).allSatisfy { index in
                    buffer.bytes.dropFirst(start + (column.int("first") + index) * stride).starts(
                        with: values[index * width..<(index + 1) * width])
                }
        }
    }
}

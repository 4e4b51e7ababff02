import Diagnostics
import JSON
import Models
import SceneModel

/// A pass's mesh, attributes and indices.
extension SceneFile {
    /// Sets the geometry, unless that is a model's, and then the topology and the attributes.
    func readVertices(_ json: JSON, into drawing: inout Drawing, for program: Program, isModel: Bool) throws {
        let inputs: [ShaderInterface.Variable] = program.shaders[0].interface.inputs
        var counts: [(name: String, count: Int)] = []
        for (name, value) in try members(json["attributes"]) {
            guard let input = inputs.first(where: { Naming.authorsName($0.name) == name }) else {
                if importer.capture != nil { continue }
                throw Diagnostic.unknown(
                    .unknownAttribute, name, among: inputs.map { Naming.authorsName($0.name) }, at: value.place)
            }
            let attribute: Attribute = try attribute(value, of: input.type)
            drawing.attributes[input.name] = attribute
            if case .stream(let stream) = attribute, stream.divisor == 0,
                let held = count(in: stream, columns: input.type.locations)
            {
                if held < .max { counts.append((name, held)) }
            }
        }
        if let primitive = json["primitive"] {
            let corners: Int? = try json["patch_vertices"]?.asInt(in: 1...Limits.patchCorners)
            drawing.topology =
                try primitive.string == "patches"
                ? .patches(corners: corners ?? 3) : primitive.asChoice(.unknownMesh, among: Topology.named)
        } else if program[.tessEvaluation] != nil {
            drawing.topology = .patches(corners: try json["patch_vertices"]?.asInt(in: 1...Limits.patchCorners) ?? 3)
        }
        let mesh: JSON? = json["mesh"]
        let isListed: Bool =
            mesh.map { $0.members != nil && $0["columns"] == nil && $0["rows"] == nil } ?? !counts.isEmpty
        let lists = counts.filter { json["attributes"]?[$0.name]?["buffer"] == nil }
        if isListed, mesh?["count"] == nil, mesh?["indices"] == nil,
            let odd = lists.first(where: { $0.count != lists[0].count })
        {
            throw json.mistake("'\(lists[0].name)' has \(lists[0].count) values, and '\(odd.name)' has \(odd.count)")
        }
        if isListed {
            drawing.geometry = try listedGeometry(mesh ?? JSON(.object([]), at: json.place), streams: counts)
        } else if !isModel {
            drawing.geometry = try mesh.map(geometry) ?? (json["vertex"] == nil ? .fullScreen : .quad)
        }
    }

    /// Lists of numbers, which may be nested, as they lie in a buffer.
    func bytes(of json: JSON, as number: VertexStream.Number) throws -> [UInt8] {
        func whole<T: FixedWidthInteger & BitwiseCopyable>(_ type: T.Type) throws -> [UInt8] {
            let values: [T] = try numbers(in: json).map { value in
                guard let whole = T(exactly: value) else {
                    throw json.mistake("\(value.compact) is no \(number.rawValue)")
                }
                return whole
            }
            return values.withUnsafeBytes(Array.init)
        }
        switch number {
        case .float: return try numbers(in: json).map(Float.init).withUnsafeBytes(Array.init)
        case .half: return try numbers(in: json).map(Float16.init).withUnsafeBytes(Array.init)
        case .double: return try numbers(in: json).withUnsafeBytes(Array.init)
        case .byte: return try whole(Int8.self)
        case .ubyte: return try whole(UInt8.self)
        case .short: return try whole(Int16.self)
        case .ushort: return try whole(UInt16.self)
        case .int: return try whole(Int32.self)
        case .uint, .packed, .unsignedPacked: return try whole(UInt32.self)
        }
    }

    private func numbers(in json: JSON) throws -> [Double] { try json.array?.flatMap(numbers) ?? [json.asNumber()] }

    private func attribute(_ json: JSON, of type: ValueType) throws -> Attribute {
        if json.string != nil {
            let role: Role = try json.asCase(.unknownAttribute)
            guard let stream = role.stream else { throw json.mistake("a mesh has no \(role.rawValue)") }
            return .mesh(stream)
        }
        if let value = json["value"] {
            try json.allow(keys: ["value"])
            guard case let values = try numbers(in: value), values.count == type.components else {
                throw value.mistake("a \(type) takes \(type.components) numbers")
            }
            return .constant(values, for: type)
        }
        let options: JSON = json.array == nil ? json : JSON(.object([("values", json)]), at: json.place)
        try options.allow(keys: ["values", "buffer", "type", "size", "normalized", "offset", "stride", "divisor"])
        let usual: VertexStream.Number = VertexStream.Number(rawValue: type.scalar.rawValue) ?? .int
        let number: VertexStream.Number = try options["type"]?.asCase(.unknownType) ?? usual
        let listed: Int? = type.locations == 1 && !number.isPacked ? options["values"]?.array?.first?.array?.count : nil
        let size: Int = try options["size"]?.asInt() ?? listed ?? (number.isPacked ? 4 : type.rows)
        if let listed, let odd = options["values"]?.array?.first(where: { $0.array?.count != listed }) {
            throw odd.mistake("the first value has \(listed) numbers, and so must every other")
        }
        guard (1...4).contains(size), size == 4 || !number.isPacked else {
            throw options.mistake("a size is from 1 to 4, and 4 if packed")
        }
        var stream = VertexStream(try source(options, of: number), of: number, size: size)
        stream.stride = try options["stride"]?.asInt(in: 1...Limits.vertexStride) ?? stream.columnBytes * type.locations
        stream.offset = try options["offset"]?.asInt(in: 0...Limits.bufferBytes) ?? 0
        stream.divisor = try options["divisor"]?.asInt(in: 0...Limits.instances) ?? 0
        stream.isNormalized = try options["normalized"]?.asBool() ?? false
        return .stream(stream)
    }

    private func source(_ json: JSON, of number: VertexStream.Number) throws -> VertexStream.Source {
        guard let buffer = json["buffer"] else {
            return .fixed(FixedBytes(try bytes(of: json.required("values"), as: number)))
        }
        guard case let name = try buffer.asString(), importer.graph.buffer(name) != nil else {
            throw Diagnostic.unknown(
                .unknownBuffer, buffer.written, among: importer.graph.buffers.map(\.name), at: buffer.place)
        }
        return .buffer(name)
    }

    /// Nil if that is known only as the scene plays.
    private func count(in stream: VertexStream, columns: Int = 1) -> Int? {
        switch stream.source {
        case .fixed(let bytes): return stream.count(within: bytes.count, columns: columns)
        case .buffer(let name):
            let bytes: Int = importer.graph.buffer(name)?.contents.count ?? 0
            return bytes > 0 ? stream.count(within: bytes, columns: columns) : nil
        }
    }

    /// `streams` are those whose lengths are known.
    private func listedGeometry(_ json: JSON, streams: [(name: String, count: Int)]) throws -> Drawing.Geometry {
        try json.allow(keys: ["count", "first", "indices", "restart", "base_vertex", "base_instance"])
        var range = VertexRange(.triangles, count: 0)
        range.restarts = try json["restart"]?.asBool() ?? false
        range.baseVertex = try json["base_vertex"]?.asInt(in: -Limits.drawnVertices...Limits.drawnVertices) ?? 0
        range.baseInstance = try json["base_instance"]?.asInt(in: 0...Limits.instances) ?? 0
        range.indices = try json["indices"].map(indices)
        let shortest = streams.min { $0.count < $1.count }
        if let shortest { try checkIndices(json, of: range, within: shortest) }
        let first: Expression = try json["first"].map(expression) ?? 0
        let held: Int? = range.indices.map { count(in: $0) } ?? shortest?.count
        if let count = json["count"]?.number, let held, count > Double(held) {
            let name: String = range.indices == nil ? shortest?.name ?? "" : "indices"
            throw Diagnostic.shortStream(name, holds: held, needs: Int(min(count, 1e15))).placed(at: json.place)
        }
        guard json["count"] == nil, let held, held < .max else {
            return .listed(range, first: first, count: try expression(json.required("count")))
        }
        return .listed(range, first: first, count: .number(Double(held)) - first)
    }

    /// Those that are listed and drawn. With an expression for the first or the count, that is not known yet.
    private func checkIndices(_ json: JSON, of range: VertexRange, within stream: (name: String, count: Int)) throws {
        guard let list = json["indices"].flatMap({ $0.array == nil ? $0["values"] : $0 }),
            json["first"]?.string == nil, json["count"]?.string == nil, json["indices"]?["offset"] == nil
        else { return }
        let first: Int = try json["first"]?.asInt(in: 0...Limits.drawnVertices) ?? 0
        let count: Int = try json["count"]?.asInt(in: 0...Limits.drawnVertices) ?? .max
        let end: Int? = range.restartIndex
        let drawn: [Int] = try numbers(in: list).dropFirst(first).prefix(count).map(Int.init).filter { $0 != end }
        guard let beyond = drawn.map({ $0 + range.baseVertex }).first(where: { !(0..<stream.count).contains($0) })
        else { return }
        throw list.mistake("'\(stream.name)' has \(stream.count) values, and so none with the index \(beyond)")
    }

    private func indices(_ json: JSON) throws -> VertexStream {
        let options: JSON = json.array == nil ? json : JSON(.object([("values", json)]), at: json.place)
        try options.allow(keys: ["values", "buffer", "type", "offset"])
        let number: VertexStream.Number = try options["type"]?.asCase(.unknownType) ?? .uint
        var stream = VertexStream(try source(options, of: number), of: number, size: 1)
        stream.offset = try options["offset"]?.asInt(in: 0...Limits.bufferBytes) ?? 0
        guard [.ubyte, .ushort, .uint].contains(number), stream.offset % number.bytes == 0 else {
            throw json.mistake("indices are ubyte, ushort or uint, and start at a multiple of their size")
        }
        return stream
    }

    private func geometry(_ json: JSON) throws -> Drawing.Geometry {
        switch json.string {
        case "full-screen": return .fullScreen
        case "quad": return .quad
        case "cube": return .cube
        case let name?:
            throw Diagnostic.unknown(
                .unknownMesh, name, among: ["full-screen", "quad", "cube"] + Shape.allCases.map(\.rawValue),
                at: json.place)
        case nil:
            try json.allow(keys: ["columns", "rows"])
            return .grid(columns: try expression(json.required("columns")), rows: try expression(json.required("rows")))
        }
    }
}

import Diagnostics
import Platform
import SceneModel

/// What assimp leaves unchecked. It reads a cut-off PLY, OBJ or STL without a word, and knows no encoding but UTF-8.
enum ModelFile {
    static func isGLTF(_ path: String) -> Bool { ["gltf", "glb"].contains(Path.fileExtension(of: path)) }

    static func prepared(_ saved: [UInt8], from path: String) throws -> [UInt8] {
        guard !saved.isEmpty || Path.fileExtension(of: path) == "mtl" else {
            throw Diagnostic.damagedModel("the file is empty")
        }
        // Most models are ASCII, and ICU takes over a second to guess the encoding of a million triangles.
        func text() throws -> [UInt8] {
            let isASCII = saved.allSatisfy { $0 > 0 && $0 < 0x80 }
            let text =
                try isASCII ? String(decoding: saved, as: UTF8.self).asPlainText : String(savedText: saved, from: path)
            return Array(text.utf8)
        }
        switch Path.fileExtension(of: path) {
        case "gltf", "mtl": return try text()
        case "obj": return try checkedOBJ(text())
        case "stl": return try isBinarySTL(saved) ? saved : checkedSTL(text())
        case "ply": return try checkedPLY(saved.prefix(256).contains("format binary".utf8) ? saved : text())
        default: return saved
        }
    }

    /// A cut between two lines cannot be told from a smaller model.
    private static func checkedOBJ(_ text: [UInt8]) throws -> [UInt8] {
        let words = text[(text.lastIndex(where: \.isLineEnd).map { $0 + 1 } ?? 0)...].split(whereSeparator: \.isBlank)
        let keyword = String(decoding: words.first ?? [], as: UTF8.self)
        let forms = Set(words.dropFirst().map { $0.split(separator: UInt8(ascii: "/")).count })
        if words.count <= ["v": 3, "vn": 3, "vt": 1, "f": 3, "l": 2][keyword] ?? -1
            || (keyword == "f" && forms.count > 1)
        {
            throw Diagnostic.damagedModel("its last line is incomplete")
        }
        return text + [UInt8(ascii: "\n")]
    }

    /// A binary file may begin with "solid" too.
    private static func isBinarySTL(_ bytes: [UInt8]) throws -> Bool {
        guard bytes.count >= 84 else { return false }
        let triangles = bytes.withUnsafeBytes { Int($0.loadUnaligned(fromByteOffset: 80, as: UInt32.self)) }
        if bytes.count == 84 + 50 * triangles {
            guard triangles <= Limits.modelPrimitives else { throw Diagnostic.largeModel(triangles) }
            return true
        }
        guard !bytes.prefix(1024).filter({ $0 != 0 }).contains("facet".utf8) else { return false }
        throw Diagnostic.damagedModel("it promises \(triangles) triangles, and holds \((bytes.count - 84) / 50)")
    }

    private static func checkedSTL(_ text: [UInt8]) throws -> [UInt8] {
        guard text.suffix(1024).contains("endsolid".utf8) else { throw Diagnostic.damagedModel("it has no 'endsolid'") }
        return text
    }

    private static func checkedPLY(_ bytes: [UInt8]) throws -> [UInt8] {
        guard let marker = bytes.prefix(1 << 20).firstRange(of: "end_header".utf8) else {
            throw Diagnostic.damagedModel("it has no 'end_header'")
        }
        let lineEnd = bytes[marker.upperBound...].starts(with: "\r\n".utf8) ? 2 : 1
        var body = PLYBody(bytes: bytes, position: marker.upperBound + lineEnd)
        var elements: [(name: String, count: Int, properties: [PLYBody.Property])] = []
        for line in bytes[..<marker.lowerBound].split(whereSeparator: \.isLineEnd) {
            let words = line.split(whereSeparator: \.isBlank).map { String(decoding: $0, as: UTF8.self) }
            switch words.first {
            case "format": body.format = words.dropFirst().first.flatMap(PLYBody.Format.init) ?? .ascii
            case "element" where words.count == 3: elements.append((words[1], max(0, Int(words[2]) ?? 0), []))
            case "property" where !elements.isEmpty && words.count >= 3:
                elements[elements.count - 1].properties.append(PLYBody.Property(words))
            default: break
            }
        }
        let primitives = elements.first { $0.name == "face" && $0.count > 0 } ?? elements.first { $0.name == "vertex" }
        if let count = primitives?.count, count > Limits.modelPrimitives { throw Diagnostic.largeModel(count) }
        for (name, count, properties) in elements where !properties.isEmpty {
            for index in 0..<count where !properties.allSatisfy({ body.skip($0) }) {
                throw Diagnostic.damagedModel("it promises \(count) of the element '\(name)', and holds \(index)")
            }
        }
        if body.format == .ascii,
            let odd = bytes[marker.upperBound..<body.position].firstIndex(where: { $0 >= 0x80 || $0 == 27 })
        {
            throw Diagnostic.damagedModel(
                "line \(1 + bytes[..<odd].count { $0 == 10 }) holds something that is not a number")
        }
        var mended = body.format == .ascii ? bytes + [UInt8(ascii: "\n")] : bytes
        // glslViewer saves the third component of a normal under the name of the first.
        if let typo = bytes[..<marker.lowerBound].firstRange(of: "ny\nproperty float nx".utf8) {
            mended[typo.upperBound - 1] = UInt8(ascii: "z")
        }
        return mended
    }
}

/// Steps over the values of a PLY file.
private struct PLYBody {
    enum Format: String {
        case ascii
        case littleEndian = "binary_little_endian"
        case bigEndian = "binary_big_endian"
    }

    struct Property {
        /// Of a list's length, if it is one.
        let lengthBytes: Int?
        let valueBytes: Int

        /// `property TYPE NAME`, or `property list TYPE TYPE NAME`.
        init(_ words: [String]) {
            func bytes(of type: String) -> Int {
                Int(type.filter(\.isNumber)).map { min($0 / 8, 8) }
                    ?? (type.hasSuffix("char") ? 1 : type.hasSuffix("short") ? 2 : type == "double" ? 8 : 4)
            }
            lengthBytes = words[1] == "list" ? min(bytes(of: words[2]), 4) : nil
            valueBytes = max(1, bytes(of: words[words.count - 2]))
        }
    }

    let bytes: [UInt8]
    var position: Int
    var format = Format.ascii

    /// False if the file ends first.
    mutating func skip(_ property: Property) -> Bool {
        var length = 1
        if let size = property.lengthBytes {
            guard let value = next(size) else { return false }
            switch format {
            case .ascii: length = value.prefix(9).reduce(0) { 10 * $0 + Int($1 & 15) }
            case .littleEndian: length = value.reversed().reduce(0) { $0 << 8 | Int($1) }
            case .bigEndian: length = value.reduce(0) { $0 << 8 | Int($1) }
            }
        }
        return (0..<length).allSatisfy { _ in next(property.valueBytes) != nil }
    }

    @inline(__always) private mutating func next(_ size: Int) -> ArraySlice<UInt8>? {
        while format == .ascii, position < bytes.count, bytes[position] <= 32 { position += 1 }
        let start = position
        position += format == .ascii ? 1 : size
        while format == .ascii, position < bytes.count, bytes[position] > 32 { position += 1 }
        return position <= bytes.count ? bytes[start..<position] : nil
    }
}

extension UInt8 {
    fileprivate var isLineEnd: Bool { self == 10 || self == 13 }
    fileprivate var isBlank: Bool { self == 32 || self == 9 }
}

extension SourceFiles {
    /// glTF names a file by a URI, whose escapes assimp leaves in.
    func resolve(_ written: String, inModel path: String) -> String {
        resolve(ModelFile.isGLTF(path) ? Path.unescaping(written) : written, from: path)
    }
}

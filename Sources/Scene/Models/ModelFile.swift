import Diagnostics
import Platform

/// Checks an OBJ, MTL, PLY or STL file, and respells what assimp misreads. assimp reads a cut-off file without a word,
/// knows no encoding but UTF-8, and rounds positions to floats at once.
enum ModelFile {
    /// `origin` is taken from each position.
    static func prepared(_ saved: [UInt8], from path: String, origin: SIMD3<Double>) throws -> [UInt8] {
        guard !saved.isEmpty || Path.fileExtension(of: path) == "mtl" else {
            throw Diagnostic.damagedModel("the file is empty")
        }
        func text() throws -> [UInt8] { try Array(Self.text(of: saved, from: path).utf8) }
        switch Path.fileExtension(of: path) {
        case "mtl": return try spelledOutMTL(tidiedWavefront(text()))
        case "obj": return try moving(checkedOBJ(spelledOutOBJ(tidiedWavefront(text()))), after: "v", by: -origin)
        case "stl":
            if let triangles = try trianglesOfBinarySTL(saved) { return binarySTL(saved, triangles, movedBy: -origin) }
            return try moving(checkedSTL(text()), after: "vertex", by: -origin)
        case "ply":
            let isBinary: Bool = saved.prefix(256).contains("format binary".utf8)
            return try PLYFile(isBinary ? saved : text()).prepared(movedBy: -origin)
        default: return saved
        }
    }

    /// Whether an OBJ file turns smoothing off, and never on.
    static func asksForFlatFaces(_ text: [UInt8]) -> Bool {
        let groups = text.split(whereSeparator: \.isLineEnd).filter { $0.starts(with: "s ".utf8) }
        let names: [String] = groups.map { String(decoding: $0.dropFirst(2), as: UTF8.self).trimmed }
        return !names.isEmpty && names.allSatisfy { $0 == "off" || $0 == "0" }
    }

    /// Most models are ASCII, and ICU takes over a second to guess the encoding of a million triangles.
    static func text(of saved: [UInt8], from path: String) throws -> String {
        let isASCII: Bool = saved.allSatisfy { $0 > 0 && $0 < 0x80 }
        return try isASCII ? String(decoding: saved, as: UTF8.self).asPlainText : String(savedText: saved, from: path)
    }

    /// assimp skips an indented line, and reads on into a comment that follows numbers. A name may hold a `#`.
    private static func tidiedWavefront(_ text: consuming [UInt8]) -> [UInt8] {
        var text: [UInt8] = text
        var index: Int = 0
        while index < text.count {
            while index < text.count, text[index].isBlank {
                text[index] = .newline
                index += 1
            }
            let holdsNumbers: Bool = index < text.count && "vflp".utf8.contains(text[index])
            var isComment: Bool = false
            // A backslash continues the line.
            while index < text.count, text[index] != .newline || (index > 0 && text[index - 1] == UInt8(ascii: "\\")) {
                if text[index] == UInt8(ascii: "#") { isComment = holdsNumbers }
                if isComment { text[index] = UInt8(ascii: " ") }
                index += 1
            }
            index += 1
        }
        return text
    }

    /// assimp skips a vertex with a number such as `.5`, and takes all that follows `mtllib` for one name.
    private static func spelledOutOBJ(_ text: [UInt8]) -> [UInt8] {
        var result: [UInt8] = []
        result.reserveCapacity(text.count)
        for line in text.split(separator: .newline, omittingEmptySubsequences: false) {
            if line.startIndex > 0 { result.append(.newline) }
            if line.starts(with: "mtllib".utf8) {
                result += String(decoding: line, as: UTF8.self).trimmed.replacing(".mtl ", with: ".mtl\nmtllib ").utf8
            } else if line.first == UInt8(ascii: "v") {
                for byte in line {
                    if byte == UInt8(ascii: "."), result.last?.isBlank == true { result.append(UInt8(ascii: "0")) }
                    result.append(byte)
                }
            } else {
                result += line
            }
        }
        return result
    }

    /// assimp wants all three numbers of a colour and of a map's `-o`, `-s` and `-t`, where the last two are optional.
    private static func spelledOutMTL(_ text: [UInt8]) -> [UInt8] {
        let lines: [String] = String(decoding: text, as: UTF8.self).lines.map { line in
            var words: [Substring] = line.split(whereSeparator: \.isWhitespace)
            let count: Int = words.count
            if count == 2, ["Ka", "Kd", "Ks", "Ke", "Tf"].contains(words[0]) { words += [words[1], words[1]] }
            for option in words.indices.reversed() where ["-o", "-s", "-t"].contains(words[option]) {
                let given: Int = words[(option + 1)...].prefix(3).prefix { Float($0) != nil }.count
                let missing = [Substring](repeating: words[option] == "-s" ? "1" : "0", count: 3 - given)
                words.insert(contentsOf: missing, at: option + 1 + given)
            }
            return words.count == count ? String(line) : words.joined(separator: " ")
        }
        return Array((lines.joined(separator: "\n") + "\n").utf8)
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
        return text + [.newline]
    }

    /// Moves the three numbers of each line that begins with `keyword`.
    private static func moving(_ text: [UInt8], after keyword: String, by offset: SIMD3<Double>) -> [UInt8] {
        guard offset != .zero else { return text }
        var moved: [UInt8] = []
        for line in text.split(separator: .newline) {
            var words: [ArraySlice<UInt8>] = line.split(whereSeparator: \.isBlank)
            if words.count > 3, words[0].elementsEqual(keyword.utf8) {
                for axis in 0..<3 { words[axis + 1] = words[axis + 1].number(adding: offset[axis]) }
                moved += words.joined(separator: " ".utf8)
            } else {
                moved += line
            }
            moved.append(.newline)
        }
        return moved
    }

    private static let stlHeaderBytes: Int = 84
    private static let stlFacetBytes: Int = 50

    /// Nil for text. A binary file may begin with "solid" too, and may have bytes left over.
    private static func trianglesOfBinarySTL(_ bytes: [UInt8]) throws -> Int? {
        guard bytes.count >= stlHeaderBytes else { return nil }
        let triangles: Int = bytes.withUnsafeBytes { Int($0.loadUnaligned(fromByteOffset: 80, as: UInt32.self)) }
        let length: Int = stlHeaderBytes + stlFacetBytes * triangles
        let start: [UInt8] = bytes.prefix(1024).filter { $0 != 0 }.map(\.lowercased)
        if bytes.count != length, start.contains("facet".utf8), start.contains("vertex".utf8) || bytes.count < length {
            return nil
        }
        guard bytes.count >= length else {
            let held: Int = (bytes.count - stlHeaderBytes) / stlFacetBytes
            throw Diagnostic.damagedModel("it promises \(triangles) triangles, and holds \(held)")
        }
        guard triangles <= Limits.modelPrimitives else { throw Diagnostic.largeModel(triangles) }
        return triangles
    }

    private static func binarySTL(_ saved: [UInt8], _ triangles: Int, movedBy offset: SIMD3<Double>) -> [UInt8] {
        let length: Int = stlHeaderBytes + stlFacetBytes * triangles
        var bytes: [UInt8] = saved.count == length ? saved : Array(saved.prefix(length))
        guard offset != .zero else { return bytes }
        bytes.withUnsafeMutableBytes { raw in
            for facet in stride(from: stlHeaderBytes, to: length, by: stlFacetBytes) {
                // The normal's three floats come first.
                for number in 3..<12 {
                    let old: Float = raw.loadUnaligned(fromByteOffset: facet + 4 * number, as: Float.self)
                    let new = Float(Double(old) + offset[number % 3])
                    raw.storeBytes(of: new, toByteOffset: facet + 4 * number, as: Float.self)
                }
            }
        }
        return bytes
    }

    /// Some programs write the keywords in capitals.
    private static func checkedSTL(_ saved: [UInt8]) throws -> [UInt8] {
        let text: [UInt8] = saved.map(\.lowercased)
        guard text.suffix(1024).contains("endsolid".utf8) else { throw Diagnostic.damagedModel("it has no 'endsolid'") }
        return text
    }
}

extension ArraySlice<UInt8> {
    /// A number in text, made larger. Anything else stays as it is.
    func number(adding amount: Double) -> Self {
        Double(String(decoding: self, as: UTF8.self)).map { Self(($0 + amount).description.utf8) } ?? self
    }
}

extension UInt8 {
    static var newline: UInt8 { 10 }

    var isLineEnd: Bool { self == .newline || self == 13 }
    var isBlank: Bool { self == 32 || self == 9 }
    fileprivate var lowercased: UInt8 { (UInt8(ascii: "A")...UInt8(ascii: "Z")).contains(self) ? self + 32 : self }
}

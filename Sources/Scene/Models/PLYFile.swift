import Diagnostics

/// Checks that a PLY file holds all that its header promises, and respells what assimp misreads.
struct PLYFile {
    enum Format: String {
        case ascii
        case littleEndian = "binary_little_endian"
        case bigEndian = "binary_big_endian"
    }

    struct Property {
        let name: String
        /// Of its value, or of each in its list.
        let type: String
        /// Of a list's length, if it is one.
        let lengthBytes: Int?
        let valueBytes: Int
        /// Set for x, y and z, if they are floats or doubles.
        let axis: Int?

        /// `property TYPE NAME`, or `property list TYPE TYPE NAME`.
        init(_ words: [String]) {
            func bytes(of type: String) -> Int {
                Int(type.filter(\.isNumber)).map { min($0 / 8, 8) }
                    ?? (type.hasSuffix("char") ? 1 : type.hasSuffix("short") ? 2 : type == "double" ? 8 : 4)
            }
            name = words[words.count - 1]
            type = words[words.count - 2]
            lengthBytes = words[1] == "list" ? min(bytes(of: words[2]), 4) : nil
            valueBytes = max(1, bytes(of: type))
            let isReal: Bool = ["float", "float32", "double", "float64"].contains(words[1]) && words.count == 3
            axis = isReal ? ["x", "y", "z"].firstIndex(of: words[2]) : nil
        }
    }

    let bytes: [UInt8]
    let bodyStart: Int
    private(set) var format: Format = .ascii
    private(set) var elements: [(name: String, count: Int, properties: [Property])] = []

    init(_ bytes: [UInt8]) throws {
        guard let marker = bytes.prefix(1 << 20).firstRange(of: "end_header".utf8) else {
            throw Diagnostic.damagedModel("it has no 'end_header'")
        }
        self.bytes = bytes
        bodyStart = min(
            bytes.count, marker.upperBound + (bytes[marker.upperBound...].starts(with: "\r\n".utf8) ? 2 : 1))
        for line in bytes[..<marker.lowerBound].split(whereSeparator: \.isLineEnd) {
            let words: [String] = line.split(whereSeparator: \.isBlank).map { String(decoding: $0, as: UTF8.self) }
            let isRemark: Bool = ["comment", "obj_info"].contains(words.first)
            // assimp passes over a line that it cannot read, and would draw what is left.
            if !isRemark, line.startIndex > 0, line.contains(where: \.isForeignToPLY) {
                throw foreignCharacter(at: line.startIndex, problem: "a character that is not plain ASCII")
            }
            switch words.first {
            case "format": format = words.dropFirst().first.flatMap(Format.init) ?? .ascii
            case "element" where words.count == 3: elements.append((words[1], max(0, Int(words[2]) ?? 0), []))
            case "property" where !elements.isEmpty && words.count >= 3:
                elements[elements.count - 1].properties.append(Property(words))
            default: break
            }
        }
    }

    func prepared(movedBy offset: SIMD3<Double>) throws -> [UInt8] {
        let primitives = elements.first { $0.name == "face" && $0.count > 0 } ?? elements.first { $0.name == "vertex" }
        if let count = primitives?.count, count > Limits.modelPrimitives { throw Diagnostic.largeModel(count) }
        if hasUnusualFaces { return try PLYFile(withPlainFaces()).prepared(movedBy: offset) }
        var body: [UInt8] = []
        var position: Int = bodyStart
        var copied: Int = bodyStart
        // assimp takes a first byte that ends a line for part of the header, so each item gets a harmless one before it.
        let isPadded: Bool =
            format != .ascii && (offset != .zero || bytes.dropFirst(bodyStart).first?.isLineEnd == true)
        for (name, count, properties) in elements where !properties.isEmpty {
            let isMoved: Bool = name == "vertex" && offset != .zero
            for index in 0..<count {
                if isPadded {
                    body += bytes[copied..<position]
                    body.append(1)
                    copied = position
                }
                for property in properties {
                    guard let value = take(property, at: &position) else {
                        throw Diagnostic.damagedModel(
                            "it promises \(count) of the element '\(name)', and holds \(index)")
                    }
                    guard isMoved, let axis = property.axis else { continue }
                    body += bytes[copied..<value.lowerBound]
                    body += number(bytes[value], adding: offset[axis])
                    copied = value.upperBound
                }
            }
        }
        if format == .ascii, let odd = bytes[bodyStart..<position].firstIndex(where: \.isForeignToPLY) {
            throw foreignCharacter(at: odd, problem: "something that is not a number")
        }
        var file: [UInt8] = header(isPadded: isPadded)
        if format != .ascii, bytes.starts(with: file), !isPadded { return bytes }
        file.reserveCapacity(file.count + body.count + bytes.count - copied + 1)
        file += body
        file += bytes[copied...]
        if format == .ascii { file.append(.newline) }
        return file
    }

    private func foreignCharacter(at offset: Int, problem: String) -> Diagnostic {
        .damagedModel("line \(1 + bytes[..<offset].count { $0 == .newline }) holds \(problem)")
    }

    private func header(isPadded: Bool) -> [UInt8] {
        var header = Array(bytes[..<bodyStart])
        // glslViewer saves the third component of a normal under the name of the first.
        if let typo = header.firstRange(of: "ny\nproperty float nx".utf8) {
            header[typo.upperBound - 1] = UInt8(ascii: "z")
        }
        guard isPadded else { return header }
        var padded: [UInt8] = []
        var isFirstProperty: Bool = false
        for line in header.split(whereSeparator: \.isLineEnd) {
            let keyword: ArraySlice<UInt8> = line.drop(while: \.isBlank)
            if keyword.starts(with: "element".utf8) { isFirstProperty = true }
            if keyword.starts(with: "property".utf8), isFirstProperty {
                padded += "property uchar padding\n".utf8
                isFirstProperty = false
            }
            padded += line + [.newline]
        }
        return padded
    }

    private func number(_ value: ArraySlice<UInt8>, adding amount: Double) -> [UInt8] {
        guard format != .ascii else { return Array(value.number(adding: amount)) }
        let old: UInt64 = word(value)
        let new: UInt64 =
            value.count == 8
            ? (Double(bitPattern: old) + amount).bitPattern
            : UInt64(Float(Double(Float(bitPattern: UInt32(old))) + amount).bitPattern)
        let leastFirst: [UInt8] = (0..<value.count).map { UInt8(truncatingIfNeeded: new >> (8 * $0)) }
        return format == .littleEndian ? leastFirst : leastFirst.reversed()
    }

    @inline(__always) func word(_ value: ArraySlice<UInt8>) -> UInt64 {
        switch format {
        case .ascii: value.prefix(9).reduce(0) { 10 * $0 + UInt64($1 & 15) }
        case .littleEndian: value.reversed().reduce(0) { $0 << 8 | UInt64($1) }
        case .bigEndian: value.reduce(0) { $0 << 8 | UInt64($1) }
        }
    }

    /// Steps over a property, and returns where its value or its list's length lies. Nil if the file ends first.
    @inline(__always) private func take(_ property: Property, at position: inout Int) -> Range<Int>? {
        guard let first = take(property.lengthBytes ?? property.valueBytes, at: &position) else { return nil }
        guard property.lengthBytes != nil else { return first }
        for _ in 0..<word(bytes[first]) where take(property.valueBytes, at: &position) == nil { return nil }
        return first
    }

    @inline(__always) func take(_ size: Int, at position: inout Int) -> Range<Int>? {
        while format == .ascii, position < bytes.count, bytes[position] <= 32 { position += 1 }
        let start: Int = position
        position += format == .ascii ? 1 : size
        while format == .ascii, position < bytes.count, bytes[position] > 32 { position += 1 }
        return position <= bytes.count ? start..<position : nil
    }
}

extension UInt8 {
    /// Part of a character beyond ASCII, or the escape that starts a terminal's colour code.
    fileprivate var isForeignToPLY: Bool { self >= 0x80 || self == 27 }
}

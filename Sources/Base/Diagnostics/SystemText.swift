/// A file name is any bytes, and a `String` is Unicode. A byte that is not part of valid UTF-8, such as Latin-1's é,
/// travels as one of the last private-use characters, and becomes that byte again on its way to the system.
extension String {
    package init(systemText text: UnsafePointer<CChar>) {
        var count = 0
        while text[count] != 0 { count += 1 }
        self.init(systemBytes: UnsafeRawBufferPointer(start: text, count: count))
    }

    package init(systemBytes bytes: some Collection<UInt8>) {
        self.init()
        var rest = bytes[...]
        while let first = rest.first {
            let sequence = rest.prefix(Swift.max(1, (~first).leadingZeroBitCount))
            if let scalar = String(validating: sequence, as: UTF8.self)?.unicodeScalars.first, scalar.rawByte == nil {
                unicodeScalars.append(scalar)
                rest = rest.dropFirst(sequence.count)
            } else {
                unicodeScalars.append(Unicode.Scalar(0x10_FE00 + UInt32(first))!)
                rest = rest.dropFirst()
            }
        }
    }

    /// As a C string. Text with a NUL in it gives the empty name, which no file has.
    package var systemText: [CChar] {
        guard !utf8.contains(0) else { return [0] }
        let bytes = unicodeScalars.flatMap { scalar in scalar.rawByte.map { [$0] } ?? Array(scalar.utf8) }
        return bytes.map(CChar.init(truncatingIfNeeded:)) + [0]
    }

    /// For people to read: each raw byte as the Latin-1 character that it most likely is.
    package var readable: String {
        guard utf8.contains(0xF4) else { return self }
        return String(UnicodeScalarView(unicodeScalars.map { $0.rawByte.map(Unicode.Scalar.init) ?? $0 }))
    }
}

extension Unicode.Scalar {
    var rawByte: UInt8? { (0x10_FE80...0x10_FEFF).contains(value) ? UInt8(truncatingIfNeeded: value) : nil }
}

import Diagnostics

/// Reads a container's fields in order, and never past its end.
struct ContainerReader {
    /// "DDS" or "KTX", for messages.
    let name: String
    let bytes: ArraySlice<UInt8>
    /// From the start of `bytes`.
    var position: Int = 0
    var isBigEndian: Bool = false

    var isAtEnd: Bool { position >= bytes.count }

    func slice(at offset: Int, count: Int) throws -> ArraySlice<UInt8> {
        guard offset <= bytes.count, count <= bytes.count - offset else { throw damage("it ends early") }
        return bytes.dropFirst(offset).prefix(count)
    }

    mutating func take(_ count: Int) throws -> ArraySlice<UInt8> {
        let taken: ArraySlice<UInt8> = try slice(at: position, count: count)
        position += count
        return taken
    }

    /// 32 bits, unsigned.
    mutating func word() throws -> Int {
        let stored: UInt32 = try take(4).withUnsafeBytes { $0.loadUnaligned(as: UInt32.self) }
        return Int(isBigEndian ? stored.byteSwapped : stored)
    }

    /// 64 bits, unsigned and little-endian.
    mutating func longWord() throws -> Int {
        Int(clamping: try take(8).withUnsafeBytes { $0.loadUnaligned(as: UInt64.self) })
    }

    mutating func skip(words count: Int) { position += 4 * count }

    func damage(_ reason: String) -> Diagnostic { damaged(name, reason) }

    /// For a valid file that is not supported. `feature` follows "this DDS".
    func refusal(_ feature: String, advice: String? = nil) -> Diagnostic {
        Diagnostic(.badImage, "this \(name) \(feature), which is not supported" + (advice.map { "; " + $0 } ?? ""))
    }

    func refusal(ofFormat format: String) -> Diagnostic {
        refusal("is in \(format)", advice: "convert it to BC1-BC7, ETC2, ASTC LDR, or RGBA of bytes or floats")
    }
}

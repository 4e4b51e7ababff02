/// How the four channels of a pixel are stored on their way to a file.
package enum SampleType: Sendable {
    case byte, short, float

    package var bytesPerPixel: Int { self == .byte ? 4 : self == .short ? 8 : 16 }
}

extension Picture {
    /// RGBA with rows from the bottom. Bytes and shorts are clamped and rounded, with NaN as 0.
    package func samples(_ type: SampleType) -> [UInt8] {
        switch type {
        case .byte: bytes
        case .float: colours.withUnsafeBytes(Array.init)
        case .short:
            colours.withUnsafeBytes { raw in
                raw.bindMemory(to: Float.self).map { UInt16(($0 > 0 ? min($0, 1) : 0) * 65535 + 0.5) }
            }.withUnsafeBytes(Array.init)
        }
    }
}

extension Sound {
    /// What a WAV file has before so many pairs of samples. Past 4 GiB, which is under 7 hours, it is that of RF64.
    package static func wavHeader(pairs: Int) -> [UInt8] {
        func words(_ values: UInt32...) -> [UInt8] { values.withUnsafeBytes(Array.init) }
        func chunk(_ name: String, _ body: [UInt8]) -> [UInt8] { Array(name.utf8) + words(UInt32(body.count)) + body }
        let rate = UInt32(SoundFile.rate)
        // Integers in two channels, and then four bytes to a pair with 16 bits to a sample.
        let format: [UInt8] = chunk("fmt ", words(2 << 16 | 1, rate, 4 * rate, 16 << 16 | 4))
        let bytes: Int = 4 * pairs
        let parts: [[UInt8]]
        if let whole = UInt32(exactly: 36 + bytes) {
            parts = [
                Array("RIFF".utf8), words(whole), Array("WAVE".utf8), format, Array("data".utf8), words(UInt32(bytes)),
            ]
        } else {
            // The sizes that do not fit are in a chunk of their own, whose table of other sizes is empty.
            let sizes: [UInt8] = chunk("ds64", [72 + bytes, bytes, pairs].withUnsafeBytes(Array.init) + words(0))
            parts = [
                Array("RF64".utf8), words(.max), Array("WAVE".utf8), sizes, format, Array("data".utf8), words(.max),
            ]
        }
        return Array(parts.joined())
    }
}

import Glibc

extension [UInt8] {
    /// Where some text first occurs. It is many times faster than `firstRange(of:)`.
    package func firstIndex(ofText text: String, from start: Int = 0) -> Int? {
        let wanted: [UInt8] = Array(text.utf8)
        return withUnsafeBufferPointer { bytes in
            var index: Int = start
            while let base = bytes.baseAddress, index + wanted.count <= count,
                let found = memchr(base + index, Int32(wanted[0]), count - wanted.count + 1 - index)
            {
                index = UnsafeRawPointer(found) - UnsafeRawPointer(base)
                if memcmp(found, wanted, wanted.count) == 0 { return index }
                index += 1
            }
            return nil
        }
    }
}

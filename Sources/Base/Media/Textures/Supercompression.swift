import CCodecs
import Diagnostics

/// The lossless compression that KTX 2 may add to each level, by its number there.
enum Supercompression: Int {
    case zstd = 2
    case zlib = 3

    /// No stream expands by more: Zstandard needs 4 bytes for a run of 128 KiB, and deflate 2 bits for 258 bytes.
    var greatestRatio: Int { self == .zstd ? 32768 : 1032 }

    func expanded(_ level: TextureLevel) throws -> TextureLevel {
        let length: Int = level.layout.byteCount
        let bytes = try [UInt8](unsafeUninitializedCapacity: length) { buffer, count in
            let isWhole: Bool = level.bytes.withUnsafeBytes { expand($0, into: buffer.baseAddress, length: length) }
            guard isWhole else { throw damaged("KTX", "its \(self) data does not give a whole level") }
            count = length
        }
        return TextureLevel(layout: level.layout, bytes: bytes[...])
    }

    /// False unless `source` gives exactly `length` bytes.
    private func expand(_ source: UnsafeRawBufferPointer, into target: UnsafeMutableRawPointer?, length: Int) -> Bool {
        switch self {
        case .zstd:
            return ZSTD_decompress(target, length, source.baseAddress, source.count) == length
        case .zlib:
            guard let decompressor = libdeflate_alloc_decompressor() else { return false }
            defer { libdeflate_free_decompressor(decompressor) }
            let result = libdeflate_zlib_decompress(decompressor, source.baseAddress, source.count, target, length, nil)
            return result == LIBDEFLATE_SUCCESS
        }
    }
}

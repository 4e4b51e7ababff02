// The texture files of game engines. A container's reader checks its header and finds the levels; nothing is allocated
// for texels until `decoded()`.
import Diagnostics
import Pixels

/// A DDS or KTX file whose levels are all known to lie within it.
struct TextureFile {
    var format: TextureFormat
    /// From the largest.
    var levels: [TextureLevel]
    var supercompression: Supercompression?
    /// A volume has no top: its first row is at v = 0.
    var startsAtTop: Bool = true
    var startsAtRight: Bool = false
}

extension TextureFile {
    /// Nil if the bytes have another signature.
    init?(recognising bytes: [UInt8]) throws {
        if bytes.starts(with: "DDS ".utf8) {
            try self.init(dds: bytes)
        } else if bytes.starts(with: [0xAB] + "KTX 11".utf8) {
            try self.init(ktx1: bytes)
        } else if bytes.starts(with: [0xAB] + "KTX 20".utf8) {
            try self.init(ktx2: bytes)
        } else {
            return nil
        }
    }

    /// Of all levels together.
    var decodedBytes: Int {
        let texelBytes: Int = format.decodesToFloats ? MemoryLayout<Colour>.size : MemoryLayout<ByteTexel>.size
        return levels.reduce(0) { $0 + $1.layout.texelCount * texelBytes }
    }

    func decoded() throws -> Picture {
        var picture: Picture = try decoded(levels[0])
        picture.smallerLevels = try levels.dropFirst().map(decoded)
        return picture
    }

    private func decoded(_ stored: TextureLevel) throws -> Picture {
        let level: TextureLevel = try supercompression?.expanded(stored) ?? stored
        var picture: Picture = try level.decoded(as: format)
        if startsAtRight {
            let width: Int = picture.size.width
            picture = picture.rearranged(to: picture.size) { $0 + width - 1 - 2 * ($0 % width) }
        }
        return startsAtTop ? picture.flipped : picture
    }
}

/// One mip level of every layer.
struct TextureLevel {
    var layout: LevelLayout
    /// From the start of the first layer to the end of the last.
    var bytes: ArraySlice<UInt8>
}

/// Where a level's blocks are. An uncompressed format's block is one texel.
struct LevelLayout {
    var size: PixelSize
    var layers: Int
    /// The columns and rows of blocks in one layer.
    var blocks: PixelSize
    /// In bytes, from one row of blocks to the next.
    var rowStride: Int
    /// In bytes, from one layer to the next.
    var layerStride: Int

    var texelCount: Int { size.count * layers }
    var layerBytes: Int { rowStride * blocks.height }
    var byteCount: Int { layerStride * (layers - 1) + layerBytes }
}

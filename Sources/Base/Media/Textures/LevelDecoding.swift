// Turns a level's blocks into a picture, with rows still in the file's order. The containers have checked every length,
// so this reads through pointers.
import CCodecs
import Diagnostics
import Pixels
import Platform

/// A level is not shared between cores in pieces smaller than this.
private let texelsInJob: Int = 1 << 16

extension TextureLevel {
    func decoded(as format: TextureFormat) throws -> Picture {
        switch format {
        case .plain(let channels, let component): try plain(channels, component)
        case .bc1(let hasAlpha): try picture { (block: UInt64) in S3TC.bc1(block, hasAlpha: hasAlpha) }
        case .bc2: try picture { (block: SIMD2<UInt64>) in S3TC.bc2(alpha: block.x, colour: block.y) }
        case .bc3: try picture { (block: SIMD2<UInt64>) in S3TC.bc3(alpha: block.x, colour: block.y) }
        case .bc4(isSigned: false): try picture { (block: UInt64) in texels(red: RGTC.unsigned(block)) }
        case .bc4(isSigned: true): try picture { (block: UInt64) in texels(red: RGTC.signed(block)) }
        case .bc5(isSigned: false):
            try picture { (block: SIMD2<UInt64>) in texels(red: RGTC.unsigned(block.x), green: RGTC.unsigned(block.y)) }
        case .bc5(isSigned: true):
            try picture { (block: SIMD2<UInt64>) in texels(red: RGTC.signed(block.x), green: RGTC.signed(block.y)) }
        case .bc6h(let isSigned): try picture { (block: UInt128) in BC6H(isSigned: isSigned).decode(block) }
        case .bc7: try picture { (block: UInt128) in BC7.decode(block) }
        case .etc2(let hasAlpha): try picture { (block: UInt64) in ETC2(block, hasAlpha: hasAlpha).texels }
        case .etc2WithEAC:
            try picture { (block: SIMD2<UInt64>) in texels(ETC2(block.y).texels, alpha: EAC(block.x).alpha) }
        case .eacRed(let isSigned):
            try picture { (block: UInt64) in texels(red: EAC(block).channel(isSigned: isSigned)) }
        case .eacRedGreen(let isSigned):
            try picture { (block: SIMD2<UInt64>) in
                texels(red: EAC(block.x).channel(isSigned: isSigned), green: EAC(block.y).channel(isSigned: isSigned))
            }
        case .astc(let block, let isSRGB): try astc(block: block, isSRGB: isSRGB)
        }
    }

    /// Of 4×4 blocks, each stored as one `Bits`.
    @inline(__always)
    private func picture<Bits: BitwiseCopyable, Value: Channel>(_ decode: (Bits) -> Block<SIMD4<Value>>) throws
        -> Picture
    {
        let size: PixelSize = layout.size
        return try picture(blockHeight: 4) { (source, target: UnsafeMutablePointer<SIMD4<Value>>, rows) in
            for column in 0..<layout.blocks.width {
                let bits = source.loadUnaligned(fromByteOffset: column * MemoryLayout<Bits>.size, as: Bits.self)
                let block: Block<SIMD4<Value>> = decode(bits)
                let left: Int = 4 * column
                for y in 0..<rows {
                    for x in 0..<min(4, size.width - left) { target[y * size.width + left + x] = block[4 * y + x] }
                }
            }
        }
    }

    private func plain(_ channels: String, _ component: TextureFormat.Component) throws -> Picture {
        switch component {
        case .byte: try plain(channels, missing: ByteTexel(0, 0, 0, 255)) { (value: UInt8) in value }
        case .half: try plain(channels, missing: Colour(0, 0, 0, 1)) { (value: Float16) in Float(value) }
        case .float: try plain(channels, missing: Colour(0, 0, 0, 1)) { (value: Float) in value }
        }
    }

    @inline(__always)
    private func plain<Stored: BitwiseCopyable, Value: Channel>(
        _ channels: String, missing: SIMD4<Value>, convert: (Stored) -> Value
    ) throws -> Picture {
        let letters: [Character] = Array(channels)
        let texelBytes: Int = letters.count * MemoryLayout<Stored>.size
        let places: [Int?] = ["RL", "GL", "BL", "A"].map { letters.firstIndex(where: $0.contains) }
        return try picture(blockHeight: 1) { (source, target: UnsafeMutablePointer<SIMD4<Value>>, _) in
            for x in 0..<layout.size.width {
                var texel: SIMD4<Value> = missing
                for channel in 0..<4 {
                    guard let place = places[channel] else { continue }
                    let offset: Int = x * texelBytes + place * MemoryLayout<Stored>.size
                    texel[channel] = convert(source.loadUnaligned(fromByteOffset: offset, as: Stored.self))
                }
                target[x] = texel
            }
        }
    }

    /// Calls `decodeRow` on all cores, with a row of blocks, its first texel, and how many rows of texels it covers.
    private func picture<Value: Channel>(
        blockHeight: Int, decodeRow: (UnsafeRawPointer, UnsafeMutablePointer<SIMD4<Value>>, Int) -> Void
    ) throws -> Picture {
        let size: PixelSize = layout.size
        let rowCount: Int = layout.blocks.height * layout.layers
        let rowsInJob: Int = texelsInJob.dividedRoundingUp(by: size.width * blockHeight)
        return try picture { (source: UnsafeRawPointer, target: UnsafeMutablePointer<SIMD4<Value>>) in
            try inParallel(jobs: rowCount.dividedRoundingUp(by: rowsInJob)) { queue in
                while let job = queue.next() {
                    for index in job * rowsInJob..<min((job + 1) * rowsInJob, rowCount) {
                        let (layer, row) = index.quotientAndRemainder(dividingBy: layout.blocks.height)
                        let y: Int = row * blockHeight
                        let blocks: UnsafeRawPointer = source + layer * layout.layerStride + row * layout.rowStride
                        decodeRow(
                            blocks, target + layer * size.count + y * size.width, min(blockHeight, size.height - y))
                    }
                }
            }
        }
    }

    private func astc(block: PixelSize, isSRGB: Bool) throws -> Picture {
        let described = astc_layout(
            width: layout.size.width, height: layout.size.height, layers: layout.layers, block_width: block.width,
            block_height: block.height, layer_size: layout.layerBytes, layer_stride: layout.layerStride, is_srgb: isSRGB
        )
        return try picture { (source: UnsafeRawPointer, target: UnsafeMutablePointer<ByteTexel>) in
            guard let reason = astc_decode(source, described, target) else { return }
            throw Diagnostic(.badImage, "astcenc cannot decode this texture: \(String(cString: reason))")
        }
    }

    /// `fill` gets the level's bytes, and must write every texel.
    private func picture<Value: Channel>(
        filledBy fill: (UnsafeRawPointer, UnsafeMutablePointer<SIMD4<Value>>) throws -> Void
    ) throws -> Picture {
        precondition(bytes.count == layout.byteCount)
        return try bytes.withUnsafeBytes { source in
            try Value.picture(layout) { try fill(source.baseAddress!, $0) }
        }
    }
}

/// The two kinds of number that a picture holds.
private protocol Channel: SIMDScalar, Codable, Hashable {
    static func picture(_ layout: LevelLayout, fill: (UnsafeMutablePointer<SIMD4<Self>>) throws -> Void) throws
        -> Picture
}

extension UInt8: Channel {
    fileprivate static func picture(_ layout: LevelLayout, fill: (UnsafeMutablePointer<ByteTexel>) throws -> Void)
        throws
        -> Picture
    {
        let bytes = try [UInt8](unsafeUninitializedCapacity: 4 * layout.texelCount) { buffer, count in
            try buffer.baseAddress!.withMemoryRebound(to: ByteTexel.self, capacity: layout.texelCount, fill)
            count = 4 * layout.texelCount
        }
        return Picture(size: layout.size, layers: layout.layers, bytes: bytes)
    }
}

extension Float: Channel {
    fileprivate static func picture(_ layout: LevelLayout, fill: (UnsafeMutablePointer<Colour>) throws -> Void) throws
        -> Picture
    {
        let colours = try [Colour](unsafeUninitializedCapacity: layout.texelCount) { buffer, count in
            try fill(buffer.baseAddress!)
            count = layout.texelCount
        }
        return Picture(size: layout.size, layers: layout.layers, colours: colours)
    }
}

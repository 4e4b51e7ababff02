import TestSupport

/// Puts headers in front of texels.
struct TextureWriter {
    var width: Int = 1
    var height: Int = 2
    var depth: Int = 0
    var elements: Int = 0
    var faces: Int = 1
    var levels: Int = 1
    var orientation: String?
    var isBigEndian: Bool = false

    /// `pixelFormat` is flags, four letters, bits and four masks.
    func dds(pixelFormat: [Int], _ body: [UInt8]) -> [UInt8] {
        let padding = [Int](repeating: 0, count: 18 - pixelFormat.count)
        let capabilities: Int = (faces == 6 ? 0xFE00 : 0) | (depth > 0 ? 0x200000 : 0)
        var header: [Int] = [124, 0, height, width, 0, depth, levels]
        header += padding.prefix(11) + [32]
        header += pixelFormat + padding.dropFirst(11)
        header += [0, capabilities, 0, 0, 0]
        return Array("DDS ".utf8) + words(header) + body
    }

    func dds(fourCC: String, _ body: [UInt8]) -> [UInt8] {
        dds(pixelFormat: [4, fourCC.utf8.reversed().reduce(0) { $0 << 8 | Int($1) }], body)
    }

    func dds(dxgi: Int, _ body: [UInt8]) -> [UInt8] {
        dds(fourCC: "DX10", words([dxgi, depth > 0 ? 4 : 3, faces == 6 ? 4 : 0, max(elements, 1), 0]) + body)
    }

    /// With a `type`, `format` is that of glTexImage.
    func ktx1(_ format: Int, type: Int = 0, _ bodies: [[UInt8]]) -> [UInt8] {
        var file: [UInt8] = signature("11")
        file += words([0x0403_0201, type, 1, type == 0 ? 0 : format, format, 0] + shape + [pairs.count])
        file += pairs
        for body in bodies { file += words([elements == 0 ? body.count / faces : body.count]) + body }
        return file
    }

    /// The smallest level is stored first, as the specification asks.
    func ktx2(_ format: Int, scheme: Int = 0, expanded: Int? = nil, model: Int = 0, _ bodies: [[UInt8]]) -> [UInt8] {
        let start: Int = 80 + 24 * bodies.count
        let descriptor: [UInt8] = words([16, 0, 0, model])
        var file: [UInt8] = signature("20")
        file += words([format, 1] + shape + [scheme, start, 16, start + 16, pairs.count, 0, 0, 0, 0])
        var offset: Int = start + 16 + pairs.count + bodies.joined().count
        for body in bodies {
            offset -= body.count
            file += words([offset, 0, body.count, 0, expanded ?? body.count, 0])
        }
        return file + descriptor + pairs + bodies.reversed().joined()
    }

    private var shape: [Int] { [width, height, depth, elements, faces, levels] }

    private var pairs: [UInt8] {
        guard let orientation else { return [] }
        return ["A\0b\0c", "KTXorientation\0\(orientation)\0"].flatMap { (pair: String) -> [UInt8] in
            words([pair.utf8.count]) + Array(pair.utf8) + [UInt8](repeating: 0, count: -pair.utf8.count & 3)
        }
    }

    private func signature(_ version: String) -> [UInt8] {
        [0xAB] + Array("KTX \(version)".utf8) + [0xBB, 13, 10, 26, 10]
    }

    private func words(_ values: [Int]) -> [UInt8] {
        values.map { isBigEndian ? UInt32($0).bigEndian : UInt32($0) }.withUnsafeBytes(Array.init)
    }
}

extension [UInt8] {
    func decoded() throws -> Picture { try Picture(decoding: self, from: "a") }
}

import CGL
import JSON
import Pixels
import SceneModel

/// A texture, a renderbuffer or a window, from when the shim sent it until the program next uploads to it.
final class CapturedImage {
    struct Level {
        let size: PixelSize
        let layers: Int
        let bytes: [UInt8]?
    }

    /// What a clear has put in all of one part, which no pass has done yet.
    struct Clear {
        var colour: [Double]?
        var depth: Double?
        var stencil: Int?
    }

    /// In the scene.
    let name: String
    let shape: ImageShape?
    let format: GLFormat
    let samples: Int
    /// From GL's level `firstLevel` on.
    let levels: [Level]
    let firstLevel: Int
    /// Whether it starts the frame at zero, as a page's canvas does.
    let startsBlank: Bool
    /// Whether its smaller levels are made from the first, and were not sent.
    private(set) var hasGeneratedLevels: Bool

    /// Whether it is the window that shows the frame, or that window's depths.
    var followsFrame: Bool = false
    var isWritten: Bool = false
    var isRead: Bool = false
    var needsStart: Bool = false
    var hasDrawnLevels: Bool = false
    var hasWrittenStencil: Bool = false
    /// Whether the shim is about to send it again for a change that the scene makes too.
    var expectsResend: Bool = false
    var pendingClears: [ImagePart: Clear] = [:]
    var clearedParts: Set<ImagePart> = []
    /// GL can draw into an sRGB image with or without converting. A scene has an image for each, and one holds the texels.
    var isUnconverted: Bool = false
    var usedNames: Set<String> = []
    var startName: String?

    init(_ message: JSON, named name: String, in frame: Frame) {
        self.name = name
        let target: Int32 = message.constant("target")
        shape = target == 0 || target == GL_RENDERBUFFER ? .flat : TextureKind.all.first { $0.target == target }?.shape
        format = GLFormat.of(message.constant("format"))
        samples = message.int("samples")
        firstLevel = message.int("first_level")
        startsBlank = message.flag("blank")
        hasGeneratedLevels = message.flag("generated")
        var levels: [Level] = []
        for json in message.list("levels") {
            let sides: [Int] = json.list("size").map(\.whole)
            guard sides.count == 3, sides.allSatisfy({ (1...1 << 20).contains($0) }) else { break }
            let size = PixelSize(sides[0], sides[1])
            // Levels that are left from another size are no part of it.
            if let last = levels.last, size != PixelSize(max(1, last.size.width / 2), max(1, last.size.height / 2)) {
                break
            }
            let length: Int = size.count * sides[2] * format.transfer.texelBytes
            levels.append(
                Level(
                    size: size, layers: sides[2], bytes: frame.bytes(of: json).flatMap { $0.count == length ? $0 : nil }
                ))
        }
        self.levels = levels
    }

    var size: PixelSize { levels.first?.size ?? PixelSize(1, 1) }
    var layers: Int { shape == .lineArray ? size.height : levels.first?.layers ?? 1 }
    var isDepth: Bool { format.stored == .depth }
    var isMultisampled: Bool { samples > 1 }
    /// Nil if the scene is to make them.
    var ownLevels: Int? { levels.count > 1 && !hasGeneratedLevels ? levels.count : nil }

    /// For mipmaps to be sampled, the levels must go down to one texel, or to the last that is asked for.
    func hasLevels(upTo last: Int) -> Bool {
        let longest: Int = max(size.width, size.height, shape == .volume ? layers : 1)
        return hasGeneratedLevels
            || levels.count > min(last - firstLevel, Int.bitWidth - 1 - longest.leadingZeroBitCount)
    }

    func noteNewMipmaps() {
        guard isWritten, !hasDrawnLevels, !isDepth else { return }
        hasGeneratedLevels = true
        expectsResend = true
    }

    /// Its texels as a KTX file. Nil if the driver would not give them all.
    var file: [UInt8]? {
        let kept: [[UInt8]] = levels.prefix(ownLevels ?? 1).compactMap(\.bytes)
        guard kept.count == ownLevels ?? 1 else { return nil }
        return Self.ktx(
            kept, size: size, layers: levels[0].layers, isVolume: shape == .volume, transfer: format.transfer)
    }

    /// Version 1 of the format, with rows from the bottom. Integers are stored as the bits of floats.
    static func ktx(_ levels: [[UInt8]], size: PixelSize, layers: Int, isVolume: Bool, transfer: GLFormat.Transfer)
        -> [UInt8]
    {
        func words(_ values: [Int]) -> [UInt8] { values.map(UInt32.init).withUnsafeBytes(Array.init) }
        let (type, typeBytes, channels, format): (Int32, Int32, Int32, Int32) =
            switch transfer {
            case .bytes: (GL_UNSIGNED_BYTE, 1, GL_RGBA, GL_RGBA8)
            case .depths: (GL_FLOAT, 4, GL_RED, GL_R32F)
            default: (GL_FLOAT, 4, GL_RGBA, GL_RGBA32F)
            }
        let orientation: [UInt8] = Array("KTXorientation\0S=r,T=u\0".utf8)
        let pairs: [UInt8] = words([orientation.count]) + orientation + [0]
        var file: [UInt8] = [0xAB] + "KTX 11".utf8 + [0xBB] + "\r\n\u{1A}\n".utf8
        file.reserveCapacity(levels.reduce(256) { $0 + $1.count + 4 })
        file += words([0x0403_0201] + [type, typeBytes, channels, format, channels].map(Int.init))
        file += words([size.width, size.height, isVolume ? layers : 0, isVolume || layers == 1 ? 0 : layers, 1])
        file += words([levels.count, pairs.count]) + pairs
        for level in levels {
            file += words([level.count])
            file += level
        }
        return file
    }
}

/// Where a framebuffer draws or reads.
struct Attachment {
    let image: CapturedImage
    let part: ImagePart
    /// Of a colour target: its blending and mask.
    let state: GLState

    var size: PixelSize { image.levels.dropFirst(part.level).first?.size ?? image.size }
}

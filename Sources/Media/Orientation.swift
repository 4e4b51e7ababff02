import Pixels

extension Picture {
    /// Turned and mirrored as a JPEG's EXIF block asks, so that a photo stands as it did in the camera.
    func oriented(byJPEG bytes: [UInt8]) -> Picture {
        let code = Self.orientation(in: bytes)
        guard (2...8).contains(code) else { return self }
        let turned = code >= 5 ? PixelSize(size.height, size.width) : size
        return rearranged(to: turned) { index in
            var (x, y) = turned.positionFromTop(of: index)
            if code >= 5 { swap(&x, &y) }
            return size.index(
                x: [2, 3, 7, 8].contains(code) ? size.width - 1 - x : x,
                fromTop: [3, 4, 6, 7].contains(code) ? size.height - 1 - y : y)
        }
    }

    private static func orientation(in bytes: [UInt8]) -> Int {
        func number(_ start: Int, _ count: Int, isBig: Bool = true) -> Int {
            guard start + count <= bytes.count else { return 0 }
            return (0..<count).reduce(0) { $0 << 8 | Int(bytes[start + (isBig ? $1 : count - 1 - $1)]) }
        }
        var segment = 2
        while number(segment, 1) == 0xFF, number(segment + 1, 1) != 0xDA {
            if number(segment + 1, 1) == 0xE1, bytes.dropFirst(segment + 4).starts(with: "Exif".utf8) {
                let tiff = segment + 10
                let isBig = number(tiff, 1) == 0x4D
                let directory = tiff + number(tiff + 4, 4, isBig: isBig)
                let entries = (0..<number(directory, 2, isBig: isBig)).map { directory + 2 + 12 * $0 }
                return entries.first { number($0, 2, isBig: isBig) == 0x0112 }.map { number($0 + 8, 2, isBig: isBig) }
                    ?? 1
            }
            segment += 2 + number(segment + 2, 2)
        }
        return 1
    }
}

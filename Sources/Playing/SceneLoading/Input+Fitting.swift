import Diagnostics
import Glibc
import Pixels
import SceneModel

extension Input {
    /// The picture and its own levels, the right way up and in this input's shape.
    package func fitted(_ picture: Picture, flips: Bool? = nil) throws -> Picture {
        var first: Picture = try fitted(level: picture, flips: flips)
        let keepsLevels: Bool = first.size == picture.size && shape != .rectangle
        first.smallerLevels = keepsLevels ? try picture.smallerLevels.map { try fitted(level: $0, flips: flips) } : []
        return first
    }

    private func fitted(level picture: Picture, flips: Bool?) throws -> Picture {
        let picture = isPremultiplied ? picture.premultiplied : picture
        let size = picture.size
        if shape.isCube, picture.layers == 1, size.width == 2 * size.height { return cube(ofPanorama: picture) }
        let whole = shape.isCube && picture.layers == 1 ? picture.unfoldedFaces ?? picture : picture
        let upright = flips ?? (!isUpright && shape != .volume) ? whole.flipped : whole
        switch shape {
        case .flat, .rectangle: return isOpaque ? upright.layer(0).opaque : upright.layer(0)
        case .volume, .array: return upright
        case .line: return upright.layer(0).rearranged(to: PixelSize(size.width, 1)) { $0 }
        case .lineArray:
            return Picture(
                size: PixelSize(size.width, 1), layers: size.height * upright.layers, colours: upright.colours)
        case .cube, .cubeArray:
            guard whole.size.width == whole.size.height else {
                throw Diagnostic(
                    .badImage,
                    "cube input '\(name)' takes a 2:1 panorama, a cross, a strip of six, one square, or six files named with {}; not \(size)"
                )
            }
            return whole.layers == 6 || (shape == .cubeArray && whole.layers % 6 == 0)
                ? upright : Picture(layers: Array(repeating: upright.layer(0), count: 6))
        }
    }

    private func cube(ofPanorama picture: Picture) -> Picture {
        let (size, colours) = (picture.size, picture.colours)
        return Picture(cubeOfSide: min(max(size.height / 2, 1), 1024)) { direction in
            let ahead = centresOnPositiveZ ? direction.z : -direction.z
            let x = Int((0.5 + atan2f(direction.x, ahead) / (2 * .pi)) * Float(size.width))
            let y = Int((0.5 + asinf(min(max(direction.y, -1), 1)) / .pi) * Float(size.height))
            return colours[min(y, size.height - 1) * size.width + min(x, size.width - 1)]
        }
    }
}

extension Picture {
    fileprivate var premultiplied: Picture {
        guard case .bytes(var bytes) = texels else {
            return Picture(size: size, layers: layers, colours: colours.map { $0 * Colour($0.w, $0.w, $0.w, 1) })
        }
        for start in stride(from: 0, to: bytes.count, by: 4) where bytes[start + 3] < 255 {
            for index in start..<start + 3 {
                bytes[index] = UInt8((Int(bytes[index]) * Int(bytes[start + 3]) + 127) / 255)
            }
        }
        return Picture(size: size, layers: layers, bytes: bytes)
    }

    /// The six faces of a cross or a strip, if it has the shape of one.
    fileprivate var unfoldedFaces: Picture? {
        // Each face's column, and its row from the top.
        let cross = [(2, 1), (0, 1), (1, 0), (1, 2), (1, 1)]
        let layouts = [
            (4, 3, cross + [(3, 1)]), (3, 4, cross + [(1, 3)]), (6, 1, (0..<6).map { ($0, 0) }),
            (1, 6, (0..<6).map { (0, $0) }),
        ]
        guard let (columns, rows, cells) = layouts.first(where: { size.width * $0.1 == size.height * $0.0 }) else {
            return nil
        }
        let side = size.width / columns
        let faces = cells.map { column, row in
            rearranged(to: PixelSize(side, side)) { index in
                // The foot of an upright cross has come round over the bottom face, and so stands on its head.
                let texel = (rows, row) == (4, 3) ? side * side - 1 - index : index
                return ((rows - 1 - row) * side + texel / side) * size.width + column * side + texel % side
            }
        }
        return Picture(layers: faces)
    }
}

import Glibc

/// A generated picture that takes the place of one that a shader needs and nobody has supplied.
package enum StandIn: Hashable, Sendable {
    /// One opaque black texel, which is what a browser gives a sampler with no texture.
    case black
    /// A landscape. Variants differ in colour and shape, so that a transition has two ends to show.
    case photo(variant: Int)
    case noise(side: Int, isGrey: Bool)
    /// An 8×8 ordered-dither matrix.
    case bayer
    /// 16×16 cells, each with a mark in red and its distance field in alpha.
    case glyphs
    /// A cube: ground below, sky above.
    case sky
    /// A volume of 32³ texels.
    case volumeNoise
    /// A chord with a beat. It is sound, so it has `sample(at:)` rather than a picture.
    case music

    package var picture: Picture {
        switch self {
        case .black, .music: Self.draw(side: 1) { _, _ in [0, 0, 0, 1] }
        case .photo(let variant):
            Self.draw(side: 512) { texel, _ in Self.landscape((SIMD2<Float>(texel) + 0.5) / 512, variant: variant) }
        case .noise(let side, let isGrey):
            Self.draw(side: side) { texel, _ in
                // Green and alpha repeat red and blue at an offset, which lets a shader make 3D noise with one lookup.
                let shifted = (texel &- SIMD2(37, 17)) & (side - 1)
                let (r, g, b, a) = (
                    Self.random(texel, 0), Self.random(shifted, 0), Self.random(texel, 1), Self.random(shifted, 1)
                )
                return isGrey ? Colour(r, r, r, 1) : Colour(r, g, b, a)
            }
        case .bayer:
            Self.draw(side: 8) { texel, _ in
                let rank = (0..<3).reduce(0) { 4 * $0 + 2 * ((texel.x ^ texel.y) >> $1 & 1) + (texel.y >> $1 & 1) }
                return Colour(SIMD3(repeating: Float(rank) / 64), 1)
            }
        case .glyphs:
            Self.draw(side: 256) { texel, _ in
                let offset = (SIMD2<Float>(texel & 15) - 7.5) / 16
                let distance = abs(max(1.4 * abs(offset.x), abs(offset.y)) - 0.25) - 0.05
                return Colour(distance < 0 ? 1 : 0, 0.5, 0.5, 0.5 + distance)
            }
        case .sky:
            Picture(cubeOfSide: 128) { direction in
                Self.landscape(
                    SIMD2(atan2f(abs(direction.x), direction.z) / .pi, 0.45 + 0.55 * direction.y), variant: 1)
            }
        case .volumeNoise:
            Self.draw(side: 32, layers: 32) { texel, layer in Colour((0..<4).map { Self.random(texel, 4 * layer + $0) })
            }
        }
    }

    /// Two seconds of `music`, which loop.
    package static func sample(at seconds: Double) -> Float {
        let beat = exp(-8 * (2 * seconds - floor(2 * seconds)))
        var chord = 0.0
        for partial in 1...24 {
            let hertz = Double(110 * (partial * partial / 6 + partial))
            chord += sin(2 * .pi * hertz * seconds) / Double(partial + 2)
        }
        return Float(0.4 * beat * sin(2 * .pi * 55 * seconds) + (0.05 + 0.15 * beat) * chord)
    }

    private static func draw(side: Int, layers: Int = 1, _ colour: (SIMD2<Int>, _ layer: Int) -> Colour) -> Picture {
        let colours = (0..<side * side * layers).map { colour(SIMD2($0 % side, $0 / side % side), $0 / (side * side)) }
        return Picture(
            size: PixelSize(side, side), layers: layers,
            bytes: Picture(size: PixelSize(side, side), layers: layers, colours: colours).bytes)
    }

    private static func random(_ texel: SIMD2<Int>, _ salt: Int) -> Float {
        var state = UInt64(truncatingIfNeeded: texel.x + texel.y << 16 + salt << 32 + 1) &* 0x9E37_79B9_7F4A_7C15
        state = (state ^ state >> 32) &* 0xD6E8_FEB8_6659_FD93
        return Float(((state ^ state >> 32) &* 0xD6E8_FEB8_6659_FD93) >> 56) / 255
    }

    private static func landscape(_ p: SIMD2<Float>, variant: Int) -> Colour {
        let palettes: [(zenith: Colour, horizon: Colour, ground: Colour)] = [
            ([0.22, 0.14, 0.45, 1], [1, 0.6, 0.35, 1], [0.12, 0.06, 0.2, 1]),
            ([0.15, 0.42, 0.85, 1], [0.8, 0.92, 1, 1], [0.1, 0.35, 0.14, 1]),
        ]
        let (zenith, horizon, ground) = palettes[variant & 1]
        func mix(_ a: Colour, _ b: Colour, _ t: Float) -> Colour { a + (b - a) * min(max(t, 0), 1) }
        let toSun = p - SIMD2(variant & 1 == 0 ? 0.68 : 0.3, 0.72)
        var colour = mix(
            mix(horizon, zenith, 1.8 * (p.y - 0.45)), [1, 0.96, 0.8, 1],
            300 * (0.08 - (toSun * toSun).sum().squareRoot()))
        for ridge in 0..<4 {
            let near = Float(ridge) / 3
            let phase = 2 * Float.pi * p.x + 2.1 * Float(ridge + 4 * variant)
            let height = 0.5 - 0.35 * near + 0.05 * sinf(phase) + 0.025 * sinf(3 * phase + 1) + 0.008 * sinf(11 * phase)
            let grain = 0.08 * (random(SIMD2(Int(256 * p.x), Int(256 * abs(p.y))), variant) - 0.5)
            colour = mix(colour, mix(horizon, ground, 0.45 + 0.5 * near + grain), 300 * (height - p.y))
        }
        return colour
    }
}

extension Picture {
    /// The six faces of a cube, each texel coloured by its unit direction.
    package init(cubeOfSide side: Int, _ colour: (SIMD3<Float>) -> Colour) {
        let colours = (0..<6 * side * side).map { index in
            let (s, t) = (
                (2 * Float(index % side) + 1) / Float(side) - 1, (2 * Float(index / side % side) + 1) / Float(side) - 1
            )
            let direction = CubeFace.direction(s, t, on: index / (side * side))
            return colour(direction / (direction * direction).sum().squareRoot())
        }
        self.init(size: PixelSize(side, side), layers: 6, colours: colours)
    }
}

import CCodecs
import Pixels

extension StoredImage {
    /// Colours outside sRGB are clipped. Alpha and the depth are kept.
    func convertedToSRGB() throws -> Picture {
        // PNG gives cICP precedence over an ICC profile.
        guard let source = try codePoints.flatMap(ColourProfile.codePoints) ?? profile.map(ColourProfile.icc) else {
            return picture
        }
        let transform = try TransformToSRGB(from: source)
        guard (transform.model == .cmyk) == (inks != nil), transform.model != .grey || isGrey else {
            throw ColourProfile.unusable("is for another kind of picture")
        }
        if let inks {
            let percentages = Picture(size: picture.size, bytes: inks).colours.map { 100 * $0 }
            return holding(transform.applied(to: percentages))
        }
        return transform.changesNothing ? picture : holding(transform.applied(to: picture.colours))
    }

    private var isGrey: Bool { picture.colours.allSatisfy { $0.x == $0.y && $0.y == $0.z } }

    private func holding(_ colours: [Colour]) -> Picture {
        let converted = Picture(size: picture.size, colours: colours)
        guard case .bytes = picture.texels else { return converted }
        return Picture(size: picture.size, bytes: converted.bytes)
    }
}

private final class TransformToSRGB {
    enum Model {
        case grey, rgb, cmyk

        /// lcms2's code for four floats a pixel, of which the model takes the first ones. Its macros do not import.
        var format: UInt32 {
            let space: Int32 = self == .grey ? PT_GRAY : self == .rgb ? PT_RGB : PT_CMYK
            let channels: Int32 = self == .grey ? 1 : self == .rgb ? 3 : 4
            let isFloat: Int32 = 1 << 22
            let extraChannels: Int32 = 4 - channels
            return UInt32(isFloat | space << 16 | extraChannels << 7 | channels << 3 | 4)
        }
    }

    let model: Model
    private let handle: cmsHTRANSFORM

    init(from source: ColourProfile) throws {
        switch cmsGetColorSpace(source.handle) {
        case cmsSigGrayData: model = .grey
        case cmsSigRgbData: model = .rgb
        case cmsSigCmykData: model = .cmyk
        default: throw ColourProfile.unusable("is not for grey, RGB or CMYK")
        }
        let target = try ColourProfile.sRGB()
        let format = model.format
        // The darkest that a press can print stands for black.
        let flags = model == .cmyk ? UInt32(cmsFLAGS_BLACKPOINTCOMPENSATION) : 0
        let made = withExtendedLifetime((source, target)) {
            cmsCreateTransform(
                source.handle, format, target.handle, Model.rgb.format, UInt32(INTENT_RELATIVE_COLORIMETRIC), flags)
        }
        guard let made else { throw ColourProfile.unusable("is damaged") }
        handle = made
    }

    deinit { cmsDeleteTransform(handle) }

    func applied(to colours: [Colour]) -> [Colour] {
        // lcms2 leaves the fourth float as it finds it.
        var converted = model == .cmyk ? [Colour](repeating: .one, count: colours.count) : colours
        cmsDoTransform(handle, colours, &converted, UInt32(colours.count))
        for index in converted.indices { converted[index].clamp(lowerBound: .zero, upperBound: .one) }
        return converted
    }

    /// sRGB profiles have many names, and round their numbers differently, so one is known by what it does: it moves
    /// no colour by more than one 8-bit step, after rounding.
    var changesNothing: Bool {
        var samples: [Colour] = (0...255).map { Colour(SIMD3(repeating: Float($0) / 255), 1) }
        if model == .rgb {
            let levels: [Float] = (0...8).map { Float($0) / 8 }
            for red in levels {
                for green in levels { samples += levels.map { Colour(red, green, $0, 1) } }
            }
        }
        return zip(samples, applied(to: samples)).allSatisfy { max(($0 - $1).max(), ($1 - $0).max()) < 1.5 / 255 }
    }
}

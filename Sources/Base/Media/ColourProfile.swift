import CCodecs
import Diagnostics

/// A colour space, as lcms2 holds it.
final class ColourProfile {
    let handle: cmsHPROFILE

    private init(_ handle: cmsHPROFILE?) throws {
        guard let handle else { throw Self.unusable("is damaged") }
        self.handle = handle
    }

    deinit { cmsCloseProfile(handle) }

    static func sRGB() throws -> ColourProfile { try ColourProfile(cmsCreate_sRGBProfile()) }

    static func icc(_ bytes: [UInt8]) throws -> ColourProfile {
        try ColourProfile(cmsOpenProfileFromMem(bytes, UInt32(bytes.count)))
    }

    /// From a cICP chunk. Nil if that leaves the space unspecified.
    static func codePoints(_ codes: [UInt8]) throws -> ColourProfile? {
        let unspecified: UInt8 = 2
        if codes[0] == unspecified || codes[1] == unspecified { return nil }
        if [16, 18].contains(codes[1]) { throw unusable("is for HDR (\(codes[1] == 16 ? "PQ" : "HLG"))") }
        guard var primaries = primaries[codes[0]], let curve = curves[codes[1]], codes[2] == 0, codes[3] == 1 else {
            throw unusable("is not supported (cICP \(codes.map(String.init).joined(separator: ", ")))")
        }
        var d65 = point(0.3127, 0.3290)
        let tone = cmsBuildParametricToneCurve(nil, 4, curve)
        defer { cmsFreeToneCurve(tone) }
        return try ColourProfile(cmsCreateRGBProfile(&d65, &primaries, [tone, tone, tone]))
    }

    static func unusable(_ problem: String) -> Diagnostic {
        Diagnostic(.badImage, "this picture's colour profile \(problem); save it as sRGB")
    }

    /// ITU-T H.273's table 2: BT.709, the two of BT.601, BT.2020 and Display P3.
    private static let primaries: [UInt8: cmsCIExyYTRIPLE] = [
        1: cmsCIExyYTRIPLE(Red: point(0.64, 0.33), Green: point(0.3, 0.6), Blue: point(0.15, 0.06)),
        5: cmsCIExyYTRIPLE(Red: point(0.64, 0.33), Green: point(0.29, 0.6), Blue: point(0.15, 0.06)),
        6: cmsCIExyYTRIPLE(Red: point(0.63, 0.34), Green: point(0.31, 0.595), Blue: point(0.155, 0.07)),
        9: cmsCIExyYTRIPLE(Red: point(0.708, 0.292), Green: point(0.17, 0.797), Blue: point(0.131, 0.046)),
        12: cmsCIExyYTRIPLE(Red: point(0.68, 0.32), Green: point(0.265, 0.69), Blue: point(0.15, 0.06)),
    ]

    /// Its table 3, as γ, a, b, c and d: light is (a·x + b)^γ from d upwards, and c·x below.
    /// The curves of video count as sRGB's: recordings of a screen, ours included, hold sRGB values under that tag.
    private static let curves: [UInt8: [Double]] = {
        let sRGB: [Double] = [2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045]
        return [
            1: sRGB, 6: sRGB, 13: sRGB, 14: sRGB, 15: sRGB,
            4: [2.2, 1, 0, 0, 0], 5: [2.8, 1, 0, 0, 0], 8: [1, 1, 0, 0, 0],
        ]
    }()

    private static func point(_ x: Double, _ y: Double) -> cmsCIExyY { cmsCIExyY(x: x, y: y, Y: 1) }
}

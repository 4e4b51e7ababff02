import CGL
import JSON
import SceneModel

/// A sampler's texture and state, as a pass's read.
extension FrameTranslator {
    /// Nil if the texture is incomplete, and so reads as black.
    func read(_ uniform: JSON, as type: GLType) throws -> JSON? {
        guard let image = images[uniform.name("image")] else { return nil }
        guard type.target != GL_TEXTURE_BUFFER else { throw Omission("draws that read a buffer texture") }
        guard !image.levels.isEmpty else { return nil }
        guard !image.isMultisampled else { return ["from": try name(toRead: image)] }
        let state = GLState(uniform)
        let minifier: Int32 = state[GL_TEXTURE_MIN_FILTER] ?? GL_LINEAR
        let usesMipmaps: Bool = minifier != GL_NEAREST && minifier != GL_LINEAR
        let greatest: Int = Int(state[GL_TEXTURE_MAX_LEVEL] ?? 1000)
        let base: Int = Int(state[GL_TEXTURE_BASE_LEVEL] ?? 0) - image.firstLevel
        let isComplete: Bool =
            !usesMipmaps || state.isOn(GL_TEXTURE_IMMUTABLE_FORMAT) || image.hasLevels(upTo: greatest)
        guard image.levels.indices.contains(base), isComplete else { return nil }
        let isSharp: Bool =
            [GL_NEAREST, GL_NEAREST_MIPMAP_NEAREST].contains(minifier) && state[GL_TEXTURE_MAG_FILTER] == GL_NEAREST
        guard isSharp || !image.format.stored.isInteger else { return nil }
        let hasLevels: Bool = image.ownLevels != nil || image.hasGeneratedLevels
        let top: Int = usesMipmaps ? min(max(base, greatest - image.firstLevel), Sampling.allLevels.upperBound) : base
        // The scene makes levels only for a filter that has mipmaps.
        let filter: String =
            (Self.minifiers[minifier] ?? "linear") + (!usesMipmaps && base > 0 ? "-mipmap-nearest" : "")
        if frame.views.contains(uniform.name("image")) {
            draft.approximate("\(image.name), a view of another texture, as a copy that no edit will reach")
        }
        let lod: [Double] = [state.number(GL_TEXTURE_MIN_LOD) ?? -1000, state.number(GL_TEXTURE_MAX_LOD) ?? 1000]
        let wraps: [String] = wraps(in: state, axes: image.shape?.axes ?? 2)
        if state.number(GL_TEXTURE_MAX_ANISOTROPY) ?? 1 > 1, usesMipmaps {
            draft.approximate("anisotropic filtering as plain")
        }
        return [
            "from": try name(toRead: image, convertsSRGB: state[Legacy.sRGBDecode] != Legacy.skipDecode),
            "filter": hasLevels ? filter : String(filter.prefix { $0 != "-" }),
            "magnify": state[GL_TEXTURE_MAG_FILTER] == GL_NEAREST ? "nearest" : "linear",
            "wrap": Set(wraps).count == 1 ? wraps[0].json : wraps.json,
            "border": wraps.contains("border") ? state.numbers(GL_TEXTURE_BORDER_COLOR) : nil,
            "compare": type.isShadow ? state.test(GL_TEXTURE_COMPARE_FUNC) : nil,
            "swizzle": type.isShadow ? nil : swizzle(in: state, of: image),
            "lod_bias": state.number(GL_TEXTURE_LOD_BIAS).flatMap { $0 == 0 ? nil : min(max($0, -15), 15) },
            "lod": lod == [-1000, 1000] || lod[0] > lod[1] ? nil : lod,
            "levels": hasLevels && (base > 0 || usesMipmaps && top < image.levels.count - 1) ? [base, top] : nil,
        ]
    }

    private static let minifiers: [Int32: String] = [
        GL_NEAREST: "nearest", GL_LINEAR: "linear", GL_NEAREST_MIPMAP_NEAREST: "nearest-mipmap-nearest",
        GL_NEAREST_MIPMAP_LINEAR: "nearest-mipmap-linear", GL_LINEAR_MIPMAP_NEAREST: "linear-mipmap-nearest",
        GL_LINEAR_MIPMAP_LINEAR: "linear-mipmap-linear",
    ]

    private func wraps(in state: GLState, axes: Int) -> [String] {
        let names: [Int32: Sampling.Wrap] = [
            GL_REPEAT: .repeat, GL_CLAMP_TO_EDGE: .clamp, GL_MIRRORED_REPEAT: .mirror, GL_CLAMP_TO_BORDER: .border,
        ]
        return [GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T, GL_TEXTURE_WRAP_R].prefix(axes).map { axis in
            let mode: Int32 = state[axis] ?? GL_CLAMP_TO_EDGE
            if names[mode] == nil {
                draft.approximate(
                    mode == Legacy.clamp ? "GL_CLAMP as clamping to the edge" : "mirroring once as clamping")
            }
            return (names[mode] ?? .clamp).rawValue
        }
    }

    /// The texture's own, over that of its format. Nil if it changes nothing.
    private func swizzle(in state: GLState, of image: CapturedImage) -> String? {
        let depthModes: [Int32: String] = [Legacy.luminance: "rrr1", Legacy.intensity: "rrrr", GL_ALPHA: "000r"]
        let ofFormat: [Character] = Array(
            image.isDepth ? state[Legacy.depthTextureMode].flatMap { depthModes[$0] } ?? "rgba" : image.format.swizzle)
        let letters: [Character] = (0..<4).map { (channel: Int32) in
            switch state[GL_TEXTURE_SWIZZLE_R + channel] ?? GL_RED + channel {
            case GL_ZERO: "0"
            case let source where (GL_RED...GL_ALPHA).contains(source): ofFormat[Int(source - GL_RED)]
            default: "1"
            }
        }
        // A file's alpha is 1 already.
        let isPlain: Bool =
            String(letters) == "rgba" || (String(letters) == "rgb1" && !image.format.hasAlpha && !image.isWritten)
        return isPlain ? nil : String(letters)
    }
}

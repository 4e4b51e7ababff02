import CGL
import SceneModel

/// Makes mipmaps with the same bits on every driver. `CPUImage.exactTexel` is the same arithmetic.
final class ExactMipmaps {
    private static let side = 8

    /// By the text of their source.
    private var programs: [String: GLuint] = [:]

    func make(for image: GLImage) throws {
        let layout = image.layout
        let text = Self.source(for: layout)
        if programs[text] == nil {
            programs[text] = try GLProgram.link([ShaderSource(hostText: text, stage: .compute)]) { _ in }
        }
        glUseProgram(programs[text]!)
        for level in 1..<max(1, layout.levels) {
            func groups(_ side: Int) -> GLuint { GLuint((max(side >> level, 1) + Self.side - 1) / Self.side) }
            let layers = layout.shape == .volume ? max(layout.depth >> level, 1) : layout.layers
            glMemoryBarrier(GL_ALL_BARRIER_BITS)
            glBindImageTexture(0, image.name, GLint(level - 1), 1, 0, GLenum(GL_READ_ONLY), image.format)
            glBindImageTexture(1, image.name, GLint(level), 1, 0, GLenum(GL_WRITE_ONLY), image.format)
            glDispatchCompute(groups(layout.size.width), groups(layout.size.height), GLuint(layers))
        }
        glMemoryBarrier(GL_ALL_BARRIER_BITS)
    }

    private static func source(for layout: ImageLayout) -> String {
        let type =
            layout.shape == .flat
            ? "image2D" : layout.shape == .cube ? "imageCube" : layout.shape == .array ? "image2DArray" : "image3D"
        let position = layout.shape == .flat ? "ivec2" : "ivec3"
        func size(_ image: String) -> String {
            [.volume, .array].contains(layout.shape)
                ? "imageSize(\(image))" : "ivec3(imageSize(\(image)), \(layout.layers))"
        }
        let loaded = layout.format.channelBits == 8 ? "roundEven(texel * 255.0)" : "texel"
        let stored =
            switch layout.format.channelBits {
            case 8: "roundEven(mean) / 255.0"
            case 16:
                "mix(intBitsToFloat(floatBitsToInt(mean) & -8192), vec4(0), lessThan(abs(mean), vec4(6.103515625e-5)))"
            default: "mean"
            }
        return """
            layout(local_size_x = \(side), local_size_y = \(side)) in;
            layout(binding = 0, \(layout.format.rawValue)) readonly uniform \(type) above;
            layout(binding = 1, \(layout.format.rawValue)) writeonly uniform \(type) below;
            vec4 load(ivec3 at) { vec4 texel = imageLoad(above, \(position)(min(at, \(size("above")) - 1))); return \(loaded); }
            vec4 between(vec4 a, vec4 b, int steps) {
                precise vec4 mixed = a + (b - a) * (float(steps) * 0.00390625);
                return steps == 0 ? a : mixed;
            }
            vec4 row(ivec3 at, ivec3 w) { return between(load(at), load(at + ivec3(1, 0, 0)), w.x); }
            vec4 slice(ivec3 at, ivec3 w) { return between(row(at, w), row(at + ivec3(0, 1, 0), w), w.y); }
            void main() {
                ivec3 at = ivec3(gl_GlobalInvocationID), large = \(size("above")), small = \(size("below"));
                if (any(greaterThanEqual(at, small))) return;
                ivec3 steps = mix(512 * at + 128 + (large & 1) * (2 * at + 1) * 128 / small, 256 * at, equal(large, small));
                ivec3 first = steps >> 8, w = steps & 255;
                vec4 mean = slice(first, w);
                if (w.z != 0) mean = between(mean, slice(first + ivec3(0, 0, 1), w), w.z);
                imageStore(below, \(position)(at), \(stored));
            }
            """
    }
}

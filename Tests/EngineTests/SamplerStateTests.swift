import TestSupport
import Testing

/// Every kind of sampler, with each piece of its state: on both back ends, and then with exact shading.
@Suite struct SamplerStateTests {
    /// Each layer and level has colours of its own.
    static let paint = """
        uniform float layer, level; out vec4 result;
        void main() { result = fract(vec4(gl_FragCoord.xy * vec2(0.23, 0.17) + 0.3 * level, 0.09 * layer + 0.2, 0.8)); gl_FragDepth = result.x; }
        """

    static func folder(_ sampler: String, _ lookup: String, read: String, image: String) throws -> Folder {
        let target =
            sampler.hasSuffix("Shadow")
            ? #""target": [], "depth": {"image": "a", "test": "always"}"# : #""target": "a""#
        let levels = image.contains("levels") ? 3 : 1
        return try pipeline(
            #"""
            "images": {"a": {"format": "\#(sampler.hasSuffix("Shadow") ? "depth" : "rgba32f")", \#(image)}}, "passes": [
              {"fragment": "paint.frag", \#(target), "repeat": \#(levels), "level": "index", "uniforms": {"layer": "face", "level": "index"}},
              {"fragment": "show.frag", "reads": {"a": {\#(read)}}}]
            """#,
            [
                "paint.frag": paint,
                "show.frag": """
                uniform \(sampler) a; out vec4 result;
                void main() { vec2 uv = gl_FragCoord.xy * 0.0571 - 0.413; vec3 way = vec3(sin(5.0 * uv), uv.x - uv.y); result = vec4(\(lookup)); }
                """,
            ])
    }

    static let flat = #""size": [8, 8]"#, mipped = flat + #", "levels": 3"#,
        array = #""shape": "2d-array", "size": [8, 8, 3]"#

    @Test(arguments: [
        ("sampler2D", "texture(a, uv)", #""border": [1, 0.5, 0, 1]"#, flat),
        ("sampler2D", "texture(a, uv)", #""wrap": ["mirror", "border"], "filter": "nearest", "swizzle": "b1r0""#, flat),
        ("sampler2D", "textureGather(a, uv, 1)", #""border": [1, 0.5, 0, 1], "swizzle": "grba""#, flat),
        ("sampler2D", "textureLod(a, uv, uv.x)", #""filter": "linear", "magnify": "nearest""#, flat),
        (
            "sampler2D", "texture(a, 9.0 * uv) + texture(a, uv)",
            #""filter": "nearest", "magnify": "linear", "wrap": "repeat""#, flat
        ),
        ("sampler2D", "textureLod(a, uv, 2.0 * uv.y)", #""filter": "linear-mipmap-nearest""#, mipped),
        (
            "sampler2D", "textureLod(a, uv, 2.0 * uv.y)",
            #""filter": "nearest-mipmap-linear", "magnify": "linear", "lod": [-1, 1.5]"#, mipped
        ),
        ("sampler2D", "textureLod(a, uv, uv.y)", #""lod_bias": 0.75"#, mipped),
        ("sampler2D", "textureLod(a, uv, 2.0 * uv.y) * 4.0 / float(textureSize(a, 0).x)", #""levels": [1, 2]"#, mipped),
        ("sampler2DArray", "texture(a, vec3(uv, 3.0 * uv.y))", #""wrap": "repeat""#, array),
        ("sampler2DArray", "texelFetch(a, ivec3(gl_FragCoord.xyx) % ivec3(8, 8, textureSize(a, 0).z), 0)", "", array),
        ("sampler2DArray", "textureLod(a, vec3(uv, 2.0 * uv.x), 2.0 * uv.y)", #""filter": "mipmap""#, array),
        (
            "sampler3D", "texture(a, vec3(uv, uv.x - uv.y))", #""wrap": ["repeat", "clamp", "border"]"#,
            #""shape": "3d", "size": [8, 8, 4]"#
        ),
        ("sampler2DShadow", "texture(a, vec3(uv, 0.5))", #""border": [1, 1, 1, 1]"#, flat),
        ("sampler2DShadow", "textureProj(a, vec4(uv, 0.6, 1.3))", #""compare": "greater", "filter": "nearest""#, flat),
        ("sampler2DShadow", "textureGather(a, uv, 0.5)", "", flat),
        ("sampler2DArrayShadow", "texture(a, vec4(uv, 1, 0.5))", "", array),
        ("samplerCubeShadow", "texture(a, vec4(way, 0.5))", #""filter": "nearest""#, #""shape": "cube", "size": 8"#),
    ])
    func bothBackEndsFilterAlike(sampler: String, lookup: String, read: String, image: String) throws {
        let folder = try Self.folder(sampler, lookup, read: read, image: image)
        let picture = try folder.agreedPicture()
        #expect(Set(picture.colours).count > 1)
        let exact = try folder.agreedPicture(tolerance: 0, isExact: true)
        // Exact shading takes positions in 256ths of a texel, which moves an edge between texels a little.
        #expect(PixelVerdicts(exact, against: picture, tolerance: 3).counts[.mismatch] <= 8)
    }

    @Test(arguments: [
        ("sampler1D", "texture(a, uv.x)", #""wrap": "border""#, #""shape": "1d", "size": 8"#),
        ("sampler1DArray", "texture(a, vec2(uv.x, 2.0 * uv.y))", "", #""shape": "1d-array", "size": [8, 1, 3]"#),
        (
            "sampler2DRect", "texture(a, 7.0 * uv) * float(textureSize(a).y) / 8.0", "",
            #""shape": "rect", "size": [8, 6]"#
        ),
        (
            "samplerCubeArray", "texture(a, vec4(way, uv.x))", #""filter": "nearest""#,
            #""shape": "cube-array", "size": [8, 8, 2]"#
        ),
    ])
    func rarerShapesFilterAlikeAndHaveNoExactForm(sampler: String, lookup: String, read: String, image: String) throws {
        let folder = try Self.folder(sampler, lookup, read: read, image: image)
        #expect(Set(try folder.agreedPicture().colours).count > 4)
        #expect(failure { try folder.agreedPicture(isExact: true) }?.code == .unsupported)
    }
}

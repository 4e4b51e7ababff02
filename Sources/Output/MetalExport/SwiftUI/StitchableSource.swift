import Diagnostics
import SceneModel
import ShaderCompiler

/// The Metal file of a package: the translated shader in a namespace, and the functions that SwiftUI calls.
struct StitchableSource {
    private static let entry = "ts_shade"

    let scene: SwiftUIScene
    let names: PackageNames

    func text() throws -> String {
        let (pragmas, body) = try translated()
        let hasPictures = !scene.pictures.isEmpty
        let includes = ["#include <metal_stdlib>"] + (hasPictures ? ["#include <SwiftUI/SwiftUI_Metal.h>"] : [])
        let sections: [String?] = [
            (pragmas + includes).joined(separator: "\n"), "using namespace metal;", "namespace \(names.namespace)\n{",
            hasPictures ? Self.pictureType : nil, body, Self.premultiplying, "}",
            scene.hasView ? stitchable(readsLayer: false) : nil, scene.hasModifier ? stitchable(readsLayer: true) : nil,
        ]
        return sections.compactMap(\.self).joined(separator: "\n\n")
    }

    /// SPIRV-Cross writes a fragment function. With another signature, the same body is an ordinary one.
    private func translated() throws -> (pragmas: [String], body: String) {
        var translator = try MetalTranslator(PixelFunction(scene: scene).source())
        let samplers = scene.pass.usedReads.map(\.sampler)
        for variable in translator.module.globals where variable.storage == SpvStorageClassUniformConstant {
            let index = samplers.firstIndex(of: translator.module.linkName(of: variable))
            translator.names[variable.id] = index.map { "ts_picture\($0)" }
        }
        let lines = try translator.metal(entry: Self.entry).split(separator: "\n", omittingEmptySubsequences: false)
        guard let start = lines.firstIndex(of: "using namespace metal;"),
            let signature = lines.lastIndex(where: { $0.contains("fragment \(Self.entry)_out \(Self.entry)(") })
        else { throw Diagnostic(.internalError, "this version of SPIRV-Cross lays out its Metal in an unknown way") }
        var parameters = ["float2 ts_in_position"] + scene.arguments.map { "\($0.metalType) \($0.glslName)" }
        parameters += scene.pictures.indices.map { "float2 \(UniformValues.extent(ofPicture: $0))" }
        parameters += samplers.indices.map { "ts_Picture ts_picture\($0), sampler ts_picture\($0)Smplr" }
        let body = lines.indices.dropFirst(start + 1).map { index in
            index == signature
                ? "static \(Self.entry)_out \(Self.entry)(\(parameters.joined(separator: ", ")))"
                : String(lines[index].replacing(" [[color(0)]]", with: ""))
        }
        let pragmas = lines[..<start].filter { $0.hasPrefix("#pragma") }.map(String.init)
        return (pragmas, body.joined(separator: "\n").trimmed)
    }

    private func stitchable(readsLayer: Bool) -> String {
        let space = names.namespace
        var parameters = ["float2 position", readsLayer ? "SwiftUI::Layer layer" : "half4 colour"]
        parameters += scene.arguments.map {
            "\($0.metalType) \($0.name)" + ($0.isArray ? ", int \($0.name)_count" : "")
        }
        if scene.pictures.count > (readsLayer ? 1 : 0) { parameters.append("float stacked, texture2d<half> image") }
        // A layer effect is also run around its view, as far as it may sample.
        var lines = readsLayer ? ["if (any(position < 0.0) || any(position > size)) return half4(0.0);"] : []
        var values = ["position"] + scene.arguments.map(\.name)
        for (index, input) in scene.pictures.enumerated() {
            let source =
                readsLayer && index == 0
                ? "&layer, texture2d<half>(), false, round(size * scale)"
                : "nullptr, image, stacked != 0.0, float2(image.get_width(), image.get_height() / (1.0 + stacked))"
            lines.append(
                "\(space)::ts_Picture picture_\(index) = { \(source), scale, \(input.isUpright), \(input.decodesSRGB) };"
            )
            values.append("picture_\(index).extent")
        }
        for (_, read) in scene.pass.usedReads {
            let index = scene.pictures.firstIndex { $0.name == read.source.name }!
            let wrap = "\(space)::ts_Wrap::\(read.sampling.wrap.rawValue)"
            values.append("picture_\(index), { \(read.sampling.filter == .nearest), \(wrap) }")
        }
        lines.append(
            "float4 straight_colour = \(space)::\(Self.entry)(\(values.joined(separator: ", "))).\(Rewrite.result);"
        )
        lines.append("return \(space)::ts_premultiplied(straight_colour);")
        return """
            // For \(readsLayer ? "layerEffect" : "colorEffect"). `position` and `size` are in points, and `scale` is pixels to a point.
            [[stitchable]] half4 \(readsLayer ? names.layerFunction : names.colourFunction)(\(parameters.joined(separator: ", ")))
            {
            \(lines.joined(separator: "\n").indented())
            }
            """
    }

    private static let premultiplying = """
        // GLSL's colour has straight alpha, and is clamped as it is stored.
        static half4 ts_premultiplied(float4 colour)
        {
            colour = saturate(colour);
            return half4(float4(colour.xyz * colour.w, colour.w));
        }
        """
}

extension SwiftUIScene {
    /// SwiftUI gives a shader one image, and a layer effect its view besides.
    var hasView: Bool { pictures.count <= 1 }
    var hasModifier: Bool { !pictures.isEmpty }
}

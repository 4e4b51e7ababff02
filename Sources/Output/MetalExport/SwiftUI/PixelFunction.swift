import Diagnostics
import SceneModel

/// Rewrites a fragment shader as a function of its arguments alone, with no rasteriser before it or after it.
/// The arguments are uniforms that only `main` reads, so that they show nowhere but in its signature.
struct PixelFunction {
    static let output = "ts_result"
    private static let missingFunctions = ["textureGather", "textureQueryLod", "interpolateAt"]

    let scene: SwiftUIScene

    func source() throws -> ShaderSource {
        let source = try scene.shader.source.withZeroes().withPlainLoops()
        var rewriter = source.renamingMain(to: "ts_authorsMain")
        let varyings = makeInterfacePrivate(in: source, with: &rewriter)
        try replaceBuiltIns(in: source, with: &rewriter)
        let derivatives = try turnDerivatives(in: source, with: &rewriter)
        let discards = replaceDiscards(in: source, with: &rewriter)
        let clear = scene.pass.drawing?.clear ?? .zero
        let main = """
            out vec4 \(Self.output);
            void main() {
                ts_authorsMain();
                \(Self.output) = \(scene.shader.interface.paddedColour);
                \(discards ? "if (ts_isDiscarded) \(Self.output) = vec4(\(clear.x), \(clear.y), \(clear.z), \(clear.w));" : "")
            }
            """
        let head = varyings + derivatives + (discards ? "bool ts_isDiscarded = false;" : "")
        let rewritten = source.rewritten(by: rewriter, head: head, tail: main)
        return try scene.uniforms.applied(to: rewritten, head: arguments + UniformValues(scene: scene).declaration)
    }

    /// Rounding to 1/256 of a pixel takes out the error of going through points, which a hash would magnify.
    private var arguments: String {
        let declared = scene.arguments.map { "uniform \($0.glslType) \($0.glslName);" }
        let extents = scene.pictures.indices.map { "uniform vec2 \(UniformValues.extent(ofPicture: $0));" }
        return (declared + extents).joined() + """
            uniform vec2 ts_in_position;
            vec2 \(UniformValues.resolution) = round(ts_in_size * ts_in_scale);
            vec2 ts_fromTop = round(ts_in_position * ts_in_scale * 256.0) / 256.0;
            vec4 ts_fragCoord = vec4(ts_fromTop.x, \(UniformValues.resolution).y - ts_fromTop.y, 0.5, 1.0);
            """
    }

    /// Makes inputs and outputs plain globals, and returns the declarations from which the inputs are worked out.
    private func makeInterfacePrivate(in source: ShaderSource, with rewriter: inout Rewriter) -> String {
        let passThrough = scene.pass.program.passThrough!
        var attributes: Set<String> = []
        for variable in source.model.globals(qualifiedBy: "in", "out") {
            for qualifier in variable.node.parent?.qualifiers ?? [] { rewriter.remove(qualifier) }
            guard variable.isReferenced, var value = passThrough.values[variable.name] else { continue }
            for attribute in Mesh.basicAttributes where value.contains(attribute) {
                value = value.replacing(attribute, with: "ts_" + attribute)
                attributes.insert(attribute)
            }
            rewriter.insert("= " + value, after: variable.node)
        }
        let uv = "ts_fragCoord.xy / \(UniformValues.resolution)"
        let values = zip(Mesh.basicAttributes, ["2.0 * (\(uv)) - 1.0, 0, 1", "\(uv), 0, 1", "0, 0, 1, 0"])
        return passThrough.declarations
            + values.filter { attributes.contains($0.0) }.map { "vec4 ts_\($0) = vec4(\($1));" }.joined()
    }

    private func replaceBuiltIns(in source: ShaderSource, with rewriter: inout Rewriter) throws {
        for node in source.tree.nodes(.name) where node.text.hasPrefix("gl_") && !node.text.hasPrefix("gl_Max") {
            switch node.text {
            case "gl_FragCoord": rewriter.replace(node, with: "ts_fragCoord")
            case "gl_FrontFacing": rewriter.replace(node, with: "true")
            default: throw SwiftUIScene.refusal(node.text, at: node.place)
            }
        }
        if let redeclared = source.tree.nodes(.declarator).first(where: { $0.text.hasPrefix("gl_") }) {
            throw SwiftUIScene.refusal("its own layout for \(redeclared.text)", at: redeclared.place)
        }
    }

    /// SwiftUI does not say which way its target's rows run, so the shader measures that. Returns what it must declare.
    private func turnDerivatives(in source: ShaderSource, with rewriter: inout Rewriter) throws -> String {
        var declaration = ""
        for call in source.tree.nodes(.call) where source.model.symbol(of: call) == nil {
            if Self.missingFunctions.contains(where: call.text.hasPrefix) {
                throw SwiftUIScene.refusal(call.text, at: call.place)
            }
            guard call.text.hasPrefix("dFdy") else { continue }
            rewriter.insert("(ts_up *", before: call)
            rewriter.insert(")", after: call)
            declaration = "float ts_up = dFdy(ts_fragCoord.y) < 0.0 ? -1.0 : 1.0;"
        }
        return declaration
    }

    /// Only a fragment function can discard. Here the pixel is marked, and the function that it is in returns.
    private func replaceDiscards(in source: ShaderSource, with rewriter: inout Rewriter) -> Bool {
        let discards = source.tree.nodes(.jump).filter { $0.text == "discard" }
        for node in discards {
            let function = node.lineage.first { $0.kind == .function }
            let type = function.flatMap(source.model.symbol)?.type ?? .void
            let leaving = type == .void ? "return;" : "\(type) ts_unused; return ts_unused;"
            rewriter.replace(node, with: "{ ts_isDiscarded = true; \(leaving) }")
        }
        return !discards.isEmpty
    }
}

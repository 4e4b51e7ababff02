import Diagnostics
import SceneModel

/// Vertex shaders for fragment shaders that come without one.
extension Importer {
    /// A pass that runs a fragment shader for each pixel of its target.
    func fullScreenPass(_ name: String, running fragment: Shader, drawing: Drawing = Drawing()) throws -> Pass {
        Pass(name, program: try program(for: fragment), work: .draw(drawing))
    }

    /// Pairs a fragment shader with a vertex shader that passes the mesh through.
    /// `varyings` gives, by name, a vec4 made from `a_position` and `a_texcoord`; `declarations` serves those.
    func program(
        for fragment: Shader, varyings: ((ShaderInterface.Variable) -> String?)? = nil,
        declarations: String = ""
    ) throws -> Program {
        let (vertex, values) = try vertexShader(
            for: fragment, declarations: declarations, start: "gl_Position = a_position;"
        ) {
            $0.type == .vector($0.type.rows) ? (varyings ?? flatVarying)($0) : nil
        }
        var program = Program(vertex, fragment)
        program.passThrough = PassThrough(values: values, declarations: declarations)
        return program
    }

    /// What a varying holds on a mesh that covers the screen.
    func flatVarying(_ varying: ShaderInterface.Variable) -> String? {
        if varying.name == "v_lightCoord" || varying.name == "v_position" { return "a_position" }
        let role: Role? = role(ofVertexData: varying.name)
        if varying.type.rows == 2, names[varying.name] == nil, !varying.name.hasPrefix("v_") || role == nil {
            return "a_texcoord"
        }
        return role == .colour ? "vec4(1.0)" : role == .tangent ? "vec4(1, 0, 0, 1)" : role?.stream
    }

    /// It runs `start`, and then gives each of the fragment shader's inputs its value. Those are returned too.
    func vertexShader(
        for fragment: Shader, declarations: String, start: String, varyings: (ShaderInterface.Variable) -> String?
    ) throws -> (Shader, values: [String: String]) {
        let file = fragment.source.file
        var text = "in vec4 a_position; in vec4 a_texcoord; in vec4 a_normal;\n\(declarations)\n"
        var body = start
        var values: [String: String] = [:]
        // Mesa wants even those that are read only in a function that is never called.
        for varying in fragment.interface.inputs {
            let name: String =
                varying.name.hasPrefix(Naming.legacyPrefix) ? varying.name : Naming.authorsName(varying.name)
            guard !name.contains("."), let value = varyings(varying) else {
                if !varying.isUsed { continue }
                throw Diagnostic(
                    .unknownVarying, "nothing supplies \(varying.type) '\(name)'; it needs a vertex shader of its own",
                    at: fragment.source.model.symbols.first { $0.name == Naming.variable(in: varying.name) }?.node.place
                        ?? SourcePlace(file))
            }
            text += (varying.location.map { "layout(location = \($0)) " } ?? "") + "out \(varying.type) \(name);\n"
            values[varying.name] = "\(varying.type)(\(value))"
            body += "\(name) = \(varying.type)(\(value));"
        }
        return (try compile(hostText: text + "void main() { \(body) }", stage: .vertex, file: file), values)
    }

    func compile(hostText text: String, stage: ShaderStage, file: String) throws -> Shader {
        try compile(SourceFile("", name: file).host(text).tokens, stage: stage, file: file)
    }
}

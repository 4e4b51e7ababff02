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
        for fragment: Shader, varyings: (ShaderInterface.Variable) -> String? = PlainDialect.varying,
        declarations: String = ""
    ) throws -> Program {
        let (vertex, values) = try vertexShader(
            for: fragment, declarations: declarations, start: "gl_Position = a_position;"
        ) {
            $0.type == .vector($0.type.rows) ? varyings($0) : nil
        }
        var program = Program(vertex, fragment)
        program.passThrough = PassThrough(values: values, declarations: declarations)
        return program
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
            guard let value = varyings(varying) else {
                if !varying.isUsed { continue }
                throw Diagnostic(
                    .unknownVarying,
                    "nothing supplies \(varying.type) '\(varying.name)'; it needs a vertex shader of its own",
                    at: SourcePlace(file))
            }
            let name = Naming.authorsName(varying.name)
            text += "out \(varying.type) \(name);\n"
            values[varying.name] = "\(varying.type)(\(value))"
            body += "\(name) = \(varying.type)(\(value));"
        }
        return (try compile(hostText: text + "void main() { \(body) }", stage: .vertex, file: file), values)
    }

    func compile(hostText text: String, stage: ShaderStage, file: String) throws -> Shader {
        try compile(SourceFile("", name: file).host(text).tokens, stage: stage, file: file)
    }
}

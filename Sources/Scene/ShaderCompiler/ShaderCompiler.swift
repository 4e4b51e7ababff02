// GLSL to SPIR-V through glslang, and what a shader declares, with no GL. This target knows no dialect.
import CGlslang
import Diagnostics
import Glibc
import SceneModel
import Synchronization

package enum ShaderCompiler {
    /// Recent results, so that a reload compiles only what changed.
    private static let recent = Mutex<[Shader]>([])

    /// Does the slow part of the first compile. Call it early on another thread to overlap it with other start-up.
    package static func prepare() { cglslang_prepare() }

    package static func compile(_ source: ShaderSource) throws -> Shader {
        let known = recent.withLock { $0.last { $0.source.stage == source.stage && $0.source.text == source.text } }
        let spirv = try known?.spirv ?? runGlslang(on: source)
        let interface = try known?.interface ?? placing(at: source.place(ofLine: 0)) { try Module(spirv).interface() }
        let shader = Shader(source: source, spirv: spirv, interface: interface)
        recent.withLock { $0 = $0.filter { $0.spirv != spirv }.suffix(31) + [shader] }
        return shader
    }

    private static func runGlslang(on source: ShaderSource) throws -> [UInt32] {
        let stage =
            source.stage == .vertex ? CGLSLANG_VERTEX : source.stage == .fragment ? CGLSLANG_FRAGMENT : CGLSLANG_COMPUTE
        let result = cglslang_compile(source.text, stage, Limits.compileSeconds)
        defer { free(result.bytes) }
        let bytes = UnsafeRawBufferPointer(start: result.bytes, count: result.count)
        let file = source.place(ofLine: 0)
        switch result.status {
        case CGLSLANG_COMPILED: return Array(bytes.bindMemory(to: UInt32.self))
        case CGLSLANG_REJECTED: throw firstError(in: String(decoding: bytes, as: UTF8.self), source: source)
        case CGLSLANG_TIMED_OUT:
            throw Diagnostic(
                .compilerTimeout, "glslang took more than \(Limits.compileSeconds) s on this shader", at: file)
        case CGLSLANG_CRASHED:
            throw Diagnostic(
                .compilerCrash, "glslang crashed on this shader; look for very deep nesting or a huge constant",
                at: file)
        default: throw Diagnostic(.compilerCrash, "cannot start a process for glslang", at: file)
        }
    }

    /// glslang writes `ERROR: 0:LINE: 'token' : message`. What follows the first error is mostly its echo.
    private static func firstError(in log: String, source: ShaderSource) -> Diagnostic {
        let entry = log.split(separator: "\n").first { $0.hasPrefix("ERROR: ") }?.dropFirst(7) ?? log[...]
        let fields = entry.split(separator: ":", maxSplits: 2)
        guard fields.count == 3, Int(fields[0]) != nil, let line = Int(fields[1]) else {
            guard entry.contains("Missing entry point") else {
                return Diagnostic(.compile, entry.trimmed, at: source.place(ofLine: 0))
            }
            return Diagnostic(
                .noEntryPoint, "the shader has no main(), mainImage() or transition()", at: source.place(ofLine: 0))
        }
        var message = fields[2].split(separator: " ").joined(separator: " ")
        var code = Diagnostic.Code.compile
        if message.hasPrefix("'"), let end = message.firstRange(of: "' : ") {
            let token = Naming.authorsName(String(message[..<end.lowerBound].dropFirst()))
            let reason = String(message[end.upperBound...])
            message = token.isEmpty ? reason : "'\(token)': \(reason)"
            if source.stage == .fragment, ["gl_Position", "gl_VertexID"].contains(token) {
                code = .noEntryPoint
                message = "this is a vertex shader; name it in a scene.json beside a fragment shader"
            } else if reason == "undeclared identifier" {
                code = .undeclared
                let words = Set(source.text.split { !($0.isLetter || $0.isNumber || $0 == "_") }.map(String.init))
                let names = words.map(Naming.authorsName).filter { $0 != token && !$0.first!.isNumber }
                let close = token.count > 2 ? token.closest(among: names.sorted()) : nil
                message = "'\(token)' is not declared" + (close.map { "; did you mean '\($0)'?" } ?? "")
            }
        }
        // Precision and storage qualifiers in glslang's type names say nothing to the author.
        for noise in ["' temp ", "' global ", "' const ", "' uniform "] {
            message = message.replacing(noise, with: "'")
        }
        return Diagnostic(code, message, at: source.place(ofLine: line))
    }
}

import CWorker
import Diagnostics
import Glibc
import Platform
import SceneModel

/// Runs glslang. It reports no columns, so it is given one token to a line, and its line numbers name tokens.
package enum Glslang {
    package struct Complaint {
        /// Nil for one about the shader as a whole. It may be one past the last token.
        package let token: Int?
        /// What glslang puts in quotes before the reason.
        package let subject: String
        package let reason: String
    }

    package enum Outcome {
        case compiled([UInt32])
        case rejected([Complaint])
    }

    /// The token that a line number of glslang's stands for, if any.
    static func token(onLine line: Int) -> Int? { line >= firstLine ? line - firstLine : nil }

    /// Above any number of header lines.
    private static let firstLine = 1000

    package static func compile(_ source: ShaderSource) throws -> Outcome {
        let hidden = Set(source.formatsOfPassedImages.values.map(\.token))
        let extensions = hidden.isEmpty ? [] : ["#extension GL_EXT_shader_image_load_formatted : enable"]
        var text = (source.header + extensions + ["#line \(firstLine)"]).joined(separator: "\n")
        for (index, token) in source.tree.tokens.enumerated() {
            if hidden.contains(index) {
                text += "\nbinding = 0"
                continue
            }
            text += "\n"
            // At the start of a line, a stray # would begin a directive, and a stray backslash would join two lines.
            text += token.kind == .symbol && (token.text.hasPrefix("#") || token.text == "\\") ? "$" : token.text
        }
        do {
            return try run(CWORKER_SPIRV, on: text, stage: source.stage, at: source.place) { token(onLine: $0) }
        } catch let error as Diagnostic where error.code == .compilerCrash && !source.tree.errors.isEmpty {
            // Going on after an error, it may trip over what that left half made.
            return .rejected([])
        }
    }

    /// What glslang has against a text just as its author wrote it. In place of a token, each complaint has its line.
    package static func complaints(
        about text: String, stage: ShaderStage, version: GLSLVersion, isVulkan: Bool, at place: SourcePlace
    )
        throws -> [Complaint]
    {
        let job: cworker_job = isVulkan ? CWORKER_AS_VULKAN : CWORKER_AS_GLSL
        guard
            case .rejected(let found) = try run(
                job, on: text, stage: stage, version: version, at: place, position: { $0 })
        else { return [] }
        return found.isEmpty ? [Complaint(token: nil, subject: "", reason: "glslang gives no reason")] : found
    }

    private static func run(
        _ job: cworker_job, on text: String, stage: ShaderStage, version: GLSLVersion = GLSLVersion(450, isES: false),
        at place: SourcePlace, position: (_ line: Int) -> Int?
    ) throws -> Outcome {
        let tenth: Int = min(max(version.number / 10, 1), Int(CWORKER_ES) - 1) + (version.isES ? Int(CWORKER_ES) : 0)
        let header = "\(ShaderStage.allCases.firstIndex(of: stage) ?? 0)\(Unicode.Scalar(UInt8(tenth)))"
        let result = cworker_run(job, header + text + "\n", Limits.compileSeconds, nil, nil)
        defer { free(result.bytes) }
        let bytes = UnsafeRawBufferPointer(start: result.bytes, count: result.count)
        switch result.status {
        case CWORKER_DONE: return .compiled(Array(bytes.bindMemory(to: UInt32.self)))
        case CWORKER_REJECTED:
            return .rejected(complaints(in: String(decoding: bytes, as: UTF8.self), position: position))
        case CWORKER_TIMED_OUT:
            throw Diagnostic(
                .compilerTimeout, "glslang took more than \(Limits.compileSeconds) s on this shader", at: place)
        case CWORKER_CRASHED:
            throw Diagnostic(
                .compilerCrash, "glslang crashed on this shader; look for very deep nesting or a huge constant",
                at: place)
        default: throw Diagnostic(.compilerCrash, "cannot start a process for glslang", at: place)
        }
    }

    /// Each is `ERROR: 0:LINE: 'subject' : reason`, or for the linker `ERROR: reason`.
    private static func complaints(in log: String, position: (Int) -> Int?) -> [Complaint] {
        let entries = log.lines.filter { $0.hasPrefix("ERROR: ") && !$0.hasSuffix("No code generated.") }
        return entries.prefix(4 * Limits.errors).map { entry in
            let fields = entry.split(separator: ":", maxSplits: 3)
            guard fields.count == 4, Int(fields[1].trimmed) != nil, let line = Int(fields[2]) else {
                return Complaint(token: nil, subject: "", reason: entry.dropFirst("ERROR: ".count).trimmed)
            }
            let message = fields[3].split(separator: " ").joined(separator: " ")
            guard message.hasPrefix("'"), let end = message.firstRange(of: "' : ") else {
                return Complaint(token: position(line), subject: "", reason: message)
            }
            return Complaint(
                token: position(line), subject: String(message[..<end.lowerBound].dropFirst()),
                reason: String(message[end.upperBound...]))
        }
    }
}

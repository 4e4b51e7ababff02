import Diagnostics
import SceneModel

/// Holds a shader to the version that it names, by giving glslang the author's own text.
package struct Validation {
    /// Words that only Vulkan's GLSL has.
    private static let vulkanWords: Set<String> = [
        "push_constant", "gl_VertexIndex", "gl_InstanceIndex", "input_attachment_index", "constant_id", "subpassLoad",
        "buffer_reference", "nonuniformEXT", "gl_ViewIndex", "local_size_x_id",
    ]

    private let code: Preprocessor
    private let stage: ShaderStage
    private let file: String

    package init(_ code: Preprocessor, stage: ShaderStage, file: String) {
        self.code = code
        self.stage = stage
        self.file = file
    }

    package var isVulkan: Bool {
        let tokens: [Token] = code.output
        return code.directives.extensions.contains("GL_KHR_vulkan_glsl")
            || tokens.indices.contains { index in
                let (before, word) = (tokens[text: index - 1], tokens[index].text)
                return Self.vulkanWords.contains(word)
                    || (word == "set" && ["(", ","].contains(before) && tokens[text: index + 1] == "=")
                    || (before == "uniform" && ["texture2D", "sampler"].contains(word))
            }
    }

    /// `version` is the text's own, or one to put before a text that has none.
    package func errors(as version: GLSLVersion) throws -> [Diagnostic] {
        var lines: [(text: String, place: SourcePlace)] = code.transcript.flatMap { span in
            span.text.asPlainText.withUnixLineEndings.split(separator: "\n", omittingEmptySubsequences: false)
                .enumerated().map {
                    (
                        String($1),
                        span.file.isHostText ? SourcePlace(file) : span.file.place(ofLine: span.line + $0)
                    )
                }
        }
        let own: SourcePlace? = code.directives.versionLine.map { SourcePlace($0.file.name, line: $0.line) }
        let macros: [String] = code.predefined.filter { !$0.key.hasPrefix("GL_") && !$0.key.hasPrefix("__") }.map {
            "#define \($0) \($1)"
        }
        let added: [String] = (own == nil ? [version.directive] : []) + macros.sorted()
        lines.insert(
            contentsOf: added.map { ($0, SourcePlace(file)) },
            at: lines.firstIndex { $0.place == own && $0.text.contains("version") }.map { $0 + 1 } ?? 0)
        let isVulkan: Bool = own != nil && isVulkan
        let complaints: [Glslang.Complaint] = try Glslang.complaints(
            about: lines.map(\.text).joined(separator: "\n"), stage: stage, version: version, isVulkan: isVulkan,
            at: SourcePlace(file))
        let reasons: [Glslang.Complaint] = complaints.filter { !$0.reason.hasSuffix("compilation terminated") }
        var seen: Set<SourcePlace> = []
        return (reasons.isEmpty ? complaints : reasons).compactMap { complaint in
            let place: SourcePlace =
                complaint.token.flatMap { lines.dropFirst(max(0, $0 - 1)).first?.place } ?? SourcePlace(file)
            let subject: String = complaint.subject.isEmpty ? "" : "'\(complaint.subject)': "
            let message = "\(isVulkan ? "Vulkan's " : "")\(version) refuses this: \(subject)\(complaint.reason)"
            return seen.insert(place).inserted ? Diagnostic(.wrongVersion, message, at: place) : nil
        }
    }
}

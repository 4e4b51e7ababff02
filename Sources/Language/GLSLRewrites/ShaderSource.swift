import Diagnostics
import GLSLSemantics
import GLSLSyntax

/// GLSL 4.50 with no directives left but `#version` and `#extension`. Each token still knows where its author wrote it.
package struct ShaderSource: Hashable, Sendable {
    package let stage: ShaderStage
    package let model: SemanticModel
    /// The file that an error with no line belongs to.
    package let file: String
    package let extensions: [String]
    /// The code that it was made from.
    package let written: WrittenCode?
    /// Whether it has been rewritten for exact shading.
    package var isExact = false
    /// For a driver: a line for each line of the author's.
    package let text: String
    /// For each line of `text` after the header, its first token.
    private let lineStarts: [Int]

    package var tree: SyntaxTree { model.tree }
    package var target: Target { written?.target ?? .desktop }
    package var place: SourcePlace { SourcePlace(file) }
    package var header: [String] { ["#version 450"] + extensions.map { "#extension \($0) : enable" } }

    /// From preprocessed GLSL of any version.
    package init(modernizing code: WrittenCode, file: String) {
        // The extensions of ES and WebGL name features that 4.50 has anyway.
        let kept = code.directives.extensions.filter {
            $0.hasPrefix("GL_ARB_") || $0.hasPrefix("GL_NV_") || $0.hasPrefix("GL_KHR_")
        }
        let modern = Modernizer.tokens(of: code.model, stage: code.stage, file: file)
        self.init(modern, stage: code.stage, file: file, extensions: kept, written: code)
    }

    package init(modernizing tokens: [Token], stage: ShaderStage, file: String) {
        self.init(modernizing: WrittenCode(tokens, stage: stage), file: file)
    }

    /// From Twinshade's own GLSL, which has no directives.
    package init(hostText text: String, stage: ShaderStage, file: String = "shader") {
        self.init(modernizing: SourceFile(text, name: file, isHostText: true).tokens, stage: stage, file: file)
    }

    private init(_ tokens: [Token], stage: ShaderStage, file: String, extensions: [String], written: WrittenCode?) {
        self.written = written
        self.stage = stage
        self.file = file
        self.extensions = extensions
        model = SemanticModel(tokens)
        var text = (["#version 450"] + extensions.map { "#extension \($0) : enable" }).joined(separator: "\n")
        var lineStarts: [Int] = []
        var previous: (file: SourceFile, line: Int)?
        for (index, token) in tokens.enumerated() {
            let span = token.siteSpan
            let startsLine = previous?.file !== span.file || previous?.line != span.line
            if startsLine {
                lineStarts.append(index)
                previous = (span.file, span.line)
            }
            text += startsLine ? "\n" : " "
            text += token.text
        }
        self.text = text + "\n"
        self.lineStarts = lineStarts
    }

    /// Itself, if `change` changes nothing.
    package func rewritten<Failure>(
        as stage: ShaderStage? = nil, adding more: [String] = [], _ change: (inout Rewrite) throws(Failure) -> Void
    ) throws(Failure) -> ShaderSource {
        var rewrite = Rewrite(model, file: file)
        try change(&rewrite)
        guard !rewrite.isEmpty else { return self }
        var source = ShaderSource(
            rewrite.tokens, stage: stage ?? self.stage, file: file, extensions: extensions + more, written: written)
        source.isExact = isExact
        return source
    }

    /// The author's line for a line of `text`, counted from 1.
    package func place(ofLine line: Int) -> SourcePlace {
        let index = line - 1 - header.count
        guard lineStarts.indices.contains(index) else { return place }
        let span = tree.tokens[lineStarts[index]].siteSpan
        return SourcePlace(span.file.name, line: span.line)
    }

    /// An instruction's span is the id of its node, plus 1. Span 0 stands for the file as a whole.
    package func node(ofSpan span: Int) -> SyntaxNode? { span > 0 ? tree[span - 1] : nil }

    package func place(ofSpan span: Int) -> SourcePlace { node(ofSpan: span)?.place ?? place }

    package static func == (a: Self, b: Self) -> Bool { a.stage == b.stage && a.file == b.file && a.text == b.text }

    package func hash(into hasher: inout Hasher) { hasher.combine(text) }
}

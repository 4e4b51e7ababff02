import Causes
import Diagnostics
import SceneModel

/// A lookup by which a pass reads what an earlier frame left in an image.
package struct Feedback {
    package let pass: String
    package let sampler: String
    let image: String
    /// The pass that draws the image.
    let writer: String
    let lookup: SyntaxNode?
    let file: String

    package static func all(in graph: Graph) -> [Feedback] {
        graph.passes.enumerated().flatMap { index, pass in
            pass.reads.sorted { $0.key < $1.key }.compactMap { sampler, read in
                let image = read.source.name
                guard let source = pass.program[.fragment]?.source, graph.image(image)?.isKept == true,
                    let writer = graph.passes.lastIndex(where: { $0.drawing?.target == image }),
                    writer >= index || read.source == .lastFrame(image)
                else { return nil }
                let calls = source.tree.nodes(.call).filter {
                    $0.arguments.contains { $0.text == sampler } && source.model.builtIn(calledBy: $0)?.kind != .size
                }
                let lookup = calls.first { $0.function?.keyToken.span.file.name == source.file } ?? calls.first
                return Feedback(
                    pass: pass.name, sampler: sampler, image: image, writer: graph.passes[writer].name, lookup: lookup,
                    file: source.file)
            }
        }
    }

    func finding(pixels: Int) -> Finding {
        Finding(
            code: .roundingAmplified,
            message:
                "rounding errors build up from frame to frame through the feedback of '\(image)', which is read back here",
            suggestion: "let old values fade, round what is stored to a fixed step, or draw with --exact",
            place: lookup?.place ?? SourcePlace(file), verdict: .sensitive, pass: pass, pixels: pixels,
            isAllowed: lookup.map { Allowance.covers(.roundingAmplified, at: $0) } ?? false)
    }
}

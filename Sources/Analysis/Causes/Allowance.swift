import Diagnostics
import SceneModel

/// Comments such as `// twinshade: allow nan, infinity`, by which an author accepts the findings on a line.
package enum Allowance {
    private static let marker = "twinshade:"

    package static func covers(_ code: Diagnostic.Code, at node: SyntaxNode) -> Bool {
        let spans = [node.keyToken.span, node.keyToken.siteSpan] + node.tokens.prefix(1).map(\.siteSpan)
        return spans.contains { span in
            span.file.lineComment(after: span.range.lowerBound).map { codes(in: $0).contains(code.rawValue) } == true
        }
    }

    /// For each comment whose first code is none that a finding has. Words after the first may be a reason.
    package static func warnings(in file: SourceFile) -> [Diagnostic] {
        let known =
            Hazard.hazards.map(\.rawValue) + [Diagnostic.Code.mediumpOverflow, .mediumpPrecision].map(\.rawValue)
        return file.allComments.compactMap { comment in
            guard let code = codes(in: comment).first, !known.contains(code) else { return nil }
            var warning = Diagnostic.unknown(.unknownFinding, code, among: known, at: comment.span.place)
            warning.severity = .warning
            return warning
        }
    }

    private static func codes(in comment: Comment) -> [String] {
        guard !comment.isBlock, let start = comment.text.firstRange(of: marker)?.upperBound else { return [] }
        let words = comment.text[start...].split { !$0.isLetter && $0 != "-" }.map(String.init)
        return words.first == "allow" ? Array(words.dropFirst()) : []
    }
}

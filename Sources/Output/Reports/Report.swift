// A comparison as an HTML page. This target decides nothing: it only shows what Compare found.
import Compare
import Diagnostics
import Pixels

/// What `compare` or `lint` found, as one page that needs no network and no other file.
package struct Report {
    /// A finding.
    package struct Item {
        package var code: String
        package var message: String
        package var suggestion: String
        package var place: SourcePlace
        package var pixels: Int
        /// What kind of finding it is.
        package var verdict: Verdict
        package var pass: String
        /// White where the finding reaches and black elsewhere, at the size of the final frame.
        package var mask: Picture?

    }

    package struct Stage {
        package var name: String
        package var judged: PixelVerdicts
        /// The command line that traces the worst pixel.
        package var traceCommand: String?

    }

    package var scene: String
    package var verdict: Verdict
    /// Who drew `PixelVerdicts.gpu`.
    package var leftLabel: String
    /// Who drew `PixelVerdicts.cpu`.
    package var rightLabel: String
    /// One for each pass, with the final frame last. Never empty.
    package var stages: [Stage]
    package var firstDifferingStage: String?
    package var findings: [Item]
    /// Text by `SourcePlace.file`. A finding whose file is absent is shown without source.
    package var sources: [String: String]
    package var notes: [String]

    /// `encodePNG` is only given pictures of one layer.
    package func html(encodePNG: (Picture) -> [UInt8]) -> String {
        precondition(!stages.isEmpty)
        return withoutActuallyEscaping(encodePNG) { ReportPage(report: self, encodePNG: $0).document.text }
    }
}

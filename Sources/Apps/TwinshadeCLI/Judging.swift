import Compare
import Diagnostics
import Media
import Platform
import Reports
import SceneLoading

extension Option {
    static let report = Option("report", "DIR", help: "write DIR/index.html, a page that shows and explains the result")
    static let sideBySide = Option("output", short: "-o", "FILE", help: "a PNG of the two sides and the verdict map")
    static let tolerance = Option("tolerance", "N", help: "the difference that still counts as equal, in 255ths (3)")
    static let pedantic = Option("pedantic", help: "count a smoothstep with reversed edges as undefined")

    static let judging = [report, sideBySide, tolerance, pedantic]
}

/// What `compare` and `lint` share.
extension Arguments {
    func criteria() throws -> Criteria {
        var criteria = Criteria()
        if let tolerance = try number(.tolerance, in: 0...255) { criteria.tolerance = Float(tolerance) }
        criteria.isPedantic = has(.pedantic)
        try requirePNG(for: .sideBySide)
        return criteria
    }

    /// For an option that names a picture to write.
    func requirePNG(for option: Option) throws {
        guard let path = self[option], try OutputFormat(of: path, fallback: .png) != .png else { return }
        throw Diagnostic(.badOutput, "'\(path)' must end in .png")
    }

    /// The page in the folder that an option names.
    func reportPath(_ option: Option = .report) throws -> String? {
        guard let path = self[option].map({ Path.join($0, "index.html") }) else { return nil }
        try ReportFile.refuseAnotherPage(at: path)
        return path
    }

    var judgingOutputs: [String?] { get throws { [self[.sideBySide], try reportPath()] } }

    /// One scene of several gets its findings and a line.
    func present(_ comparison: Comparison, of scene: Scene, at timeline: Timeline, on device: Device, isSingle: Bool)
        throws
    {
        if isSingle {
            try dump(scene, at: timeline, on: device)
            return try present(comparison, of: scene, at: timeline)
        }
        for finding in comparison.rankedFindings { Console.report(finding.diagnostic) }
        guard !has(.json) else { return }
        let prediction = comparison.model?.summary.map { "; " + $0 } ?? ""
        Console.print((comparison.verdict.name.padded(to: 11) + scene.request.name + prediction).printable)
    }

    func present(_ comparison: Comparison, of scene: Scene, at timeline: Timeline) throws {
        var (summary, json) = (comparison.summary, comparison.json)
        if let path = self[.sideBySide] { try Files.write(comparison.screen.sideBySide.png(), to: path) }
        if let path = try reportPath() {
            let report = comparison.report(of: scene, named: scene.request.name, at: timeline)
            try Files.write(Array(report.html { $0.png() }.utf8), to: path)
            summary += "\n  report: \(path)"
            json["report"] = path.json
        }
        for finding in comparison.rankedFindings { Console.report(finding.diagnostic) }
        print(summary, json: json)
    }
}

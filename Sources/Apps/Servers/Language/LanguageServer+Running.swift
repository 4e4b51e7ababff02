import Compare
import Diagnostics
import Fixing
import GLSLNavigation
import JSON
import Platform
import Profiling
import SceneModel
import Sessions
import Workspaces

/// The requests that need the scene to be run.
extension LanguageServer {
    /// Seconds that a request waits for a run. A hover has its text to show meanwhile, and a fix has nothing.
    private static let patience: (hover: Double, findings: Double, fix: Double) = (3, 30, 60)

    func hover(_ context: Context) throws -> JSON? {
        guard let word = context.word, let description = context.check.index.description(of: word) else { return nil }
        var blocks: [(text: String, isCode: Bool)] = [(description.code, true), (description.text, false)]
        switch description.isVariable ? context.scene.values : .ready(nil) {
        case .pending where !context.request.isLate(after: Self.patience.hover): throw NotYet()
        case .pending: blocks.append(("The scene is still being run.", false))
        case .ready(let values):
            guard let values, let value = values.value(in: word.span.file.name, at: word.span.range.lowerBound)
            else { break }
            blocks.append((Self.text(of: value, among: values, context.scene.settings), true))
        }
        let formats = client?["textDocument"]?["hover"]?["contentFormat"]?.array?.compactMap(\.string) ?? []
        let isMarkdown = formats.contains("markdown")
        let text = blocks.filter { !$0.text.isEmpty }.map {
            isMarkdown ? Self.markdown($0.text, isCode: $0.isCode) : $0.text
        }
        let contents: JSON = ["kind": isMarkdown ? "markdown" : "plaintext", "value": text.joined(separator: "\n\n")]
        return ["contents": contents, "range": word.span] as JSON
    }

    private static func text(of value: FrameValues.Value, among values: FrameValues, _ settings: EditorSettings)
        -> String
    {
        let type = value.site.type
        let pixel =
            "pixel \(values.pixel.x),\(values.pixel.y) of \(settings.size), at \(settings.time.significant(6)) s"
        let here = value.atPixel.map {
            "\(value.site.name) = \(type.text(of: $0.cells)) // \(pixel)\($0.count > 1 ? "; the last of \($0.count)" : "")"
        }
        let ranges = value.extremes.enumerated().map { index, extremes in
            let ends = [extremes.least, extremes.greatest].uniqued.map { type.scalar.text(of: $0, digits: 5) }.joined(
                separator: " to ")
            let parts = (extremes.least <= extremes.greatest ? [ends] : []) + (extremes.hasNaN ? ["NaN"] : [])
            let name =
                type.components == 1
                ? ""
                : type.columns == 1
                    ? ["x", "y", "z", "w"][index] + ": " : "[\(index / type.rows)][\(index % type.rows)]: "
            return name + parts.joined(separator: ", and ")
        }
        let heading = "// range over the frame\(values.isSampled ? ", sampled" : ""):"
        let range = ranges.count == 1 ? "\(heading) \(ranges[0])" : ([heading] + ranges).joined(separator: "\n//   ")
        return (here ?? "// not reached by \(pixel)") + "\n" + range
    }

    /// An author's comment stays text, whatever it holds.
    private static func markdown(_ text: String, isCode: Bool) -> String {
        guard isCode else { return text.map { "\\`*_[]<>#!|~&".contains($0) ? "\\\($0)" : String($0) }.joined() }
        let fence = String(repeating: "`", count: 3 + text.count { $0 == "`" })
        return "\(fence)glsl\n\(text)\n\(fence)"
    }

    /// For the findings on the lines of a range. Only edits that have been proved are offered.
    func fixes(_ request: Request) throws -> JSON {
        let only = request.parameters["context"]?["only"]?.array?.compactMap(\.string)
        guard only?.contains("quickfix") != false else { return ([] as [JSON]).json }
        return try withContext(of: request) { context in
            let range = try context.file.bytes.range(request.parameters.required("range"))
            let lines = context.file.line(at: range.lowerBound)...context.file.line(at: range.upperBound)
            let isInvoked = request.parameters["context"]?["triggerKind"]?.number != 2
            if isInvoked, !context.scene.hasFindings, !request.isLate(after: Self.patience.findings) { throw NotYet() }
            return try context.scene.findings.compactMap { finding -> JSON? in
                guard let span = context.check.span(of: finding.place), span.file === context.file,
                    lines.overlaps(span.line...span.file.line(at: span.range.upperBound))
                else { return nil }
                switch context.scene.fix(for: finding) {
                case .pending where !request.isLate(after: Self.patience.fix): throw NotYet()
                case .ready(let fix?): return try action(for: fix, of: finding, at: span, in: context.check)
                default: return nil
                }
            }
        }
    }

    private func action(for fix: ProposedFix, of finding: Finding, at span: Span, in check: SourceCheck) throws -> JSON
    {
        let edits = try fix.draft.fileDiffs().flatMap { diff in
            check.files[Files.canonical(diff.name)].map { file in
                diff.replacements.map { (Span(file, $0.range), $0.text) }
            } ?? []
        }
        let effect = fix.change.effect(on: fix.kept)
        let what = finding.isAboutGrammar ? "what the target refuses" : finding.code.rawValue
        let shown = finding.isAboutGrammar ? check.refusal(for: finding) : finding.diagnostic
        return [
            "title": "Fix \(what) (\(effect))", "kind": "quickfix", "isPreferred": fix.change.kind.isSafe,
            "diagnostics": [json(of: shown ?? finding.diagnostic, at: span, in: check)],
            "edit": documents.changes(edits),
        ]
    }

    /// At the end of each line that takes at least a hundredth of the frame.
    func costs(_ context: Context) throws -> [JSON] {
        let range = try context.file.bytes.range(context.request.parameters.required("range"))
        guard case .ready(let profiled) = context.scene.profile else { throw NotYet() }
        let lines =
            profiled?.profile.lines.filter { $0.place.file == context.file.name && $0.cost.inclusiveShare >= 0.01 }
            ?? []
        return lines.sorted { $0.place < $1.place }.compactMap { line -> JSON? in
            guard let end = context.file.bytes(ofLine: line.place.line)?.endIndex, range.lowerBound <= end,
                end <= range.upperBound
            else { return nil }
            let (own, whole) = (Profile.percent(line.cost.share), Profile.percent(line.cost.inclusiveShare))
            let label = own == whole ? own : "\(own); \(whole) with calls"
            return [
                "position": context.file.position(at: end), "label": label, "paddingLeft": true,
                "tooltip": "Of the frame's cost. " + Profile.caveat,
            ]
        }
    }
}

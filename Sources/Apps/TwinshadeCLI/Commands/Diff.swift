import Compare
import Diagnostics
import Diffing
import JSON
import Media
import Perception
import Platform
import Reports
import SceneLoading

private let rev = Option("rev", "COMMIT", help: "compare the scene with itself as this git commit has it")
private let duration = Option("duration", "SECONDS", help: "how much time to cover, from --time on (5)")
private let moments = Option("moments", "N", help: "how many frames of that time to compare (\(Differ.usualMoments))")
private let strict = Option("strict", help: "count noise that rounding has reseeded as a change")
private let ppd = Option("ppd", "N", help: "the viewer's pixels in a degree; fewer is a closer look (67)")
private let timing = Option("timing", "SECONDS", help: "how long to time the two by turns; 0 for not at all (1)")
private let noCost = Option("no-cost", help: "compare only the pictures")
private let sideBySide = Option(
    "output", short: "-o", "FILE", help: "a PNG of the worst moment: before, after, the map")

extension Subcommand {
    static let diff = Subcommand(
        name: "diff", operands: "SCENE…", summary: "Say how the picture and the cost changed between two versions",
        details: """
            Give two scenes, the earlier first, or one with --rev. The verdict is same, reseeded (rounding has given noise
            other seeds) or changed. The exit status is 1 if it changed. --time or --frame alone compares one frame.
            """,
        options: [rev, duration, moments, strict, ppd, timing, noCost, .report, sideBySide] + Option.moment
            + Option.scene + [.exact, .target] + Option.device + Option.headless,
        shares: { $0.has(.report) || $0.has(sideBySide) },
        showsProgress: true,
        examples: [
            "waves.frag waves-fast.frag", "waves.frag --rev HEAD --report report",
            "mine --rev v1.0 --duration 20 --moments 100 --size 640x360",
        ]
    ) { arguments in
        guard arguments.operands.count == (arguments.has(rev) ? 1 : 2) else {
            throw Diagnostic(.usage, "diff takes two scenes, or one with --rev COMMIT; see 'twinshade diff --help'")
        }
        try arguments.requirePNG(for: sideBySide)
        let timeline = try arguments.timeline(of: arguments.operands.last)
        let timingSeconds: Double = try arguments.number(timing, in: 0...3600) ?? 1
        let (versions, names, revision) = try arguments.versions()
        defer { withExtendedLifetime(revision) {} }
        let pagePath: String? = try arguments.reportPath()
        try arguments.refuseClashes(
            among: [arguments[sideBySide], pagePath], reading: versions.both.flatMap(\.inputPaths))
        let device: Device = try arguments.device(for: versions.after)
        guard device != .reference else {
            throw Diagnostic(.usage, "a reference does not read a shader's code; diff takes --backend gpu or cpu")
        }
        var result: SceneDiff
        do {
            result = try arguments.differ(for: versions).diff(from: timeline, on: device)
            if !arguments.has(noCost) {
                result.cost = try CostChange(of: versions, at: timeline, like: result, timingFor: timingSeconds)
            }
        } catch { throw revision?.worded(Diagnostic(error)) ?? error }
        if result.verdict != .changed { for scene in versions.both { try scene.requireWholeFrame() } }
        var summary: String = result.summary
        var json: JSON = result.json.adding(["before": names.before, "after": names.after])
        if let path = arguments[sideBySide] {
            try Files.write(result.worst.sideBySide.png(), to: path)
            summary += "\n  picture: \(path)"
            json["output"] = path.json
        }
        if let pagePath {
            try Files.write(Array(DiffPage(result, names: names).html.utf8), to: pagePath)
            summary += "\n  report: \(pagePath)"
            json["report"] = pagePath.json
        }
        arguments.print(summary, json: json)
        return result.verdict == .changed ? .difference : .success
    }
}

extension Arguments {
    /// Loads both, and reports their warnings. A scene from a commit plays only while its revision lives.
    fileprivate func versions() throws -> (scenes: Pair<Scene>, names: Pair<String>, revision: Revision?) {
        guard let commit = self[rev] else {
            let names = Pair(before: operands[0], after: operands[1])
            return (try loaded(names.map(request)), names, nil)
        }
        let name: String = operands[0]
        let present: Scene = try scene()
        let revision = try Revision(commit, holding: name)
        let earlier: Scene = try revision.scene(
            like: present, confinedTo: self[.confineTo] ?? SceneNames.folder(of: name))
        revision.warnings(of: earlier).forEach(Console.report)
        return (Pair(before: earlier, after: present), Pair(before: "\(name) at \(commit)", after: name), revision)
    }

    /// A setting or an input must fit the later version. An earlier one that lacks it only warns, as a commit does.
    private func loaded(_ requests: Pair<SceneRequest>) throws -> Pair<Scene> {
        let scenes = Pair(before: try Scene(requests.before, isLenient: true), after: try Scene(requests.after))
        scenes.both.flatMap(\.warnings).uniqued.forEach(Console.report)
        return scenes
    }

    fileprivate func differ(for versions: Pair<Scene>) throws -> Differ {
        var differ = Differ(before: versions.before, after: versions.after)
        let isOneFrame: Bool = (has(.time) || has(.frame)) && !has(moments)
        differ.stretch =
            try number(duration, in: 0...1e6).map(Stretch.seconds) ?? (isOneFrame ? .moment : .firstSeconds)
        differ.moments = try integer(moments, in: 1...Limits.frames) ?? differ.moments
        differ.pixelsPerDegree = try number(ppd, in: 10...300) ?? differ.pixelsPerDegree
        differ.excusesRounding = !has(strict)
        differ.warn = Console.report
        return differ
    }
}

import Diagnostics
import JSON
import Media
import Platform
import Profiling
import Reports
import SceneLoading

private let heatMap = Option("output", short: "-o", "FILE", help: "a PNG of the work for each pixel")
private let report = Option("report", "DIR", help: "write DIR/index.html, with the costs beside the source")
private let pass = Option("pass", "NAME", help: "count only this pass")
private let quick = Option("quick", help: "count a twelfth of a large screen, which may miss a small costly spot")
private let top = Option("top", "N", help: "how many lines, functions and loops to print (10)")

extension Subcommand {
    static let profile = Subcommand(
        name: "profile", operands: "SCENE", summary: "Say which lines, functions and loops a frame's work goes to",
        details:
            "It counts operations on the CPU, and needs no GL driver. At a smaller --size it is quicker, and more lanes are idle.",
        options: [heatMap, report, pass, top, quick, .target] + Option.moment + Option.scene + Option.headless,
        shares: { $0.has(report) || $0.has(heatMap) },
        examples: ["waves.frag", "waves.frag --size 640x360 --time 5 -o heat.png --report profile"]
    ) { arguments in
        let timeline = try arguments.timeline()
        let rows = try arguments.integer(top, in: 1...1_000_000) ?? 10
        try arguments.requirePNG(for: heatMap)
        let scene = try arguments.scene()
        let pagePath = try arguments.reportPath(report)
        try arguments.refuseClashes(among: [arguments[heatMap], pagePath], reading: scene.inputPaths)
        var profiler = Profiler(scene)
        profiler.samples = arguments.has(quick) && ![heatMap, report].contains(where: arguments.has)
        let profile = try profiler.profile(timeline, pass: arguments[pass])
        var lines = ["\(scene.request.name) at \(timeline.size): \(profile.headline)"] + profile.tables(upTo: rows)
        lines += ["", Profile.caveat]
        if let share = profile.halfShare {
            lines.append("\(Profile.percent(share)) of the cost is 16-bit work, which counts half.")
        }
        if profile.countedShare < 1 {
            lines.append(
                "It counted \(Profile.percent(profile.countedShare)) of the screen's pixels, so a small costly spot may be missing."
            )
        }
        var json = profile.json
        let png = arguments.has(heatMap) || pagePath != nil ? profile.heat.picture.png() : []
        if let path = arguments[heatMap] {
            try Files.write(png, to: path)
            lines.append("heat map: \(path), from 0 to \(Profile.count(Double(profile.heat.greatest))) additions")
            json["output"] = path.json
        }
        if let pagePath {
            let page = ProfilePage(profile, scene: scene.request.name, line: scene.files.line(at:))
            try Files.write(Array(page.html(heatMap: png).utf8), to: pagePath)
            lines.append("report: \(pagePath)")
            json["report"] = pagePath.json
        }
        arguments.print(lines.map(\.printable).joined(separator: "\n"), json: json)
        return .success
    }
}

extension Profile {
    fileprivate func tables(upTo rows: Int) -> [String] {
        let (percent, count) = (Self.percent, Self.count)
        func source(_ text: String) -> String { text.count > 60 ? text.prefix(59) + "…" : text }
        func figures(_ cost: Cost) -> [String] {
            [percent(cost.share), percent(cost.inclusiveShare), percent(cost.idle), count(cost.lookups)]
        }
        let passes = passes.map { [percent($1.share), percent($1.idle), count($1.lookups), $0, ""] }
        let lines = lines.prefix(rows).map { figures($0.cost) + [$0.place.description, source($0.text)] }
        let functions = functions.prefix(rows).map { figures($0.cost) + [$0.name, $0.place.description] }
        let loops = loops.prefix(rows).map {
            [percent($0.cost.share), count($0.meanTurns), "\($0.mostTurns)", percent($0.cost.idle)]
                + [$0.place.description, source($0.text)]
        }
        return table(["cost", "idle", "lookups", "pass", ""], passes.count > 1 ? passes : [])
            + table(["own", "with calls", "idle", "lookups", "line", ""], lines)
            + table(["own", "with calls", "idle", "lookups", "function", ""], functions)
            + table(["cost", "mean turns", "most", "idle", "loop", ""], loops)
    }

    /// The last two columns are words, and the others figures.
    private func table(_ headings: [String], _ rows: [[String]]) -> [String] {
        guard !rows.isEmpty else { return [] }
        let all = [headings] + rows
        let widths = headings.indices.map { column in all.map(\.[column].count).max()! }
        return [""]
            + all.map { row in
                let figures = zip(row, widths).dropLast(2).map { String(repeating: " ", count: $1 - $0.count) + $0 }
                let words = row[row.count - 2].padded(to: widths[row.count - 2]) + "  " + row[row.count - 1]
                return "  " + (figures + [words.trimmed]).joined(separator: "  ")
            }
    }
}

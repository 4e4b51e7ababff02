import Diagnostics
import Goldens
import JSON
import Pixels
import Platform

private let update = Option("update", help: "write the goldens")
private let backend = Option("backend", "WHO", help: "cpu, or gpu to hold this machine's GPU to the goldens too (cpu)")
private let size = Option("size", "WxH", help: "of cases that give none (the scene's, or 320x180)")
private let time = Option("time", "SECONDS", help: "of cases that give none (0.5)")
private let flip = Option(
    "flip", "SCORE", help: "in place of --tolerance, the perceptual score that passes; 0.1 can be seen")
private let filter = Option("filter", "TEXT", help: "only the cases with this in their name")
private let report = Option("report", "DIR", help: "where failures leave their pages (DIR/test-report)")
private let junit = Option("junit", "FILE", help: "write the results as JUnit XML")

private enum Drawer: String, CaseIterable { case cpu, gpu }

extension Subcommand {
    static let test = Subcommand(
        name: "test", operands: "DIR",
        summary: "Hold every scene in a folder to its golden image, and functions to tables",
        details: """
            Goldens lie in DIR/goldens, and DIR/\(GoldenSuite.fileName) may add cases.
            The exit status is 1 if a picture differs or has no golden, and 2 if a scene cannot be drawn.
            """,
        options: [
            update, backend, size, time, .tolerance, flip, .exact, .arithmetic, filter, report, junit, .github, .allow,
            .confine,
            .confineTo,
            .followLinks,
        ] + Option.gpus
            + Option.headless,
        showsProgress: true,
        examples: ["shaders --update", "shaders --junit results.xml --github", "shaders --backend gpu"]
    ) { arguments in
        let folder = arguments.operands[0]
        var defaults = GoldenSuite.Case(timeline: try arguments.timeline())
        if !arguments.has(size) { defaults.timeline.size = PixelSize(320, 180) }
        defaults.hasChosenSize = arguments.has(size)
        if !arguments.has(time) { defaults.timeline.start = 0.5 }
        defaults.tolerance = try arguments.criteria().tolerance
        defaults.flip = try arguments.number(flip, in: 0...1).map(Float.init)
        defaults.request.readScope = arguments.readScope(folder: folder)
        defaults.request.allowedPaths = arguments.allowedPaths
        for path in arguments.allowedPaths { defaults.request.readScope?.allow(path) }
        defaults.request.isExact = arguments.has(.exact)
        defaults.request.gpuArithmetic = try arguments.gpuArithmetic()
        defaults.request.followsLinks = arguments.has(.followLinks)
        _ = try arguments.reportPath(report)
        let suite = try GoldenSuite(folder: folder, defaults: defaults, reportFolder: arguments[report])
        try arguments.refuseClashes(among: [arguments[junit]], reading: suite.paths)
        for path in suite.unusedTables {
            Console.report(
                Diagnostic(
                    .unusedGolden, "no shader beside this table has its stem, so it is not run; rename it, or skip it",
                    at: SourcePlace(path), severity: .warning))
        }
        if let path = arguments[junit], suite.writes(path) { throw Diagnostic.wouldLose(path) }
        let gpu = try arguments.choice(backend) == Drawer.gpu ? arguments.gpu() : nil
        let cases = suite.cases.filter { test in arguments[filter].map(test.name.contains) ?? true }
        let results = cases.enumerated().map { number, test in
            let result = Progress.step(number, of: cases.count) {
                suite.run(test, gpu: gpu, updates: arguments.has(update))
            }
            result.warnings.forEach(Console.report)
            if !arguments.has(.json) { Console.print(result.line.printable) }
            arguments.annotate(result.annotation)
            return result
        }
        guard results.contains(where: { $0.outcome != .skipped }) else {
            throw Diagnostic(.noScenes, "there is no scene to test", at: SourcePlace(folder))
        }
        for path in suite.unusedGoldens {
            Console.report(
                Diagnostic(
                    .unusedGolden, "no case has this golden; delete it if its scene is gone", at: SourcePlace(path),
                    severity: .warning))
        }
        if let path = arguments[junit] { try Files.write(Array(results.junit(named: folder).utf8), to: path) }
        let outcomes: [GoldenResult.Outcome] = [.passed, .updated, .failed, .error, .skipped]
        let renderers = Set(results.compactMap(\.renderer?.description)).sorted()
        let counts = outcomes.filter { results.count(of: $0) > 0 }.map {
            "\(results.count(of: $0)) \($0 == .error ? "could not be drawn" : $0.rawValue)"
        }
        var json: JSON = ["ok": results.count(of: .failed) + results.count(of: .error) == 0, "cases": results]
        for outcome in outcomes { json[outcome.rawValue] = results.count(of: outcome).json }
        let summary =
            counts.joined(separator: ", ")
            + (renderers.isEmpty ? "" : "; drawn by " + renderers.joined(separator: " and "))
        var index: String?
        do { index = try suite.writeIndex(of: results, summary: summary, isAskedFor: arguments.has(report)) } catch {
            var warning = Diagnostic(error)
            warning.severity = .warning
            Console.report(warning)
        }
        json["index"] = index?.json
        arguments.print((index.map { "all cases: \($0)\n" } ?? "") + summary, json: json)
        return results.count(of: .error) > 0 ? .failure : results.count(of: .failed) > 0 ? .difference : .success
    }
}

import Diagnostics
import Platform

extension Debugger {
    package struct Breakpoint {
        package let id: Int
        package let line: Int
        /// A GLSL expression.
        package let condition: String?
        /// Which of the times that it is reached to stop at: `3`, `>= 3`, `> 3`, `< 3` or `% 3`.
        package let hitCondition: String?

        package init(id: Int, line: Int, condition: String? = nil, hitCondition: String? = nil) {
            self.id = id
            self.line = line
            self.condition = condition?.trimmed.isEmpty == false ? condition : nil
            self.hitCondition = hitCondition?.trimmed.isEmpty == false ? hitCondition : nil
        }
    }

    /// Replaces those of a file. Returns the line that each has come to lie on, or why it cannot be set.
    package func setBreakpoints(_ wanted: [Breakpoint], in path: String) -> [Result<Int, Diagnostic>] {
        let path = Files.canonical(path)
        let names = Set(places.map(\.file)).filter { Files.canonical($0) == path }
        let stops = places.indices.filter { names.contains(places[$0].file) }
        var steps: [Int: Int] = [:]
        defer { breakpoints[path] = steps }
        return wanted.map { breakpoint in
            Result {
                let chosen = try self.stops(onOrAfter: breakpoint.line, among: stops)
                for step in try self.steps(at: chosen, for: breakpoint) { steps[step] = breakpoint.id }
                return places[chosen[0]].line
            }.mapError(Diagnostic.init)
        }
    }

    /// One statement, in each call of its function. Of a loop's line, one that runs in every turn.
    private func stops(onOrAfter line: Int, among stops: [Int]) throws -> [Int] {
        guard let found = stops.map({ places[$0].line }).filter({ $0 >= line }).min() else {
            throw Diagnostic(.badValue, "pass '\(execution.pass)' has no statement here")
        }
        func rank(_ stop: Int) -> (Int, SourcePlace) {
            let node = log.info.stops[stop].node
            let loop = node.lineage.first(where: \.kind.isLoop).flatMap { $0.place.line == found ? $0 : nil }
            let isInBody = loop?.body?.subtree.contains(node.id) == true
            return (isInBody ? 0 : loop != nil && node.kind.isExpression ? 1 : 2, places[stop])
        }
        let onLine = stops.filter { places[$0].line == found }
        let best = onLine.min { rank($0) < rank($1) }!
        return onLine.filter { log.info.stops[$0].node == log.info.stops[best].node }
    }

    private func steps(at stops: [Int], for breakpoint: Breakpoint) throws -> [Int] {
        let wanted = Set(stops.map(Int32.init))
        var steps = log.steps.indices.filter { wanted.contains(log.steps[$0].stop) && $0 != log.firstUndefined?.step }
        if let condition = breakpoint.condition {
            let byStop = steps.isEmpty ? [Int32(stops[0]): []] : Dictionary(grouping: steps) { log.steps[$0].stop }
            steps = try byStop.flatMap { stop, steps in
                try WatchShader(
                    condition, at: log.info.stops[Int(stop)], in: execution, isCondition: true, steps: steps.count
                )
                .filter(steps, in: &replay)
            }.sorted()
        }
        guard let test = try breakpoint.hitCondition.map(Self.test) else { return steps }
        return zip(1..., steps).filter { test($0.0) }.map(\.1)
    }

    private static func test(ofHits text: String) throws -> (Int) -> Bool {
        let tests: [String: (Int, Int) -> Bool] = [
            "": (==), "=": (==), "==": (==), ">": (>), ">=": (>=), "<": (<), "<=": (<=), "%": { $0 % $1 == 0 },
        ]
        let sign = text.prefix { !$0.isNumber }
        guard let test = tests[sign.trimmed], let count = Int(text.dropFirst(sign.count).trimmed), count > 0 else {
            throw Diagnostic(.badValue, "a hit count is a number from 1, alone or after >, >=, <, <= or %")
        }
        return { test($0, count) }
    }
}

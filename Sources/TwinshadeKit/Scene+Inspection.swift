import Diagnostics
import Pixels
import SceneModel
import ShaderCompiler

/// A variable, as a line of one pass leaves it.
package struct Watch: Hashable, Sendable {
    /// The image that it is drawn into, and the parameter whose two values are drawn as black and white.
    package static let image = ShaderSource.hostPrefix + "watched"
    package static let range = ShaderSource.hostPrefix + "watched_range"

    package let pass: String
    package let place: SourcePlace
    package let name: String
    package let type: ValueType

    package init(pass: String, place: SourcePlace, name: String, type: ValueType) {
        (self.pass, self.place, self.name, self.type) = (pass, place, name, type)
    }
}

extension Scene {
    /// An image at the timeline's first frame, unrounded even if it is the screen.
    package func floats(of image: String, at timeline: Timeline, on backend: any Backend) throws -> Picture {
        try withFloatScreen().play(timeline, on: backend) { player in
            try player.advance(timeline[0])
            return backend.readImage(player.image(image)?.id ?? player.screen).layer(0)
        }
    }

    /// With one more pass, which draws the variable. A pixel that never reaches its line shows a chequer.
    package func drawing(_ watch: Watch) throws -> Scene {
        let failure = Diagnostic(
            "cannot-draw", "'\(watch.name)' cannot be drawn from this line; choose a line that assigns it",
            at: watch.place)
        var (scene, changed) = (self, graph.graph)
        guard let index = changed.passes.firstIndex(where: { $0.name == watch.pass }),
            var drawing = changed.passes[index].drawing,
            let fragment = changed.passes[index].program[.fragment], let output = fragment.interface.colourOutput,
            let words = fragment.source.words(capturing: watch)
        else { throw failure }
        let source = fragment.source.rewritten(
            words, head: "uniform vec2 \(Watch.range); vec4 ts_watched = vec4(0.0);",
            tail: """
                void main() { ts_unwatched(); vec2 cell = floor(gl_FragCoord.xy / 8.0); \(output.name) = vec4(ts_watched.a == 0.0 \
                ? vec3(0.14, 0.1, 0.2) + 0.06 * mod(cell.x + cell.y, 2.0) \
                : (ts_watched.rgb - \(Watch.range).x) / (\(Watch.range).y - \(Watch.range).x), 1.0); }
                """)
        guard let shader = try? ShaderCompiler.compile(source) else { throw failure }
        var (pass, image) = (changed.passes[index], changed.image(drawing.target)!)
        (image.name, image.format, image.isKept) = (Watch.image, .rgba32f, false)
        (drawing.target, drawing.depthTarget, drawing.state.blend, drawing.state.writesColour) = (
            Watch.image, nil, .replace, true
        )
        (pass.name, pass.work, pass.program) = (watch.name, .draw(drawing), Program(pass.program[.vertex]!, shader))
        pass.uniforms[Watch.range] = .parameter(Watch.range)
        changed.images.append(image)
        changed.parameters.append(Parameter(Watch.range, type: .vector(2), default: [0, 1]))
        // Before the pass itself, so that it reads what that one reads.
        changed.passes.insert(pass, at: index)
        (scene.graph, scene.parameters[Watch.range]) = (try CheckedGraph(changed), [0, 1])
        return scene
    }
}

extension ShaderSource {
    /// With `main` renamed, and the variable stored in `ts_watched` after the last statement on its line that has it.
    fileprivate func words(capturing watch: Watch) -> [[Substring]]? {
        var lines = words.map { $0.map { $0 == "main" ? "ts_unwatched" : $0 } }
        let places = lines.indices.flatMap { line in lines[line].indices.map { (line: line, index: $0) } }
        let all = places.map { lines[$0.line][$0.index] }
        let root = watch.name.prefix { $0 != "." && $0 != "[" }
        let found = all.indices.filter {
            origins[min(places[$0].line, origins.count - 1)] == watch.place && Self.authorsName(String(all[$0])) == root
        }
        let assigned = found.last {
            all.dropFirst($0 + 1).first.map { $0.hasSuffix("=") && !["==", "<=", ">=", "!="].contains($0) } == true
        }
        guard watch.type.columns == 1, watch.type.arrayLength == nil, let start = assigned ?? found.first,
            let end = all[start...].firstIndex(where: { $0 == ";" || $0 == "{" })
        else { return nil }
        let statement = all[(all[..<start].lastIndex { [";", "{", "}"].contains($0) } ?? 0)...end]
        let isReturn = root == "return"
        guard !isReturn || all[end] == ";" else { return nil }
        let name = all[start] + watch.name.dropFirst(root.count)
        func store(_ value: String) -> String {
            "ts_watched = vec4(vec3(\(value)\(watch.type.rows == 2 ? ", 0.0" : "")), 1.0)"
        }
        func edit(_ position: Int, _ change: (Substring) -> String) {
            lines[places[position].line][places[position].index] = Substring(change(all[position]))
        }
        if isReturn {
            // The whole becomes one statement, whose own semicolon ends it, so that it fits wherever the return stood.
            edit(start) { _ in "if (true) { \(watch.type) ts_result =" }
            edit(end) { _ in "; \(store("ts_result")); return ts_result; } else ;" }
        } else if all[end] == ";", statement.contains("if") || statement.contains("else") {
            edit(end) { _ in ", \(store(String(name))) ;" }
        } else if let brace = statement.contains("for") ? all[start...].firstIndex(of: "{") : nil,
            all[brace - 1] == ")", places[brace].line <= places[start].line + 1
        {
            edit(brace) { "\($0) \(store(String(name)));" }
        } else {
            edit(end) { "\($0) \(store(String(name)));" }
        }
        return lines
    }
}

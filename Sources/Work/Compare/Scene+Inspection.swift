import Diagnostics
import Pixels
import SceneLoading
import SceneModel
import ShaderCompiler

/// A variable, as a line of one pass leaves it.
package struct Watch: Hashable, Sendable {
    /// The image that it is drawn into, and the parameter whose two values are drawn as black and white.
    package static let image = Naming.hostPrefix + "watched"
    package static let range = Naming.hostPrefix + "watched_range"

    package let pass: String
    package let place: SourcePlace
    package let name: String
    package let type: ValueType
    /// Set for a parameter or the result of this function, whose place is that of the call.
    let function: String?
}

extension Scene {
    /// An image at the timeline's first frame, unrounded even if it is the screen.
    package func floats(of image: String, at timeline: Timeline, on backend: any Backend) throws -> Picture {
        try SceneRunner(FloatScreen.applied(to: self)).play(timeline, on: backend) { player in
            try player.advance(timeline[0])
            return backend.readImage(player.image(image)?.id ?? player.screen).layer(0)
        }
    }

    /// With one more pass, which draws the variable. A pixel that never reaches its line shows a chequer.
    package func drawing(_ watch: Watch) throws -> Scene {
        let failure = Diagnostic(
            .cannotDraw, "'\(watch.name)' cannot be drawn from this line; choose a line that assigns it",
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
    /// With `main` renamed, and the variable stored in `ts_watched` wherever it gets the value that is watched.
    fileprivate func words(capturing watch: Watch) -> [[Substring]]? {
        var lines = words.map { $0.map { $0 == "main" ? "ts_unwatched" : $0 } }
        let places = lines.indices.flatMap { line in lines[line].indices.map { (line: line, index: $0) } }
        let all = places.map { lines[$0.line][$0.index] }
        let edits =
            watch.function.map { watch.edits(toFunction: $0, in: all) }
            ?? watch.edits(toLine: all.indices.filter { place(ofLine: places[$0].line + 1) == watch.place }, in: all)
        for (position, text) in edits { lines[places[position].line][places[position].index] = Substring(text) }
        return edits.isEmpty || watch.type.arrayLength != nil ? nil : lines
    }
}

/// Each returns the words to replace, by position.
extension Watch {
    private var root: Substring { name.prefix { $0 != "." && $0 != "[" } }

    private func isNamed(_ word: Substring) -> Bool { Naming.authorsName(String(word)) == root }

    /// Of a matrix, the first column.
    private func store(_ value: Substring) -> String {
        "ts_watched = vec4(vec3(\(value)\(name.dropFirst(root.count))\(type.columns > 1 ? "[0]" : "")\(type.rows == 2 ? ", 0.0" : "")), 1.0)"
    }

    /// After each statement on the line that assigns it.
    fileprivate func edits(toLine line: [Int], in words: [Substring]) -> [Int: String] {
        let found = line.filter { isNamed(words[$0]) && words[$0 - 1] != "." }
        let assigned = found.filter {
            words[$0 + 1].hasSuffix("=") && !["==", "<=", ">=", "!="].contains(words[$0 + 1])
        }
        return (assigned.isEmpty ? Array(found.prefix(1)) : assigned).reduce([:]) {
            $0.merging(edits(afterWord: $1, in: words)) { $1 }
        }
    }

    private func edits(afterWord start: Int, in words: [Substring]) -> [Int: String] {
        guard let end = words[start...].firstIndex(where: { $0 == ";" || $0 == "{" })
        else { return [:] }
        let statement = words[(words[..<start].lastIndex { [";", "{", "}"].contains($0) } ?? 0)..<start]
        if statement.contains("for"), let brace = words[start...].firstIndex(of: "{"), words[brace - 1] == ")" {
            return [brace: "{ \(store(words[start]));"]
        }
        // A branch without braces has room for only one statement.
        let isBranch = words[end] == ";" && (statement.contains("if") || statement.contains("else"))
        return [end: "\(isBranch ? "," : words[end]) \(store(words[start]));"]
    }

    /// A parameter as the function begins, or its result at every return.
    fileprivate func edits(toFunction function: String, in words: [Substring]) -> [Int: String] {
        var edits: [Int: String] = [:]
        for start in words.indices.dropFirst().dropLast()
        where Naming.authorsName(String(words[start])) == function && words[start + 1] == "(" {
            guard words[start - 1].first!.isLetter, words[start - 1] != "return", words[start - 1] != "else",
                let open = words[start...].firstIndex(where: { $0 == "{" || $0 == ";" }), words[open] == "{"
            else { continue }
            if let parameter = words[start..<open].last(where: isNamed) { edits[open] = "{ \(store(parameter));" }
            guard root == "return", words[start - 1] == type.description else { continue }
            var depth = 0
            for index in open..<words.count {
                depth += words[index] == "{" ? 1 : words[index] == "}" ? -1 : 0
                if depth == 0 { break }
                guard words[index] == "return", let end = words[index...].firstIndex(of: ";") else { continue }
                // It stays one statement, so that it fits wherever the return stood.
                edits[index] = "if (true) { \(type) ts_result ="
                edits[end] = "; \(store("ts_result")); return ts_result; } else ;"
            }
        }
        return edits
    }
}

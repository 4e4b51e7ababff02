import Compare
import Debugging
import Diagnostics
import JSON
import Platform
import SceneModel

/// Breakpoints, the stack and variables, in the protocol's terms.
extension DebugAdapter {
    /// Of a file, from the client's name for it.
    func path(_ name: String) -> String {
        usesURIs && name.lowercased().hasPrefix("file:") ? Documents.path(of: name) : name
    }

    func setBreakpoints(_ arguments: JSON) throws -> JSON {
        let source = try arguments.required("source")
        let path = try textName(of: source) ?? path(source.required("path").asString())
        let lines: [JSON]? = try arguments["lines"]?.asArray().map { ["line": $0] }
        breakpoints[path] = try (arguments["breakpoints"]?.asArray() ?? lines ?? []).map { json in
            breakpointCount += 1
            return Debugger.Breakpoint(
                id: breakpointCount, line: try Int(json.number("line", in: 0...1e9)) + 1 - origin.line,
                condition: json["condition"]?.string,
                hitCondition: json["hitCondition"]?.string)
        }
        return ["breakpoints": placeBreakpoints(in: path)]
    }

    /// Before the launch, none can be verified.
    func placeBreakpoints(in path: String) -> [JSON] {
        let wanted = breakpoints[path] ?? []
        let obstacle = Diagnostic(.usage, isDebugging ? "no shader has been launched" : "it is run without debugging")
        let results: [Result<Int, Diagnostic>] =
            (isDebugging ? debugger : nil)?.setBreakpoints(wanted, in: path) ?? wanted.map { _ in .failure(obstacle) }
        return zip(wanted, results).map { breakpoint, result in
            switch result {
            case .success(let line): ["id": breakpoint.id, "verified": true, "line": line - 1 + origin.line]
            case .failure(let error):
                [
                    "id": breakpoint.id, "verified": false, "line": breakpoint.line - 1 + origin.line,
                    "message": error.message, "reason": debugger == nil ? "pending" : "failed",
                ]
            }
        }
    }

    /// A `sourceReference` counts through these. It stands for a text that has no file, such as a built-in scene's.
    private var textNames: [String] { execution?.files.sources.keys.sorted() ?? [] }

    private func textName(of source: JSON) -> String? {
        guard let number = try? source["sourceReference"]?.asInt(), number > 0, number <= textNames.count else {
            return nil
        }
        return textNames[number - 1]
    }

    func sourceText(_ arguments: JSON) throws -> JSON {
        guard let text = textName(of: arguments).flatMap({ execution?.files.sources[$0] })?.text else {
            throw Diagnostic(.missingFile, "there is no such source")
        }
        return ["content": text]
    }

    func stack(_ arguments: JSON) throws -> JSON {
        let frames = try launched().frames.enumerated().map { index, frame -> JSON in
            let name = frame.place.file
            let path: String = Files.canonical(name)
            let source: JSON =
                Files.exists(name)
                ? ["path": usesURIs ? Documents.uri(ofFile: path) : path]
                : ["sourceReference": textNames.firstIndex(of: name).map { $0 + 1 }]
            let span = execution?.files.sources[name]?.span(of: frame.place)
            return [
                "id": index + 1, "name": frame.name, "source": source.adding(["name": Path.name(of: name)]),
                "line": frame.place.line - 1 + origin.line,
                "column": (span.map { $0.file.position(at: $0.range.lowerBound).character } ?? 0) + origin.column,
            ]
        }
        return ["stackFrames": try page(of: frames, arguments, "startFrame", "levels"), "totalFrames": frames.count]
    }

    private func page<Item>(of items: [Item], _ arguments: JSON, _ startKey: String, _ countKey: String) throws
        -> [Item]
    {
        let (start, count) = try (
            arguments.number(startKey, in: 0...1e9, default: 0), arguments.number(countKey, in: 0...1e9, default: 0)
        )
        return Array(items.dropFirst(Int(start)).prefix(count > 0 ? Int(count) : items.count))
    }

    private func frame(_ arguments: JSON) throws -> Debugger.Frame {
        let frames = try launched().frames
        guard case let id = try arguments["frameId"]?.asInt() ?? 1, id > 0, id <= frames.count else {
            throw Diagnostic(.badValue, "there is no such frame")
        }
        return frames[id - 1]
    }

    private func reference(to parts: @escaping () -> [DebugValue]) -> Int {
        expandable.append(parts)
        return expandable.count
    }

    func scopes(_ arguments: JSON) throws -> JSON {
        let (debugger, frame) = try (launched(), frame(arguments))
        let scopes = debugger.scopes.map { scope -> JSON in
            [
                "name": scope.rawValue, "presentationHint": scope == .locals ? "locals" : nil, "expensive": false,
                "variablesReference": reference { debugger.variables(in: scope, of: frame) },
            ]
        }
        return ["scopes": scopes]
    }

    private func json(of value: DebugValue) -> JSON {
        ["type": value.type, "variablesReference": value.hasParts ? reference { value.parts } : 0]
    }

    func variables(_ arguments: JSON) throws -> JSON {
        guard case let number = try arguments.required("variablesReference").asInt(), number > 0,
            number <= expandable.count
        else {
            throw Diagnostic(.badValue, "those variables are from before the last step")
        }
        // No value is said to have indexed parts, so all of them count as named.
        let parts: [DebugValue] = arguments["filter"]?.string == "indexed" ? [] : expandable[number - 1]()
        let values = try page(of: parts, arguments, "start", "count")
        return ["variables": values.map { (["name": $0.name, "value": $0.text] as JSON).adding(json(of: $0)) }]
    }

    func evaluate(_ arguments: JSON) throws -> JSON {
        let value = try launched().evaluate(arguments.required("expression").asString(), in: frame(arguments))
        return (["result": value.text] as JSON).adding(json(of: value))
    }
}

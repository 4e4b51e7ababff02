import Diagnostics
import Foundation
import Harness
import JSON
import Messaging
import Platform

/// The language server on a shader of 2,000 lines, against a fresh `check`. Each edit changes a line added at its end.
func measureEditor(shader: String?) throws -> Bool {
    let text = try shader.map(Files.text) ?? longShader()
    let folder = try Folder(["a.frag": text])
    let baseline = median(try (0..<5).map { _ in try twinshade(["check", folder["a.frag"]]).seconds })
    let editor = try Editor(path: folder["a.frag"], text: text)
    var (completions, errors): ([Double], [Double]) = ([], [])
    for round in 0..<40 {
        var start = Machine.now
        editor.setLastLine("float edited() { return gl_FragCoord.x + missing\(round); }")
        try editor.waitForDiagnostics()
        errors.append(Machine.now - start)
        start = Machine.now
        editor.setLastLine("float edited() { return gl_FragCoord.x + missing\(round)s; }")
        try editor.complete(at: round % 2 == 0 ? 37 : 42)
        completions.append(Machine.now - start)
        try editor.waitForDiagnostics()
        // Valid text, and a pause, so that the next edit has a run of the scene to cancel.
        editor.setLastLine("float edited() { return \(round).0; }")
        try editor.waitForDiagnostics()
        Machine.sleep(0.5)
    }
    func show(_ times: [Double]) -> String {
        "median \((1000 * median(times)).fixed(1)) ms, slowest \((1000 * times.max()!).fixed(0)) ms"
    }
    print("\(text.lines.count) lines; a fresh check takes \((1000 * baseline).fixed(0)) ms")
    print("completion: \(show(completions)) (target 30)")
    print("errors:     \(show(errors)) (target 150), \((median(errors) / baseline).fixed(2)) times the fresh check")
    let memory = try [2000, 10000].map { count in
        for edit in 0..<count {
            editor.setLastLine("float edited() { return \(edit)\(edit % 3 == 0 ? " +" : ".0"); }")
            if edit % 5 == 0 { try editor.complete(at: 24) }
        }
        try editor.waitForDiagnostics()
        return try editor.megabytes()
    }
    print(
        "memory:     \(memory[0].fixed(0)) MB, and after 10,000 more edits \(memory[1].fixed(0)) MB (target 1.2 times)")
    return median(completions) < 0.03 && median(errors) < 0.15 && memory[1] < 1.2 * memory[0]
}

private func longShader() -> String {
    let functions = (0..<199).map { number in
        """
        // Layer \(number).
        float layer\(number)(vec2 place, float scale) {
            vec2 cell = floor(place * scale + \(number).25);
            vec2 inside = fract(place * scale) - 0.5;
            float wave = sin(dot(cell, vec2(0.3, 0.7)) + u_time);
            float edge = smoothstep(0.1, 0.4, length(inside));
            if (wave > 0.5) edge = 1.0 - edge;
            return mix(edge, wave, 0.25) + \(number == 0 ? "0.0" : "0.5 * layer\(number / 2)(place, scale)");
        }

        """
    }
    let main =
        "void main() {\n    vec2 uv = gl_FragCoord.xy / u_resolution;\n    gl_FragColor = vec4(layer198(uv, 3.0));\n}\n"
    return (["uniform vec2 u_resolution;\nuniform float u_time;\n\n"] + functions + [main]).joined(separator: "\n")
}

private final class Editor {
    private let server = Process()
    private let pipes = (input: Pipe(), output: Pipe())
    private let stream: MessageStream
    private let signal = DispatchSemaphore(value: 0)
    private var arrived: [MessageStream.Arrival] = []
    private let uri: String
    private let lastLine: Int
    private var version = 0
    private var checkedVersion = -1

    init(path: String, text: String) throws {
        uri = "file://" + Path.escaping(path)
        lastLine = text.lines.count
        server.executableURL = URL(filePath: Child.twinshade)
        server.arguments = ["lsp"]
        server.standardInput = pipes.input
        server.standardOutput = pipes.output
        try server.run()
        stream = MessageStream(
            input: pipes.output.fileHandleForReading.fileDescriptor,
            output: pipes.input.fileHandleForWriting.fileDescriptor
        ) {
            [signal] in signal.signal()
        }
        stream.send(["id": -1, "method": "initialize", "params": [:] as JSON])
        stream.send([
            "method": "textDocument/didOpen",
            "params": ["textDocument": ["uri": uri, "version": 0, "text": text + "\n"] as JSON] as JSON,
        ])
        try waitForDiagnostics()
    }

    deinit { stream.send(["method": "exit"]) }

    private func position(_ character: Int) -> JSON { ["line": lastLine, "character": character] }

    func setLastLine(_ text: String) {
        version += 1
        let change: JSON = ["range": ["start": position(0), "end": position(1000)] as JSON, "text": text]
        stream.send([
            "method": "textDocument/didChange",
            "params": ["textDocument": ["uri": uri, "version": version] as JSON, "contentChanges": [change]] as JSON,
        ])
    }

    func complete(at character: Int) throws {
        stream.send([
            "id": version, "method": "textDocument/completion",
            "params": ["textDocument": ["uri": uri] as JSON, "position": position(character)] as JSON,
        ])
        var reply = try next()
        while reply["id"]?.number != Double(version) { reply = try next() }
        guard reply["result"]?["items"]?.array?.isEmpty == false else {
            throw HarnessFailure("no completions: \(reply.text())")
        }
    }

    func waitForDiagnostics() throws { while checkedVersion < version { _ = try next() } }

    func megabytes() throws -> Double {
        let pages = try String(contentsOfFile: "/proc/\(server.processIdentifier)/statm", encoding: .utf8).split(
            separator: " ")
        return (Double(pages[1]) ?? 0) * Double(getpagesize()) / 1e6
    }

    private func next() throws -> JSON {
        while arrived.isEmpty {
            guard signal.wait(timeout: .now() + 60) == .success else {
                throw HarnessFailure("the server does not answer")
            }
            arrived = stream.take()
        }
        guard case .message(let message) = arrived.removeFirst() else { throw HarnessFailure("the server has ended") }
        checkedVersion = try message["params"]?["version"]?.asInt() ?? checkedVersion
        return message
    }
}

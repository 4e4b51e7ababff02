import Diagnostics
import JSON
import Messaging
import Pixels
import Platform
import SceneModel
import Workspaces

/// The Language Server Protocol, 3.17. A request that needs work in the background waits, and others go past it.
package final class LanguageServer {
    /// The protocol's error codes.
    enum Failure: Int, Error {
        case parse = -32700, invalidRequest = -32600, unknownMethod = -32601, invalidParameters = -32602
        case notInitialized = -32002, cancelled = -32800, contentModified = -32801, failed = -32803
    }

    struct Request {
        let id: JSON
        let method: String
        let parameters: JSON
        let arrival = Machine.now

        /// Whether it has waited for as long as it should.
        func isLate(after seconds: Double) -> Bool { Machine.now > arrival + seconds }
    }

    /// Thrown for a request whose answer is still being worked out.
    struct NotYet: Error {}

    let workspace: Workspace
    let stream: MessageStream
    let link: EditorLink?
    var client: JSON?
    var documents = Documents()
    /// The documents that windows have yet to be told of, and when to tell them.
    var unshared: (paths: Set<String>, due: Double)?
    private let version: String
    private let alarm = Alarm()
    private(set) var waiting: [Request] = []
    private var isShutDown = false
    private var requestsSent = 0

    package init(input: Int32, output: Int32, targets: [Target], version: String) {
        var settings = EditorSettings(size: PixelSize(320, 180))
        settings.targets = targets
        self.version = version
        workspace = Workspace(settings: settings, wake: alarm.ring)
        stream = MessageStream(input: input, output: output, wake: alarm.ring)
        link = EditorLink(listeningWith: alarm.ring)
    }

    /// Until the editor leaves. Returns whether it had asked to shut down.
    package func run() -> Bool {
        Machine.lowerPriorityOfWorkers()
        defer { link?.close() }
        while true {
            for arrival in stream.take() {
                switch arrival {
                case .message(let message) where message["method"]?.string == "exit": return isShutDown
                case .message(let message): receive(message)
                case .malformed(let error): refuse(JSON(.null), .parse, error.message)
                case .end: return isShutDown
                }
            }
            workspace.update()
            followWindows()
            waiting = waiting.filter { !answer($0) }
            publishDiagnostics()
            alarm.wait(
                until: [workspace.deadline, unshared?.due, waiting.isEmpty ? nil : Machine.now + 0.1].compactMap(\.self)
                    .min())
        }
    }

    private func receive(_ message: JSON) {
        let parameters = message["params"] ?? [:]
        guard let method = message["method"]?.string else {
            let isResponse = message.members?.contains { $0.key == "result" || $0.key == "error" } == true
            return isResponse ? () : refuse(message["id"] ?? JSON(.null), .invalidRequest, "a message needs a method")
        }
        if let id = message["id"] {
            let request = Request(id: id, method: method, parameters: parameters)
            return answer(request) ? () : waiting.append(request)
        }
        guard client != nil, !isShutDown else { return }
        do { try obey(method, parameters) } catch {
            let isSetting = method == "workspace/didChangeConfiguration"
            notify(
                isSetting ? "window/showMessage" : "window/logMessage",
                ["type": 1, "message": "Twinshade, \(method): \(Diagnostic(error).message)"])
        }
    }

    private func obey(_ method: String, _ parameters: JSON) throws {
        switch method {
        case "textDocument/didOpen": try open(parameters.required("textDocument"))
        case "textDocument/didChange":
            try change(parameters.required("textDocument"), by: parameters.required("contentChanges").asArray())
        case "textDocument/didSave": try save(parameters.required("textDocument"))
        case "textDocument/didClose": try close(parameters.required("textDocument"))
        case "workspace/didChangeConfiguration":
            try parameters["settings"].map {
                workspace.settings = try workspace.settings.merging($0["twinshade"] ?? $0)
            }
        case "$/cancelRequest": giveUp(.cancelled) { $0.id.compactText == parameters["id"]?.compactText }
        default: break
        }
    }

    /// Returns false if it must wait.
    private func answer(_ request: Request) -> Bool {
        do {
            let result = try result(of: request)
            stream.send(["jsonrpc": "2.0", "id": request.id, "result": result])
        } catch is NotYet {
            return false
        } catch let failure as Failure {
            refuse(request.id, failure, "\(request.method) cannot be served: \(failure)")
        } catch {
            let error = Diagnostic(error)
            refuse(request.id, error.place?.file == "message" ? .invalidParameters : .failed, error.message)
        }
        return true
    }

    private func result(of request: Request) throws -> JSON {
        if request.method == "initialize", client == nil { return initialize(request.parameters) }
        guard client != nil else { throw Failure.notInitialized }
        guard !isShutDown, request.method != "initialize" else { throw Failure.invalidRequest }
        switch request.method {
        case "shutdown":
            giveUp(.cancelled) { _ in true }
            isShutDown = true
            return JSON(.null)
        case "textDocument/completion": return try completions(request)
        case "textDocument/hover": return try withContext(of: request, hover)
        case "textDocument/signatureHelp": return try withContext(of: request, signatures)
        case "textDocument/definition", "textDocument/declaration": return try withContext(of: request, definitions)
        case "textDocument/references": return try withContext(of: request, references)
        case "textDocument/documentHighlight": return try withContext(of: request, highlights)
        case "textDocument/prepareRename": return try withContext(of: request, prepareRename)
        case "textDocument/rename": return try rename(request)
        case "textDocument/documentSymbol": return try outline(request)
        case "workspace/symbol": return symbols(matching: request.parameters["query"]?.string ?? "")
        case "textDocument/documentColor": return try colours(request)
        case "textDocument/colorPresentation": return try spellColour(request)
        case "textDocument/codeAction": return try fixes(request)
        case "textDocument/inlayHint": return try withContext(of: request, costs)
        default: throw Failure.unknownMethod
        }
    }

    private func initialize(_ parameters: JSON) -> JSON {
        client = parameters["capabilities"] ?? [:]
        let roots =
            parameters["workspaceFolders"]?.array?.compactMap { $0["uri"] }
            ?? [parameters["rootUri"]].compactMap(\.self)
        workspace.folders = roots.compactMap(\.string).map(Documents.path)
        do { workspace.settings = try workspace.settings.merging(parameters["initializationOptions"] ?? [:]) } catch {
            notify(
                "window/showMessage",
                ["type": 1, "message": "Twinshade's options are ignored: \(Diagnostic(error).message)"])
        }
        let capabilities: JSON = [
            "positionEncoding": "utf-16", "textDocumentSync": ["openClose": true, "change": 2, "save": true] as JSON,
            "completionProvider": ["triggerCharacters": [".", "#"]] as JSON,
            "signatureHelpProvider": ["triggerCharacters": ["(", ","]] as JSON,
            "renameProvider": ["prepareProvider": true] as JSON,
            "codeActionProvider": ["codeActionKinds": ["quickfix"]] as JSON,
            "hoverProvider": true, "definitionProvider": true, "declarationProvider": true, "referencesProvider": true,
            "documentHighlightProvider": true, "documentSymbolProvider": true, "workspaceSymbolProvider": true,
            "colorProvider": true,
            "inlayHintProvider": true,
        ]
        return ["capabilities": capabilities, "serverInfo": ["name": "twinshade", "version": version] as JSON]
    }

    /// Answers the waiting requests that match with an error.
    func giveUp(_ failure: Failure, where matches: (Request) -> Bool) {
        for request in waiting.filter(matches) { refuse(request.id, failure, "the request is out of date") }
        waiting.removeAll(where: matches)
    }

    private func refuse(_ id: JSON, _ failure: Failure, _ message: String) {
        stream.send(["jsonrpc": "2.0", "id": id, "error": ["code": failure.rawValue, "message": message] as JSON])
    }

    func notify(_ method: String, _ parameters: JSON) {
        stream.send(["jsonrpc": "2.0", "method": method, "params": parameters])
    }

    /// Its answer is not needed.
    func ask(_ method: String, _ parameters: JSON?) {
        requestsSent += 1
        stream.send(["jsonrpc": "2.0", "id": requestsSent, "method": method, "params": parameters])
    }

    func clientCan(_ path: String...) -> Bool { path.reduce(client) { $0?[$1] }?.bool == true }
}

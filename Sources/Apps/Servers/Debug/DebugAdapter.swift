import Compare
import Debugging
import Diagnostics
import JSON
import Messaging
import Platform

/// The Debug Adapter Protocol. The run is recorded whole at its launch, so every step is a move through that record.
package final class DebugAdapter {
    /// How long requests wait for a launch, in seconds. After that they are answered as they would be before one.
    private static let patience: Double = 1
    /// These have no answer until the launch has ended.
    private static let commandsAfterLaunch: Set<String> = [
        "launch", "stackTrace", "scopes", "variables", "evaluate", "source", "continue", "reverseContinue", "next",
        "stepBack", "stepIn", "stepOut",
    ]

    private let alarm = Alarm()
    private let stream: MessageStream
    private var messagesSent = 0
    private var launch: (request: JSON, work: Launch, start: Double)?
    /// Requests that came while the launch was under way.
    private var waiting: [JSON] = []
    private var title = "shader"
    private var stopsOnEntry = false
    private var stopsAtUndefined = true
    private var isConfigured = false
    private var hasStarted = false
    private var undefinedMessage = ""
    /// Sent after the response in hand.
    private var events: [JSON] = []
    /// False if the shader is only to be run.
    private(set) var isDebugging = true
    var debugger: Debugger?
    var execution: Execution?
    /// What the client counts lines and columns from.
    var origin = (line: 1, column: 1)
    /// Whether the client's paths are URIs.
    var usesURIs = false
    var breakpoints: [String: [Debugger.Breakpoint]] = [:]
    var breakpointCount = 0
    /// By `variablesReference`, less 1. They hold until the next move.
    var expandable: [() -> [DebugValue]] = []

    package init(input: Int32, output: Int32) { stream = MessageStream(input: input, output: output, wake: alarm.ring) }

    /// Until the client leaves.
    package func run() {
        while true {
            for arrival in stream.take() {
                switch arrival {
                case .message(let request) where request["command"]?.string == "disconnect":
                    abandonLaunch()
                    return respond(to: request) { nil }
                case .message(let request): if request["type"]?.string == "request" { waiting.append(request) }
                case .malformed(let error): output(error.message, as: "stderr")
                case .end: return
                }
            }
            finishLaunch()
            let now: Double = Machine.now
            while let next = waiting.firstIndex(where: canAnswer) { handle(waiting.remove(at: next)) }
            sendEvents()
            alarm.wait(until: launch.map { $0.start + Self.patience }.flatMap { $0 > now ? $0 : nil })
        }
    }

    private func canAnswer(_ request: JSON) -> Bool {
        guard let launch, let command = request["command"]?.string, command != "terminate" else { return true }
        return Machine.now >= launch.start + Self.patience && !Self.commandsAfterLaunch.contains(command)
    }

    private func abandonLaunch() {
        guard let (request, work, _) = exchange(&launch, with: nil) else { return }
        work.close()
        respond(to: request) { throw Diagnostic(.interrupted, "cancelled") }
    }

    private func handle(_ request: JSON) {
        let arguments = request["arguments"] ?? [:]
        guard request["command"]?.string == "launch" else {
            return respond(to: request) { try result(of: request["command"]?.string ?? "", arguments) }
        }
        do {
            guard debugger == nil else { throw Diagnostic(.usage, "a shader has been launched already") }
            launch = (request, try Launch(arguments, path: path, wake: alarm.ring), Machine.now)
        } catch {
            respond(to: request) { throw error }
        }
    }

    private func finishLaunch() {
        guard let (request, work, _) = launch else { return }
        let outcome = Result { try work.execution() }
        if case .success(nil) = outcome { return }
        work.close()
        launch = nil
        respond(to: request) {
            execution = try outcome.get()
            debugger = execution.map(Debugger.init)
            title = "\(work.title) of pass '\(execution?.pass ?? "")'"
            stopsOnEntry = work.stopsOnEntry
            isDebugging = work.isDebugging
            if isDebugging, execution?.log.isFull == true {
                output("Only the first \(Limits.debuggedEvents) statements and stored numbers can be stepped through.")
            }
            for path in breakpoints.keys {
                for breakpoint in placeBreakpoints(in: path) {
                    emit("breakpoint", ["reason": "changed", "breakpoint": breakpoint])
                }
            }
            startIfReady()
            return nil
        }
    }

    private func result(of command: String, _ arguments: JSON) throws -> JSON? {
        let byLine = arguments["granularity"]?.string ?? "line" == "line"
        switch command {
        case "initialize": return initialize(arguments)
        case "setBreakpoints": return try setBreakpoints(arguments)
        case "setExceptionBreakpoints":
            stopsAtUndefined = try arguments.required("filters").asArray().contains { $0.string == "undefined" }
        case "configurationDone":
            isConfigured = true
            startIfReady()
        case "threads": return ["threads": [["id": 1, "name": title] as JSON]]
        case "stackTrace": return try stack(arguments)
        case "scopes": return try scopes(arguments)
        case "variables": return try variables(arguments)
        case "evaluate": return try evaluate(arguments)
        case "source": return try sourceText(arguments)
        case "exceptionInfo":
            return ["exceptionId": "undefined", "description": undefinedMessage, "breakMode": "always"]
        case "continue":
            try move(.run)
            return ["allThreadsContinued": true]
        case "reverseContinue": try move(.run, isBackwards: true)
        case "next": try move(.over, byLine: byLine)
        case "stepBack": try move(.over, isBackwards: true, byLine: byLine)
        case "stepIn": try move(.into, byLine: byLine)
        case "stepOut": try move(.out, byLine: false)
        case "pause": break
        case "terminate":
            abandonLaunch()
            emit("terminated", [:])
        default: throw Diagnostic(.unsupported, "'\(command)' is not supported")
        }
        return nil
    }

    private func initialize(_ arguments: JSON) -> JSON {
        origin.line = arguments["linesStartAt1"]?.bool == false ? 0 : 1
        origin.column = arguments["columnsStartAt1"]?.bool == false ? 0 : 1
        usesURIs = arguments["pathFormat"]?.string == "uri"
        emit("initialized", [:])
        return [
            "supportsConfigurationDoneRequest": true, "supportsConditionalBreakpoints": true,
            "supportsHitConditionalBreakpoints": true,
            "supportsStepBack": true, "supportsEvaluateForHovers": true, "supportsSteppingGranularity": true,
            "supportsExceptionInfoRequest": true, "supportsTerminateRequest": true,
            "exceptionBreakpointFilters": [
                ["filter": "undefined", "label": "The first undefined value", "default": true] as JSON
            ],
        ]
    }

    // MARK: Moving

    func launched() throws -> Debugger {
        guard let debugger else { throw Diagnostic(.usage, "no shader has been launched") }
        return debugger
    }

    private func startIfReady() {
        guard isConfigured, let debugger, !exchange(&hasStarted, with: true) else { return }
        guard isDebugging else { return announce(.end) }
        debugger.stopsAtUndefined = stopsAtUndefined
        announce(stopsOnEntry ? .start : debugger.reasonToStay ?? debugger.move(.run))
    }

    private func move(_ motion: Debugger.Motion, isBackwards: Bool = false, byLine: Bool = true) throws {
        try launched().stopsAtUndefined = stopsAtUndefined
        announce(try launched().move(motion, isBackwards: isBackwards, byLine: byLine))
    }

    private func announce(_ arrival: Debugger.Arrival) {
        expandable = []
        let stopped: JSON = ["threadId": 1, "allThreadsStopped": true]
        switch arrival {
        case .start: emit("stopped", stopped.adding(["reason": "entry"]))
        case .step: emit("stopped", stopped.adding(["reason": "step"]))
        case .breakpoint(let id): emit("stopped", stopped.adding(["reason": "breakpoint", "hitBreakpointIds": [id]]))
        case .undefined(let message):
            undefinedMessage = message
            emit(
                "stopped",
                stopped.adding(["reason": "exception", "description": "The first undefined value", "text": message]))
        case .end:
            let colour = execution?.colour.map { colour in
                (0..<4).map { Double(colour[$0]).significant(4) }.joined(separator: ", ")
            }
            output(title + (colour.map { " stores (\($0))" } ?? " has ended"))
            emit("exited", ["exitCode": 0])
            emit("terminated", [:])
        }
    }

    // MARK: Messages

    private func respond(to request: JSON, _ body: () throws -> JSON?) {
        let head: JSON = [
            "type": "response", "request_seq": request["seq"] ?? 0.json, "command": request["command"] ?? "".json,
        ]
        do {
            send(head.adding(["success": true, "body": try body()]))
        } catch {
            let error = Diagnostic(error)
            let errors = error.all.map {
                $0.place?.line ?? 0 > 0 && $0.place?.file != "message" ? $0.description : $0.message
            }
            let isLaunch = request["command"]?.string == "launch"
            let whole = isLaunch && error.place?.line == 0 ? error.description : errors.joined(separator: "\n")
            // Braces in a message's `format` name its variables, so the text goes in as one of those.
            let shown: JSON = ["id": 1, "format": "{text}", "variables": ["text": whole] as JSON, "showUser": isLaunch]
            send(head.adding(["success": false, "message": whole, "body": ["error": shown] as JSON]))
        }
        sendEvents()
    }

    private func emit(_ event: String, _ body: JSON) { events.append(["type": "event", "event": event, "body": body]) }
    private func output(_ line: String, as category: String = "console") {
        emit("output", ["category": category, "output": line + "\n"])
    }
    private func sendEvents() { exchange(&events, with: []).forEach(send) }

    private func send(_ message: JSON) {
        messagesSent += 1
        stream.send((["seq": messagesSent] as JSON).adding(message))
    }
}

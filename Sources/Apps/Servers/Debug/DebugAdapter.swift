import Compare
import Debugging
import Diagnostics
import JSON
import Messaging
import Platform
import SceneModel

/// The Debug Adapter Protocol. The run is recorded whole at its launch, so every step is a move through that record.
package final class DebugAdapter {
    private let alarm = Alarm()
    private let stream: MessageStream
    private var messagesSent = 0
    private var launch: (request: JSON, work: Launch)?
    /// Requests that came while the launch was under way.
    private var waiting: [JSON] = []
    private var title = "shader"
    private var stopsOnEntry = false
    private var stopsAtUndefined = true
    private var isConfigured = false
    private var undefinedMessage = ""
    /// Sent after the response in hand.
    private var events: [JSON] = []
    var debugger: Debugger?
    var execution: Execution?
    /// What the client counts lines and columns from.
    var origin = (line: 1, column: 1)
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
                    return respond(to: request) { nil }
                case .message(let request): if request["type"]?.string == "request" { waiting.append(request) }
                case .malformed(let error): output(error.message, as: "stderr")
                case .end: return
                }
            }
            finishLaunch()
            while launch == nil, !waiting.isEmpty { handle(waiting.removeFirst()) }
            sendEvents()
            alarm.wait(until: nil)
        }
    }

    private func handle(_ request: JSON) {
        let arguments = request["arguments"] ?? [:]
        guard request["command"]?.string == "launch" else {
            return respond(to: request) { try result(of: request["command"]?.string ?? "", arguments) }
        }
        do {
            guard debugger == nil else { throw Diagnostic(.usage, "a shader has been launched already") }
            launch = (request, try Launch(arguments, wake: alarm.ring))
        } catch {
            respond(to: request) { throw error }
        }
    }

    private func finishLaunch() {
        guard let (request, work) = launch else { return }
        let outcome = Result { try work.execution() }
        if case .success(nil) = outcome { return }
        work.close()
        launch = nil
        respond(to: request) {
            execution = try outcome.get()
            debugger = execution.map(Debugger.init)
            title = "\(work.title) of pass '\(execution?.pass ?? "")'"
            stopsOnEntry = work.stopsOnEntry
            if execution?.log.isFull == true {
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
        case "terminate": emit("terminated", [:])
        default: throw Diagnostic(.unsupported, "'\(command)' is not supported")
        }
        return nil
    }

    private func initialize(_ arguments: JSON) -> JSON {
        origin = (
            arguments["linesStartAt1"]?.bool == false ? 0 : 1, arguments["columnsStartAt1"]?.bool == false ? 0 : 1
        )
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
        guard isConfigured, let debugger else { return }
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
            let errors = Diagnostic(error).all.map {
                $0.place?.line ?? 0 > 0 && $0.place?.file != "message" ? $0.description : $0.message
            }
            let isLaunch = request["command"]?.string == "launch"
            let whole =
                isLaunch && Diagnostic(error).place?.line == 0
                ? Diagnostic(error).description : errors.joined(separator: "\n")
            send(head.adding(["success": false, "message": whole, "body": [:] as JSON]))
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

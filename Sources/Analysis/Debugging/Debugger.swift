import Compare
import Diagnostics
import SceneModel
import ShaderVM

package final class Debugger {
    package enum Motion { case into, over, out, run }

    package enum Arrival: Equatable {
        case step
        case breakpoint(id: Int)
        case undefined(String)
        /// There is nothing before this, or nothing after it.
        case start, end
    }

    package struct Frame {
        package let name: String
        package let place: SourcePlace
        let stop: DebugInfo.Stop
    }

    let execution: Execution
    var replay: Replay
    /// By canonical path: the steps at which to stop, each with its breakpoint's id.
    var breakpoints: [String: [Int: Int]] = [:]
    package var stopsAtUndefined = true
    /// By stop.
    let places: [SourcePlace]

    package init(_ execution: Execution) {
        self.execution = execution
        replay = Replay(execution.log)
        var known: [Int: SourcePlace] = [:]
        places = execution.log.info.stops.map { stop in
            if known[stop.node.id] == nil { known[stop.node.id] = stop.place }
            return known[stop.node.id]!
        }
    }

    var log: StepLog { execution.log }

    /// Why it should stay at its first step, if it should.
    package var reasonToStay: Arrival? { reason(toStopAt: 0) }

    /// Innermost first, without the functions that a host adds.
    package var frames: [Frame] {
        let info = log.info
        var stop: DebugInfo.Stop? = replay.stop(at: replay.position)
        return info.chain(from: stop!.call).compactMap { number in
            let call = info.calls[number]
            defer { stop = call.site.flatMap { site in call.caller.map { DebugInfo.Stop(node: site, call: $0) } } }
            guard let stop, stop.place.line > 0 else { return nil }
            // A host may have renamed the function.
            let name = call.definition?.keyToken.span
            return Frame(name: name?.file.isHostText == false ? name!.text : "main", place: stop.place, stop: stop)
        }
    }

    /// A breakpoint or an undefined value on the way ends any motion early.
    package func move(_ motion: Motion, isBackwards: Bool = false, byLine: Bool = true) -> Arrival {
        let start = replay.position
        let chain = log.info.chain(from: replay.stop(at: start).call)
        let direction = isBackwards ? -1 : 1
        var position = start + direction
        while log.steps.indices.contains(position) {
            let call = replay.stop(at: position).call
            let isWanted =
                motion == .into || (motion == .over && chain.contains(call))
                || (motion == .out && chain.dropFirst().contains(call))
            if let reason = reason(toStopAt: position)
                ?? (isWanted && isLanding(position, from: start, byLine: byLine) ? .step : nil)
            {
                replay.move(to: position)
                return reason
            }
            position += direction
        }
        replay.move(to: position - direction)
        return isBackwards ? .start : .end
    }

    /// By line, the first step of each visit to a line counts. A loop on one line visits it once in each turn.
    private func isLanding(_ position: Int, from start: Int, byLine: Bool) -> Bool {
        guard position != log.firstUndefined?.step else { return false }
        let call = replay.stop(at: position).call
        guard byLine, let before = (0..<position).last(where: { replay.stop(at: $0).call <= call }),
            replay.stop(at: before).call == call
        else { return true }
        let (earlier, later) = (places[Int(log.steps[before].stop)], places[Int(log.steps[position].stop)])
        return earlier.wholeLine != later.wholeLine || log.steps[position].stop == log.steps[start].stop
    }

    private func reason(toStopAt position: Int) -> Arrival? {
        if let (step, variable, _) = log.firstUndefined, step == position {
            guard stopsAtUndefined else { return nil }
            let name =
                log.info.variables[variable].kind == .result
                ? "the result" : "'\(Naming.authorsName(log.info.variables[variable].name))'"
            let causes = execution.causes.map { "\($0.message), at line \($0.place.line) [\($0.hazard)]" }.uniqued
            return .undefined((["\(name) is undefined"] + causes).joined(separator: ": "))
        }
        for steps in breakpoints.values {
            if let id = steps[position] { return .breakpoint(id: id) }
        }
        return nil
    }
}

import Diagnostics
import SceneModel
import ShaderVM

/// One line of a trace, as the terminal and the window show it.
package struct TraceRow: Sendable {
    package let place: SourcePlace
    /// How many calls and loops it is inside.
    package let depth: Int
    package let text: String
    /// Why the value is undefined; empty if it is not.
    package var causes: [String] = []
    /// Nil for a call or a turn.
    package var watch: Watch?
}

extension ShaderTrace {
    /// Spans on one line read alike, and are given once.
    private func causeTexts(of assignment: Trace.Assignment) -> [String] {
        causes(of: assignment).map { cause in
            let file: String = cause.place.file == assignment.place.file ? "" : " of " + cause.place.file
            return "\(cause.hazard.rawValue) at line \(cause.place.line)" + file
        }.uniqued
    }

    /// With `showsTurns`, each value says which turns of its loops it is from.
    package func rows(
        _ entries: [Trace.Entry], digits: Int, showsTurns: Bool = false, depth: Int = 0, call: Trace.Group? = nil
    ) -> [TraceRow] {
        entries.flatMap { entry -> [TraceRow] in
            switch entry {
            case .assignment(let step):
                let turns =
                    showsTurns && !step.turns.isEmpty
                    ? "[turn \(step.turns.map(String.init).joined(separator: "."))] " : ""
                let value = step.type.map { " = " + $0.text(of: step.values, digits: digits) } ?? ""
                return [
                    TraceRow(
                        place: step.place, depth: depth, text: turns + step.name + value,
                        causes: causeTexts(of: step),
                        watch: step.type.map {
                            Watch(
                                pass: pass, place: step.place, name: step.name, type: $0,
                                function: call?.place == step.place ? call?.name : nil)
                        })
                ]
            case .call(let call):
                return [TraceRow(place: call.place, depth: depth, text: "\(call.name)():")]
                    + rows(call.turns[0].entries, digits: digits, depth: depth + 1, call: call)
            case .loop(let loop):
                var previous = 0
                return loop.turns.filter { !$0.entries.isEmpty }.flatMap { number, entries in
                    let skipped = number - 1 - exchange(&previous, with: number)
                    let titles =
                        (skipped > 0 ? ["… \(skipped) more turn\(skipped == 1 ? "" : "s")"] : []) + ["turn \(number):"]
                    return titles.map { TraceRow(place: loop.place, depth: depth, text: $0) }
                        + rows(entries, digits: digits, depth: depth + 1, call: call)
                }
            }
        }
    }
}

extension ValueType {
    fileprivate func text(of values: [Double], digits: Int) -> String {
        text(joining: values.map { scalar.text(of: $0, digits: digits) })
    }

    func text(joining parts: [String]) -> String {
        components == 1 ? parts[0] : "\(self)(\(parts.joined(separator: ", "))\(parts.count < components ? ", …" : ""))"
    }
}

extension ValueType.Scalar {
    package func text(of value: Double, digits: Int) -> String {
        self == .bool ? "\(value != 0)" : isReal ? value.significant(digits) : value.compact
    }
}

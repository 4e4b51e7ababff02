import LaneCode
import SceneModel

extension LaneMachine {
    /// Hands a note of an executable for debugging to the probe and to the survey, whichever there is.
    func note(_ note: DebugInfo.Note, at instruction: Int, active: LaneMask) {
        let x = batch.code[instruction]
        let scalar = note.scalars.isEmpty ? .uint : note.scalars[x.noteComponent]
        func value(in lane: Int) -> Double { number(x.a, lane: lane, as: scalar) }
        if let (lane, trace) = probe, active.contains(lane) {
            if trace.steps == nil { trace.steps = StepLog(executable.debugInfo!, uniforms: uniformValues) }
            trace.steps?.record(note, StepLog.Cell(value(in: lane), taint: taint(x.a, lane: lane)))
        }
        guard bindings.survey != nil, case .value(_, let indices, _) = note.event, x.noteComponent >= indices else {
            return
        }
        if surveyed.isEmpty { surveyed = Array(repeating: ValueSurvey.Extremes(), count: batch.code.count) }
        var extremes = surveyed[instruction]
        (active & ~helpers).forEachLane { extremes.include(value(in: $0)) }
        surveyed[instruction] = extremes
    }

    private var uniformValues: [(name: String, type: ValueType, values: [Double])] {
        executable.uniforms.map { name, type, offset in
            let entries = (0..<type.components).map { batch.table[offset + $0] }
            return (name, type, type.scalar.isReal ? entries : entries.map { type.scalar.value(of: UInt32($0)) })
        }
    }
}

import Diagnostics
import SceneLoading
import SceneModel

/// Takes in what the render loop has done.
extension Session {
    func receive(_ status: RenderStatus) {
        // A loop that could not start has opened nothing, and has only its error to give.
        guard status.opening == openings || status.opening == 0 else { return }
        let old = snapshot.status
        snapshot.status = status
        snapshot.editor?.time = status.time
        events.append(.statusChanged)
        if status.shown?.slot != old.shown?.slot {
            snapshot.transport.seekTarget = nil
            events.append(.frameChanged)
        }
        if let error = status.frameError, error != old.frameError { events.append(.log(error)) }
        if let warning = status.pollingWarning, warning != old.pollingWarning { events.append(.failed(warning)) }
        if status.isDroppingSteps, !old.isDroppingSteps {
            let message = "the simulation cannot keep up, so time runs slow here; a recording takes every step"
            events.append(.log(Diagnostic(.droppedSteps, message, severity: .note)))
        }
        guard status.loads > 0, (status.opening, status.loads) != (old.opening, old.loads) else { return }
        if status.error == nil, let scene = status.scene { adopt(scene) }
        events.append(.loaded(error: status.error))
    }

    private func adopt(_ scene: Scene) {
        if snapshot.editor == nil {
            snapshot.editor = ParameterEditor(scene)
            fitTransport(to: scene)
            attempt { snapshot.presets = try Presets(beside: scene.imported.file, for: scene.request) }
            attempt {
                snapshot.midi = try snapshot.presets.map { try MIDIMap(beside: $0, readScope: scene.request.readScope) }
            }
        }
        let time = snapshot.status.time
        snapshot.editor?.loaded = scene
        snapshot.editor?.time = time
        if let error = snapshot.status.watchError {
            snapshot.inspection.watch = nil
            events.append(.failed(error))
        }
        events += scene.warnings.map(Event.log)
        sendSettings()
    }

    /// A short animation plays again and again, with a rest at its end, rather than once before anyone has looked.
    private func fitTransport(to scene: Scene) {
        let duration: Double? = scene.parameters[scene.graph.durationParameter ?? "duration"].flatMap {
            $0.count == 1 && $0[0] > 0 ? $0[0] : nil
        }
        let lastKey: Double? = scene.keyframes.end.flatMap { $0 > 0 ? $0 : nil }
        snapshot.transport.loops = (duration ?? -.infinity) > snapshot.status.time
        setLength(lastKey ?? duration.map { $0 + 0.5 } ?? 10)
    }

    func setLength(_ seconds: Double) {
        guard !seconds.isNaN else { return }
        snapshot.transport.length = min(max(seconds, Transport.lengths.lowerBound), Transport.lengths.upperBound)
    }
}

import CPUBackend
import Diagnostics
import Pixels
import SceneLoading
import SceneModel
import ShaderVM

/// One run of a shader with every step kept, for a debugger. One thread makes it, and then only one other reads it.
package struct Execution: @unchecked Sendable {
    package let log: StepLog
    package let files: SourceFiles
    /// Why its first undefined value is so.
    package let causes: [HazardOccurrence]
    private let subject: TraceSubject
    private let result: ShaderTrace

    package init(
        of subject: TraceSubject, pass: String?, in scene: Scene, at timeline: Timeline, watcher: DrawWatcher? = nil
    ) throws {
        let frame = try CheckedFrame(of: scene.asWritten, at: timeline, watcher: watcher)
        result = try frame.trace(subject, pass: pass, .everyStep)
        guard let log = result.trace.steps, !log.steps.isEmpty else {
            throw Diagnostic(.noFragment, "pass '\(result.pass)' runs none of your code for this; name another pass")
        }
        let found = try frame.log.causes(of: [log.firstUndefined?.bits ?? 0]) {
            [try frame.redrawn(with: $0).trace(subject, pass: pass, .everyStep).trace.steps?.firstUndefined?.bits ?? 0]
        }
        self.log = log
        self.subject = subject
        files = scene.files
        causes = found.map(\.occurrence).sorted { $0.place < $1.place }
    }

    package var pass: String { result.pass }
    /// Of a pixel, as the pass leaves it.
    package var colour: Colour? { result.colour }
    package var writesMemory: Bool { result.job.shaders.writesMemory }

    /// Traces another shader in the place of this one, with the same inputs and with more uniforms.
    package func trace(_ shader: Shader, uniforms: [String: [Double]], _ request: Trace.Request) throws -> Trace? {
        var job = result.job
        job.bindings.uniforms.merge(uniforms) { $1 }
        switch (job, subject) {
        case (let draw as DrawJob, .pixel(let x, let y)):
            let program = draw.shaders.replacing(shader)
            return try draw.replacing(program).trace(pixel: draw.size.index(x: x, fromTop: y), request)
        case (let draw as DrawJob, .vertex(let number)):
            return try draw.replacing(draw.shaders.replacing(shader)).trace(vertex: number, request)
        case (let dispatch as DispatchJob, _):
            return try result.invocation.map { try dispatch.replacing(Program(shader)).trace(invocation: $0, request) }
        default: return nil
        }
    }
}

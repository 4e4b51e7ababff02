import Diagnostics
import SceneModel
import ShaderVM

package struct DispatchJob: Job {
    package let command: Command
    package let groups: SIMD3<Int>
    var program: CPUProgram
    package var bindings: Bindings
    let memory: BoundMemory
    let watcher: DrawWatcher?

    package var shaders: Program {
        get { program.program }
        set { program = CPUProgram(newValue) }
    }

    private func computeRun(for purpose: Executable.Purpose) throws -> ComputeRun {
        var run = try ComputeRun(
            program.executable(.compute, for: purpose, bindings: bindings, memory: memory), groups: groups)
        if let watcher { run.pause = { try watcher(nil) } }
        return run
    }

    func run(for purpose: Executable.Purpose, bindings: Bindings) throws -> (memory: OpenMemory, worker: MemoryWorker?)
    {
        var bindings = bindings
        bindings.draw = bindings.log?.nextDraw() ?? 0
        if bindings.log != nil { try memory.requireRoomForRaces() }
        var open: OpenMemory?
        let worker = try computeRun(for: purpose).run {
            open = OpenMemory(memory, bindings: bindings)
            return open!.bindings
        }
        return (open!, worker)
    }

    package func words(inTrial trial: Int) throws -> [ResourceID: [UInt32]] {
        var bindings = bindings(inTrial: trial, log: nil)
        // A picture cannot show this error, but a stored number near zero does.
        bindings.rounding.driver.distributesProducts = true
        return try run(for: Executable.Purpose(bindings.rounding), bindings: bindings).memory.writtenWords
    }

    /// The expression and the invocation that last wrote a word.
    package func lastWrite(toWord word: Int, of resource: ResourceID) throws -> (
        node: SyntaxNode?, invocation: SIMD3<Int>
    )? {
        let (memory, worker) = try run(for: .checking, bindings: bindings(inTrial: 0, log: HazardLog()))
        guard let write = memory.storage[resource].flatMap({ worker?.lastWrite(toWord: word, of: $0) }) else {
            return nil
        }
        return (write.node, try computeRun(for: .checking).id(ofInvocation: write.invocation))
    }

    package func addValues(to survey: ValueSurvey) throws {
        var bindings = bindings(inTrial: 0, log: nil)
        bindings.survey = survey
        _ = try run(for: .debugging, bindings: bindings)
    }

    /// Nil for a buffer.
    package func layout(of resource: ResourceID) -> ImageLayout? { memory.images[resource]?.layout }

    /// The spans at which a trial's rounding becomes visible on its way to these words, each with the indices of those that it reaches.
    package func amplifiers(of words: [(resource: ResourceID, word: Int)], trial: Int) throws -> [(
        occurrence: HazardOccurrence, reached: [Int]
    )] {
        func taints(with log: HazardLog) throws -> [UInt32] {
            var bindings = bindings(inTrial: trial, log: log)
            bindings.pairsLanes = true
            let memory = try run(for: .checking, bindings: bindings).memory
            return withExtendedLifetime(memory) { words.map { memory.storage[$0]?.taints?[$1] ?? 0 } }
        }
        let log = HazardLog()
        return try log.causes(of: taints(with: log), rerun: taints)
    }

    /// `invocation` is a `gl_GlobalInvocationID`.
    package func trace(invocation: SIMD3<Int>, _ request: Trace.Request) throws -> Trace {
        let run = try computeRun(for: request.purpose)
        var open: OpenMemory?
        defer { withExtendedLifetime(open) {} }
        let trace = try run.trace(invocation, request) {
            open = OpenMemory(memory, bindings: bindings)
            return open!.bindings
        }
        guard let trace else {
            throw Diagnostic(
                .badValue,
                "pass '\(command.pass)' has \(run.extent.x)x\(run.extent.y)x\(run.extent.z) invocations, and none at \(invocation.written)"
            )
        }
        return trace
    }
}

import CPUBackend
import SceneLoading

/// Starts jobs, and releases the contexts of those that have ended. It belongs to the client's thread, since a window
/// system makes and destroys contexts only there.
package final class JobRunner {
    private struct Entry {
        /// Nil for a job that needs no GPU.
        let context: ThreadContext?
        let isDone: () -> Bool
        let cancel: () -> Void
    }

    private let backends: any BackendFactory
    private let wake: @Sendable () -> Void
    private var entries: [Entry] = []
    private var hasEndedJob = false

    package init(backends: any BackendFactory, wake: @escaping @Sendable () -> Void) {
        self.backends = backends
        self.wake = wake
    }

    /// `work` runs in a context of its own, and is given the device to draw on.
    package func start<Value>(
        _ initial: Value, _ work: @escaping @Sendable (BackgroundJob<Value>, Device) throws -> Void
    ) -> BackgroundJob<
        Value
    > {
        do {
            let context = try backends.makeJobContext()
            let job = BackgroundJob(initial, wake: wake) { [enter = context.enter, device = backends.device] job in
                try enter { try work(job, device) }
            }
            return track(job, in: context)
        } catch {
            return startOnCPU(initial) { _ in throw error }
        }
    }

    /// For work with one result. It ends early once its job is cancelled, if it calls the watcher now and then.
    package func startOnCPU<Value: Sendable>(_ work: @escaping @Sendable (@escaping DrawWatcher) throws -> Value)
        -> BackgroundJob<Value?>
    {
        startOnCPU(nil) { job in
            let value = try work { _ in try job.update() }
            try job.update { $0 = value }
        }
    }

    func startOnCPU<Value>(_ initial: Value, _ work: @escaping @Sendable (BackgroundJob<Value>) throws -> Void)
        -> BackgroundJob<Value>
    {
        track(BackgroundJob(initial, wake: wake, work), in: nil)
    }

    /// Releases the contexts of jobs that have ended, and with them whatever those jobs left on the GPU.
    package func collect() {
        let firstDone = entries.partition { $0.isDone() }
        for entry in entries[firstDone...] { entry.context?.release() }
        if firstDone < entries.count { hasEndedJob = true }
        entries.removeSubrange(firstDone...)
    }

    /// Whether `collect` has found a job ended since the last call.
    func takeEnded() -> Bool { exchange(&hasEndedJob, with: false) }

    func cancelAll() { for entry in entries { entry.cancel() } }

    var holdsContexts: Bool { entries.contains { $0.context != nil && !$0.isDone() } }

    private func track<Value>(_ job: BackgroundJob<Value>, in context: ThreadContext?) -> BackgroundJob<Value> {
        entries.append(Entry(context: context, isDone: { job.state.isDone }, cancel: { job.cancel() }))
        return job
    }
}

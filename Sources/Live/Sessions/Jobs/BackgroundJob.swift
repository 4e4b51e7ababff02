import Diagnostics
import Dispatch
import Platform
import Synchronization

/// Work on a thread of its own, at a low priority, whose progress the client reads.
package final class BackgroundJob<Value: Sendable>: Sendable {
    package struct State: Sendable {
        package var value: Value
        package var error: Diagnostic?
        package var isDone = false
    }

    private let shared: Mutex<State>
    private let isCancelled = Atomic(false)
    private let group = DispatchGroup()

    /// `wake` is called when it has ended.
    init(
        _ initial: Value, wake: @escaping @Sendable () -> Void,
        _ work: @escaping @Sendable (BackgroundJob) throws -> Void
    ) {
        shared = Mutex(State(value: initial))
        group.enter()
        Machine.startThread { [self] in
            Machine.lowerPriority()
            var failure: Diagnostic?
            do { try work(self) } catch { failure = Diagnostic(error) }
            shared.withLock {
                $0.error = wasCancelled ? nil : failure
                $0.isDone = true
            }
            wake()
            group.leave()
        }
    }

    package var state: State { shared.withLock { $0 } }
    var wasCancelled: Bool { isCancelled.load(ordering: .relaxed) }

    package func cancel() { isCancelled.store(true, ordering: .relaxed) }
    func wait() { group.wait() }

    /// For the work itself.
    func report(_ change: (inout Value) -> Void) { shared.withLock { change(&$0.value) } }

    /// As `report`, but it throws once the job is cancelled.
    package func update(_ change: (inout Value) -> Void = { _ in }) throws {
        if wasCancelled { throw Diagnostic.cancelled }
        report(change)
    }
}

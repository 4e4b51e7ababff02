import Diagnostics
import Dispatch
import Platform
import Synchronization

/// Work on a thread of its own, at a low priority, whose progress the client reads.
package final class Job<Value: Sendable>: Sendable {
    package struct State: Sendable {
        package var value: Value
        package var error: Diagnostic?
        package var isDone = false
    }

    private let shared: Mutex<State>
    private let isCancelled = Atomic(false)
    private let group = DispatchGroup()

    /// `wake` is called when it has ended.
    init(_ initial: Value, wake: @escaping @Sendable () -> Void, _ work: @escaping @Sendable (Job) throws -> Void) {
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

/// Keeps one job in step with a question that changes. A job that is out of date is cancelled, and the next starts
/// only when it has ended, so that they never pile up.
final class LatestJob<Question: Equatable, Value: Sendable> {
    private var current: (question: Question, job: Job<Value>)?

    /// Nil until the job for this question has started. A nil question stops the work.
    func state(for question: Question?, start: (Question) -> Job<Value>) -> Job<Value>.State? {
        if let current, current.question == question, !current.job.wasCancelled { return current.job.state }
        current?.job.cancel()
        guard current?.job.state.isDone ?? true else { return nil }
        current = question.map { ($0, start($0)) }
        return current?.job.state
    }

    var isBusy: Bool { current?.job.state.isDone == false }
}

/// Keeps one job in step with a question that changes. A job that is out of date is cancelled, and the next starts
/// only when it has ended, so that they never pile up.
package final class LatestJob<Question: Equatable, Value: Sendable> {
    private var current: (question: Question, job: BackgroundJob<Value>)?

    package init() {}

    /// Nil until the job for this question has started. A nil question stops the work.
    package func state(for question: Question?, start: (Question) -> BackgroundJob<Value>) -> BackgroundJob<Value>
        .State?
    {
        if let current, current.question == question, !current.job.wasCancelled { return current.job.state }
        current?.job.cancel()
        guard current?.job.state.isDone ?? true else { return nil }
        current = question.map { ($0, start($0)) }
        return current?.job.state
    }

    var isBusy: Bool { current?.job.state.isDone == false }
}

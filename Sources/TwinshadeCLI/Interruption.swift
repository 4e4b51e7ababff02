import Diagnostics
import Dispatch
import Glibc
import JSON
import Platform
import Synchronization

/// Ctrl-C and `--timeout`. Each first asks the job to stop, so that files in flight are finished, and then ends the process.
enum Interruption {
    private enum Cause: Int, AtomicRepresentable { case none, signal, timeout }

    private static let cause = Atomic(Cause.none)
    private static let firstSignal = Atomic<UInt64>(0)
    private static let isListening = Atomic(false)

    /// Why the job should stop, if it should.
    static var reason: Diagnostic? {
        switch cause.load(ordering: .relaxed) {
        case .none: nil
        case .signal: Diagnostic("interrupted", "stopped early")
        case .timeout: Diagnostic("timeout", "stopped by --timeout")
        }
    }

    /// For a job that checks `reason`. A second Ctrl-C ends the process at once.
    static func catchSignals() {
        _ = (reason, firstSignal.load(ordering: .relaxed))
        isListening.store(true, ordering: .relaxed)
        for number in [SIGINT, SIGTERM] {
            signal(number) { number in
                // `timeout` and some shells send one signal to the process and another to its group, which is still one request.
                let now = DispatchTime.now().uptimeNanoseconds
                let first = Interruption.firstSignal.compareExchange(expected: 0, desired: now, ordering: .relaxed)
                Interruption.cause.store(.signal, ordering: .relaxed)
                guard !first.exchanged, now > first.original + 300_000_000 else { return }
                signal(number, SIG_DFL)
                raise(number)
            }
        }
    }

    /// A shader that never returns holds its thread inside the driver, so only another thread can end the job.
    static func stop(after seconds: Double, printsJSON: Bool) {
        Machine.startThread {
            Machine.sleep(seconds)
            cause.store(.timeout, ordering: .relaxed)
            if isListening.load(ordering: .relaxed) { Machine.sleep(2) }
            let error = Diagnostic("timeout", "no result after \(seconds.compact) s; look for a loop that never ends")
            Console.report(error)
            if printsJSON { Console.print((["error": error] as JSON).text()) }
            PendingFile.discardAll()
            _exit(Status.failure.rawValue)
        }
    }
}

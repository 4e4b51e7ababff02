import Diagnostics
import Dispatch
import GLBackend
import Glibc
import JSON
import Platform
import Synchronization

/// Signals and time limits. Each first asks the job to stop, so that files in flight are finished, and then ends the process.
enum Interruption {
    private enum Reason: Int, AtomicRepresentable { case none, signal, timeout }

    private static let cause = Atomic(Reason.none)
    private static let firstSignal = Atomic<UInt64>(0)
    private static let hasWorkToKeep = Atomic(false)
    /// After a timeout, a job has this long to finish the files in flight.
    private static let graceSeconds: Double = 2

    /// Why the job should stop, if it should.
    static var reason: Diagnostic? {
        switch cause.load(ordering: .relaxed) {
        case .none: nil
        case .signal: Diagnostic(.interrupted, "stopped early")
        case .timeout: Diagnostic(.timeout, "stopped by --timeout")
        }
    }

    /// For a job that checks `reason`. A second Ctrl-C ends the process at once.
    static func catchSignals(hasWorkToKeep: Bool = true) {
        // A handler must not be the first to touch a static variable.
        _ = reason
        _ = firstSignal.load(ordering: .relaxed)
        self.hasWorkToKeep.store(hasWorkToKeep, ordering: .relaxed)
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
        // Under nohup a hangup is ignored, and stays so. A closing terminal may send several, and none is impatience.
        let inherited = signal(SIGHUP, SIG_IGN)
        if inherited == nil { signal(SIGHUP) { _ in Interruption.cause.store(.signal, ordering: .relaxed) } }
    }

    /// A driver cannot be called away from a compile or a shader, so only another thread can end such a job.
    static func startWatchdog(timeout: Double?, printsJSON: Bool) {
        let start = Machine.now
        Machine.startThread {
            while true {
                Machine.sleep(0.1)
                guard let error = overdue(after: Machine.now - start, timeout: timeout) else { continue }
                Console.report(error)
                if printsJSON { Console.print(json: ["error": error]) }
                PendingFile.discardAll()
                _exit(Status.failure.rawValue)
            }
        }
    }

    /// Why the process must end now, if it must.
    private static func overdue(after seconds: Double, timeout: Double?) -> Diagnostic? {
        let compile = DriverCompile.longest
        let isWorthWaitingFor = hasWorkToKeep.load(ordering: .relaxed) && (compile?.seconds ?? 0) < 1
        if cause.load(ordering: .relaxed) == .signal, !isWorthWaitingFor { return reason }
        guard let timeout else {
            guard let compile, compile.seconds > Double(compile.limit) else { return nil }
            return Diagnostic(
                .compilerTimeout,
                "the driver has been compiling this shader for \(compile.limit) s; simplify it, or give "
                    + "--timeout SECONDS to wait longer", at: compile.place)
        }
        guard seconds > timeout else { return nil }
        cause.store(.timeout, ordering: .relaxed)
        if isWorthWaitingFor, seconds < timeout + graceSeconds { return nil }
        let advice = compile == nil ? "look for a loop that never ends" : "the driver is still compiling this shader"
        return Diagnostic(.timeout, "no result after \(timeout.compact) s; \(advice)", at: compile?.place)
    }
}

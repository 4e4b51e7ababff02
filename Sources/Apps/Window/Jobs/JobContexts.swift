import CGLFW
import SceneLoading

/// Starts the jobs that draw, each with a context of its own on the window's GPU. EGL's first GPU may be another.
///
/// GLFW makes and destroys contexts only on the window's thread, and so this class belongs to that thread.
final class JobContexts {
    private struct Loan {
        let hiddenWindow: OpaquePointer
        let isDone: () -> Bool
        let cancel: () -> Void
    }

    private var loans: [Loan] = []

    /// Within `work`, `Device.gpu` is the window's GPU.
    func start<Value>(_ initial: Value, _ work: @escaping @Sendable (Job<Value>) throws -> Void) -> Job<Value> {
        do {
            nonisolated(unsafe) let hidden = try GLFW.hiddenWindow()
            let job = Job(initial) { job in
                glfwMakeContextCurrent(hidden)
                defer { glfwMakeContextCurrent(nil) }
                try HostContext.use { try work(job) }
            }
            loans.append(Loan(hiddenWindow: hidden, isDone: { job.state.isDone }, cancel: { job.cancel() }))
            return job
        } catch {
            return Job(initial) { _ in throw error }
        }
    }

    /// Destroys the contexts of jobs that have ended, and with them whatever those jobs left on the GPU.
    func collect() {
        let firstDone = loans.partition { $0.isDone() }
        for loan in loans[firstDone...] { glfwDestroyWindow(loan.hiddenWindow) }
        loans.removeSubrange(firstDone...)
    }

    func cancelAll() { for loan in loans { loan.cancel() } }

    /// GLFW must not end while a context is current on another thread.
    var areInUse: Bool { loans.contains { !$0.isDone() } }
}

import Diagnostics
import Dispatch
import Glibc
import Synchronization

package enum Machine {
    /// The cores that this process may use.
    package static let cores: Int = {
        typealias GetAffinity = @convention(c) (pid_t, Int, UnsafeMutableRawPointer) -> Int32
        var mask = [UInt64](repeating: 0, count: 64)
        // Swift's Glibc hides the GNU extensions.
        guard let symbol = dlsym(nil, "sched_getaffinity"),
            unsafeBitCast(symbol, to: GetAffinity.self)(0, 512, &mask) == 0
        else { return max(1, sysconf(Int32(_SC_NPROCESSORS_ONLN))) }
        return max(1, mask.reduce(0) { $0 + $1.nonzeroBitCount })
    }()

    /// Seconds on a clock that never jumps.
    package static var now: Double { Double(DispatchTime.now().uptimeNanoseconds) / 1e9 }

    package static func sleep(_ seconds: Double) { _ = DispatchSemaphore(value: 0).wait(timeout: .now() + seconds) }

    /// Of the calling thread, and of the threads and programs that it starts. It cannot be raised again.
    package static func lowerPriority() { setpriority(__priority_which_t(PRIO_PROCESS.rawValue), 0, 12) }

    /// From now on the workers of `inParallel` give way to other threads, such as one that draws a window.
    package static func lowerPriorityOfWorkers() { workersGiveWay.store(true, ordering: .relaxed) }
    fileprivate static let workersGiveWay = Atomic(false)

    /// A thread of its own, for work that is long or that holds a GL context.
    package static func startThread(_ body: @escaping @Sendable () -> Void) {
        final class Box {
            let body: () -> Void
            init(_ body: @escaping () -> Void) { self.body = body }
        }
        var (thread, attributes) = (pthread_t(), pthread_attr_t())
        pthread_attr_init(&attributes)
        pthread_attr_setstacksize(&attributes, 16 << 20)
        pthread_attr_setdetachstate(&attributes, Int32(PTHREAD_CREATE_DETACHED))
        let status = pthread_create(
            &thread, &attributes,
            { box in
                Unmanaged<Box>.fromOpaque(box!).takeRetainedValue().body()
                return nil
            }, Unmanaged.passRetained(Box(body)).toOpaque())
        pthread_attr_destroy(&attributes)
        precondition(status == 0, "no thread can be started")
    }

    /// An environment variable that is set and not empty.
    package static func variable(_ name: String) -> String? {
        getenv(name).map { String(systemText: $0) }.flatMap { $0.isEmpty ? nil : $0 }
    }
}

/// Hands out job numbers to the workers of `inParallel`.
@usableFromInline package final class JobQueue: Sendable {
    private let count: Int
    private let taken = Atomic(0)

    fileprivate init(count: Int) { self.count = count }

    @usableFromInline package func next() -> Int? {
        let job = taken.add(1, ordering: .relaxed).oldValue
        return job < count ? job : nil
    }

    fileprivate func cancel() { taken.store(count, ordering: .relaxed) }
}

/// Runs `worker` once on each core; the workers draw jobs 0..<`jobs` from one queue. The first error stops them all.
///
/// The closure is not `Sendable`: callers write to disjoint parts of shared buffers, which the compiler cannot see.
@usableFromInline package func inParallel(jobs: Int, isSerial: Bool = false, worker: (JobQueue) throws -> Void) throws {
    let queue = JobQueue(count: jobs)
    if jobs <= 1 || isSerial { return try worker(queue) }
    let failure = Mutex<(any Error)?>(nil)
    let caller = pthread_self()
    withoutActuallyEscaping(worker) { worker in
        nonisolated(unsafe) let worker = worker
        DispatchQueue.concurrentPerform(iterations: min(jobs, Machine.cores)) { _ in
            if Machine.workersGiveWay.load(ordering: .relaxed), pthread_self() != caller { Machine.lowerPriority() }
            do { try worker(queue) } catch {
                queue.cancel()
                failure.withLock { $0 = $0 ?? error }
            }
        }
    }
    if let error = failure.withLock({ $0 }) { throw error }
}

/// `(0..<count).map(element)` on all cores.
@inlinable package func parallelMap<T>(count: Int, grain: Int = 256, _ element: (Int) -> T) -> [T] {
    [T](unsafeUninitializedCapacity: count) { buffer, initialized in
        let results = buffer
        try? inParallel(jobs: (count + grain - 1) / grain) { queue in
            while let job = queue.next() {
                for index in job * grain..<min(count, (job + 1) * grain) {
                    results.initializeElement(at: index, to: element(index))
                }
            }
        }
        initialized = count
    }
}

import Glibc

/// Lets the threads of a dispatch give atomic functions the order that one thread would.
final class JobTurns {
    private let mutex = UnsafeMutablePointer<pthread_mutex_t>.allocate(capacity: 1)
    private let changed = UnsafeMutablePointer<pthread_cond_t>.allocate(capacity: 1)
    /// The first job that has not finished, and the later ones that have.
    private var next = 0
    private var finished: Set<Int> = []

    init() {
        pthread_mutex_init(mutex, nil)
        pthread_cond_init(changed, nil)
    }

    deinit {
        pthread_mutex_destroy(mutex)
        pthread_cond_destroy(changed)
        mutex.deallocate()
        changed.deallocate()
    }

    func locked(_ body: () -> Void) {
        pthread_mutex_lock(mutex)
        body()
        pthread_mutex_unlock(mutex)
    }

    func waitForJobs(before job: Int) { locked { while next < job { pthread_cond_wait(changed, mutex) } } }

    /// Also for a job that has failed.
    func finish(_ job: Int) {
        locked {
            finished.insert(job)
            while finished.remove(next) != nil { next += 1 }
            pthread_cond_broadcast(changed)
        }
    }
}

// The fixed time step. Every clock of the program stands still during a frame, and moves by one step at its end.
//
// A program that waits for time to pass would then wait for ever. So once the drawing thread has read the clock or slept
// more often than a frame needs, its readings and sleeps move the clock too.
#include "attach.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

typedef int64_t Nanoseconds;
static const Nanoseconds SECOND = 1000000000, MILLISECOND = 1000000, MICROSECOND = 1000;
/// Every run starts at the same moment: one second after boot, and at the start of 2026.
static const Nanoseconds MONOTONIC_START = 1 * SECOND, REALTIME_START = 1767225600 * SECOND;
/// In one frame, before they move the clock.
enum { FREE_READINGS = 2000, FREE_SLEEPS = 4 };
/// A process that has been idle for this long within a frame is paced by another thread, as a video player is. From then on
/// the sleeps of that thread move the clock.
static const Nanoseconds STALL = 2 * SECOND;

/// 0 if the clocks are left alone.
static int64_t stepPicoseconds;
static _Atomic Nanoseconds elapsed, idleTimeOfFrame;
static atomic_bool isPresenting;
static int64_t frames;
/// Set once the clock runs again.
static _Atomic Nanoseconds realTimeOfRelease;
static _Atomic pthread_t drawingThread;
static int readings, sleeps;

static Nanoseconds nanoseconds(const struct timespec *time) {
    // A deadline that means "never" would overflow.
    return MIN(time->tv_sec, INT64_MAX / SECOND / 2) * SECOND + time->tv_nsec;
}

static struct timespec timespec(Nanoseconds time) { return (struct timespec){time / SECOND, time % SECOND}; }

static Nanoseconds real_time(clockid_t clock) {
    struct timespec now;
    REAL(clock_gettime)(clock, &now);
    return nanoseconds(&now);
}

/// It falls while several threads run.
static Nanoseconds idle_time(void) { return real_time(CLOCK_MONOTONIC) - real_time(CLOCK_PROCESS_CPUTIME_ID); }

__attribute__((constructor)) static void start_clock(void) {
    const char *step = getenv("TWINSHADE_ATTACH_STEP");
    stepPicoseconds = step ? atoll(step) : 0;
    drawingThread = pthread_self();
    idleTimeOfFrame = idle_time();
}

void clock_follows_this_thread(void) { drawingThread = pthread_self(); }

void release_clock(void) {
    if (!realTimeOfRelease) realTimeOfRelease = real_time(CLOCK_MONOTONIC);
}

void hold_clock(void) { isPresenting = true; }

bool step_clock(void) {
    static Nanoseconds first;
    if (!stepPicoseconds || realTimeOfRelease) return false;
    if (frames++ == 0) first = elapsed;
    Nanoseconds due = first + (Nanoseconds)(((__int128)frames * stepPicoseconds + 500) / 1000);
    // A program that waits for exactly one step overshoots it a little.
    bool isLate = elapsed - due > stepPicoseconds / 1000 / 2;
    elapsed = MAX(elapsed, due);
    readings = sleeps = 0;
    idleTimeOfFrame = idle_time();
    isPresenting = false;
    return isLate;
}

static bool is_drawing_thread(void) { return pthread_equal(drawingThread, pthread_self()); }

static bool is_realtime(clockid_t clock) {
    return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI;
}

static bool is_fixed(clockid_t clock) {
    bool isMonotonic = clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_RAW || clock == CLOCK_MONOTONIC_COARSE
        || clock == CLOCK_BOOTTIME;
    return stepPicoseconds && (isMonotonic || is_realtime(clock));
}

static Nanoseconds fixed_time(clockid_t clock) {
    Nanoseconds running = realTimeOfRelease ? real_time(CLOCK_MONOTONIC) - realTimeOfRelease : 0;
    return (is_realtime(clock) ? REALTIME_START : MONOTONIC_START) + elapsed + running;
}

static Nanoseconds read_clock(clockid_t clock) {
    if (!realTimeOfRelease && is_drawing_thread() && ++readings > FREE_READINGS) elapsed += MICROSECOND;
    return fixed_time(clock);
}

static void note_sleep(Nanoseconds length) {
    static THREAD_LOCAL bool setsPace;
    if (!stepPicoseconds || realTimeOfRelease || length <= 0) return;
    if (is_drawing_thread()) {
        if (!isPresenting && ++sleeps > FREE_SLEEPS) elapsed += length;
        return;
    }
    bool isStalled = !isPresenting && idle_time() - idleTimeOfFrame > STALL;
    // Before the first frame it may only be waiting for the disk.
    if (isStalled && frames > 0) setsPace = true;
    if (isStalled || (setsPace && !isPresenting)) elapsed += length;
}

// Reading

HOOK int clock_gettime(clockid_t clock, struct timespec *time) {
    if (!is_fixed(clock)) return REAL(clock_gettime)(clock, time);
    *time = timespec(read_clock(clock));
    return 0;
}

HOOK int timespec_get(struct timespec *time, int base) {
    return base == TIME_UTC && clock_gettime(CLOCK_REALTIME, time) == 0 ? base : REAL(timespec_get)(time, base);
}

HOOK int gettimeofday(struct timeval *restrict time, void *restrict zone) {
    int result = REAL(gettimeofday)(time, zone);
    // The system takes a null pointer here, though its header says otherwise.
    struct timeval *volatile given = time;
    if (!stepPicoseconds || !given) return result;
    Nanoseconds now = read_clock(CLOCK_REALTIME);
    *time = (struct timeval){now / SECOND, now % SECOND / MICROSECOND};
    return result;
}

HOOK time_t time(time_t *copy) {
    time_t now = stepPicoseconds ? read_clock(CLOCK_REALTIME) / SECOND : REAL(time)(NULL);
    if (copy) *copy = now;
    return now;
}

// Waiting

/// A deadline by the real clock, and how far off it is.
typedef struct { struct timespec real; Nanoseconds length; } Deadline;

static Deadline translate(clockid_t clock, const struct timespec *deadline) {
    if (!is_fixed(clock)) return (Deadline){*deadline, 0};
    Nanoseconds length = nanoseconds(deadline) - fixed_time(clock);
    return (Deadline){timespec(real_time(clock) + MAX(length, 0)), length};
}

static int after_waiting(int result, bool isTimeUp, Deadline deadline) {
    if (isTimeUp) note_sleep(deadline.length);
    return result;
}

/// Each of these returns 0 when it has waited for all of its `length`.
#define SLEEP(name, parameters, arguments, length) \
    HOOK int name parameters { \
        Nanoseconds asked = length; \
        int result = REAL(name) arguments; \
        if (result == 0) note_sleep(asked); \
        return result; \
    }

SLEEP(nanosleep, (const struct timespec *time, struct timespec *left), (time, left), time ? nanoseconds(time) : 0)
SLEEP(usleep, (useconds_t time), (time), time * MICROSECOND)
SLEEP(poll, (struct pollfd *files, nfds_t count, int time), (files, count, time), time * MILLISECOND)
SLEEP(ppoll, (struct pollfd *files, nfds_t count, const struct timespec *time, const sigset_t *mask),
    (files, count, time, mask), time ? nanoseconds(time) : 0)
SLEEP(select, (int count, fd_set *readers, fd_set *writers, fd_set *others, struct timeval *time),
    (count, readers, writers, others, time), time ? nanoseconds(&(struct timespec){time->tv_sec, time->tv_usec * MICROSECOND}) : 0)
SLEEP(epoll_wait, (int files, struct epoll_event *events, int most, int time), (files, events, most, time), time * MILLISECOND)

HOOK int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *left) {
    Deadline deadline = flags & TIMER_ABSTIME ? translate(clock, time) : (Deadline){*time, nanoseconds(time)};
    int result = REAL(clock_nanosleep)(clock, flags, &deadline.real, left);
    return after_waiting(result, result == 0, deadline);
}

HOOK int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex, const struct timespec *time) {
    // A condition does not tell which clock it has, but the two clocks are decades apart.
    Deadline deadline = translate(nanoseconds(time) > REALTIME_START / 2 ? CLOCK_REALTIME : CLOCK_MONOTONIC, time);
    int result = REAL(pthread_cond_timedwait)(condition, mutex, &deadline.real);
    return after_waiting(result, result == ETIMEDOUT, deadline);
}

HOOK int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock, const struct timespec *time) {
    Deadline deadline = translate(clock, time);
    int result = REAL(pthread_cond_clockwait)(condition, mutex, clock, &deadline.real);
    return after_waiting(result, result == ETIMEDOUT, deadline);
}

HOOK int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *time) {
    Deadline deadline = translate(clock, time);
    int result = REAL(sem_clockwait)(semaphore, clock, &deadline.real);
    return after_waiting(result, result < 0 && errno == ETIMEDOUT, deadline);
}

HOOK int sem_timedwait(sem_t *semaphore, const struct timespec *time) { return sem_clockwait(semaphore, CLOCK_REALTIME, time); }

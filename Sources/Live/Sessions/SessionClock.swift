import Glibc
import Platform
import SceneModel

/// Where a session gets the time. It is read on the render loop's thread.
package protocol SessionClock: Sendable {
    /// Seconds, which never go back.
    var now: Double { get }
    var date: CalendarDate { get }
}

package struct SystemClock: SessionClock {
    package init() {}

    package var now: Double { Machine.now }

    package var date: CalendarDate {
        var moment = timespec()
        var parts = tm()
        clock_gettime(CLOCK_REALTIME, &moment)
        localtime_r(&moment.tv_sec, &parts)
        var date = CalendarDate()
        date.year = Int(parts.tm_year) + 1900
        date.month = Int(parts.tm_mon) + 1
        date.day = Int(parts.tm_mday)
        date.secondsSinceMidnight =
            Double(3600 * parts.tm_hour + 60 * parts.tm_min + parts.tm_sec) + Double(moment.tv_nsec) / 1e9
        return date
    }
}

import Glibc
import Platform
import Synchronization

/// The ways to ask for a capture of a program: F12 on an X display, Enter in the terminal where that may not work, and
/// SIGUSR1 from a script.
final class CaptureKey {
    private static let isSignalled = Atomic(false)

    private let grab: KeyGrab?
    /// A Wayland window's keys reach no other program.
    private let takesEnter: Bool

    init() {
        grab = KeyGrab()
        takesEnter = isatty(STDIN_FILENO) != 0 && (grab == nil || Machine.variable("WAYLAND_DISPLAY") != nil)
        Self.listenForSignal()
    }

    static func listenForSignal() {
        _ = takeSignal()
        signal(SIGUSR1) { _ in CaptureKey.isSignalled.store(true, ordering: .relaxed) }
    }

    static func takeSignal() -> Bool { isSignalled.exchange(false, ordering: .relaxed) }

    var advice: String {
        let ways: [String?] = [
            grab.map { _ in "press F12" }, takesEnter ? "press Enter here" : nil, "run: kill -USR1 \(getpid())",
        ]
        return ways.compactMap(\.self).joined(separator: ", or ")
    }

    var wasPressed: Bool { Self.takeSignal() || grab?.wasPressed == true || (takesEnter && hasLine) }

    private var hasLine: Bool {
        var wait = pollfd(fd: STDIN_FILENO, events: Int16(POLLIN), revents: 0)
        var line = [UInt8](repeating: 0, count: 4096)
        return poll(&wait, 1, 0) == 1 && read(STDIN_FILENO, &line, 4096) > 0
    }
}

/// F12, whichever window has the focus. Xlib is loaded only for this, as a machine may have none.
private final class KeyGrab {
    private typealias Display = UnsafeMutableRawPointer
    private static let f12: UInt = 0xFFC9
    private static let keyPress: Int32 = 2
    private static let asynchronous: Int32 = 1
    /// None, Caps Lock, Num Lock and both.
    private static let locks: [UInt32] = [0, 2, 16, 18]
    private static let isRefused = Atomic(false)

    private let library: UnsafeMutableRawPointer
    private let display: Display

    /// Nil with no display, or if another program has the key.
    init?() {
        guard let library = dlopen("libX11.so.6", RTLD_LAZY),
            let display = unsafeBitCast(
                dlsym(library, "XOpenDisplay"), to: (@convention(c) (UnsafeRawPointer?) -> Display?).self)(nil)
        else { return nil }
        self.library = library
        self.display = display
        typealias Handler = @convention(c) (Display, UnsafeRawPointer) -> Int32
        (function("XSetErrorHandler") as @convention(c) (Handler) -> Void)({ _, _ in
            KeyGrab.isRefused.store(true, ordering: .relaxed)
            return 0
        })
        let root: UInt = (function("XDefaultRootWindow") as @convention(c) (Display) -> UInt)(display)
        let code: UInt8 = (function("XKeysymToKeycode") as @convention(c) (Display, UInt) -> UInt8)(display, Self.f12)
        let grab: @convention(c) (Display, Int32, UInt32, UInt, Int32, Int32, Int32) -> Void = function("XGrabKey")
        for lock in Self.locks where code != 0 {
            grab(display, Int32(code), lock, root, 0, Self.asynchronous, Self.asynchronous)
        }
        (function("XSync") as @convention(c) (Display, Int32) -> Void)(display, 0)
        if code == 0 || Self.isRefused.load(ordering: .relaxed) { return nil }
    }

    deinit { (function("XCloseDisplay") as @convention(c) (Display) -> Void)(display) }

    var wasPressed: Bool {
        // An XEvent is 24 longs.
        var event = [Int](repeating: 0, count: 24)
        let check: @convention(c) (Display, Int32, UnsafeMutableRawPointer) -> Int32 = function("XCheckTypedEvent")
        return check(display, Self.keyPress, &event) != 0
    }

    private func function<T>(_ name: String) -> T { unsafeBitCast(dlsym(library, name), to: T.self) }
}

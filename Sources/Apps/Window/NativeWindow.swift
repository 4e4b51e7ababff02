import CGLFW
import Diagnostics
import GLBackend
import Glibc
import Pixels
import Platform
import Synchronization

/// A GLFW window with a current OpenGL 4.5 context. Its callbacks become a list of events.
final class NativeWindow {
    /// Positions run from (0, 0) at the top left to (1, 1).
    enum Event {
        case moved(to: SIMD2<Double>)
        case button(isLeft: Bool, isDown: Bool)
        case scrolled(Double)
        /// GLFW's key code and modifier bits.
        case key(Int32, isDown: Bool, modifiers: Int32)
        case character(UInt32)
        case dropped([String])
        /// Exposed or resized.
        case damaged
    }

    private static let isOpen = Mutex(false)
    private static let isWoken = Atomic(false)
    /// A gamepad's stick does not come to rest at exactly zero.
    private static let deadZone: Float = 0.3

    let handle: OpaquePointer
    /// Where the window was before it took the whole screen.
    private var windowed: SIMD4<Int32>?
    fileprivate var events: [Event] = []
    private let isWayland: Bool
    private var openingPixels: (_ scale: Float) -> PixelSize
    /// What was last asked of the display, in its units: pixels on X11, and points on Wayland.
    private var openingSize: SIMD2<Int32> = .zero
    private var sizeBeforeResizing: SIMD2<Int32>?
    private var hasNewScale = false
    private var nextSwap = 0.0

    /// `pixels` gives the least size of the framebuffer at a number of pixels to a point.
    init(title: String, pixels: @escaping (_ scale: Float) -> PixelSize) throws {
        guard glfwInit() != 0 else {
            throw Diagnostic(
                .noDisplay, "cannot open a display; every other command works without one" + GLFW.reason)
        }
        isWayland = GLFW.isWayland
        openingPixels = pixels
        glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4)
        glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 5)
        glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE)
        // The window ignores the scene's alpha, so no compositor is offered it.
        glfwWindowHint(GLFW_ALPHA_BITS, 0)
        glfwWindowHint(GLFW_DEPTH_BITS, 0)
        glfwWindowHint(GLFW_STENCIL_BITS, 0)
        // Wayland gives a window its scale only once it is on a monitor, and says nothing if that scale is 1.
        // So a guess that is too low is put right, and one that is too high might never be.
        openingSize = Self.units(for: pixels, at: GLFW.lowestMonitorScale, arePoints: isWayland)
        guard let handle = glfwCreateWindow(openingSize.x, openingSize.y, title, nil, nil) else {
            defer { glfwTerminate() }
            throw Diagnostic.noOpenGL("cannot open a window with OpenGL 4.5" + GLFW.reason)
        }
        self.handle = handle
        Self.isOpen.withLock { $0 = true }
        glfwMakeContextCurrent(handle)
        // On Wayland a swap that waits for the display waits for as long as the window is out of sight.
        glfwSwapInterval(isWayland ? 0 : 1)
        glfwSetWindowUserPointer(handle, Unmanaged.passUnretained(self).toOpaque())
        glfwSetCursorPosCallback(handle) { handle, x, y in
            // The pointer is in the window's units, which on a HiDPI screen are not the framebuffer's pixels.
            let size = owner(of: handle).units
            post(.moved(to: SIMD2(x / Double(max(size.x, 1)), y / Double(max(size.y, 1)))), to: handle)
        }
        glfwSetMouseButtonCallback(handle) { handle, button, action, _ in
            guard button == GLFW_MOUSE_BUTTON_LEFT || button == GLFW_MOUSE_BUTTON_RIGHT else { return }
            post(.button(isLeft: button == GLFW_MOUSE_BUTTON_LEFT, isDown: action == GLFW_PRESS), to: handle)
        }
        glfwSetScrollCallback(handle) { handle, _, y in post(.scrolled(y), to: handle) }
        glfwSetKeyCallback(handle) { handle, key, _, action, modifiers in
            guard action != GLFW_REPEAT else { return }
            // X11 reports the modifiers as they were before the event, and GLFW names keys by their place on a US keyboard.
            let own: Int32 =
                [GLFW_KEY_LEFT_SHIFT, GLFW_KEY_RIGHT_SHIFT].contains(key)
                ? GLFW_MOD_SHIFT : [GLFW_KEY_LEFT_CONTROL, GLFW_KEY_RIGHT_CONTROL].contains(key) ? GLFW_MOD_CONTROL : 0
            let label = key == GLFW_KEY_UNKNOWN ? 0 : glfwGetKeyName(key, 0).map { Int32($0.pointee) } ?? 0
            let meant = (97...122).contains(label) ? label - 32 : label == 44 || label == 46 ? label : key
            post(
                .key(
                    meant, isDown: action == GLFW_PRESS,
                    modifiers: action == GLFW_PRESS ? modifiers | own : modifiers & ~own), to: handle)
        }
        glfwSetCharCallback(handle) { post(.character($1), to: $0) }
        glfwSetDropCallback(handle) { handle, count, paths in
            post(.dropped((0..<Int(count)).map { String(systemText: paths![$0]!) }), to: handle)
        }
        glfwSetWindowIconifyCallback(handle) { handle, _ in post(.damaged, to: handle) }
        glfwSetWindowContentScaleCallback(handle) { handle, _, _ in
            owner(of: handle).hasNewScale = true
            post(.damaged, to: handle)
        }
        glfwSetWindowRefreshCallback(handle) { post(.damaged, to: $0) }
        glfwSetFramebufferSizeCallback(handle) { handle, _, _ in post(.damaged, to: handle) }
    }

    private static func units(for pixels: (Float) -> PixelSize, at scale: Float, arePoints: Bool) -> SIMD2<Int32> {
        let size = pixels(scale)
        let exact = SIMD2(Float(size.width), Float(size.height)) / (arePoints ? scale : 1)
        return SIMD2<Int32>(exact, rounding: .up)
    }

    private var units: SIMD2<Int32> {
        var (width, height): (Int32, Int32) = (0, 0)
        glfwGetWindowSize(handle, &width, &height)
        return SIMD2(width, height)
    }

    /// Whether neither the user nor the window manager has given it another size.
    var hasOwnSize: Bool { units == sizeBeforeResizing || (!isFullScreen && units == openingSize) }

    /// A window manager may take its time over this, or refuse.
    func resize(to pixels: @escaping (_ scale: Float) -> PixelSize) {
        sizeBeforeResizing = units
        guard !isFullScreen, glfwGetWindowAttrib(handle, GLFW_MAXIMIZED) == 0 else { return }
        openingPixels = pixels
        openingSize = Self.units(for: pixels, at: scale, arePoints: isWayland)
        glfwSetWindowSize(handle, openingSize.x, openingSize.y)
    }

    private func followScale() {
        guard hasNewScale, hasOwnSize, !isFullScreen else { return }
        hasNewScale = false
        openingSize = Self.units(for: openingPixels, at: scale, arePoints: isWayland)
        glfwSetWindowSize(handle, openingSize.x, openingSize.y)
    }

    func close() {
        Self.isOpen.withLock { $0 = false }
        glfwTerminate()
    }

    /// Pixels to a point.
    var scale: Float {
        var scale: Float = 1
        glfwGetWindowContentScale(handle, &scale, nil)
        return scale > 0 ? scale : 1
    }

    var isFullScreen: Bool {
        get { windowed != nil }
        set {
            if let old = exchange(&windowed, with: nil) {
                glfwSetWindowMonitor(handle, nil, old.x, old.y, old.z, old.w, GLFW_DONT_CARE)
            }
            guard newValue, let monitor = glfwGetPrimaryMonitor(), let mode = glfwGetVideoMode(monitor)?.pointee else {
                return
            }
            var (x, y): (Int32, Int32) = (0, 0)
            glfwGetWindowPos(handle, &x, &y)
            windowed = SIMD4(lowHalf: SIMD2(x, y), highHalf: units)
            glfwSetWindowMonitor(handle, monitor, 0, 0, mode.width, mode.height, mode.refreshRate)
        }
    }

    /// The left stick of the first gamepad, with y up. Nil while it is at rest.
    static var gamepadStick: SIMD2<Double>? {
        var state = GLFWgamepadstate()
        guard (GLFW_JOYSTICK_1...GLFW_JOYSTICK_16).contains(where: { glfwGetGamepadState($0, &state) != 0 }) else {
            return nil
        }
        return hypot(state.axes.0, state.axes.1) > deadZone ? SIMD2(Double(state.axes.0), -Double(state.axes.1)) : nil
    }

    func copy(_ text: String) { glfwSetClipboardString(handle, text) }

    /// Ends a wait for events, from any thread.
    static func wake() {
        isWoken.store(true, ordering: .sequentiallyConsistent)
        isOpen.withLock { if $0 { glfwPostEmptyEvent() } }
    }

    var shouldClose: Bool { glfwWindowShouldClose(handle) != 0 }

    /// In pixels. Nil while the window is minimised.
    var size: PixelSize? {
        var (width, height): (Int32, Int32) = (0, 0)
        glfwGetFramebufferSize(handle, &width, &height)
        return width > 0 && height > 0 && glfwGetWindowAttrib(handle, GLFW_ICONIFIED) == 0
            ? PixelSize(Int(width), Int(height)) : nil
    }

    /// Seconds between the display's frames.
    static var refreshPeriod: Double {
        let rate = glfwGetPrimaryMonitor().flatMap { glfwGetVideoMode($0)?.pointee.refreshRate } ?? 0
        return 1 / Double(rate >= 20 ? rate : 60)
    }

    func setTitle(_ title: String) { glfwSetWindowTitle(handle, title) }

    /// At most once for each of the display's frames.
    func swap() {
        if isWayland {
            let now = Machine.now
            if nextSwap > now { Machine.sleep(nextSwap - now) }
            nextSwap = max(nextSwap, now) + Self.refreshPeriod
        }
        glfwSwapBuffers(handle)
    }

    func events(waitingUpTo seconds: Double) -> [Event] {
        // On Wayland, GLFW goes on waiting after it has handled events that a swap had read from the socket.
        glfwPollEvents()
        let wasWoken = Self.isWoken.exchange(false, ordering: .sequentiallyConsistent)
        if seconds > 0, events.isEmpty, !wasWoken { glfwWaitEventsTimeout(seconds) }
        followScale()
        return exchange(&events, with: [])
    }
}

private func owner(of handle: OpaquePointer?) -> NativeWindow {
    Unmanaged<NativeWindow>.fromOpaque(glfwGetWindowUserPointer(handle)).takeUnretainedValue()
}

private func post(_ event: NativeWindow.Event, to handle: OpaquePointer?) {
    owner(of: handle).events.append(event)
}

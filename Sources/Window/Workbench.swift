// The window: GLFW, input and the frame loop. It advances a scene through the same call as the recorder.
import CGLFW
import Diagnostics
import GLBackend
import Glibc
import Pixels
import Platform
import SceneModel
import TwinshadeKit

package final class Workbench {
    private let request: SceneRequest
    private let window: NativeWindow
    private let backend: GLBackend
    private let live: LiveScene
    private let report: (Diagnostic) -> Void
    private var frame: FrameInput
    private var pointer = SIMD2<Double>.zero
    private var isPaused = false
    private var wantsToQuit = false
    /// Whether the picture is out of date for a reason other than time.
    private var needsFrame = true
    private var frameError: Diagnostic?

    /// Runs until the window is closed or `isCancelled`. Messages for the author go to `report`.
    package static func run(
        _ request: SceneRequest, from start: FrameInput, isCancelled: () -> Bool, report: @escaping (Diagnostic) -> Void
    ) throws {
        let window = try NativeWindow(size: start.size, title: "Twinshade")
        defer { window.close() }
        let workbench = try Workbench(request, window: window, start: start, report: report)
        defer { workbench.live.close() }
        workbench.loop(isCancelled: isCancelled)
    }

    private init(
        _ request: SceneRequest, window: NativeWindow, start: FrameInput, report: @escaping (Diagnostic) -> Void
    ) throws {
        backend = try GLBackend()
        backend.favoursCompileTime = true
        (self.request, self.window, self.report) = (request, window, report)
        frame = start
        frame.size = window.size ?? start.size
        frame.date = .now

        live = try LiveScene(request, on: backend, first: frame) { NativeWindow.wake() }
        // A mistake in a file can be mended while the window waits. One on the command line cannot.
        if let error = live.error, error.place == nil || error.code == "missing-file" && error.place?.line == 0 {
            throw error
        }
        report(Diagnostic("renderer", "drawing with \(backend.renderer)", severity: .note))
        announceLoad()
    }

    private func loop(isCancelled: () -> Bool) {
        let period = NativeWindow.refreshPeriod
        var last = Machine.now
        var hasPicture = false
        while !window.shouldClose, !wantsToQuit, !isCancelled() {
            let isMoving = !isPaused && live.player?.changesOverTime == true && window.size != nil
            // Where the driver waits for the display, the swap has used up this time already.
            let wait = isMoving || needsFrame ? last + 0.9 * period - Machine.now : 0.25
            for event in window.events(waitingUpTo: window.size == nil ? 0.25 : wait) { handle(event) }
            guard let size = window.size else { continue }
            frame.size = size
            var isDrawn = false
            if live.reloadIfChanged(at: frame) {
                announceLoad()
                isDrawn = live.error == nil
                if isDrawn { frameError = nil } else { needsFrame = true }
            }
            let now = Machine.now
            if !isDrawn {
                guard now - last >= 0.9 * period, isMoving || needsFrame else { continue }
                tick(by: hasPicture ? now - last : 0)
                last = now
                draw()
            }
            backend.present(frameError == nil ? live.player?.screen : nil, size: size)
            window.swap()
            hasPicture = true
        }
    }

    private func tick(by seconds: Double) {
        guard !isPaused, seconds > 0 else { return }
        frame.time += seconds
        frame.delta = seconds
        frame.frame += 1
        frame.date = .now
    }

    private func draw() {
        needsFrame = frame.pointer.wasPressed || !frame.keyboard.pressed.isEmpty
        do {
            // A paused scene with feedback must not take another step just because the window was uncovered.
            if !isPaused || live.player?.graph.hasFeedback == false { try live.player?.advance(frame) }
            frameError = nil
        } catch {
            if frameError == nil { report(Diagnostic(error)) }
            frameError = Diagnostic(error)
        }
        frame.pointer.wasPressed = false
        frame.keyboard.pressed = []
    }

    private func announceLoad() {
        if let error = live.error {
            report(error)
        } else {
            live.warnings.forEach(report)
            report(Diagnostic("loaded", "loaded", at: SourcePlace(request.name), severity: .note))
        }
        window.setTitle("\(live.error?.description ?? request.name) - Twinshade")
    }

    private func handle(_ event: NativeWindow.Event) {
        needsFrame = true
        switch event {
        case .moved(let position):
            if frame.pointer.isHeld { live.player?.drag(by: position - pointer, size: frame.size) }
            if frame.pointer.isRightHeld { live.player?.rightDrag(by: position - pointer) }
            pointer = position
            frame.pointer.position = SIMD2(
                position.x * Double(frame.size.width), (1 - position.y) * Double(frame.size.height))
        case .button(isLeft: false, let isDown): frame.pointer.isRightHeld = isDown
        case .button(isLeft: true, let isDown):
            frame.pointer.isHeld = isDown
            guard isDown else { break }
            frame.pointer.press = frame.pointer.position
            frame.pointer.wasPressed = true
            if live.player?.click(at: pointer, size: frame.size) == true { restart() }
        case .scrolled(let notches): live.player?.zoom(by: pow(1.25, notches), about: pointer, size: frame.size)
        case .key(let key, let isDown): handle(key: key, isDown: isDown)
        case .damaged: break
        }
        if frame.pointer.isHeld { frame.pointer.drag = frame.pointer.position }
    }

    private func handle(key: Int32, isDown: Bool) {
        frame.keyboard.record(glfwKey: key, isDown: isDown)
        // A shader that reads the keyboard gets it all; the window's own keys then need Control.
        let isShaders =
            live.player?.graph.inputs.contains { $0.source == .keyboard } == true && !frame.keyboard.held.contains(17)
        guard isDown, !isShaders || key == GLFW_KEY_ESCAPE else { return }
        switch key {
        case GLFW_KEY_ESCAPE: wantsToQuit = true
        case GLFW_KEY_SPACE: isPaused.toggle()
        case GLFW_KEY_R: restart()
        case GLFW_KEY_0: live.resetParameters()
        default: break
        }
    }

    private func restart() {
        (frame.time, frame.frame) = (0, -1)
        live.player?.restart()
    }
}

extension CalendarDate {
    fileprivate static var now: CalendarDate {
        var moment = timespec()
        var parts = tm()
        clock_gettime(CLOCK_REALTIME, &moment)
        localtime_r(&moment.tv_sec, &parts)
        var date = CalendarDate()
        (date.year, date.month, date.day) = (Int(parts.tm_year) + 1900, Int(parts.tm_mon) + 1, Int(parts.tm_mday))
        date.secondsSinceMidnight =
            Double(3600 * parts.tm_hour + 60 * parts.tm_min + parts.tm_sec) + Double(moment.tv_nsec) / 1e9
        return date
    }
}

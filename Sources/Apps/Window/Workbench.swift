// The window: GLFW, input and the panel. The scene plays on the stage's thread and the CPU's work runs in jobs,
// so this thread only ever draws the panel and the latest finished picture.

import CImGui
import Compare
import Diagnostics
import Dispatch
import GLBackend
import Pixels
import Platform
import SceneLoading
import SceneModel

package final class Workbench {
    package struct Options {
        /// Nil opens the gallery.
        package var request: SceneRequest?
        /// Its size is the picture's.
        package var start: FrameInput
        package var showsPanel = true
        /// A frame for every this many of the display's.
        package var interval = 1
        package var restartsOnReload = false

        package init(start: FrameInput) { self.start = start }
    }

    let window: NativeWindow
    let backend: GLBackend
    let textures: Textures
    let link = RenderChannel()
    let jobContexts = JobContexts()
    /// What the user asked for.
    private let options: Options
    let report: (Diagnostic) -> Void

    private(set) var request: SceneRequest?
    private(set) var status = RenderChannel.Status()
    private(set) var windowSize: PixelSize
    /// The picture's size, for as long as the window is laid out as it opened. After that the picture fills its room.
    var fixedSize: PixelSize? { hasOpeningSize && showsPanel == options.showsPanel ? options.start.size : nil }
    private var hasOpeningSize = true
    private(set) var scale: Float = 0
    private(set) var gallery: Gallery?
    private(set) var message: (text: String, isError: Bool, until: Double)?
    private(set) var activity: (text: String, since: Double)?
    private(set) var lastPicture = 0.0
    /// Nil until the scene has loaded.
    var tuning: ParameterEditor?
    var presets: Presets?
    var presetName: String?
    var chosenMembers: [String: Int] = [:]
    var controls = Controls()
    var input = InputState()
    var transport = Transport()
    /// Where the stage has been asked to go, until it gets there.
    var scrubbedTime: Double?
    var comparing = Comparing()
    var inspecting = Inspecting()
    var watchRange = [0.0, 1]
    var export = Export()
    var exportJob: Job<Export.Progress>?
    var tab = Tab.tune
    var showsPanel: Bool
    var showsHelp = false
    var wantsToQuit = false
    private var openings = 0
    private var sent: (revision: Int, range: [Double]) = (0, [0, 1])

    private var pictures = (count: 0, first: 0.0)

    /// Runs until the window is closed or `isCancelled`. Messages for the author go to `report`.
    /// Returns how many frames of the scene were shown, and the time from the first to the last.
    package static func run(_ options: Options, isCancelled: () -> Bool, report: @escaping (Diagnostic) -> Void) throws
        -> (frames: Int, seconds: Double)
    {
        let window = try NativeWindow(title: "Twinshade") { scale in
            options.showsPanel ? sizeWithPanel(around: options.start.size, scale: scale) : options.start.size
        }
        let workbench = try Workbench(options, window: window, report: report)
        defer { workbench.close() }
        try workbench.loop(isCancelled: isCancelled)
        return (workbench.pictures.count, workbench.lastPicture - workbench.pictures.first)
    }

    private init(_ options: Options, window: NativeWindow, report: @escaping (Diagnostic) -> Void) throws {
        self.options = options
        self.window = window
        self.report = report
        showsPanel = options.showsPanel
        backend = try GLBackend()
        textures = Textures(on: backend)
        windowSize = window.size ?? options.start.size
        transport.restartsOnReload = options.restartsOnReload
        Machine.lowerPriorityOfWorkers()
        ui_start(
            UnsafeMutableRawPointer(window.handle),
            ui_palette(
                text: Ink.text.rawValue, surface: Ink.surface.rawValue, control: Ink.control.rawValue,
                accent: Ink.accent.rawValue, outline: Ink.outline.rawValue))
        let (clock, start) = (
            FrameClock(refreshPeriod: NativeWindow.refreshPeriod, interval: options.interval), options.start
        )
        try window.startSharedThread { [link] in
            RenderLoop.run(link, from: start, clock: clock)
        } afterward: { [link] in
            link.finished.signal()
        }
        report(Diagnostic(.renderer, "drawing with \(backend.renderer)", severity: .note))
        if let request = options.request { open(request) } else { gallery = Gallery(on: jobContexts) }
    }

    private func close() {
        link.wish { $0.isStopping = true }
        reportEdits()
        jobContexts.cancelAll()
        exportJob?.wait()
        // A driver cannot be called away from a compile. Then the process ends with the window still open.
        let deadline = Machine.now + 1
        guard link.finished.wait(timeout: .now() + 1) == .success else { return }
        while jobContexts.areInUse {
            if Machine.now > deadline { return }
            Machine.sleep(0.01)
        }
        ui_stop()
        window.close()
    }

    private func loop(isCancelled: () -> Bool) throws {
        var (framesOwed, last) = (2, Machine.now)
        while !window.shouldClose, !wantsToQuit, !isCancelled() {
            let isWatching = isWaitingForNews
            input.queue += window.events(
                waitingUpTo: window.size != nil && (framesOwed > 0 || !input.queue.isEmpty)
                    ? 0 : isWatching ? 0.1 : 0.25)
            jobContexts.collect()
            guard let size = window.size else {
                link.wish { $0.size = nil }
                continue
            }
            // ImGui settles a change, such as a list that opens, on the frame after it.
            if !input.queue.isEmpty { framesOwed = 2 }
            let news = link.takeStatus()
            if let news { try take(news) }
            guard framesOwed > 0 || news != nil || isWatching else { continue }
            framesOwed = isWatching && !isWaitingForNews ? 1 : max(0, framesOwed - 1)
            windowSize = size
            hasOpeningSize = window.hasOpeningSize
            let now = Machine.now
            drawFrame(seconds: max(now - exchange(&last, with: now), 1e-4))
        }
    }

    /// Whether something may change on the screen with no event to say so.
    private var isWaitingForNews: Bool {
        let status = link.status.withLock { $0.activity }
        if status != activity?.text { activity = status.map { ($0, Machine.now) } }
        let isWorking =
            comparing.inquiry.isBusy || inspecting.floatInquiry.isBusy || inspecting.traceInquiry.isBusy
            || gallery?.thumbnails.state.isDone == false
        return isWorking || exportJob != nil || message != nil || activity.map { Machine.now - $0.since > 0.3 } == true
    }

    private func drawFrame(seconds: Double) {
        if window.scale != scale {
            scale = window.scale
            Face.load(scale: scale)
        }
        if message?.until ?? .infinity < Machine.now { message = nil }
        let (events, wasTyping) = (takeEvents(), ui_wants_keys())
        (input.panel.width, input.panel.height, input.panel.scale, input.panel.seconds) = (
            windowRect.width, windowRect.height, scale, Float(seconds)
        )
        ui_begin_frame(input.panel)
        handle(events, wasTyping: wasTyping)
        pursueInquiries()
        layOut()
        if !ui_is_editing(), input.drag == nil, !input.pointer.isRightHeld, Machine.now - input.lastWheel > 0.4 {
            tuning?.endStep()
        }
        sendWishes()
        link.drawing.withLock { _ in
            let shown = gallery == nil ? status.shown?.image : nil
            backend.beginWindowFrame()
            clearBackgrounds()
            if let shown {
                let corner = SIMD2<Int>((SIMD2(imageRect.x, imageRect.bottom) * scale).rounded(.toNearestOrEven))
                let size = SIMD2<Int>((SIMD2(imageRect.width, imageRect.height) * scale).rounded(.toNearestOrEven))
                backend.present(
                    shown, corner: SIMD2(corner.x, windowSize.height - corner.y), size: PixelSize(size.x, size.y))
            }
            ui_end_frame()
            // The stage may draw over this image as soon as another is taken.
            backend.finish()
        }
        window.swap()
    }

    private func sendWishes() {
        var edits = tuning?.edits ?? Edits()
        edits.values[Watch.range] = watchRange
        let isEdited = exchange(&sent, with: (tuning?.revision ?? 0, watchRange)) != sent
        let (pointer, keyboard) = (input.pointer, input.keyboard)
        (input.pointer.wasPressed, input.keyboard.pressed) = (false, [])
        let readsInput = tuning?.scene.graph.readsInput == true
        link.wish { wishes in
            let hasMoved = readsInput && (wishes.pointer != pointer || wishes.keyboard != keyboard)
            if isEdited || hasMoved || wishes.image != inspecting.shownImage { wishes.orders.redraws = true }
            if wishes.watch != inspecting.watch { wishes.orders.reloads = true }
            let (wasPressed, pressed) = (wishes.pointer.wasPressed, wishes.keyboard.pressed)
            (wishes.edits, wishes.pointer, wishes.keyboard, wishes.size) = (
                edits, pointer, keyboard, gallery == nil ? pictureSize : nil
            )
            wishes.pointer.wasPressed = wasPressed || pointer.wasPressed
            wishes.keyboard.pressed.formUnion(pressed)
            (wishes.isPaused, wishes.speed, wishes.loopEnd) = (
                transport.isPaused, transport.speed, transport.loops ? transport.length : nil
            )
            (wishes.restartsOnReload, wishes.image, wishes.watch) = (
                transport.restartsOnReload, inspecting.shownImage, inspecting.watch
            )
        }
    }

    private func take(_ news: RenderChannel.Status) throws {
        guard news.opening == openings else { return }
        let old = exchange(&status, with: news)
        if news.shown?.slot != old.shown?.slot {
            (lastPicture, scrubbedTime) = (Machine.now, input.panel.left ? scrubbedTime : nil)
            pictures = (pictures.count + 1, pictures.count == 0 ? lastPicture : pictures.first)
        }
        tuning?.time = news.time
        if let error = news.frameError, error != old.frameError { report(error) }
        if let warning = news.pollingWarning, warning != old.pollingWarning { complain(warning) }
        if news.isDroppingSteps, !old.isDroppingSteps {
            report(
                Diagnostic(
                    .droppedSteps,
                    "the simulation cannot keep up, so time runs slow here; a recording takes every step",
                    severity: .note))
        }
        guard news.loads > 0, (news.opening, news.loads) != (old.opening, old.loads), let request else { return }
        window.setTitle("\(news.error?.description ?? request.name) - Twinshade")
        if let error = news.error {
            // A mistake in a file can be mended while the window waits. One on the command line cannot.
            let isOnCommandLine = error.place == nil || error.code == .missingFile && error.place?.line == 0
            if isOnCommandLine, news.scene == nil, openings == 1 { throw error }
            return report(error)
        }
        guard let scene = news.scene else { return }
        if tuning == nil {
            tuning = ParameterEditor(scene)
            // A short animation plays again and again, with a rest at its end, rather than once before anyone has looked.
            let duration = scene.parameters[scene.graph.durationParameter ?? "duration"].flatMap {
                $0.count == 1 && $0[0] > 0 ? $0[0] : nil
            }
            transport.loops = duration.map { $0 > status.time } ?? false
            transport.length = scene.keyframes.end.flatMap { $0 > 0 ? $0 : nil } ?? duration.map { $0 + 0.5 } ?? 10
            attempt { presets = try Presets(beside: scene.imported.file, for: request) }
        }
        (tuning!.loaded, tuning!.time) = (scene, news.time)
        if let error = news.watchError {
            inspecting.watch = nil
            complain(error)
        }
        scene.warnings.forEach(report)
        report(Diagnostic(.loaded, "loaded", at: SourcePlace(request.name), severity: .note))
    }

    // MARK: Actions

    func open(_ new: SceneRequest, keepsEdits: Bool = false) {
        if !keepsEdits { reportEdits() }
        (request, openings, status) = (new, openings + 1, RenderChannel.Status())
        if gallery != nil { toggleGallery() }
        if !keepsEdits { (tuning, presets, transport.isPaused, comparing.view, tab) = (nil, nil, false, .off, .tune) }
        (inspecting.image, inspecting.watch, inspecting.traced) = (nil, nil, nil)
        link.wish { ($0.orders.open, $0.edits, $0.watch) = ((new, openings), tuning?.edits ?? Edits(), nil) }
    }

    func toggleGallery() {
        guard let open = gallery else { return gallery = Gallery(on: jobContexts) }
        guard request != nil else { return }
        open.thumbnails.cancel()
        gallery = nil
    }

    /// What was tuned is about to go, so it is left in the terminal.
    private func reportEdits() {
        guard tuning?.canUndo == true, let command else { return }
        report(Diagnostic(.tuned, command, severity: .note))
    }

    /// It draws this frame, or records these keyframes.
    private var command: String? {
        guard let scene = tuning?.scene else { return nil }
        return scene.keyframes.tracks.isEmpty
            ? SceneCommand(scene).line(
                "render", at: Timeline(size: pictureSize, start: status.changesOverTime ? status.time : 0),
                adding: ["-o", "frame.png"])
            : SceneCommand(scene).line(
                "record", at: Timeline(size: pictureSize),
                adding: ["--duration", transport.length.compact, "-o", "video.mp4"])
    }

    func copyCommand() {
        guard let command else { return }
        window.copy(command)
        report(Diagnostic(.copied, command, severity: .note))
        message = ("Copied as a command", false, Machine.now + 2)
    }

    func announce(_ text: String) {
        report(Diagnostic(.done, text, severity: .note))
        message = (text, false, Machine.now + 3)
    }

    func complain(_ error: Diagnostic) {
        report(error)
        message = (error.message, true, Machine.now + 6)
    }

    func attempt(_ body: () throws -> Void) { do { try body() } catch { complain(Diagnostic(error)) } }
}

import Compare
import Diagnostics
import GLBackend
import Glibc
import Pixels
import Platform
import SceneLoading
import SceneModel
import Sessions

/// Loads and plays the scene on a thread and a GL context of its own, so that neither a compile nor a slow frame
/// holds up the panel. It advances the scene through the same call as the recorder.
final class RenderLoop {
    private let link: RenderChannel
    private let backend: GLBackend
    private let timer = PassTimer()
    private var clock: FrameClock
    private var live: LiveScene?
    private var wishes = RenderChannel.PlaybackSettings()
    private var frame: FrameInput
    private var slots: [(id: ResourceID, size: PixelSize)?] = [nil, nil, nil]
    private var needsFrame = false
    /// The frame that `render` would have left the state at, if nothing has been done to it since.
    private var exactFrame: Int?
    private var hasFailed = false
    private var lastShown = Machine.now
    private var lastDrop = -Double.infinity

    /// On the calling thread's context, until the window asks it to stop.
    static func run(_ link: RenderChannel, from start: FrameInput, clock: FrameClock) {
        do { try RenderLoop(link, start: start, clock: clock).loop() } catch {
            link.tell { $0.frameError = Diagnostic(error) }
        }
    }

    private init(_ link: RenderChannel, start: FrameInput, clock: FrameClock) throws {
        (self.link, frame, self.clock, backend) = (link, start, clock, try GLBackend())
        (backend.favoursCompileTime, backend.timer, backend.slicer) = (true, timer, DrawSlicer())
        backend.slicer?.pause = { [unowned self] in try pause() }
    }

    private func loop() throws {
        defer { live?.close() }
        while true {
            let orders: RenderChannel.PendingActions
            (wishes, orders) = link.wishes.withLock {
                ($0, $0.size == nil ? .init() : exchange(&$0.orders, with: .init()))
            }
            if wishes.isStopping { return }
            guard let size = wishes.size else {
                clock.suspend()
                link.wait(upTo: 3600)
                continue
            }
            needsFrame = needsFrame || orders.redraws || size != frame.size
            if orders.redraws || size != frame.size { exactFrame = nil }
            frame.size = size
            try obey(orders)
            guard let player = live?.player else {
                link.wait(upTo: 3600)
                continue
            }
            let isMoving = !wishes.isPaused && player.changesOverTime && !hasFailed
            if !isMoving { clock.suspend() }
            // The window takes a frame when the display can show it, which ties the stage to the display's refresh.
            if !(isMoving || needsFrame || player.isRefining) || link.status.withLock({ $0.ready != nil }) {
                link.wait(upTo: 3600)
            } else if case let seconds = clock.wait(at: Machine.now), seconds > 0 {
                link.wait(upTo: seconds)
            } else {
                play(player, isMoving: isMoving)
            }
        }
    }

    private func obey(_ orders: RenderChannel.PendingActions) throws {
        if let (request, number) = orders.open {
            if live != nil { (frame.time, frame.frame) = (0, 0) }
            live?.close()
            live = try LiveScene(request, on: backend) { [link] in link.wish { $0.orders.reloads = true } }
            link.tell {
                ($0.opening, $0.loads, $0.scene, $0.error, $0.shown, $0.ready) = (number, 0, nil, nil, nil, nil)
            }
        }
        if orders.open != nil || orders.reloads { reload() }
        guard let player = live?.player, let scene = live?.scene else { return }
        if orders.redraws { tune(player, as: scene, restartsTime: true) }
        for click in orders.clicks {
            for case .clickProvider(let buffer) in player.graph.gestures {
                player.providers[buffer]?.click(at: click, size: frame.size)
            }
            needsFrame = true
        }
        if let time = orders.seek { seek(player, to: time) }
        for _ in 0..<orders.steps {
            tick(by: 1 / 60)
            draw(player) { try player.advance(frame) }
        }
    }

    private func reload() {
        guard let live else { return }
        let restarts = live.takeChange() && wishes.restartsOnReload
        var watchError: Diagnostic?
        live.variant = { [wishes] scene in
            do { return try wishes.watch.map(scene.drawing) ?? scene } catch { watchError = Diagnostic(error) }
            return scene
        }
        live.prepare = { [unowned self] player, scene in
            (player.refiningBudget, player.willStep) = (.milliseconds(25), { [unowned self] in try pause() })
            tune(player, as: scene, restartsTime: false)
        }
        var first = frame
        (first.date, first.time, first.frame) = (.now, restarts ? 0 : frame.time, restarts ? 0 : frame.frame)
        link.status.withLock { $0.activity = "Loading" }
        let isDrawn = live.reload(at: first, keepsState: !restarts)
        if live.error == nil { (frame, hasFailed, exactFrame, needsFrame) = (first, false, nil, !isDrawn) }
        if isDrawn {
            show(live.player!)
            // The author is waiting for this frame, so the next does not compete with showing it.
            clock.hold(until: Machine.now + clock.period)
        }
        link.tell { status in
            (status.scene, status.error, status.errorSource, status.activity) = (
                live.scene, live.error, live.errorSource, nil
            )
            (status.loads, status.watchError) = (status.loads + 1, watchError)
            status.pollingWarning = live.pollingWarning
        }
    }

    /// A simulation that must begin again does so at time 0, rather than running all the way back up to now.
    private func tune(_ player: Player, as scene: Scene, restartsTime: Bool) {
        let edited = wishes.edits.applied(to: scene)
        var values = player.parameters.merging(edited.parameters) { $1 }
        if values[Watch.range] != nil { values[Watch.range] = wishes.edits.values[Watch.range] ?? [0, 1] }
        if restartsTime,
            player.graph.parameters.contains(where: { $0.restarts && values[$0.name] != player.parameters[$0.name] })
        {
            (frame.time, frame.frame) = (0, 0)
            clock.suspend()
        }
        (player.parameters, player.keyframes) = (values, edited.keyframes)
    }

    private func play(_ player: Player, isMoving: Bool) {
        // Timing a pass means waiting for it, which a moving scene can afford only now and then.
        backend.timer = !isMoving || frame.frame % 16 == 0 ? timer : nil
        clock.speed = wishes.speed
        let dropped = clock.droppedSeconds
        if isMoving { tick(by: clock.tick(at: Machine.now, stepRate: player.graph.stepRate)) }
        if clock.droppedSeconds > dropped { lastDrop = Machine.now }
        if isMoving, let end = wishes.loopEnd, frame.time >= end {
            (frame.time, frame.frame) = (frame.time.truncatingRemainder(dividingBy: end), 0)
            player.restart()
        }
        (frame.pointer, frame.keyboard) = link.wishes.withLock { wishes in
            defer { (wishes.pointer.wasPressed, wishes.keyboard.pressed) = (false, []) }
            return (wishes.pointer, wishes.keyboard)
        }
        // A paused scene with feedback must not take another step just because something else has changed.
        draw(player) { if isMoving || !player.hasFeedback { try player.advance(frame) } }
        needsFrame = needsFrame || frame.pointer.wasPressed || !frame.keyboard.pressed.isEmpty
    }

    private func tick(by seconds: Double) {
        guard seconds > 0 else { return }
        (frame.time, frame.delta, frame.frame, frame.date, exactFrame) = (
            frame.time + seconds, seconds, frame.frame + 1, .now, nil
        )
    }

    /// Plays the frames that `render` would, so that a scene with state shows the same picture.
    private func seek(_ player: Player, to time: Double) {
        let (timeline, target) = (
            Timeline(size: frame.size, pointer: wishes.pointer),
            Int(min(max(0, time * 60), Double(Limits.frames)).rounded())
        )
        let next = exactFrame.flatMap { $0 < target ? $0 + 1 : nil } ?? 0
        if next == 0 { player.restart() }
        link.status.withLock { $0.activity = "Playing up to that moment" }
        draw(player) {
            for index in (player.hasFeedback ? next : target)...target {
                (frame, exactFrame) = (timeline[index], nil)
                try player.advance(frame)
                exactFrame = index
                if index < target { try pause() }
            }
        }
        link.tell { $0.activity = nil }
        clock.suspend()
    }

    private func draw(_ player: Player, _ body: () throws -> Void) {
        do {
            try body()
            (needsFrame, hasFailed) = (false, false)
            show(player)
        } catch {
            needsFrame = error.isCancellation
            hasFailed = !needsFrame
            if hasFailed { link.tell { $0.frameError = Diagnostic(error) } }
        }
    }

    private func pause() throws {
        link.drawing.withLock { _ in }
        if link.wishes.withLock({ $0.isStopping || $0.orders.areUrgent }) { throw Diagnostic.cancelled }
    }

    private func show(_ player: Player) {
        guard let source = player.image(wishes.image) ?? player.image(Graph.screen) else { return }
        let slot = link.status.withLock { status in
            (0..<3).first { $0 != status.ready?.slot && $0 != status.shown?.slot }!
        }
        if slots[slot]?.size != source.layout.size {
            if let old = exchange(&slots[slot], with: nil) { backend.release(old.id) }
            let id = ResourceID()
            guard (try? backend.createImage(id, layout: ImageLayout(size: source.layout.size))) != nil else { return }
            slots[slot] = (id, source.layout.size)
        }
        backend.convert(source.id, into: slots[slot]!.id)
        // The window's context may read the image only once this one has finished with it.
        backend.finish()
        let (passes, image, now) = (timer.take(), backend.shared(slots[slot]!.id), Machine.now)
        let seconds = now - exchange(&lastShown, with: now)
        link.tell { status in
            (status.ready, status.time, status.frameError, status.isDroppingSteps) = (
                (slot, image), frame.time, nil, now - lastDrop < 1
            )
            status.changesOverTime = player.changesOverTime
            if !passes.isEmpty { status.passes = passes }
            status.frameSeconds =
                seconds > 0.5 || status.frameSeconds > 0.5 ? seconds : 0.9 * status.frameSeconds + 0.1 * seconds
        }
    }
}

extension CalendarDate {
    fileprivate static var now: CalendarDate {
        var (moment, parts, date) = (timespec(), tm(), CalendarDate())
        clock_gettime(CLOCK_REALTIME, &moment)
        localtime_r(&moment.tv_sec, &parts)
        (date.year, date.month, date.day) = (Int(parts.tm_year) + 1900, Int(parts.tm_mon) + 1, Int(parts.tm_mday))
        date.secondsSinceMidnight =
            Double(3600 * parts.tm_hour + 60 * parts.tm_min + parts.tm_sec) + Double(moment.tv_nsec) / 1e9
        return date
    }
}

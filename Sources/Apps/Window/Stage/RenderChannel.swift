import Compare
import Diagnostics
import Dispatch
import GLBackend
import Pixels
import SceneLoading
import SceneModel
import Synchronization

/// All that passes between the window's thread and the stage's. The window never waits for the stage.
final class RenderChannel: Sendable {
    /// What the window wants drawn.
    struct PlaybackSettings {
        var edits = Edits()
        /// Nil while the window is minimised.
        var size: PixelSize?
        var pointer = Pointer()
        var keyboard = Keyboard()
        var isPaused = false
        var speed = 1.0
        /// Where time goes back to 0.
        var loopEnd: Double?
        var restartsOnReload = false
        var image = Graph.screen
        var watch: Watch?
        var isStopping = false
        /// The stage takes each of these once.
        var orders = PendingActions()
    }

    struct PendingActions {
        var open: (request: SceneRequest, number: Int)?
        var seek: Double?
        var steps = 0
        /// In pixels from the bottom left.
        var clicks: [SIMD2<Double>] = []
        var reloads = false
        var redraws = false

        /// Whether the frame in hand is no longer worth finishing.
        var areUrgent: Bool { open != nil || seek != nil || reloads }
    }

    /// What the stage has done.
    struct Status {
        /// The number of the order that opened the scene, and how many times it has been loaded or failed to.
        var opening = 0
        var loads = 0
        var scene: Scene?
        var error: Diagnostic?
        var errorSource: [(number: Int, text: String)] = []
        var frameError: Diagnostic?
        var watchError: Diagnostic?
        var pollingWarning: Diagnostic?
        var changesOverTime = true
        /// What is taking a while, if anything.
        var activity: String?
        var time = 0.0
        var passes: [PassTimer.Entry] = []
        var frameSeconds = 0.0
        var isDroppingSteps = false
        /// Slots of the stage's three images: one that waits to be shown, and the one on show.
        var ready: (slot: Int, image: SharedImage)?
        var shown: (slot: Int, image: SharedImage)?
        var isFresh = false
    }

    let wishes = Mutex(PlaybackSettings())
    let status = Mutex(Status())
    /// Held while the window draws. The stage takes it between slices of its work, and so keeps out of the way.
    let drawing = Mutex(())
    let finished = DispatchSemaphore(value: 0)
    private let bell = DispatchSemaphore(value: 0)

    func wish(_ change: (inout PlaybackSettings) -> Void) {
        wishes.withLock { change(&$0) }
        bell.signal()
    }

    func tell(_ change: (inout Status) -> Void) {
        status.withLock {
            change(&$0)
            $0.isFresh = true
        }
        if !wishes.withLock({ $0.isStopping }) { NativeWindow.wake() }
    }

    /// The news for the window, if there is any. An image that was ready is now the one on show.
    func takeStatus() -> Status? {
        let news: Status? = status.withLock { status in
            guard exchange(&status.isFresh, with: false) else { return nil }
            if let ready = exchange(&status.ready, with: nil) { status.shown = ready }
            return status
        }
        if news != nil { bell.signal() }
        return news
    }

    /// For the stage: until the window has something to say, or for this long.
    func wait(upTo seconds: Double) { _ = bell.wait(timeout: .now() + seconds) }
}

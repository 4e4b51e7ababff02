import Capturing
import Diagnostics
import JSON
import Pixels
import Platform

/// A user's program or page that is running with a shim inside it.
package final class Attachment {
    package enum Subject {
        case program([String])
        /// A file, or an address on this machine.
        case page(String)

        fileprivate var whatMakesAFrame: String {
            if case .page = self {
                "a page that draws only once has only frame 0"
            } else {
                "a program shows one by swapping its buffers"
            }
        }

        /// For a capture's record. Arguments and folders may be private.
        package var name: String {
            switch self {
            case .program(let command): Path.name(of: command[0])
            case .page(let page): Path.name(of: String(page.prefix { $0 != "?" && $0 != "#" }))
            }
        }
    }

    package enum Job {
        case reload
        case record(fps: Double)
        /// With no frame it reloads until the user asks for one.
        case capture(frame: Int?, fps: Double)
    }

    /// A frame that has been shown.
    package struct Shown {
        /// Opaque, as a window is.
        package let picture: Picture
        package let renderer: String
        /// Whether the program waited until after the frame's time before it drew it.
        package let isLate: Bool
        let message: JSON
    }

    /// Thrown when the program ends before a frame that is waited for.
    package struct Ended: Error {
        package let status: Int32
    }

    /// Before the user is told that no frame has come.
    private static let quietSeconds: Double = 5

    /// Called while it waits. An error from it ends the wait.
    package var willWait: () throws -> Void = {}
    /// Whether any process of it has used GL.
    package private(set) var hasUsedGL: Bool = false
    private let subject: Subject
    private let host: any Host
    /// Nil for a recording, which needs no sources.
    private let reloader: Reloader?
    private let report: (Diagnostic) -> Void
    private let isPaced: Bool
    private var events: ArraySlice<HostEvent> = []
    /// By shim: what has been sent for a message that has yet to come, and the frame that is being described.
    private var payloads: [Int: [Int: [UInt8]]] = [:]
    private var frames: [Int: Frame] = [:]
    private var shims: Set<Int> = []
    /// The one whose frames count: the first that showed any.
    private var showing: Int?
    private var last: Shown?

    /// Starts it. With `keepsOutputClean`, what a program prints goes to standard error.
    package init(
        _ subject: Subject, job: Job, watching roots: [String], keepsOutputClean: Bool,
        report: @escaping (Diagnostic) -> Void
    )
        throws
    {
        self.subject = subject
        self.report = report
        let settings = ShimSettings(job)
        isPaced = settings.stepPicoseconds != nil
        reloader =
            settings.commands.contains(["record"])
            ? nil : try Reloader(watching: roots, followsSaves: !isPaced, report: report)
        func note(_ message: String) { report(Diagnostic(.watching, message, severity: .note)) }
        switch subject {
        case .program(let command):
            let program = try ProgramHost(command, settings: settings, keepsOutputClean: keepsOutputClean)
            if let advice = program.keyAdvice { note("to capture a frame, " + advice) }
            host = program
        case .page(let page):
            let page = try PageHost(page, settings: settings, report: report)
            if !isPaced, !page.hasWindow {
                note("the page has no window; for one, install chromium and run this on a display")
            }
            if settings.waitsForKey { note("to capture a frame, press F12 in the page, or send Twinshade SIGUSR1") }
            host = page
        }
        reloader?.send = host.send
    }

    package func end() { host.end() }

    /// Reloads until the program ends, and returns its exit status.
    package func waitForEnd() throws -> Int32 {
        do { while true { _ = try nextFrame() } } catch let ended as Ended { return ended.status }
    }

    /// The next that is recorded, or the one that is captured.
    package func nextFrame() throws -> Shown {
        let start: Double = Machine.now
        var hasSpoken: Bool = false
        while true {
            while let event = events.popFirst() { if let shown = try handle(event) { return shown } }
            try willWait()
            reloader?.followSaves()
            events = try host.receive()[...]
            guard isPaced, events.isEmpty else { continue }
            if case .page = subject, Machine.now - start > Double(Limits.pageFrameSeconds) {
                throw Diagnostic(
                    .noFrame,
                    "the page has not drawn the next frame in \(Limits.pageFrameSeconds) s; does it use WebGL, outside a worker?"
                )
            }
            if Machine.now - start > Self.quietSeconds, !exchange(&hasSpoken, with: true) {
                report(Diagnostic(.noFrame, "still waiting for the frame; " + subject.whatMakesAFrame, severity: .note))
            }
        }
    }

    /// Waits for the frame, and writes it.
    package func capture(to folder: String) throws -> (capture: Capture, seconds: Double) {
        let shown: Shown = try nextFrame()
        let frame: Frame = showing.flatMap { frames.removeValue(forKey: $0) } ?? Frame()
        let capture = try Capture(
            writing: frame, endingWith: shown.message, picture: shown.picture, of: subject.name,
            drawnBy: shown.renderer, to: folder)
        return (capture, Machine.now - (captureStart ?? Machine.now))
    }

    private var captureStart: Double?

    private func handle(_ event: HostEvent) throws -> Shown? {
        switch event {
        case .message(let message, let payload, let shim): return try handle(message, payload: payload, from: shim)
        case .key: for shim in shims { host.send(["capture", "-1"], to: shim) }
        case .ended(let status): throw Ended(status: status)
        case .closed(let shim):
            reloader?.remove(shim: shim)
            shims.remove(shim)
            (payloads[shim], frames[shim]) = (nil, nil)
            if showing == shim { showing = nil }
        }
        return nil
    }

    private func handle(_ message: JSON, payload: [UInt8], from shim: Int) throws -> Shown? {
        func take(_ id: Int) -> [UInt8] { payloads[shim]?.removeValue(forKey: id) ?? [] }
        let key = Reloader.Key(shim: shim, program: message.int("program"))
        hasUsedGL = true
        shims.insert(shim)
        switch message.kind {
        case "hello": break
        case "bytes": payloads[shim, default: [:]][message.int("id")] = payload
        case "program": reloader?.add(message, from: shim, text: take)
        case "deleted": reloader?.remove(key)
        case "view": frames[shim, default: Frame()].views.insert(message.name("image"))
        case "binary": reloader?.noteBinary()
        case "reloaded": reloader?.receive(answer: message, from: shim, text: take)
        case "frame": return try shown(message, from: shim, take: take)
        default:
            captureStart = captureStart ?? Machine.now
            for (id, bytes) in payloads.removeValue(forKey: shim) ?? [:] {
                try frames[shim, default: Frame()].add(bytes: bytes, id: id)
            }
            if key.program > 0, frames[shim]?.programs[key.program] == nil {
                frames[shim, default: Frame()].programs[key.program] = reloader?.linked(key)
            }
            try frames[shim, default: Frame()].add(message)
        }
        return nil
    }

    private func shown(_ message: JSON, from shim: Int, take: (Int) -> [UInt8]) throws -> Shown? {
        var (pixels, renderer) = (
            take(message.int("bytes")), String(decoding: take(message.int("renderer")), as: UTF8.self)
        )
        showing = showing ?? shim
        guard showing == shim else { return nil }
        if message.flag("repeats") { return last }
        let sides: [Int] = message.list("size").map(\.whole) + [0, 0]
        let size: PixelSize = try PixelSize(sides[0], sides[1]).checked(as: "the window")
        guard pixels.count == 4 * size.count else {
            throw Diagnostic(.cannotAttach, "the driver would not give the window's pixels")
        }
        pixels.withUnsafeMutableBytes { bytes in
            let texels = bytes.bindMemory(to: SIMD4<UInt8>.self)
            for index in texels.indices { texels[index] |= SIMD4(0, 0, 0, .max) }
        }
        renderer = renderer.trimmed
        last = Shown(
            picture: Picture(size: size, bytes: pixels), renderer: renderer, isLate: message.flag("late"),
            message: message)
        return last
    }
}

extension ShimSettings {
    fileprivate init(_ job: Attachment.Job) {
        func step(_ fps: Double) -> Int { Int((1e12 / fps).rounded()) }
        switch job {
        case .reload: self.init(commands: [["reload"]])
        case .record(let fps): self.init(commands: [["record"]], stepPicoseconds: step(fps))
        case .capture(nil, _): self.init(commands: [["reload"]], waitsForKey: true)
        case .capture(let frame?, let fps):
            self.init(commands: [["capture", String(frame)]], stepPicoseconds: step(fps))
        }
        commands += QueryPlan.commands
    }
}

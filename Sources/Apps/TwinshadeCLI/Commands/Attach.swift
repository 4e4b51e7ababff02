import Attaching
import Capturing
import Diagnostics
import JSON
import Media
import Platform
import Recording
import SceneLoading

private let watch = Option("watch", "DIR", help: "where the shaders' files are; may be repeated (the working folder)")
private let video = Option("record", "FILE", help: "record into any format that `record` has, and then end the program")
private let frames = Option("frames", "N", help: "how many frames to record")
private let duration = Option("duration", "SECONDS", help: "how long to record, instead of --frames")
private let audio = Option("audio", "FILE", help: "the video's sound")
private let capture = Option("capture", "DIR", help: "write one frame as a scene folder, and then end the program")
private let frame = Option("frame", "N", help: "the frame to capture, from 0 (the one after you press F12)")
private let recordingOptions: [Option] = [frames, duration, audio, .format, .depth, .quality, .small]

extension Subcommand {
    static let attach = Subcommand(
        name: "attach", operands: "PAGE | -- PROGRAM ARG…",
        summary: "Reload, record or capture the shaders of any program or page",
        details: """
            It runs an OpenGL program, or a WebGL page in Chromium, and shows each save of its shaders in the next frame.
            With --record or --frame, frame i is drawn with the program's clock i/fps after frame 0's.
            The exit status is the program's. A capture that does not replay the frame gives 1.
            """,
        options: [watch, video] + recordingOptions + [capture, frame, .fps, .gpu] + Option.headless,
        examples: [
            "-- ./game --level 2", "index.html", "--record demo.mp4 --frames 600 -- ./demo",
            "--capture frame120 --frame 120 -- love .",
        ]
    ) { arguments in
        if arguments.has(video), arguments.has(capture) {
            throw Diagnostic(.usage, "give --record or --capture, not both")
        }
        for (options, needed) in [(recordingOptions, video), ([frame, .gpu], capture)] where !arguments.has(needed) {
            if let option = options.first(where: arguments.has) {
                throw Diagnostic(.usage, "\(option.name) goes with \(needed.name)")
            }
        }
        if arguments.has(.fps), !arguments.has(video), !arguments.has(frame) {
            throw Diagnostic(.usage, "--fps goes with --record or --frame")
        }
        let fps: Double = try arguments.frameRate()
        if arguments.has(video) { return try recordFrames(arguments, fps: fps) }
        return try arguments.has(capture) ? captureFrame(arguments, fps: fps) : reload(arguments)
    }
}

extension Arguments {
    fileprivate func subject() throws -> Attachment.Subject {
        if startsWithSeparator { return .program(operands) }
        let isPage: Bool =
            operands[0].contains("://") || Files.isFolder(operands[0]) || operands[0].lowercased().contains(".htm")
        guard isPage, operands.count == 1 else {
            throw Diagnostic(
                .usage,
                "name one page, or put -- before a program: attach -- \(operands.map(\.shellQuoted).joined(separator: " "))"
            )
        }
        return .page(operands[0])
    }

    fileprivate func attachment(for job: Attachment.Job) throws -> Attachment {
        if let missing = all(watch).first(where: { !Files.isFolder($0) }) {
            throw Diagnostic(.missingFile, "no such folder", at: SourcePlace(missing))
        }
        Interruption.catchSignals()
        return try Attachment(
            subject(), job: job, watching: has(watch) ? all(watch) : ["."],
            keepsOutputClean: has(.json) || self[video].map(isStandardOutput) == true, report: Console.report)
    }
}

private func reload(_ arguments: Arguments) throws -> Status {
    // The terminal sends Ctrl-C to the program too, which then gets this long to end in its own way.
    let graceSeconds: Double = 1
    let attachment: Attachment = try arguments.attachment(for: .reload)
    var deadline: Double = .infinity
    attachment.willWait = {
        guard let reason = Interruption.reason else { return }
        deadline = min(deadline, Machine.now + graceSeconds)
        if reason.code == .timeout { attachment.end() }
        if reason.code == .timeout || Machine.now > deadline { throw reason }
    }
    defer { attachment.willWait = {} }
    let status: Int32 = try attachment.waitForEnd()
    if !attachment.hasUsedGL { Console.report(Diagnostic(.cannotAttach, noSignOfGL, severity: .warning)) }
    if arguments.has(.json) { Console.print(json: ["status": Int(status)]) }
    return Status(rawValue: status)
}

private let noSignOfGL: String = "it was not seen to use OpenGL through the system's GLX or EGL"

/// Runs a job that ends the program. If the program fails first, that is reported and its exit status passed on.
private func ending(_ attachment: Attachment, before goal: String, _ arguments: Arguments, _ job: () throws -> Status)
    throws -> Status
{
    defer { attachment.end() }
    do { return try job() } catch let ended as Attachment.Ended {
        let cause: String = attachment.hasUsedGL ? "" : "; " + noSignOfGL
        let error = Diagnostic(.noFrame, "the program ended with status \(ended.status) before \(goal)\(cause)")
        guard ended.status != 0 else { throw error }
        Console.report(error)
        if arguments.has(.json) { Console.print(json: ["error": error, "status": Int(ended.status)]) }
        return Status(rawValue: ended.status)
    }
}

private func recordFrames(_ arguments: Arguments, fps: Double) throws -> Status {
    let output: Output = try arguments.output(arguments.required(video), fallback: .raw)
    let count: Int = try arguments.frameCount(frames: frames, duration: duration, fps: fps, end: nil)
    try arguments.refuseClashes(picture: (output, count), reading: arguments.all(audio))
    try output.refuseToReplace(arguments.operands + arguments.all(audio), frames: count)
    if output.format.isStill { _ = try FramePattern(output.path) }
    let attachment: Attachment = try arguments.attachment(for: .record(fps: fps))
    attachment.willWait = { if Interruption.reason != nil { throw Diagnostic.cancelled } }
    return try ending(attachment, before: "its first frame", arguments) {
        let first: Attachment.Shown = try stopping { try attachment.nextFrame() }
        let timeline = Timeline(size: first.picture.size, fps: fps)
        var bar = ProgressBar(unit: "frames")
        arguments.warnOfFormat(output, for: timeline)
        var recorder = Recorder(timeline, frames: count, to: output)
        recorder.soundPath = arguments[audio]
        recorder.warn = Console.report
        recorder.progress = { bar.show($0, of: $1) }
        let source = AttachedFrames(attachment, first: first, warn: Console.report)
        let outcome = Result { try recorder.record(drawnBy: first.renderer, source.picture) }
        bar.erase()
        let summary: Recorder.Summary = try outcome.get()
        if let path = summary.partialPath {
            Console.report(Diagnostic(.recorded, "wrote \(summary.written) frames to \(path)", severity: .note))
            if let ended = source.ended {
                return try ending(attachment, before: "frame \(source.count)", arguments) { throw ended }
            }
            throw Interruption.reason ?? .cancelled
        }
        let text: String =
            "wrote \(summary.written) frames of \(timeline.size) to \(output.path), drawn by \(summary.renderer)"
        guard !isStandardOutput(output.path) else {
            Console.report(Diagnostic(.recorded, text, severity: .note))
            return .success
        }
        arguments.print(
            text,
            json: [
                "output": output.path, "format": output.format.rawValue, "frames": summary.written,
                "fps": recorder.rateKept,
                "width": timeline.size.width, "height": timeline.size.height, "renderer": summary.renderer.name,
                "software": summary.renderer.isSoftware,
            ])
        return .success
    }
}

/// Gives a wait that was cancelled its reason.
private func stopping<T>(_ wait: () throws -> T) throws -> T {
    do { return try wait() } catch  where error.isCancellation { throw Interruption.reason ?? error }
}

private func captureFrame(_ arguments: Arguments, fps: Double) throws -> Status {
    let folder: String = try arguments.required(capture)
    let number: Int? = try arguments.integer(frame, in: 0...Limits.frames)
    try Capture.checkFolder(folder)
    let attachment: Attachment = try arguments.attachment(for: .capture(frame: number, fps: fps))
    attachment.willWait = { if let reason = Interruption.reason { throw reason } }
    return try ending(attachment, before: number.map { "frame \($0)" } ?? "a capture was asked for", arguments) {
        var (capture, seconds) = try attachment.capture(to: folder)
        attachment.end()
        Interruption.catchSignals(hasWorkToKeep: false)
        try capture.check(on: arguments.gpu())
        for part in capture.missing {
            Console.report(Diagnostic(.incompleteCapture, "the capture lacks " + part, severity: .warning))
        }
        arguments.print(capture.summary, json: capture.json.adding(["seconds": seconds]))
        return capture.isOK ? .success : .difference
    }
}

extension Capture {
    fileprivate var summary: String {
        let megabytes: String = (Double(byteCount) / 1e6).fixed(1)
        var lines: [String] = [
            "wrote frame \(number) to \(folder): \(drawCount) draw\(drawCount == 1 ? "" : "s") at \(size), \(megabytes) MB"
        ]
        lines += approximated.map { "it has " + $0 }
        if let replay {
            let verdict: String = !missing.isEmpty ? "incomplete" : replay.matches ? "ok" : "differs"
            let pictures: String =
                replay.matches ? "" : "; see \(Path.join(folder, Self.pictureName)) and \(Self.replayName)"
            lines.append(
                "\(verdict): replayed on \(replay.renderer), \(replay.differing) pixels (\((100 * replay.share).significant(3))%) are "
                    + "over \(Replay.tolerance)/255 from the program's frame\(pictures)")
        }
        return lines.joined(separator: "\n")
    }

    fileprivate var json: JSON {
        [
            "ok": isOK, "output": folder, "frame": number, "width": size.width, "height": size.height,
            "draws": drawCount,
            "bytes": byteCount, "missing": missing, "approximated": approximated, "replay": replay?.json,
        ]
    }
}

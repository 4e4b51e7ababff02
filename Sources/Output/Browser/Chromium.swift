// Draws a scene's web export in headless Chromium, and holds that to the CPU engine.
import Diagnostics
import Glibc
import JSON
import Platform

/// One page of a headless Chromium, driven by its DevTools protocol over a pipe. It draws with SwiftShader, and has no network.
package final class Chromium {
    private static let programs = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
    private static let options = [
        "--headless", "--remote-debugging-pipe", "--use-angle=swiftshader", "--enable-unsafe-swiftshader",
        "--disable-gpu-watchdog", "--disable-background-networking", "--disable-component-update", "--no-first-run",
        "--host-resolver-rules=MAP * ~NOTFOUND", "--disable-dev-shm-usage", "--hide-scrollbars",
    ]
    /// In characters. Chromium limits the size of a message.
    private static let pieceLength = 1 << 22

    private let folder: ScratchFolder
    private var process: Subprocess?
    private var unread: [UInt8] = []
    private var lastID = 0
    private var session: String?
    /// Seconds to wait for each answer.
    var patience = Limits.browserSeconds
    /// The events that have come since the page was opened.
    package private(set) var events: [JSON] = []

    package init() throws {
        let named = Machine.variable("TWINSHADE_CHROMIUM")
        guard let program = (named.map { [$0] } ?? Self.programs).first(where: Subprocess.isInstalled) else {
            throw Diagnostic(
                .missingProgram,
                (named.map { "TWINSHADE_CHROMIUM names '\($0)', which is no program" } ?? "Chromium is not installed")
                    + "; on Debian, run: sudo apt-get install chromium-headless-shell")
        }
        folder = try ScratchFolder()
        // Its sandbox refuses to run as root.
        let more = ["--user-data-dir=" + Path.join(folder.path, "profile")] + (getuid() == 0 ? ["--no-sandbox"] : [])
        // It reads descriptor 3 and writes 4.
        let redirecting = ["/bin/sh", "-c", #"exec "$@" 3<&0 4>&0 0</dev/null"#, "sh"]
        process = try Subprocess(redirecting + [program] + Self.options + more + ["about:blank"], takesInput: true)
    }

    /// The browser must be gone before its folder is.
    deinit { process = nil }

    /// Replaces the page by this one, and returns when it has loaded. `options` go after the # of its address.
    package func open(_ html: String, options: String = "") throws {
        if session != nil { _ = try? call("Page.close") }
        session = nil
        let target = try call("Target.createTarget", ["url": "about:blank"])["targetId"]
        session = try call("Target.attachToTarget", ["targetId": target, "flatten": true])["sessionId"]?.string
        for domain in ["Page", "Network", "Log"] { try call(domain + ".enable") }
        events = []
        // The page goes through the pipe, since a Chromium from a snap or a flatpak sees none of our temporary files.
        try evaluate("document.open(); history.replaceState(null, '', \(("about:blank#" + options).json.text()))")
        var rest = html.unicodeScalars[...]
        while case let piece = rest.prefix(Self.pieceLength), !piece.isEmpty {
            try evaluate("document.write(\(String(piece).json.text()))")
            rest = rest[piece.endIndex...]
        }
        try evaluate("new Promise(done => { addEventListener('load', () => done()); document.close(); })")
    }

    /// The value of a JavaScript expression, or of the promise that it gives.
    @discardableResult
    package func evaluate(_ script: String) throws -> JSON? {
        let answer = try call("Runtime.evaluate", ["expression": script, "awaitPromise": true, "returnByValue": true])
        guard let details = answer["exceptionDetails"] else { return answer["result"]?["value"] }
        let text = details["exception"]?["description"]?.string ?? details["text"]?.string ?? ""
        let words = text.lines.prefix { !$0.hasPrefix("    at ") }.prefix(4).joined(separator: " ")
        throw Diagnostic(.driver, "the page fails in Chromium: \(words.trimmingPrefix("Error: "))")
    }

    @discardableResult
    package func call(_ method: String, _ parameters: JSON = [:]) throws -> JSON {
        lastID += 1
        let request: JSON = ["id": lastID, "sessionId": session, "method": method, "params": parameters]
        guard (Array(request.text().utf8) + [0]).withUnsafeBytes({ process?.write([$0]) }) == true else { throw ended }
        while true {
            let message = try receive()
            guard message["id"]?.number == Double(lastID) else {
                events.append(message)
                continue
            }
            if let reason = message["error"]?["message"]?.string {
                throw Diagnostic(.driver, "Chromium refuses \(method): \(reason)")
            }
            return message["result"] ?? [:]
        }
    }

    private var ended: Diagnostic {
        Diagnostic(.driver, "Chromium ended early: \(process?.errorLines.last ?? "it gave no reason")")
    }

    /// A zero byte ends each message.
    private func receive() throws -> JSON {
        var searched = 0
        while true {
            if let end = unread[searched...].firstIndex(of: 0) {
                let message = try JSON(
                    parsing: String(decoding: unread[..<end], as: UTF8.self), at: SourcePlace("Chromium"))
                unread.removeFirst(end + 1)
                guard message["method"]?.string == "Inspector.targetCrashed" else { return message }
                throw Diagnostic(.driver, "the page crashed in Chromium")
            }
            searched = unread.count
            guard let more = process?.readAvailable(waitingUpTo: patience) else {
                throw Diagnostic(
                    .timeout, "Chromium gave no answer in \(patience) s")
            }
            guard !more.isEmpty else { throw ended }
            unread += more
        }
    }
}

// Draws a scene's web export in headless Chromium, and holds that to the CPU engine.
import Diagnostics
import Glibc
import JSON
import Platform

/// One page of a Chromium, driven by its DevTools protocol over a pipe.
package final class Chromium {
    /// For a page of the user's own, which draws with the machine's GL. Any other is drawn by SwiftShader, and gets
    /// no window, no files and no network.
    package struct UsersPage {
        let wantsWindow: Bool
        /// A page that may read files gets no network.
        let readsFiles: Bool

        package init(wantsWindow: Bool, readsFiles: Bool) {
            self.wantsWindow = wantsWindow
            self.readsFiles = readsFiles
        }
    }

    private static let programs = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
    private static let options = [
        "--remote-debugging-pipe", "--enable-unsafe-swiftshader", "--disable-gpu-watchdog",
        "--disable-background-networking", "--disable-component-update", "--no-first-run", "--disable-dev-shm-usage",
    ]
    private static let noNetwork = "--host-resolver-rules=MAP * ~NOTFOUND"
    /// In characters. Chromium limits the size of a message.
    private static let pieceLength = 1 << 22

    private let folder: ScratchFolder
    private var process: Subprocess?
    private var unread: [UInt8] = []
    /// Of `unread`, with no end of a message among them.
    private var searched = 0
    private var lastID = 0
    private var session: String?
    /// Seconds to wait for each answer.
    var patience = Limits.browserSeconds
    /// The events that have come since the page was opened.
    package private(set) var events: [JSON] = []

    package let hasWindow: Bool

    package init(_ page: UsersPage? = nil) throws {
        let named = Machine.variable("TWINSHADE_CHROMIUM")
        let canShow: Bool =
            page?.wantsWindow == true && (Machine.variable("DISPLAY") ?? Machine.variable("WAYLAND_DISPLAY")) != nil
        let known: [String] = canShow ? Array(Self.programs.dropFirst() + Self.programs.prefix(1)) : Self.programs
        guard let program = (named.map { [$0] } ?? known).first(where: Subprocess.isInstalled) else {
            throw Diagnostic(
                .missingProgram,
                (named.map { "TWINSHADE_CHROMIUM names '\($0)', which is no program" } ?? "Chromium is not installed")
                    + "; on Debian, run: sudo apt-get install chromium-headless-shell")
        }
        folder = try ScratchFolder()
        hasWindow = canShow && !program.contains("headless")
        var more: [String] = ["--user-data-dir=" + Path.join(folder.path, "profile")]
        // Its sandbox refuses to run as root.
        if getuid() == 0 { more.append("--no-sandbox") }
        if !hasWindow { more += ["--headless", "--hide-scrollbars"] }
        if let page {
            more += ["--ignore-gpu-blocklist", "--autoplay-policy=no-user-gesture-required"]
            if !hasWindow { more += ["--use-angle=gl-egl", "--ozone-platform=headless", "--window-size=1280,720"] }
            if page.readsFiles { more += ["--allow-file-access-from-files", "--no-proxy-server", Self.noNetwork] }
        } else {
            more += ["--use-angle=swiftshader", Self.noNetwork]
        }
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

    /// From now on, calls go to the page that it started with.
    package func useFirstPage() throws {
        let targets: [JSON] = try call("Target.getTargets")["targetInfos"]?.array ?? []
        let first: JSON? =
            try targets.first { $0["type"]?.string == "page" } ?? call("Target.createTarget", ["url": "about:blank"])
        session = try call("Target.attachToTarget", ["targetId": first?["targetId"], "flatten": true])["sessionId"]?
            .string
    }

    /// The events so far, once there are any or the time is up. Nil if the browser has been closed.
    package func takeEvents(waitingUpTo seconds: Double) throws -> [JSON]? {
        guard let more = process?.readAvailable(waitingUpTo: events.isEmpty ? seconds : 0) else {
            return exchange(&events, with: [])
        }
        unread += more
        while let message = try takeMessage() { events.append(message) }
        return more.isEmpty && events.isEmpty ? nil : exchange(&events, with: [])
    }

    /// Does not wait for the answer. Returns whether the browser is still there.
    @discardableResult
    package func post(_ method: String, _ parameters: JSON = [:]) -> Bool {
        lastID += 1
        let request: JSON = ["id": lastID, "sessionId": session, "method": method, "params": parameters]
        return (Array(request.compactText.utf8) + [0]).withUnsafeBytes { process?.write([$0]) } == true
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
        guard post(method, parameters) else { throw ended }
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

    private func receive() throws -> JSON {
        while true {
            if let message = try takeMessage() { return message }
            guard let more = process?.readAvailable(waitingUpTo: Double(patience)) else {
                throw Diagnostic(.timeout, "Chromium gave no answer in \(patience) s")
            }
            guard !more.isEmpty else { throw ended }
            unread += more
        }
    }

    /// A zero byte ends each message.
    private func takeMessage() throws -> JSON? {
        guard let end = unread.firstIndex(ofText: "\0", from: searched) else {
            searched = unread.count
            return nil
        }
        let message = try JSON(parsing: String(decoding: unread[..<end], as: UTF8.self), at: SourcePlace("Chromium"))
        unread.removeFirst(end + 1)
        searched = 0
        guard message["method"]?.string == "Inspector.targetCrashed" else { return message }
        throw Diagnostic(.driver, "the page crashed in Chromium")
    }
}

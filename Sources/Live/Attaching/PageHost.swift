import Browser
import Capturing
import Diagnostics
import JSON
import Media
import Platform
import Shims

/// A page in Chromium, with the script injected into each of its documents.
final class PageHost: Host {
    private static let binding: String = "twinshadeSend"
    /// With a fixed step, a round waits this long at most for what the page is loading.
    private static let loadingSeconds: Double = 5
    /// What the headless shell of Chromium 150 logs, whatever its options allow.
    private static let fileFetchRefusal: String = #"URL scheme "file" is not supported"#

    private var browser: Chromium?
    private let isFile: Bool
    private let report: (Diagnostic) -> Void
    /// The documents that wait for their next round of callbacks.
    private var waiting: Set<Int> = []
    /// When each request began, and its address.
    private var requests: [String: (start: Double, address: String)] = [:]
    private var shims: Set<Int> = []
    private var mainFrame: String = ""

    var hasWindow: Bool { browser?.hasWindow == true }

    /// `page` is a file, or an address on this machine.
    init(_ page: String, settings: ShimSettings, report: @escaping (Diagnostic) -> Void) throws {
        let address: String = try Self.address(of: page)
        self.report = report
        isFile = address.hasPrefix("file:")
        let browser = try Chromium(.init(wantsWindow: settings.stepPicoseconds == nil, readsFiles: isFile))
        self.browser = browser
        let commands: [[String]] =
            settings.commands + (settings.stepPicoseconds.map { [["step", String($0)]] } ?? [])
            + (settings.waitsForKey ? [["key"]] : [])
        if settings.waitsForKey { CaptureKey.listenForSignal() }
        try browser.useFirstPage()
        for domain in ["Page", "Runtime", "Network", "Log"] { try browser.call(domain + ".enable") }
        try browser.call("Runtime.addBinding", ["name": Self.binding])
        let source: String = "((commands, send) => {\(Shims.script)})(\(commands.json.compactText), \(Self.binding));"
        try browser.call("Page.addScriptToEvaluateOnNewDocument", ["source": source])
        let navigation: JSON = try browser.call("Page.navigate", ["url": address])
        mainFrame = navigation.name("frameId")
        if let reason = navigation["errorText"]?.string {
            throw Diagnostic(.cannotAttach, "Chromium cannot open \(address): \(reason)")
        }
    }

    private static func address(of page: String) throws -> String {
        guard let (scheme, rest) = page.splitting(at: ":"), rest.hasPrefix("//"), !Files.exists(page) else {
            let path: String = Files.exists(page) ? page : String(page.prefix { $0 != "?" && $0 != "#" })
            let file: String = Files.isFolder(path) ? Path.join(path, "index.html") : path
            _ = try Files.read(file, limit: .max, stoppingAfter: 0)
            return "file://" + Path.escaping(Files.canonical(file)) + page.dropFirst(path.count)
        }
        if scheme == "file" { return page }
        let authority: Substring = rest.dropFirst(2).prefix { !"/?#\\".contains($0) }
        let host: String =
            (authority.hasPrefix("[") ? authority.prefix { $0 != "]" } + "]" : authority.prefix { $0 != ":" })
            .lowercased()
        let isLocal: Bool = ["localhost", "127.0.0.1", "[::1]"].contains(host) || host.hasSuffix(".localhost")
        guard ["http", "https"].contains(scheme.lowercased()), isLocal, !authority.contains("@") else {
            throw Diagnostic(
                .cannotAttach,
                "a page is a file, or an address on this machine such as http://localhost:8000/; not \(page)")
        }
        return page
    }

    func receive() throws -> [HostEvent] {
        guard let messages = try browser?.takeEvents(waitingUpTo: ShimSettings.waitSeconds) else {
            return [.ended(status: 0)]
        }
        let events: [HostEvent] = try messages.flatMap(translate) + (CaptureKey.takeSignal() ? [.key] : [])
        if !requests.values.contains(where: { Machine.now - $0.start < Self.loadingSeconds }) {
            for shim in exchange(&waiting, with: []) { send(["round"], to: shim) }
        }
        return events
    }

    func send(_ words: [String], to shim: Int) {
        browser?.post(
            "Runtime.evaluate", ["expression": "twinshadeObey(\(words.json.compactText))", "contextId": shim])
    }

    func end() { browser = nil }

    private func translate(_ event: JSON) throws -> [HostEvent] {
        let details: JSON = event["params"] ?? [:]
        let (shim, request) = (details.int("executionContextId"), details.name("requestId"))
        switch event.name("method") {
        case "Runtime.bindingCalled": return try message(details.name("payload"), from: shim)
        case "Runtime.executionContextDestroyed": return shims.remove(shim).map { [.closed(shim: $0)] } ?? []
        case "Runtime.executionContextsCleared": return exchange(&shims, with: []).map { .closed(shim: $0) }
        case "Inspector.detached": return [.ended(status: 0)]
        case "Network.requestWillBeSent": requests[request] = (Machine.now, details["request"]?.name("url") ?? "")
        case "Network.responseReceived":
            guard let response = details["response"], response.int("status") >= 400,
                !response.name("url").hasSuffix("favicon.ico")
            else { break }
            let message: String = "the server answers \(response.int("status")) for \(response.name("url").prefix(200))"
            if details.name("type") == "Document", shims.isEmpty, details.name("frameId") == mainFrame {
                throw Diagnostic(.cannotAttach, message)
            }
            warn(message)
        case "Page.javascriptDialogOpening" where !hasWindow:
            warn("the page asks, and gets OK: " + details.name("message").prefix(200))
            browser?.post("Page.handleJavaScriptDialog", ["accept": true, "promptText": details.name("defaultPrompt")])
        case "Network.loadingFinished": requests[request] = nil
        case "Network.loadingFailed":
            guard let (_, address) = requests.removeValue(forKey: request), !details.flag("canceled") else { break }
            let advice: String =
                isFile && address.hasPrefix("http")
                ? "; a page from a file has no network, so serve it from localhost" : ""
            warn("the page cannot load \(address.prefix(200)): \(details.name("errorText"))\(advice)")
        case "Log.entryAdded" where isFile && details["entry"]?.name("text").contains(Self.fileFetchRefusal) == true:
            warn("this Chromium lets no page fetch a file; update it, or serve the page from localhost")
        case "Runtime.exceptionThrown":
            let thrown: JSON? = details["exceptionDetails"]
            let text: String = thrown?["exception"]?["description"]?.string ?? thrown?.name("text") ?? ""
            warn("the page fails: " + text.lines.prefix(2).map(\.trimmed).joined(separator: " "))
        default: break
        }
        return []
    }

    /// A line of JSON, and then its payload in base64.
    private func message(_ text: String, from shim: Int) throws -> [HostEvent] {
        guard let end = text.utf8.firstIndex(of: 10) else { return [] }
        let json = try JSON(parsing: String(Substring(text.utf8[..<end])), at: SourcePlace("the page"))
        shims.insert(shim)
        switch json.kind {
        case "key": return [.key]
        case "ready": waiting.insert(shim)
        case "failure": throw Diagnostic(.cannotAttach, "Twinshade's script fails in this page: " + json.name("what"))
        default:
            return [
                .message(json, payload: bytes(ofBase64: String(Substring(text.utf8[end...].dropFirst()))), shim: shim)
            ]
        }
        return []
    }

    private func warn(_ message: String) { report(Diagnostic(.pageError, message, severity: .warning)) }
}

import Diagnostics
import Dispatch
import Glibc
import JSON
import Platform
import Synchronization

/// Joins every window of this user to every language server. A server listens on a socket in a folder that only the
/// user can enter, and a window looks there twice a second.
package final class EditorLink: Sendable {
    package enum Message: Sendable {
        /// From a server. Nil stands for the file as it is saved.
        case text(String?, path: String)
        /// From a server whose editor can be asked to show a line.
        case canShow
        /// From a window: a pixel from the top left, with the scene's files and all that makes its frame.
        case click(pixel: SIMD2<Int>, scene: String, paths: [String], settings: JSON)
        /// From a window.
        case show(SourcePlace)
    }

    package enum Event: Sendable {
        case joined, left
        case message(Message)
    }

    private struct Peer {
        let stream: MessageStream
        /// Nobody waits for a peer that has stopped reading.
        let writer = DispatchQueue(label: "link")
        var isNew = true
    }

    private let peers = Mutex<[String: Peer]>([:])
    private let ownSocket: String?
    private let isClosed = Atomic(false)
    private let wake: @Sendable () -> Void

    /// Nil if the folder is not this user's alone.
    private static var folder: String? {
        let path = Path.join(Machine.variable("XDG_RUNTIME_DIR") ?? "/tmp", "twinshade-\(getuid())")
        mkdir(path.systemText, 0o700)
        var status = stat()
        let isOwn =
            lstat(path.systemText, &status) == 0 && status.st_uid == getuid()
            && status.st_mode & (S_IFMT | 0o077) == S_IFDIR
        return isOwn ? path : nil
    }

    /// For a language server. Nil if it cannot listen.
    package init?(listeningWith wake: @escaping @Sendable () -> Void) {
        guard let path = Self.folder.map({ Path.join($0, "editor-\(UInt32.random(in: 0 ... .max))") }),
            let listener = Self.socket(at: path + ".new", { bind($0, $1, $2) == 0 ? listen($0, 16) : -1 })
        else { return nil }
        // A socket that refuses is taken for a dead server's, so it gets its name only once it listens.
        rename((path + ".new").systemText, path.systemText)
        self.wake = wake
        ownSocket = path
        Machine.startThread { [self] in
            for number in 0... {
                let descriptor = accept(listener, nil, nil)
                if descriptor >= 0 { add(descriptor, as: "window-\(number)") } else { Machine.sleep(0.5) }
            }
        }
    }

    /// For a window.
    package init(searchingWith wake: @escaping @Sendable () -> Void) {
        self.wake = wake
        ownSocket = nil
        Machine.startThread { [self] in
            while !isClosed.load(ordering: .relaxed), let folder = Self.folder {
                for name in Files.names(in: folder) where !name.hasSuffix(".new") && peers.withLock({ $0[name] == nil })
                {
                    let path = Path.join(folder, name)
                    if let descriptor = Self.socket(at: path, connect) {
                        add(descriptor, as: name)
                    } else if errno == ECONNREFUSED {
                        Files.remove(path)
                    }
                }
                Machine.sleep(0.5)
            }
        }
    }

    package func close() {
        isClosed.store(true, ordering: .relaxed)
        ownSocket.map(Files.remove)
    }

    package var hasPeers: Bool { peers.withLock { !$0.isEmpty } }

    package func take() -> [(peer: String, event: Event)] {
        peers.withLock { peers in
            peers.keys.sorted().flatMap { name in
                var events: [Event] = exchange(&peers[name]!.isNew, with: false) ? [.joined] : []
                for arrival in peers[name]!.stream.take() {
                    if case .message(let json) = arrival, let message = Message(json) {
                        events.append(.message(message))
                    }
                    guard case .end = arrival else { continue }
                    peers[name] = nil
                    events.append(.left)
                }
                return events.map { (name, $0) }
            }
        }
    }

    /// To one peer, or to all.
    package func send(_ message: Message, to name: String? = nil) {
        for peer in peers.withLock({ $0.filter { name == nil || $0.key == name }.values }) {
            peer.writer.async { [stream = peer.stream] in stream.send(message.json) }
        }
    }

    private func add(_ descriptor: Int32, as name: String) {
        var patience = timeval(tv_sec: 2, tv_usec: 0)
        setsockopt(descriptor, SOL_SOCKET, SO_SNDTIMEO, &patience, socklen_t(MemoryLayout<timeval>.size))
        _ = fcntl(descriptor, F_SETFD, FD_CLOEXEC)
        let wake: @Sendable () -> Void = { [self] in if !isClosed.load(ordering: .relaxed) { self.wake() } }
        peers.withLock { $0[name] = Peer(stream: MessageStream(input: descriptor, output: descriptor, wake: wake)) }
        wake()
    }

    private static func socket(at path: String, _ use: (Int32, UnsafePointer<sockaddr>, socklen_t) -> Int32) -> Int32? {
        var address = sockaddr_un()
        address.sun_family = sa_family_t(AF_UNIX)
        guard case let text = path.systemText, text.count <= MemoryLayout.size(ofValue: address.sun_path) else {
            return nil
        }
        withUnsafeMutableBytes(of: &address.sun_path) { room in text.withUnsafeBytes { room.copyMemory(from: $0) } }
        let descriptor = Glibc.socket(AF_UNIX, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0)
        let status = withUnsafeBytes(of: address) {
            use(descriptor, $0.baseAddress!.assumingMemoryBound(to: sockaddr.self), socklen_t($0.count))
        }
        if status != 0 { Glibc.close(descriptor) }
        return status == 0 ? descriptor : nil
    }
}

extension EditorLink.Message {
    fileprivate var json: JSON {
        switch self {
        case .text(let text, let path): ["kind": "text", "path": path, "text": text]
        case .canShow: ["kind": "can-show"]
        case .click(let pixel, let scene, let paths, let settings):
            ["kind": "click", "x": pixel.x, "y": pixel.y, "path": scene, "paths": paths, "settings": settings]
        case .show(let place): ["kind": "show", "path": place.file, "y": place.line]
        }
    }

    fileprivate init?(_ json: JSON) {
        let path = json["path"]?.string ?? ""
        let (x, y) = ((try? json["x"]?.asInt()) ?? 0, (try? json["y"]?.asInt()) ?? 0)
        switch json["kind"]?.string {
        case "text": self = .text(json["text"]?.string, path: path)
        case "can-show": self = .canShow
        case "click":
            self = .click(
                pixel: [x, y], scene: path, paths: json["paths"]?.array?.compactMap(\.string) ?? [],
                settings: json["settings"] ?? [:])
        case "show": self = .show(SourcePlace(path, line: y))
        default: return nil
        }
    }
}

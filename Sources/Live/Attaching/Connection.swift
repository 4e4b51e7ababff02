import Diagnostics
import Glibc
import JSON

/// The socket to one process. It never blocks, since the process may be sending while it is sent to.
final class Connection {
    /// Of a message's text and of its payload.
    private static let headBytes: Int = 8

    let process: pid_t
    private(set) var isClosed: Bool = false
    private let descriptor: Int32
    private var unsent: ArraySlice<UInt8> = []
    /// The head, the text and the payload of the message that is coming, as far as their lengths are known.
    private var parts: [[UInt8]] = [Array(repeating: 0, count: headBytes)]
    private var (part, filled): (Int, Int) = (0, 0)

    init(_ descriptor: Int32) {
        self.descriptor = descriptor
        _ = fcntl(descriptor, F_SETFD, FD_CLOEXEC)
        // A struct ucred, which Swift's Glibc hides.
        var credentials: (process: pid_t, user: uid_t, group: gid_t) = (0, 0, 0)
        var length = socklen_t(MemoryLayout.size(ofValue: credentials))
        getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &credentials, &length)
        process = credentials.process
        // A process that cannot be seen from here has the number 0, which to `kill` means our own group.
        isClosed = process <= 0
    }

    deinit { close(descriptor) }

    var wait: pollfd { pollfd(fd: descriptor, events: Int16(POLLIN | (unsent.isEmpty ? 0 : POLLOUT)), revents: 0) }

    func send(_ words: [String]) {
        let text: [UInt8] = words.flatMap { $0.systemText.map(UInt8.init(bitPattern:)) }
        unsent += [UInt32(words.count), UInt32(text.count)].withUnsafeBytes(Array.init) + text
        flush()
    }

    func flush() {
        guard !unsent.isEmpty else { return }
        let count: Int = unsent.withUnsafeBytes {
            Glibc.send(descriptor, $0.baseAddress, $0.count, Int32(MSG_NOSIGNAL | MSG_DONTWAIT))
        }
        unsent = count == unsent.count ? [] : unsent.dropFirst(max(0, count))
    }

    /// It stops after a frame, so that a program cannot run ahead of the encoders.
    func receive() throws -> [(JSON, [UInt8])] {
        let mostAtOnce: Int = 1000
        var messages: [(JSON, [UInt8])] = []
        while messages.last?.0["kind"]?.string != "frame", messages.count < mostAtOnce, fillPart() {
            (part, filled) = (part + 1, 0)
            if part == 1 {
                parts += parts[0].withUnsafeBytes { Array($0.bindMemory(to: UInt32.self)) }.map { length in
                    [UInt8](unsafeUninitializedCapacity: Int(length)) { $1 = Int(length) }
                }
            }
            guard part == parts.count else { continue }
            messages.append(
                (try JSON(parsing: String(decoding: parts[1], as: UTF8.self), at: SourcePlace("the program")), parts[2])
            )
            (parts, part) = ([parts[0]], 0)
        }
        return messages
    }

    /// Returns whether it is full.
    private func fillPart() -> Bool {
        while filled < parts[part].count {
            let count: Int = parts[part].withUnsafeMutableBytes { [filled] in
                recv(descriptor, $0.baseAddress! + filled, $0.count - filled, Int32(MSG_DONTWAIT))
            }
            if count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR) { isClosed = true }
            guard count > 0 else { return false }
            filled += count
        }
        return true
    }
}

// JSON messages between programs, framed as language servers and debug adapters frame them. This target knows no scene.
import Diagnostics
import Dispatch
import Glibc
import JSON
import Platform
import Synchronization

/// A thread reads messages, and one other takes them.
package final class MessageStream: Sendable {
    package enum Arrival: Sendable {
        case message(JSON)
        case malformed(Diagnostic)
        case end
    }

    private let input: Int32
    private let output: Int32
    private let inbox = Mutex<[Arrival]>([])
    /// The reader waits while this many are untaken, so a flood takes no memory.
    private let room = DispatchSemaphore(value: 0)
    private static let capacity = 32

    /// `wake` is called on the reading thread.
    package init(input: Int32, output: Int32, wake: @escaping @Sendable () -> Void) {
        self.input = input
        self.output = output
        for _ in 0..<Self.capacity { room.signal() }
        Machine.startThread { [self] in
            var reader = FrameReader(descriptor: input)
            var isOpen = true
            while isOpen {
                let arrival = reader.next()
                if case .end = arrival { isOpen = false }
                room.wait()
                inbox.withLock { $0.append(arrival) }
                wake()
            }
        }
    }

    deinit { if input == output { close(input) } }

    package func take() -> [Arrival] {
        let arrivals = inbox.withLock { exchange(&$0, with: []) }
        for _ in arrivals { room.signal() }
        return arrivals
    }

    /// If a socket cannot be written to, it is shut, and its end arrives.
    package func send(_ message: JSON) {
        let body = message.compactText
        var bytes = Array("Content-Length: \(body.utf8.count)\r\n\r\n\(body)".utf8)[...]
        while !bytes.isEmpty {
            let count = bytes.withUnsafeBytes { write(output, $0.baseAddress, $0.count) }
            if count < 0, errno == EINTR { continue }
            if count < 0, errno == EAGAIN, input != output {
                waitFor(POLLOUT, on: output)
                continue
            }
            guard count > 0 else { return _ = shutdown(output, Int32(SHUT_RDWR)) }
            bytes = bytes.dropFirst(count)
        }
    }
}

private func waitFor(_ event: Int32, on descriptor: Int32) {
    var wanted = pollfd(fd: descriptor, events: Int16(event), revents: 0)
    poll(&wanted, 1, -1)
}

/// Whatever is not a header with a length is passed over, so it finds its way back after a broken frame.
private struct FrameReader {
    let descriptor: Int32
    var buffer: ArraySlice<UInt8> = []

    mutating func next() -> MessageStream.Arrival {
        var length: Int?
        while true {
            guard let line = line() else { return .end }
            if let name = line.firstRange(of: "content-length:") { length = Int(line[name.upperBound...].trimmed) }
            if line.trimmed.isEmpty, length != nil { break }
        }
        guard let length, (0...Limits.messageBytes).contains(length) else {
            return .malformed(Diagnostic(.tooLarge, "a message may have at most \(Limits.messageBytes) bytes"))
        }
        while buffer.count < length { guard fill() else { return .end } }
        defer { buffer = buffer.dropFirst(length) }
        do {
            return .message(
                try JSON(parsing: String(decoding: buffer.prefix(length), as: UTF8.self), at: SourcePlace("message")))
        } catch {
            return .malformed(Diagnostic(error))
        }
    }

    /// In lower case. Of a long one, only its end.
    private mutating func line() -> String? {
        while true {
            if let end = buffer.firstIndex(of: 10) {
                defer { buffer = buffer[(end + 1)...] }
                return String(decoding: buffer[..<end].suffix(256), as: UTF8.self).lowercased()
            }
            buffer = buffer.suffix(256)
            guard fill() else { return nil }
        }
    }

    private mutating func fill() -> Bool {
        var count = 0
        let more = [UInt8](unsafeUninitializedCapacity: 1 << 16) { bytes, filled in
            repeat {
                count = read(descriptor, bytes.baseAddress, 1 << 16)
                if count < 0, errno == EAGAIN { waitFor(POLLIN, on: descriptor) }
            } while count < 0 && (errno == EINTR || errno == EAGAIN)
            filled = max(0, count)
        }
        if buffer.startIndex > 0 { buffer = Array(buffer)[...] }
        buffer += more
        return count > 0
    }
}

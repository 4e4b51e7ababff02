import Diagnostics
import Glibc
import Platform

/// liblo's own server binds every address, so the socket is ours and liblo reads the messages.
extension ControlInbox {
    /// At whether the inbox has been closed.
    private static let secondsBetweenLooks: Double = 0.2
    private static let suspiciousSeconds: Double = 60

    /// `address` is `PORT`, for loopback, or `HOST:PORT` with a numeric host. Returns where it listens.
    package func listenForOSC(at address: String) throws -> String {
        let colon = address.lastIndex(of: ":")
        let port = colon.map { String(address[$0...].dropFirst()) } ?? address
        let named = colon.map { String(address[..<$0].filter { !"[]".contains($0) }) } ?? "localhost"
        guard let number = UInt16(port), number > 0 else {
            throw Diagnostic(.badValue, "--osc takes PORT or HOST:PORT, such as 9000; not '\(address)'")
        }
        let host = named == "localhost" ? "127.0.0.1" : named
        receive(on: try Self.socket(host: host, port: port))
        if named == "localhost", let other = try? Self.socket(host: "::1", port: port) { receive(on: other) }
        return "UDP port \(port) of \(host)"
    }

    private static func socket(host: String, port: String) throws -> Int32 {
        var hints = addrinfo()
        hints.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV
        hints.ai_socktype = Int32(SOCK_DGRAM.rawValue)
        var found: UnsafeMutablePointer<addrinfo>?
        guard getaddrinfo(host, port, &hints, &found) == 0, let address = found?.pointee else {
            throw Diagnostic(.badValue, "'\(host)' is not an address such as 0.0.0.0 or 192.168.1.5")
        }
        defer { freeaddrinfo(found) }
        let descriptor = Glibc.socket(address.ai_family, address.ai_socktype | Int32(SOCK_CLOEXEC.rawValue), 0)
        guard bind(descriptor, address.ai_addr, address.ai_addrlen) == 0 else {
            defer { Glibc.close(descriptor) }
            throw Diagnostic(.noDevice, "cannot listen on port \(port) of \(host): \(Files.reason)")
        }
        return descriptor
    }

    private func receive(on descriptor: Int32) {
        Machine.startThread { [self] in
            Machine.lowerPriority()
            var packet = [UInt8](repeating: 0, count: 1 << 16)
            var event = pollfd(fd: descriptor, events: Int16(POLLIN), revents: 0)
            while !isClosed {
                let wait: Double = min(releaseBundles() ?? .infinity, Self.secondsBetweenLooks)
                guard poll(&event, 1, Int32((1000 * wait).rounded(.up))) > 0,
                    case let count = recv(descriptor, &packet, packet.count, 0), count >= 0
                else { continue }
                if !addOSC(packet[..<count]) { warn(.badValue, "an OSC packet was malformed, and is ignored") }
            }
            Glibc.close(descriptor)
        }
    }

    /// Returns whether it was well formed. `now` is in seconds since 1900, and nil for the system's clock.
    package func addOSC(_ bytes: ArraySlice<UInt8>, now: Double? = nil) -> Bool {
        let packet = OSCPacket(bytes)
        let now: Double = now ?? OSCPacket.now
        let bundles: [(key: Double, value: [ControlMessage])] = packet.messages.sorted { $0.key < $1.key }
        releaseBundles(now: now)
        add(together: bundles.filter { $0.key <= now }.flatMap(\.value))
        for (due, messages) in bundles where due > now { schedule(messages, at: due, now: now) }
        return packet.isWellFormed
    }

    private func schedule(_ messages: [ControlMessage], at due: Double, now: Double) {
        if due > now + Self.suspiciousSeconds {
            warn(.badValue, "an OSC bundle waits for a time over a minute ahead; is the sender's clock right?")
        }
        let isFull: Bool = scheduled.withLock { scheduled in
            scheduled.insert((due, messages), at: scheduled.lastIndex { $0.due <= due }.map { $0 + 1 } ?? 0)
            guard scheduled.reduce(0, { $0 + $1.messages.count }) > Limits.scheduledMessages else { return false }
            // What is due soonest is kept, so that a sender with a wrong clock cannot crowd the others out.
            var kept = 0
            scheduled.removeAll { bundle in
                kept += bundle.messages.count
                return kept > Limits.scheduledMessages
            }
            return true
        }
        if isFull { warn(.badValue, "over \(Limits.scheduledMessages) OSC messages wait, so the latest are dropped") }
    }

    /// Passes on the bundles whose time has come. Returns the seconds until the next, if one is waiting.
    @discardableResult
    package func releaseBundles(now: Double? = nil) -> Double? {
        let now: Double = now ?? OSCPacket.now
        return scheduled.withLock { scheduled in
            let due = scheduled.prefix { $0.due <= now }
            add(together: due.flatMap(\.messages))
            scheduled.removeFirst(due.count)
            return scheduled.first.map { $0.due - now }
        }
    }
}

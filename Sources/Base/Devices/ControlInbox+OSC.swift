import CDevices
import Diagnostics
import Glibc
import Platform

/// liblo's own server binds every address, so the socket is ours and liblo reads the messages.
extension ControlInbox {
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
            throw Diagnostic(
                .noDevice, "cannot listen on port \(port) of \(host): \(String(cString: strerror(errno)).lowercased())")
        }
        return descriptor
    }

    private func receive(on descriptor: Int32) {
        Machine.startThread { [self] in
            Machine.lowerPriority()
            var packet = [UInt8](repeating: 0, count: 1 << 16)
            var event = pollfd(fd: descriptor, events: Int16(POLLIN), revents: 0)
            while !isClosed {
                guard poll(&event, 1, 200) > 0, case let count = recv(descriptor, &packet, packet.count, 0), count >= 0
                else { continue }
                if !addOSC(packet[..<count]) { warn(.badValue, "an OSC packet was malformed, and is ignored") }
            }
            Glibc.close(descriptor)
        }
    }

    /// A bundle's messages take effect at once, whatever its time tag. Returns whether it was well formed.
    package func addOSC(_ packet: ArraySlice<UInt8>, depth: Int = 0) -> Bool {
        guard packet.starts(with: "#bundle\0".utf8) else { return addMessage(Array(packet)) }
        var rest = packet.dropFirst(16)
        while depth < 8, rest.count >= 4 {
            let size = rest.prefix(4).reduce(0) { $0 << 8 | Int($1) }
            guard size <= rest.count - 4, addOSC(rest.dropFirst(4).prefix(size), depth: depth + 1) else { return false }
            rest = rest.dropFirst(4 + size)
        }
        return rest.isEmpty
    }

    private func addMessage(_ bytes: [UInt8]) -> Bool {
        var padded = bytes + [0, 0, 0, 0, 0, 0, 0, 0]
        guard bytes.first == UInt8(ascii: "/"), let message = lo_message_deserialise(&padded, bytes.count, nil) else {
            return false
        }
        defer { lo_message_free(message) }
        let types = String(cString: lo_message_get_types(message))
        let arguments = lo_message_get_argv(message)
        let values = types.enumerated().compactMap { index, type -> String? in
            let value = UnsafeRawPointer(arguments?[index])
            return switch type {
            case "f": value?.loadUnaligned(as: Float.self).description
            case "d": value?.loadUnaligned(as: Double.self).description
            case "i": value?.loadUnaligned(as: Int32.self).description
            case "h": value?.loadUnaligned(as: Int64.self).description
            case "s", "S": value.map { String(cString: $0.assumingMemoryBound(to: CChar.self)) }
            case "T", "I": "1"
            case "F": "0"
            default: nil
            }
        }
        add(
            .command(
                address: String(decoding: bytes.dropFirst().prefix { $0 != 0 }.prefix(200), as: UTF8.self),
                values: values))
        return values.count == types.count
    }
}

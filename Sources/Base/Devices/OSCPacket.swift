import CDevices

/// The messages of one datagram of OSC 1.0 or 1.1, by when they are due.
struct OSCPacket {
    private static let deepestBundle = 8
    private static let longestAddress = 200

    /// By time tag, in seconds since 1900. A message outside a bundle has 0, which has always passed.
    private(set) var messages: [Double: [ControlMessage]] = [:]
    /// If not, it still has the messages that could be read.
    private(set) var isWellFormed = true

    init(_ bytes: ArraySlice<UInt8>) { read(bytes, due: 0, depth: 0) }

    /// The system's clock, as time tags count.
    static var now: Double {
        var tag = lo_timetag()
        lo_timetag_now(&tag)
        return seconds(of: tag)
    }

    private static func seconds(of tag: lo_timetag) -> Double { Double(tag.sec) + Double(tag.frac) / 0x1p32 }

    private static func word(_ bytes: ArraySlice<UInt8>) -> UInt32 {
        bytes.prefix(4).reduce(0) { $0 << 8 | UInt32($1) }
    }

    private mutating func read(_ bytes: ArraySlice<UInt8>, due: Double, depth: Int) {
        guard bytes.starts(with: "#bundle\0".utf8), bytes.count >= 16, depth < Self.deepestBundle else {
            guard let read = Self.read(message: bytes) else { return isWellFormed = false }
            return messages[due, default: []] += read
        }
        let tag = lo_timetag(sec: Self.word(bytes.dropFirst(8)), frac: Self.word(bytes.dropFirst(12)))
        var rest: ArraySlice<UInt8> = bytes.dropFirst(16)
        while !rest.isEmpty {
            let size = Int(Self.word(rest))
            guard size <= rest.count - 4 else { return isWellFormed = false }
            // A bundle is never due before the one that holds it.
            read(rest.dropFirst(4).prefix(size), due: max(due, Self.seconds(of: tag)), depth: depth + 1)
            rest = rest.dropFirst(4 + size)
        }
    }

    /// With from one to four zeros after it.
    private static func padded(_ text: some Collection<UInt8>) -> [UInt8] {
        Array(text) + repeatElement(0, count: 4 - text.count % 4)
    }

    /// Nil if it is malformed, or has a type that the specification does not list.
    private static func read(message bytes: ArraySlice<UInt8>) -> [ControlMessage]? {
        let address: ArraySlice<UInt8> = bytes.prefix { $0 != 0 }
        guard address.first == UInt8(ascii: "/"), bytes.count >= padded(address).count else { return nil }
        let rest: ArraySlice<UInt8> = bytes.dropFirst(padded(address).count)
        // Old senders leave the type tags out, which is plain only if there are no arguments.
        let written: [UInt8] = rest.isEmpty ? Array(",".utf8) : Array(rest.prefix { $0 != 0 })
        // liblo knows neither arrays nor colours. An array is its elements, and a colour has the four bytes of an `m`.
        let tags: [UInt8] = written.filter { !"[]".utf8.contains($0) }
        var plain: [UInt8] = padded(address) + padded(tags.replacing("r".utf8, with: "m".utf8))
        plain += rest.dropFirst(padded(written).count)
        let length: Int = plain.count
        // liblo may read a blob's size from beyond the end.
        plain += repeatElement(0, count: 8)
        guard let message = lo_message_deserialise(&plain, length, nil) else { return nil }
        defer { lo_message_free(message) }
        let arguments = lo_message_get_argv(message)
        var values: [String] = []
        var midi: [ControlMessage] = []
        for (index, tag) in tags.dropFirst().enumerated() {
            let argument = UnsafeRawPointer(arguments?[index])
            if tag == UInt8(ascii: "m"), let argument {
                // The first byte names a port.
                let data = Array(UnsafeRawBufferPointer(start: argument + 1, count: 3))
                if let message = ControlMessage(midi: data) { midi.append(message) }
            } else if let value = text(of: argument, tagged: Unicode.Scalar(tag)) {
                values.append(value)
            }
        }
        guard !values.isEmpty || !tags.contains(UInt8(ascii: "m")) else { return midi }
        let name = String(decoding: address.dropFirst().prefix(longestAddress), as: UTF8.self)
        return midi + [.command(address: name, values: values)]
    }

    /// As it would be typed. Nil and blobs have no value that a parameter could take.
    private static func text(of argument: UnsafeRawPointer?, tagged tag: Unicode.Scalar) -> String? {
        switch tag {
        case "f": argument?.loadUnaligned(as: Float.self).description
        case "d": argument?.loadUnaligned(as: Double.self).description
        case "i": argument?.loadUnaligned(as: Int32.self).description
        case "h": argument?.loadUnaligned(as: Int64.self).description
        case "t": argument.map { seconds(of: $0.loadUnaligned(as: lo_timetag.self)).description }
        case "c": argument.map { String(Unicode.Scalar($0.load(as: UInt8.self))) }
        case "s", "S": argument.map { String(cString: $0.assumingMemoryBound(to: CChar.self)) }
        case "r":
            argument.map {
                "#" + String(UInt64($0.loadUnaligned(as: UInt32.self).bigEndian) | 1 << 32, radix: 16).dropFirst()
            }
        case "T", "I": "1"
        case "F": "0"
        default: nil
        }
    }
}

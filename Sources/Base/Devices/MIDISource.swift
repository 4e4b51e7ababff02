/// A knob, a key or a wheel of MIDI 1.0. Channels count from 1.
package struct MIDISource: Hashable, Sendable, CustomStringConvertible {
    package enum Kind: String, CaseIterable, Sendable {
        case cc, note
        /// How hard one key is held down.
        case aftertouch
        /// These belong to a whole channel, and have no number.
        case bend, pressure, program

        package var hasNumber: Bool { self == .cc || self == .note || self == .aftertouch }
    }

    /// Controllers 32 to 63 carry the low 7 bits of controllers 0 to 31.
    private static let pairs = 32

    package let kind: Kind
    package let channel: Int
    package let number: Int

    package init(_ kind: Kind, channel: Int, number: Int = 0) {
        self.kind = kind
        self.channel = channel
        self.number = number
    }

    /// The controller whose low bits this one may carry.
    package var coarse: MIDISource? {
        guard kind == .cc, (Self.pairs..<2 * Self.pairs).contains(number) else { return nil }
        return MIDISource(.cc, channel: channel, number: number - Self.pairs)
    }

    /// All Sound Off, Reset All Controllers and All Notes Off, which instruments send unasked.
    package func isReset(_ value: Int) -> Bool { kind == .cc && value == 0 && [120, 121, 123].contains(number) }

    package var description: String {
        let name: String =
            switch kind {
            case .cc: "CC \(number)"
            case .note: "note \(number)"
            case .aftertouch: "aftertouch of note \(number)"
            case .bend: "pitch bend"
            case .pressure: "pressure"
            case .program: "program change"
            }
        return "\(name) on channel \(channel)"
    }
}

extension ControlMessage {
    /// Nil for anything but a channel voice message.
    init?(midi bytes: [UInt8]) {
        guard let status = bytes.first, bytes.dropFirst().allSatisfy({ $0 < 128 }) else { return nil }
        let channel: Int = Int(status & 15) + 1
        let data: [Int] = bytes.dropFirst().map(Int.init)
        switch (status >> 4, data.count) {
        case (0x8, 2): self = .midi(MIDISource(.note, channel: channel, number: data[0]), value: 0)
        case (0x9, 2): self = .midi(MIDISource(.note, channel: channel, number: data[0]), value: data[1])
        case (0xA, 2): self = .midi(MIDISource(.aftertouch, channel: channel, number: data[0]), value: data[1])
        case (0xB, 2): self = .midi(MIDISource(.cc, channel: channel, number: data[0]), value: data[1])
        // OSC pads every MIDI message to three bytes.
        case (0xC, 1...2): self = .midi(MIDISource(.program, channel: channel), value: data[0])
        case (0xD, 1...2): self = .midi(MIDISource(.pressure, channel: channel), value: data[0])
        case (0xE, 2): self = .midi(MIDISource(.bend, channel: channel), value: data[1] << 7 | data[0])
        default: return nil
        }
    }
}

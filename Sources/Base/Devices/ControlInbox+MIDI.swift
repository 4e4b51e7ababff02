import CDevices
import Diagnostics
import Platform

extension ControlInbox {
    /// On every port of ALSA and of JACK, as they come and go.
    package func listenForMIDI() {
        Machine.startThread { [self] in
            // RtMidi prints a complaint for each attempt on a system that is not there.
            let systems = (Files.exists("/dev/snd/seq") ? [RTMIDI_API_LINUX_ALSA] : []) + [RTMIDI_API_UNIX_JACK]
            let scanners = systems.compactMap { system in MIDIPort(system).map { (system, $0) } }.filter {
                $0.0 == RTMIDI_API_LINUX_ALSA || $0.1.isAlive
            }
            var open: [String: MIDIPort] = [:]
            var isFirst = true
            while !isClosed {
                let found = scanners.flatMap { system, scanner in
                    scanner.names.enumerated().map { (system: system, index: $0, name: $1) }
                }
                for name in open.keys where !found.contains(where: { $0.name == name }) {
                    open[name] = nil
                    warn(.noDevice, "the MIDI port \(name) has gone")
                }
                for (system, index, name) in found where open[name] == nil {
                    open[name] = MIDIPort(system)
                    open[name]?.open(index, into: self)
                    add(.report(Diagnostic(.listening, "listening to the MIDI port \(name)", severity: .note)))
                }
                if exchange(&isFirst, with: false), found.isEmpty {
                    warn(.noDevice, "there is no MIDI device; the scene runs on")
                }
                Machine.sleep(0.5)
            }
        }
    }

    /// Anything but a control change or a note is passed over.
    package func addMIDI(_ bytes: [UInt8]) {
        guard bytes.count == 3, bytes[1] < 128, bytes[2] < 128,
            let kind = [0x8: MIDISource.Kind.note, 0x9: .note, 0xB: .cc][bytes[0] >> 4]
        else { return }
        add(
            .midi(
                MIDISource(kind, channel: Int(bytes[0] & 15) + 1, number: Int(bytes[1])),
                value: bytes[0] >> 4 == 0x8 ? 0 : Int(bytes[2])))
    }
}

private final class MIDIPort {
    private let device: RtMidiInPtr
    private var inbox: ControlInbox?

    init?(_ system: RtMidiApi) {
        guard let device = rtmidi_in_create(system, "Twinshade", 100), device.pointee.ok else { return nil }
        self.device = device
    }

    deinit { rtmidi_in_free(device) }

    /// A client of JACK is made even where no server runs, and then tries to connect at every call.
    var isAlive: Bool { Files.names(in: "/dev/shm").contains { $0.hasPrefix("jack") } || !names.isEmpty }

    var names: [String] {
        (0..<min(rtmidi_get_port_count(device), 256)).map { index in
            var name = [CChar](repeating: 0, count: 256)
            var length: Int32 = 255
            rtmidi_get_port_name(device, index, &name, &length)
            return String(systemText: name)
        }
    }

    func open(_ index: Int, into inbox: ControlInbox) {
        self.inbox = inbox
        let receive: RtMidiCCallback = { _, bytes, count, inbox in
            Unmanaged<ControlInbox>.fromOpaque(inbox!).takeUnretainedValue().addMIDI(
                Array(UnsafeBufferPointer(start: bytes, count: count)))
        }
        rtmidi_in_set_callback(device, receive, Unmanaged.passUnretained(inbox).toOpaque())
        rtmidi_open_port(device, UInt32(index), "in")
    }
}

import CDevices
import Diagnostics
import Platform
import Synchronization

extension ControlInbox {
    /// On every port of ALSA and of JACK, as they come and go.
    package func listenForMIDI() {
        Machine.startThread { [self] in
            // RtMidi prints a complaint for each attempt on a system that is not there.
            let alsa = Files.exists("/dev/snd/seq") ? MIDIPort(RTMIDI_API_LINUX_ALSA) : nil
            var jack: (server: JACKServer, scanner: MIDIPort?)?
            var open: [String: MIDIPort] = [:]
            var isFirst = true
            while !isClosed {
                if jack?.server.hasStopped == true {
                    jack = nil
                } else if jack == nil {
                    jack = JACKServer().map { ($0, MIDIPort(RTMIDI_API_UNIX_JACK)) }
                }
                let found = [alsa, jack?.scanner].compactMap(\.self).flatMap { scanner in
                    scanner.names.enumerated().map { (system: scanner.system, index: $0, name: $1) }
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

    /// Anything but a channel voice message is passed over.
    package func addMIDI(_ bytes: [UInt8]) { ControlMessage(midi: bytes).map(add) }
}

/// Whether a JACK server runs, which RtMidi does not tell.
private final class JACKServer {
    private var client: OpaquePointer?
    private let stopped = Atomic(false)

    init?() {
        jack_set_error_function { _ in }
        jack_set_info_function { _ in }
        client = ts_jack_connect("Twinshade watch")
        guard client != nil else { return nil }
        let onShutdown: JackShutdownCallback = { server in
            Unmanaged<JACKServer>.fromOpaque(server!).takeUnretainedValue().stopped.store(true, ordering: .relaxed)
        }
        jack_on_shutdown(client, onShutdown, Unmanaged.passUnretained(self).toOpaque())
    }

    deinit { if let client { jack_client_close(client) } }

    var hasStopped: Bool { stopped.load(ordering: .relaxed) }
}

private final class MIDIPort {
    let system: RtMidiApi
    private let device: RtMidiInPtr
    private var inbox: ControlInbox?

    init?(_ system: RtMidiApi) {
        guard let device = rtmidi_in_create(system, "Twinshade", 100), device.pointee.ok else { return nil }
        self.system = system
        self.device = device
    }

    deinit { rtmidi_in_free(device) }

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

// Controllers, microphones, speakers and cameras. Each works on a thread of its own, so that none can hold up a picture.
// This target knows no scene.
import Diagnostics
import Synchronization

/// What a controller has said.
package enum ControlMessage: Sendable {
    /// From OSC or a line of text. The address has no slash in front, and its values are as they would be typed.
    case command(address: String, values: [String])
    case midi(MIDISource, value: Int)
    /// A device's trouble, or its arrival.
    case report(Diagnostic)
}

/// A knob or a key. Channels count from 1.
package struct MIDISource: Hashable, Sendable, CustomStringConvertible {
    package enum Kind: String, CaseIterable, Sendable { case cc, note }

    package let kind: Kind
    package let channel: Int
    package let number: Int

    package init(_ kind: Kind, channel: Int, number: Int) {
        (self.kind, self.channel, self.number) = (kind, channel, number)
    }

    package var description: String { "\(kind == .cc ? "CC" : "note") \(number) on channel \(channel)" }
}

/// Devices put messages here, and one thread takes them. Of those to one address it keeps the latest, so a flood costs
/// its taker nothing.
package final class ControlInbox: Sendable {
    private static let capacity = 512

    private let waiting = Mutex<(messages: [String: (order: Int, message: ControlMessage)], count: Int)>(([:], 0))
    private let isOpen = Atomic(true)
    private let wake: @Sendable () -> Void

    package init(wake: @escaping @Sendable () -> Void) { self.wake = wake }

    /// Devices then stop.
    package func close() { isOpen.store(false, ordering: .relaxed) }
    package var isClosed: Bool { !isOpen.load(ordering: .relaxed) }

    package func add(_ message: ControlMessage) {
        let key =
            switch message {
            case .command(let address, _): "/" + address
            // A key that goes down and up between two frames has still been struck.
            case .midi(let source, let value): "\(source) \(source.kind == .note && value > 0)"
            case .report(let diagnostic): diagnostic.message
            }
        let isFirst = waiting.withLock { waiting in
            guard waiting.messages.count < Self.capacity || waiting.messages[key] != nil else { return false }
            waiting.count += 1
            waiting.messages[key] = (waiting.count, message)
            return waiting.count == 1
        }
        if isFirst, !isClosed { wake() }
    }

    package func warn(_ code: Diagnostic.Code, _ message: String) {
        add(.report(Diagnostic(code, message, severity: .warning)))
    }

    package func take() -> [ControlMessage] {
        waiting.withLock { exchange(&$0, with: ([:], 0)) }.messages.values.sorted { $0.order < $1.order }.map(\.message)
    }
}

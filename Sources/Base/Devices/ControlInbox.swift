// Controllers, microphones, speakers and cameras. Each works on a thread of its own, so that none can hold up a picture.
// This target knows no scene.
import Diagnostics
import Synchronization

/// What a controller has said.
package enum ControlMessage: Sendable {
    /// From OSC or a line of text. The address has no slash in front, and its values are as they would be typed.
    case command(address: String, values: [String])
    /// The value has 7 bits, or 14 for pitch bend.
    case midi(MIDISource, value: Int)
    /// A device's trouble, or its arrival.
    case report(Diagnostic)

    /// A message replaces an earlier one of the same subject. A key or a button that goes down and up between two frames
    /// has still been struck, so those are two subjects.
    fileprivate var subject: String {
        switch self {
        case .command(let address, let values): "/\(address) \(values.count == 1 && Double(values[0]) == 0)"
        case .midi(let source, let value): "\(source) \(value > 0)"
        case .report(let diagnostic): diagnostic.message
        }
    }
}

/// Devices put messages here, and one thread takes them. Of those to one address it keeps the latest, so a flood costs
/// its taker nothing.
package final class ControlInbox: Sendable {
    private static let capacity = 512

    /// OSC bundles whose time has not come, soonest first.
    let scheduled = Mutex<[(due: Double, messages: [ControlMessage])]>([])
    private let waiting = Mutex<(messages: [String: (order: Int, message: ControlMessage)], count: Int)>(([:], 0))
    private let isOpen = Atomic(true)
    private let wake: @Sendable () -> Void

    package init(wake: @escaping @Sendable () -> Void) { self.wake = wake }

    /// Devices then stop.
    package func close() { isOpen.store(false, ordering: .relaxed) }
    package var isClosed: Bool { !isOpen.load(ordering: .relaxed) }

    package func add(_ message: ControlMessage) { add(together: [message]) }

    /// The taker gets all of them at once.
    func add(together messages: [ControlMessage]) {
        let subjects: [String] = messages.map(\.subject)
        let areFirst: Bool = waiting.withLock { waiting in
            let wasEmpty: Bool = waiting.messages.isEmpty
            for (subject, message) in zip(subjects, messages)
            where waiting.messages.count < Self.capacity || waiting.messages[subject] != nil {
                waiting.count += 1
                waiting.messages[subject] = (waiting.count, message)
            }
            return wasEmpty && !waiting.messages.isEmpty
        }
        if areFirst, !isClosed { wake() }
    }

    package func warn(_ code: Diagnostic.Code, _ message: String) {
        add(.report(Diagnostic(code, message, severity: .warning)))
    }

    package func take() -> [ControlMessage] {
        waiting.withLock { exchange(&$0, with: ([:], 0)) }.messages.values.sorted { $0.order < $1.order }.map(\.message)
    }
}

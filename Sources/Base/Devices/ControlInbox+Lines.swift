import Diagnostics
import Glibc
import Platform

extension ControlInbox {
    private static let longestLine = 1 << 16

    /// Until the end of standard input.
    package func readStandardInput() {
        // A job in the background would be stopped for reading its terminal. Now the read fails instead.
        signal(SIGTTIN, SIG_IGN)
        Machine.startThread { [self] in
            Machine.lowerPriority()
            var line: [UInt8] = []
            var bytes = [UInt8](repeating: 0, count: 4096)
            var event = pollfd(fd: STDIN_FILENO, events: Int16(POLLIN), revents: 0)
            while !isClosed, poll(&event, 1, -1) != 0 {
                let isLent = Subprocess.hasDetached && isatty(STDIN_FILENO) != 0
                let count = isLent ? -1 : read(STDIN_FILENO, &bytes, bytes.count)
                if count == 0 { return addLine(String(decoding: line, as: UTF8.self)) }
                if count < 0 { Machine.sleep(0.3) }
                for byte in bytes.prefix(max(0, count)) {
                    if byte != 10, byte != 13 {
                        if line.count <= Self.longestLine { line.append(byte) }
                    } else if case let whole = exchange(&line, with: []), whole.count <= Self.longestLine {
                        addLine(String(decoding: whole, as: UTF8.self))
                    } else {
                        warn(.tooLarge, "a line of over \(Self.longestLine) bytes is ignored")
                    }
                }
            }
        }
    }

    /// `/gain 0.5`. The slash may be left out, and an equals sign or a comma may follow the name.
    package func addLine(_ text: String) {
        let line = text.asPlainText.trimmed.drop { $0 == "/" }
        let address = line.prefix { !$0.isWhitespace && !"=,".contains($0) }
        guard !address.isEmpty, !address.hasPrefix("#") else { return }
        let value = line.dropFirst(address.count).drop { $0.isWhitespace || "=,".contains($0) }
        add(.command(address: String(address.prefix(200)), values: value.isEmpty ? [] : [String(value)]))
    }
}

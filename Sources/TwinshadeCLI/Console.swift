import Diagnostics
import Glibc
import JSON
import Platform

/// Results go to standard output and everything else to standard error. Neither is buffered.
enum Console {
    static func print(_ text: String, asError: Bool = false) {
        send(text + "\n", to: asError ? STDERR_FILENO : STDOUT_FILENO)
    }

    static func report(_ diagnostic: Diagnostic) { send("\(diagnostic)\n", to: STDERR_FILENO) }

    fileprivate static func send(_ text: String, to descriptor: Int32) {
        var bytes = Array(text.utf8)[...]
        while !bytes.isEmpty {
            let count = bytes.withUnsafeBytes { write(descriptor, $0.baseAddress, $0.count) }
            if count < 0, errno != EINTR { return }
            bytes = bytes.dropFirst(max(count, 0))
        }
    }
}

extension Arguments {
    /// Prints one or the other, as `--json` asks.
    func print(_ text: @autoclosure () -> String, json: @autoclosure () -> JSON) {
        Console.print(has(.json) ? json().text() : text().lines.map { String($0).printable }.joined(separator: "\n"))
    }
}

/// A bar on standard error, drawn only on a terminal.
struct ProgressBar {
    private let unit: String
    private let start = Machine.now
    private let isShown = isatty(STDERR_FILENO) != 0
    private var lastDrawn = 0.0

    init(unit: String) { self.unit = unit }

    mutating func show(_ done: Int, of total: Int) {
        guard isShown, done > 0, Machine.now - lastDrawn > 0.1 else { return }
        lastDrawn = Machine.now
        let rate = Double(done) / (lastDrawn - start)
        let bar =
            String(repeating: "█", count: 30 * done / total) + String(repeating: "░", count: 30 - 30 * done / total)
        Console.send(
            "\r\u{1B}[K\(bar) \(done)/\(total)  \(rate.fixed(1)) \(unit)/s  \((Double(total - done) / rate).fixed(0)) s left",
            to: STDERR_FILENO)
    }

    func erase() { if isShown { Console.send("\r\u{1B}[K", to: STDERR_FILENO) } }
}

// Runs a user's program or page with a shim inside it, and reloads, records or captures through that.
import JSON

/// A running program or page, and the way to its shims. Each process, and each document of a page, has its own.
protocol Host: AnyObject {
    /// What has happened since the last call. It waits a little if nothing has.
    func receive() throws -> [HostEvent]
    /// `words` are a verb and its arguments.
    func send(_ words: [String], to shim: Int)
    func end()
}

enum HostEvent {
    case message(JSON, payload: [UInt8], shim: Int)
    case closed(shim: Int)
    /// The user has asked for a capture.
    case key
    case ended(status: Int32)
}

/// What the shims are to do from the start.
struct ShimSettings {
    /// How long `Host.receive` waits, which is also how soon a save is noticed.
    static let waitSeconds: Double = 0.004

    var commands: [[String]] = []
    /// Nil if the clocks are left alone.
    var stepPicoseconds: Int?
    var waitsForKey: Bool = false
}

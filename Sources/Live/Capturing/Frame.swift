import CGL
import Diagnostics
import GLSLOrigins
import JSON
import Pixels

/// One of a program's GL programs, with its shaders as they are drawn now.
package struct LinkedProgram: Sendable {
    package struct Stage: Sendable {
        /// GL's number for it.
        package let kind: Int
        package let shader: TracedShader

        package init(kind: Int, shader: TracedShader) {
            self.kind = kind
            self.shader = shader
        }
    }

    package let stages: [Stage]
    let isES: Bool
    /// What glBindFragDataLocation has placed.
    let outputs: JSON?

    /// From a shim's `program` message.
    package init(_ message: JSON, stages: [Stage]) {
        self.stages = stages
        isES = message.flag("es")
        outputs = message["outputs"].flatMap { $0.members?.isEmpty == false ? $0 : nil }
    }
}

/// All that a shim has said of the frame that is being captured.
package struct Frame {
    private(set) var messages: [JSON] = []
    /// Those that its draws use.
    package var programs: [Int: LinkedProgram] = [:]
    /// The textures that are views of others.
    package var views: Set<String> = []
    private var bytes: [Int: [UInt8]] = [:]
    private var byteCount: Int = 0
    /// The draws of the latest call, until GL has taken or refused it.
    private var undecided: [JSON] = []

    package init() {}

    package mutating func add(bytes new: [UInt8], id: Int) throws {
        bytes[id] = new
        byteCount += new.count
        if byteCount > Limits.captureBytes { throw Self.tooLarge }
    }

    package mutating func add(_ message: JSON) throws {
        switch message.kind {
        case "too-large": throw Self.tooLarge
        case "draw", "dispatch": undecided.append(message)
        case "drawn": messages += exchange(&undecided, with: [])
        case "refused": undecided = []
        default: messages.append(message)
        }
    }

    /// The bytes that a member `bytes` stands for.
    func bytes(of json: JSON?) -> [UInt8]? { json?["bytes"].flatMap { bytes[$0.whole] } }

    private static let tooLarge = Diagnostic(
        .tooLarge,
        "the frame uses more than \(Limits.captureBytes >> 30) GiB of textures and buffers, which is a capture's limit")
}

/// A shim's messages are read leniently: a member that is left out is zero or empty.
extension JSON {
    package var kind: String { self["kind"]?.string ?? "" }
    package var whole: Int { number.flatMap { Int(exactly: $0) } ?? (bool == true ? 1 : 0) }

    package func int(_ key: String) -> Int { self[key]?.whole ?? 0 }
    package func flag(_ key: String) -> Bool { int(key) != 0 }
    package func list(_ key: String) -> [JSON] { self[key]?.array ?? [] }
    package func name(_ key: String) -> String { self[key]?.string ?? "" }

    func constant(_ key: String) -> Int32 { Int32(truncatingIfNeeded: int(key)) }
    func words(_ key: String) -> [UInt32] { list(key).map { UInt32(truncatingIfNeeded: $0.whole) } }
}

/// The answers to some of a `QueryPlan`. What a context does not have is missing.
struct GLState {
    private var values: [Int32: [Double]] = [:]

    /// From an object with a member `state`.
    init(_ owner: JSON?) {
        for (name, value) in owner?["state"]?.members ?? [] {
            if let name = Int32(name) { values[name] = value.array?.map { $0.number ?? Double($0.whole) } }
        }
    }

    subscript(name: Int32) -> Int32? { number(name).flatMap { Int(exactly: $0) }.map(Int32.init(truncatingIfNeeded:)) }

    func isOn(_ name: Int32) -> Bool { number(name) ?? 0 != 0 }
    func number(_ name: Int32) -> Double? { values[name]?.first }
    func numbers(_ name: Int32) -> [Double]? { values[name]?.map { Float($0).shortest } }
}

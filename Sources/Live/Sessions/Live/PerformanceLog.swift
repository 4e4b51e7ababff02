import Devices
import Diagnostics
import Dispatch
import Glibc
import JSON
import Media
import Platform
import SceneLoading
import SceneModel

/// Writes what changes from frame to frame, as `Performance` reads it. Only the render loop calls it, and it never waits for the disk.
package final class PerformanceLog: @unchecked Sendable {
    /// Between two marks of how far the performance has got.
    static let beat = 0.25

    private let path: String
    private let descriptor: Int32
    private let writer = DispatchQueue(label: "log")
    /// On `writer`.
    private var hasFailed = false
    var inbox: ControlInbox?

    /// Scene time, but with what a pause, a jump or another speed did to it taken out.
    private var clock: Double?
    private var lastWall = 0.0
    private var lastBeat = -Double.infinity
    private var timing = (at: 0.0, time: 0.0, speed: -1.0)
    private var parameters: [String: [Double]] = [:]
    private var keys: [String] = []
    private var pointer = Pointer()
    private var keyboard = Keyboard()
    var clicks: [SIMD2<Double>] = []
    var hasRestarted = false
    /// The fingerprints that were last written, and any that have yet to be.
    private var files: String?
    private var newFiles: JSON?

    /// An earlier performance is never written over.
    package init(path: String, scene: String?) throws {
        guard Files.size(path) ?? 0 == 0 else {
            throw Diagnostic(
                .exists, "this file is there already; choose another name for the log", at: SourcePlace(path))
        }
        self.path = path
        descriptor = open(path.systemText, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0o666)
        guard descriptor >= 0 else {
            throw Diagnostic(.unwritable, "cannot write: \(Files.reason)", at: SourcePlace(path))
        }
        header = ["format": Performance.format, "version": Performance.version, "scene": scene]
    }

    /// It is written with the first frame, so that a run that never starts leaves the name free.
    private var header: JSON?

    /// For each version of the scene, once it is the one that plays.
    func adopt(_ scene: Scene) {
        let json: JSON = PerformedFiles.json(of: scene)
        if exchange(&files, with: json.compactText) != files { newFiles = json }
    }

    func close() {
        if let clock { write(["at": Self.rounded(clock)]) }
        writer.sync { _ = Glibc.close(descriptor) }
    }

    /// `seconds` of scene time have passed while it played. Nil is a pause, which lasts as long as the wall clock says.
    func advance(playing seconds: Double?, speed: Double, wall: Double) {
        clock? += seconds.map { $0 / speed } ?? (timing.speed == 0 ? wall - lastWall : 0)
        lastWall = wall
    }

    /// A speed of 0 is a pause.
    func note(
        _ frame: FrameInput, speed: Double, of player: Player, sounds: () -> [(inputs: [String], samples: [Int16])]
    ) {
        let now = clock ?? frame.time
        let scale = 1 / SIMD2(Double(frame.size.width), Double(frame.size.height))
        var line: JSON = [:]
        if speed != timing.speed || abs(timing.time + speed * (now - timing.at) - frame.time) > 1e-4 {
            timing = (now, frame.time, speed)
            line = ["time": Self.rounded(frame.time), "speed": speed]
        }
        let changed = player.graph.parameters.filter {
            !$0.isHidden && player.parameters[$0.name] != parameters[$0.name]
        }
        parameters = player.parameters
        let newKeys = player.keyframes.arguments
        line = line.adding([
            "restart": exchange(&hasRestarted, with: false) ? true : nil,
            "set": changed.isEmpty
                ? nil : JSON(.object(changed.map { ($0.name, $0.text(of: parameters[$0.name]!).json) })),
            "keys": exchange(&keys, with: newKeys) == newKeys ? nil : newKeys,
            "events": frame.controls.isEmpty ? nil : frame.controls.keys.sorted(),
            "clicks": clicks.isEmpty ? nil : exchange(&clicks, with: []).map { [$0.x * scale.x, $0.y * scale.y] },
            "pointer": json(of: frame.pointer.scaled(by: scale)), "keyboard": json(of: frame.keyboard),
            "files": exchange(&newFiles, with: nil),
        ])
        clock = now
        let at: JSON = ["at": Self.rounded(now)]
        let isBeat = now >= lastBeat + Self.beat
        if isBeat || line.members?.isEmpty == false { write(at.adding(line)) }
        guard isBeat else { return }
        lastBeat = now
        for (inputs, samples) in sounds() {
            write(at.adding(["inputs": inputs, "sound": base64(samples.withUnsafeBytes(Array.init))]))
        }
        writer.async { [descriptor] in fdatasync(descriptor) }
    }

    /// Nil if it is as it was.
    private func json(of new: Pointer) -> JSON? {
        guard exchange(&pointer, with: new) != new else { return nil }
        return
            ([new.position, new.drag, new.press].flatMap { [$0.x, $0.y] }
            + [new.isHeld, new.wasPressed, new.isRightHeld].map { $0 ? 1.0 : 0 }).json
    }

    private func json(of new: Keyboard) -> JSON? {
        func codes(_ keys: Set<UInt8>) -> [Int] { keys.sorted().map(Int.init) }
        guard exchange(&keyboard, with: new) != new else { return nil }
        return [
            "held": codes(new.held), "pressed": codes(new.pressed), "released": codes(new.released),
            "toggled": codes(new.toggled),
        ]
    }

    private static func rounded(_ seconds: Double) -> Double { (seconds * 1e6).rounded() / 1e6 }

    private func write(_ line: JSON) {
        let lines = [exchange(&header, with: nil), line].compactMap(\.self)
        writer.async { [self, inbox] in
            let bytes = Array(lines.map { $0.compactText + "\n" }.joined().utf8)
            guard !hasFailed, Glibc.write(descriptor, bytes, bytes.count) != bytes.count else { return }
            hasFailed = true
            inbox?.warn(.unwritable, "cannot write any more to \(path); it keeps the performance up to here")
        }
    }
}

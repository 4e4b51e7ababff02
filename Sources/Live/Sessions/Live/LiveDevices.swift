import Devices
import Diagnostics
import Media
import Pixels
import SceneLoading
import SceneModel

/// The devices of a scene that is playing. They stay open across its reloads.
final class LiveDevices {
    private let inbox: ControlInbox
    private let isMuted: Bool
    private var captures: [LiveSource: SoundCapture] = [:]
    private var cameras: [LiveSource: Camera] = [:]
    private var speaker: Speaker?
    /// The names of the inputs that each source fills.
    private var inputs: [LiveSource: [String]] = [:]

    init(telling inbox: ControlInbox, isMuted: Bool) {
        self.inbox = inbox
        self.isMuted = isMuted
    }

    func close() {
        inputs = [:]
        closeUnused()
        exchange(&speaker, with: nil)?.close()
    }

    /// For each live input of a scene, by name.
    func feeds(for scene: Scene) -> [String: any InputFeed] {
        var feeds: [String: any InputFeed] = [:]
        for input in scene.graph.inputs {
            guard case .live(let source) = input.source else { continue }
            feeds[input.name] =
                source.kind == .camera
                ? feed(for: input, showing: scene.content(of: input), from: source) : feed(for: input, hearing: source)
        }
        return feeds
    }

    /// It shows its stand-in until the camera has a picture.
    private func feed(for input: Input, showing standIn: InputContent, from source: LiveSource) -> any InputFeed {
        let camera = cameras[source] ?? Camera(device: source.name.isEmpty ? "0" : source.name, telling: inbox)
        cameras[source] = camera
        return Feed(changesOverTime: true, key: { _ in camera.latest.count }) { _ in
            if let picture = camera.latest.picture { return try input.fitted(picture) }
            guard case .picture(let picture) = standIn else { return StandIn.black.picture }
            return picture
        }
    }

    private func feed(for input: Input, hearing source: LiveSource) -> any InputFeed {
        let device = !source.name.isEmpty ? source.name : source.kind == .system ? "@DEFAULT_MONITOR@" : nil
        let capture = captures[source] ?? SoundCapture(device: device, telling: inbox)
        captures[source] = capture
        let view = SoundView(for: input)
        return Feed(changesOverTime: true, key: \.time) { time in
            let recent = capture.recent
            return view.picture(at: time) { (recent, recent.seconds - min(time - $0, 0.4)) }
        }
    }

    /// Once a version of the scene is the one that plays. `files` are what it was read from.
    func adopt(_ scene: Scene, files: SourceFiles) {
        inputs = [:]
        for input in scene.graph.inputs {
            if case .live(let source) = input.source { inputs[source, default: []].append(input.name) }
        }
        closeUnused()
        guard !isMuted else { return }
        do {
            let track = try Soundtrack(of: scene, files: files)
            if track != nil, speaker == nil { speaker = Speaker(telling: inbox) }
            speaker?.play(track?.samples)
        } catch {
            inbox.add(.report(.soundSkipped(for: error)))
        }
    }

    /// A speed of 0 is a pause.
    func follow(time: Double, speed: Double) { speaker?.follow(time: time, speed: speed) }

    /// What each has heard since the last call, with its inputs.
    func takeSounds() -> [(inputs: [String], samples: [Int16])] {
        captures.map { (inputs[$0] ?? [], $1.takeSamples()) }.filter { !$0.1.isEmpty }
    }

    private func closeUnused() {
        for source in captures.keys where inputs[source] == nil { captures.removeValue(forKey: source)?.close() }
        for source in cameras.keys where inputs[source] == nil { cameras.removeValue(forKey: source)?.close() }
    }
}

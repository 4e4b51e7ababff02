import SceneLoading
import SceneModel

/// Edits with their history, and the gestures that make them. Positions run from (0, 0) at the top left of the picture
/// to (1, 1), so that neither its size nor its pixel density enters.
package struct ParameterEditor: Sendable {
    /// Each step keeps all the edits, so the history is bounded.
    private static let mostUndoSteps = 1000

    /// As loaded, and with the edits.
    package var loaded: Scene { didSet { scene = edits.applied(to: loaded) } }
    package private(set) var scene: Scene
    package private(set) var edits = Edits() {
        didSet {
            scene = edits.applied(to: loaded)
            revision += 1
        }
    }
    /// Counts changes to the edits.
    package private(set) var revision = 0
    /// The moment at which a parameter that has keys is read and set.
    package var time = 0.0
    private var past: [Edits] = []
    private var future: [Edits] = []
    private var isInStep = false

    package init(_ scene: Scene) {
        loaded = scene
        self.scene = scene
    }

    package var canUndo: Bool { !past.isEmpty }

    package subscript(name: String) -> [Double] {
        get {
            scene.keyframes.tracks[name] == nil
                ? scene.parameters[name]! : scene.keyframes.applied(to: [:], at: time)[name]!
        }
        set {
            guard let parameter = scene.graph.graph.parameter(name), parameter.accepts(newValue),
                newValue.allSatisfy(\.isFinite),
                case let value = parameter.clamped(newValue),
                value != self[name]
            else { return }
            guard scene.keyframes.tracks[name] != nil else { return change { $0.values[name] = value } }
            var key = key(of: name) ?? Keyframes.Key(time: keyTime, value: value)
            key.value = value
            set(key, of: parameter)
        }
    }

    // MARK: History

    /// Changes between two calls are undone as one.
    package mutating func endStep() { isInStep = false }

    package mutating func undo() {
        guard let earlier = past.popLast() else { return }
        future.append(edits)
        edits = earlier
        isInStep = false
    }

    package mutating func redo() {
        guard let later = future.popLast() else { return }
        past.append(edits)
        edits = later
        isInStep = false
    }

    package mutating func reset() { change { $0 = Edits() } }

    /// A preset stands for the whole scene: what it does not name goes back to its default.
    package mutating func apply(_ preset: Presets.Values) throws {
        var values = loaded.graph.defaults
        for (name, text) in preset {
            if let parameter = loaded.graph.graph.parameter(name) { values[name] = try parameter.parse(text) }
        }
        let changed = values.filter { $1 != loaded.parameters[$0] }
        change { $0.values = changed }
    }

    private mutating func change(_ body: (inout Edits) -> Void) {
        if !isInStep {
            past = past.suffix(Self.mostUndoSteps - 1) + [edits]
            future = []
            isInStep = true
        }
        body(&edits)
    }

    // MARK: Keys

    /// Keys lie on the frames of the timeline.
    private var keyTime: Double { (time * 60).rounded() / 60 }

    package func key(of name: String) -> Keyframes.Key? {
        scene.keyframes.tracks[name]?.keys.first { abs($0.time - time) <= 1 / 120 }
    }

    package mutating func toggleKey(of parameter: Parameter) {
        // A reload may have removed it.
        guard scene.parameters[parameter.name] != nil else { return }
        guard let key = key(of: parameter.name) else {
            return set(Keyframes.Key(time: keyTime, value: self[parameter.name]), of: parameter)
        }
        remove(key, of: parameter.name)
    }

    package mutating func set(_ key: Keyframes.Key, of parameter: Parameter) {
        var keyframes = scene.keyframes
        keyframes.add(key, to: parameter)
        change { $0.keyframes = keyframes }
    }

    package mutating func remove(_ key: Keyframes.Key, of name: String) {
        var keyframes = scene.keyframes
        keyframes.removeKey(of: name, at: key.time)
        change { $0.keyframes = keyframes }
    }
}

import Devices
import Diagnostics
import SceneLoading
import SceneModel

/// What controllers say, as actions. None of it can name a file or a program: a preset is one of those in hand.
extension Session {
    /// After this many different complaints, the rest go untold.
    private static let mostComplaints = 50

    /// Messages wait until there is a scene for them.
    func obeyControls() {
        guard snapshot.editor != nil, case let messages = controls.take(), !messages.isEmpty else { return }
        for message in messages {
            do {
                switch message {
                case .command(let address, let values): try perform(action(at: address, values: values))
                case .midi(let source, let value): try obey(source, value: value)
                case .report(let news) where news.code == .badValue: throw news
                case .report(let news): events.append(news.severity == .note ? .log(news) : .failed(news))
                }
            } catch {
                var complaint = Diagnostic(error)
                complaint.severity = .warning
                if complaints.count < Self.mostComplaints, complaints.insert(complaint).inserted {
                    events.append(.log(complaint))
                }
            }
        }
        sendSettings()
        events.append(.statusChanged)
    }

    private func action(at address: String, values: [String]) throws -> Action {
        let text = values.joined(separator: ",")
        let parameters = snapshot.scene?.graph.parameters.filter { !Graph.isHidden($0.name) } ?? []
        if let parameter = parameters.first(where: { $0.name == address }) {
            let isFlag = parameter.type == ValueType(.bool)
            let value =
                try text.isEmpty && isFlag
                ? [1]
                : isFlag
                    ? TypedValue.number(text).map { [$0 >= 0.5 ? 1 : 0] } ?? parameter.parse(text)
                    : parameter.parse(text)
            return .edit(.set(address, to: value))
        }
        if let (name, part) = address.splitting(at: "/"),
            let parameter = parameters.first(where: { $0.name == name && !$0.isDecimal }),
            let index = Int(part) ?? ["x", "y", "z", "w", "r", "g", "b", "a"].firstIndex(of: part).map({ $0 % 4 }),
            (0..<parameter.type.components).contains(index)
        {
            return setting(try number(text, for: address), as: index, of: parameter)
        }
        // A button sends 1 as it goes down, and 0 as it comes up.
        let isOn = TypedValue.number(text) != 0
        switch address.trimmingPrefix("transport/") {
        case "play": return .setPaused(!isOn)
        case "pause": return .setPaused(isOn)
        case "loop": return .setLooping(isOn)
        case "restart": return isOn ? .seek(seconds: 0) : .edit(.endStep)
        case "seek": return .seek(seconds: max(0, try number(text, for: address)))
        case "speed": return .setSpeed(min(max(try number(text, for: address), 0.01), 16))
        case "preset":
            let names = snapshot.presets?.entries.map(\.name) ?? []
            return .applyPreset(
                names.contains(text) ? text : zip(1..., names).first { Double($0.0) == Double(text) }?.1 ?? text)
        default:
            throw Diagnostic.unknown(
                .unknownControl, address,
                among: parameters.map(\.name) + ["play", "pause", "loop", "restart", "seek", "speed", "preset"])
        }
    }

    private func number(_ text: String, for address: String) throws -> Double {
        guard let number = TypedValue.number(text), number.isFinite else {
            throw Diagnostic(.badValue, "/\(address) takes one number")
        }
        return number
    }

    private func setting(_ number: Double, as component: Int, of parameter: Parameter) -> Action {
        var value = snapshot.editor?[parameter.name] ?? parameter.defaultValue
        value[component] = number
        return .edit(.set(parameter.name, to: value))
    }

    private func obey(_ source: MIDISource, value: Int) throws {
        if source.kind == .cc || value > 0, let control = exchange(&snapshot.learning, with: nil) {
            try snapshot.midi?.save(source, for: control)
            events.append(.done("\(control.parameter) follows \(source)"))
        }
        for (control, _) in snapshot.midi?.sources.filter({ $0.value == source }) ?? [:] {
            guard let parameter = snapshot.scene?.graph.graph.parameter(control.parameter), !parameter.isDecimal,
                control.component < parameter.type.components,
                let current = snapshot.editor?[parameter.name][control.component],
                let number = parameter.number(forMIDI: value, from: source, now: current)
            else { continue }
            try perform(setting(number, as: control.component, of: parameter))
        }
    }
}

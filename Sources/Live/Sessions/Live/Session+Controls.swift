import Devices
import Diagnostics
import SceneLoading
import SceneModel

/// What controllers say, as actions. None of it can name a file or a program: a preset is one of those in hand.
extension Session {
    /// What an address can lead to, other than a tie.
    private enum Method {
        case parameter(Parameter)
        case component(Int, of: Parameter)
        case command(Command)
    }

    private enum Command: String, CaseIterable { case play, pause, loop, restart, seek, speed, preset }

    /// After this many different complaints, the rest go untold.
    private static let mostComplaints = 50
    private static let componentNames = ["x", "y", "z", "w", "r", "g", "b", "a"]

    /// Messages wait until there is a scene for them.
    func obeyControls() {
        guard snapshot.editor != nil, case let messages = controls.take(), !messages.isEmpty else { return }
        for message in messages {
            complainingOnce {
                switch message {
                case .command(let address, let values): try dispatch(values, to: address)
                case .midi(let source, let value): try obey(source, value: value)
                case .report(let news) where news.code == .badValue: throw news
                case .report(let news): events.append(news.severity == .note ? .log(news) : .failed(news))
                }
            }
        }
        sendSettings()
        events.append(.statusChanged)
    }

    func complainingOnce(_ body: () throws -> Void) {
        do { try body() } catch {
            var complaint = Diagnostic(error)
            complaint.severity = .warning
            if complaints.count < Self.mostComplaints, complaints.insert(complaint).inserted {
                events.append(.log(complaint))
            }
        }
    }

    var tunable: [Parameter] { snapshot.scene?.graph.parameters.filter { !$0.isHidden } ?? [] }

    private func dispatch(_ values: [String], to address: String) throws {
        let method: Method? = method(at: address)
        let pattern: AddressPattern? = method == nil ? AddressPattern(address) : nil
        if method == nil, pattern == nil { try learn(address: address, values: values) }
        if tiedAddresses.contains(address) { return try obeyTies(at: address, values: values) }
        if let method { return try perform(action(of: method, at: address, values: values)) }
        let matched: [String] = pattern.map { addresses.filter($0.matches) } ?? []
        guard !matched.isEmpty else {
            throw Diagnostic.unknown(
                .unknownControl, address, among: tunable.map(\.name) + Command.allCases.map(\.rawValue) + tiedAddresses)
        }
        for address in matched { complainingOnce { try dispatch(values, to: address) } }
    }

    /// Those that a pattern may match. Commands are among them only under `/transport`, so that `/*` leaves time alone.
    private var addresses: [String] {
        let own: [String] = tunable.flatMap { parameter -> [String] in
            let count: Int = parameter.type.components
            let parts: [String] =
                (2...4).contains(count)
                ? (0..<count).flatMap { [Self.componentNames[$0], Self.componentNames[$0 + 4], "\($0)"] } : []
            return [parameter.name] + parts.map { parameter.name + "/" + $0 }
        }
        return (own + Command.allCases.map { "transport/" + $0.rawValue } + tiedAddresses).uniqued
    }

    private func method(at address: String) -> Method? {
        let parameters: [Parameter] = tunable
        func parameter(at address: some StringProtocol) -> Parameter? {
            // `/u/gain` stands for `u_gain`.
            let name = String(address.map { $0 == "/" ? "_" : $0 })
            return parameters.first { $0.name == name }
        }
        if !address.contains("/"), let parameter = parameter(at: address) { return .parameter(parameter) }
        if let command = Command(rawValue: String(address.trimmingPrefix("transport/"))) { return .command(command) }
        if let slash = address.lastIndex(of: "/"), let parameter = parameter(at: address[..<slash]),
            !parameter.isDecimal,
            case let part = String(address[slash...].dropFirst()),
            let index = Int(part) ?? Self.componentNames.firstIndex(of: part).map({ $0 % 4 }),
            (0..<parameter.type.components).contains(index)
        {
            return .component(index, of: parameter)
        }
        return parameter(at: address).map(Method.parameter)
    }

    private func action(of method: Method, at address: String, values: [String]) throws -> Action {
        let text: String = values.joined(separator: ",")
        // A button sends 1 as it goes down, and 0 as it comes up.
        let isOn: Bool = TypedValue.number(text) != 0
        switch method {
        case .parameter(let parameter): return .edit(.set(parameter.name, to: try parameter.value(sentAs: text)))
        case .component(let index, let parameter):
            return setting(parameter.nearest(to: try number(text, for: address)), as: index, of: parameter)
        case .command(.play): return .setPaused(!isOn)
        case .command(.pause): return .setPaused(isOn)
        case .command(.loop): return .setLooping(isOn)
        case .command(.restart): return isOn ? .seek(seconds: 0) : .edit(.endStep)
        case .command(.seek): return .seek(seconds: max(0, try number(text, for: address)))
        case .command(.speed): return .setSpeed(min(max(try number(text, for: address), 0.01), 16))
        case .command(.preset):
            let names: [String] = snapshot.presets?.entries.map(\.name) ?? []
            let numbered: String? = zip(1..., names).first { Double($0.0) == Double(text)?.rounded() }?.1
            return .applyPreset(names.contains(text) ? text : numbered ?? text)
        }
    }

    private func number(_ text: String, for address: String) throws -> Double {
        guard let number = TypedValue.number(text) else { throw Diagnostic(.badValue, "/\(address) takes one number") }
        return number
    }

    func setting(_ number: Double, as component: Int, of parameter: Parameter) -> Action {
        var value: [Double] = snapshot.editor?[parameter.name] ?? parameter.defaultValue
        value[component] = number
        return .edit(.set(parameter.name, to: value))
    }
}

extension Parameter {
    /// As `parse`, but numbers go to the nearest that it can hold, and a colour may have an alpha to spare.
    fileprivate func value(sentAs text: String) throws -> [Double] {
        if text.isEmpty, type == ValueType(.bool) { return [1] }
        do { return try parse(text) } catch {
            guard !isDecimal, case (var numbers, let form)? = TypedValue.read(text) else { throw error }
            if form == .colour, type.components == 3 { numbers = Array(numbers.prefix(3)) }
            numbers = numbers.map(nearest)
            guard numbers.count == type.components, type.objection(to: numbers) == nil else { throw error }
            return numbers
        }
    }
}

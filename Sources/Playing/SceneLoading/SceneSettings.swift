import Diagnostics
import Dialects
import Platform
import SceneModel

/// Applies values, keys and inputs, as the user writes them, to an imported scene.
struct SceneSettings {
    /// In one warning.
    private static let mostNamed = 12

    private(set) var graph: CheckedGraph
    private(set) var parameters: [String: [Double]]
    private(set) var keyframes = Keyframes()
    var warnings: [Diagnostic]
    /// The parameters that the user has given a value or keys.
    var given: Set<String> = []
    private let textInputs: [String]

    init(_ imported: ImportedScene) {
        graph = imported.graph
        parameters = imported.graph.defaults
        warnings = imported.warnings
        textInputs = Array(imported.textInputs.keys)
    }

    mutating func set(_ name: String, to text: String) throws {
        if let parameter = graph.graph.parameter(name) {
            parameters[name] = clamp(try parameter.parse(text), to: parameter)
        } else if name.hasSuffix("]"), let open = name.lastIndex(of: "["),
            let index = Int(name[open...].dropFirst().dropLast()),
            var element = graph.graph.parameter(String(name[..<open])),
            let length = exchange(&element.type.arrayLength, with: nil)
        {
            guard (0..<length).contains(index) else {
                throw Diagnostic(.badValue, "'\(element.name)' has elements 0 to \(length - 1), not \(index)")
            }
            let value = clamp(try element.parse(text), to: element)
            parameters[element.name]!.replaceSubrange(index * value.count..<(index + 1) * value.count, with: value)
        } else {
            try takeFromHost(name)
            try set(name, to: text)
        }
    }

    /// A value that the user has set stays.
    mutating func setDefault(of name: String, to value: [Double]) throws {
        var changed = graph.graph
        guard let index = changed.parameters.firstIndex(where: { $0.name == name }) else { return }
        if parameters[name] == changed.parameters[index].defaultValue { parameters[name] = value }
        changed.parameters[index].defaultValue = value
        graph = try CheckedGraph(changed)
    }

    mutating func add(_ entry: Keyframes.Entry) throws {
        if graph.graph.parameter(entry.name) == nil { try takeFromHost(entry.name) }
        let parameter = graph.graph.parameter(entry.name)!
        guard !parameter.restarts else {
            throw Diagnostic(
                .badValue, "'\(entry.name)' starts the simulation again when it changes, so it cannot have keyframes")
        }
        var key = try entry.key(for: parameter)
        key.value = clamp(key.value, to: parameter)
        keyframes.add(key, to: parameter)
    }

    /// Turns a uniform that the host supplies, such as `u_mouse`, into a parameter.
    private mutating func takeFromHost(_ name: String) throws {
        var changed = graph.graph
        let uniforms = changed.passes.flatMap(\.program.uniforms).filter { !Naming.isHostName($0.name) }
        guard let uniform = uniforms.first(where: { Naming.authorsName($0.name) == name || $0.name == name }) else {
            if changed.input(name) != nil {
                throw Diagnostic(.unknownUniform, "'\(name)' is a picture; give it with --input \(name)=FILE")
            }
            throw Diagnostic.unknown(
                .unknownUniform, name, among: changed.parameters.map(\.name) + uniforms.map(\.name))
        }
        changed.parameters.append(Parameter(name, type: uniform.type))
        parameters[name] = changed.defaults[name]
        for index in changed.passes.indices { changed.passes[index].uniforms[uniform.name] = .parameter(name) }
        graph = try CheckedGraph(changed)
    }

    private mutating func clamp(_ value: [Double], to parameter: Parameter) -> [Double] {
        let clamped = parameter.clamped(value)
        if let range = parameter.range, clamped != value {
            let message =
                "\(parameter.name) runs from \(range.lowerBound.compact) "
                + (parameter.hasUpperEnd ? "to \(range.upperBound.compact)" : "up")
            warnings.append(
                Diagnostic(.clamped, "\(message); using \(parameter.text(of: clamped))", severity: .warning))
        }
        return clamped
    }

    func zeroWarnings(in file: String) -> [Diagnostic] {
        let names: [String] = graph.parameters.filter { $0.isUnset && !given.contains($0.name) }.map(\.name)
        guard let first = names.first else { return [] }
        let more: String = names.count > Self.mostNamed ? " and \(names.count - Self.mostNamed) more" : ""
        let message =
            "nothing sets \(names.prefix(Self.mostNamed).joined(separator: ", "))\(more), so \(names.count > 1 ? "they stay" : "it stays") 0; give values as --set \(first)=VALUE"
        return [Diagnostic(.staysZero, message, at: SourcePlace(file), severity: .warning)]
    }

    mutating func blank(inputs names: Set<String>) throws {
        guard !names.isEmpty else { return }
        var changed = graph.graph
        for index in changed.inputs.indices where names.contains(changed.inputs[index].name) {
            changed.inputs[index].source = .blank
        }
        graph = try CheckedGraph(changed)
    }

    mutating func listen(to source: LiveSource) throws {
        let names = graph.inputs.filter { $0.source == .standIn(.music) }.map(\.name)
        for name in names { try replaceInput(name, with: source.description) }
        guard names.isEmpty else { return }
        warnings.append(
            Diagnostic(
                .noSound, "no input is waiting for sound; name one, as in --input iChannel0=\(source)",
                severity: .warning))
    }

    mutating func replaceInput(_ name: String, with path: String) throws {
        var changed = graph.graph
        guard
            let index = changed.inputs.firstIndex(where: { $0.name == name || $0.name == Input.name(besideImage: name) }
            )
        else {
            throw Diagnostic.unknown(.unknownInput, name, among: changed.inputs.map(\.name) + textInputs)
        }
        if LiveSource.Kind(rawValue: path) != nil, !Files.exists(path) {
            throw Diagnostic(.missingFile, "there is no file '\(path)'; for the device, write '\(path):'")
        }
        let source = Input.Source(written: path)
        if case .live(let live) = source,
            changed.inputs[index].shape != .flat || (live.kind == .camera && changed.inputs[index].soundLayout != nil)
        {
            throw Diagnostic(.typeMismatch, "\(live) cannot fill '\(name)'")
        }
        // Magnitudes are views of one sound, so a source for one of them is for the others too.
        let hasTwins = changed.inputs[index].soundLayout?.isMagnitudes == true
        for (other, input) in changed.inputs.enumerated()
        where other == index
            || (hasTwins && input.soundLayout?.isMagnitudes == true && input.source == .standIn(.music))
        {
            changed.inputs[other].source = source
        }
        graph = try CheckedGraph(changed)
    }
}

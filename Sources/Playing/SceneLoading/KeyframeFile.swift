import Diagnostics
import JSON
import Numbers
import SceneModel

/// Keyframes as text: `NAME@TIME=VALUE:HOW` on a command line, and a file of them. docs/recording.md describes both.
extension Keyframes {
    package static let version = 1

    /// One key as it is written.
    package struct Entry: Sendable {
        package let name: String
        fileprivate let time: Double
        fileprivate let value: String
        fileprivate let manners: [String]
        fileprivate(set) var place: SourcePlace?

        package func key(for parameter: Parameter) throws -> Key {
            var key = Key(time: time, value: try parameter.parse(value))
            for word in manners {
                switch word {
                case "log", "no-log": key.isLogarithmic = word == "log"
                case "spline": key.isSpline = true
                default:
                    guard let easing = Easing(rawValue: word) else {
                        throw Diagnostic.unknown(
                            .unknownEasing, word, among: Easing.allCases.map(\.rawValue) + ["log", "no-log", "spline"])
                    }
                    key.easing = easing
                }
            }
            return key
        }
    }

    package static func entry(_ text: String) throws -> Entry {
        let sides = text.split(separator: "=", maxSplits: 1)
        guard sides.count == 2, case let left = sides[0].split(separator: "@"), left.count == 2,
            let time = TypedValue.number(String(left[1].trimmed.prefix { $0 != "s" })), abs(time) <= 1e9
        else {
            throw Diagnostic(
                .usage, "a key is NAME@SECONDS=VALUE, such as zoom@2=100:sine-in-out; not '\(text.prefix(80))'")
        }
        let parts = sides[1].split(separator: ":", omittingEmptySubsequences: false).map(\.trimmed)
        return Entry(
            name: left[0].trimmed, time: time, value: parts[0], manners: parts.dropFirst().map { $0.lowercased() })
    }

    package static func entries(in text: String, file: String) throws -> [Entry] {
        let root = try JSON(parsing: text, at: SourcePlace(file))
        try root.requireVersion(version)
        try root.allow(keys: ["version", "keyframes"])
        return try root.required("keyframes").asMembers().flatMap { name, keys in
            try keys.asArray().map { key in
                try key.allow(keys: ["time", "value", "easing", "log", "spline"])
                let (time, value) = (try key.required("time").asNumber(), try key.required("value"))
                guard abs(time) <= 1e9 else { throw key.mistake("a time is at most 1e9 seconds") }
                let manners = try [
                    key["easing"]?.asString(), key["log"].map { try $0.asBool() ? "log" : "no-log" },
                    key["spline"]?.asBool() == true ? "spline" : nil,
                ]
                return Entry(
                    name: name, time: time, value: value.written, manners: manners.compactMap(\.self),
                    place: key.place)
            }
        }
    }

    package var json: JSON {
        var members = JSON(.object([]))
        for (name, track) in tracks.sorted(by: { $0.key < $1.key }) {
            members[name] =
                track.keys.map { key -> JSON in
                    [
                        "time": key.time, "value": track.parameter.text(of: key.value), "easing": key.easing.rawValue,
                        "log": key.isLogarithmic, "spline": key.isSpline ? true : nil,
                    ]
                }.json
        }
        return ["version": Self.version, "keyframes": members]
    }

    /// The value of a `--key` for each.
    package var arguments: [String] {
        tracks.sorted { $0.key < $1.key }.flatMap { name, track in
            track.keys.map { key in
                let manners = [
                    key.easing == .linear ? nil : key.easing.rawValue, key.isLogarithmic.map { $0 ? "log" : "no-log" },
                    key.isSpline ? "spline" : nil,
                ]
                return
                    (["\(name)@\(key.time.compact)=\(track.parameter.text(of: key.value))"] + manners.compactMap(\.self))
                    .joined(separator: ":")
            }
        }
    }
}

// JSON with the order of keys and the line of every value, which messages about a user's file need.
import Diagnostics

package struct JSON: Sendable {
    package enum Content: Sendable {
        case null
        case bool(Bool)
        case number(Double)
        case string(String)
        case array([JSON])
        case object([(key: String, value: JSON)])
    }

    package var value: Content
    package var place: SourcePlace?
    /// For a string that was parsed, the bytes between its quotes.
    package internal(set) var spelling: Range<Int>?
    /// The same for its key, if it was parsed as a member of an object.
    package internal(set) var keySpelling: Range<Int>?

    package init(_ value: Content, at place: SourcePlace? = nil) {
        self.value = value
        self.place = place
    }

    package var bool: Bool? { if case .bool(let bool) = value { bool } else { nil } }
    package var number: Double? { if case .number(let number) = value { number } else { nil } }
    package var string: String? { if case .string(let string) = value { string } else { nil } }
    package var array: [JSON]? { if case .array(let array) = value { array } else { nil } }
    package var members: [(key: String, value: JSON)]? { if case .object(let members) = value { members } else { nil } }

    /// A null counts as absent.
    package subscript(key: String) -> JSON? {
        get {
            guard let member = members?.last(where: { $0.key == key })?.value else { return nil }
            return if case .null = member.value { nil } else { member }
        }
        set {
            var members = members ?? []
            let index = members.firstIndex { $0.key == key } ?? members.count
            members.removeAll { $0.key == key }
            if let newValue { members.insert((key, newValue), at: index) }
            value = .object(members)
        }
    }
}

// MARK: Reading with a message for each mistake

extension JSON {
    package func mistake(_ message: String) -> Diagnostic { Diagnostic(.badValue, message, at: place) }

    package func asBool() throws -> Bool { try expect(bool, "true or false") }
    package func asNumber() throws -> Double { try expect(number, "a number") }
    package func asInt() throws -> Int { try expect(number.flatMap { Int(exactly: $0) }, "a whole number") }
    package func asString() throws -> String { try expect(string, "text in quotes") }
    package func asArray() throws -> [JSON] { try expect(array, "a list in [ ]") }
    package func asMembers() throws -> [(key: String, value: JSON)] { try expect(members, "an object in { }") }

    package func asCase<Choice: CaseIterable & RawRepresentable<String>>(_ code: Diagnostic.Code) throws -> Choice {
        guard let choice = Choice(rawValue: try asString()) else {
            throw Diagnostic.unknown(code, try asString(), among: Choice.allCases.map(\.rawValue), at: place)
        }
        return choice
    }

    package func required(_ key: String) throws -> JSON {
        guard let member = self[key] else { throw Diagnostic(.missingKey, "\"\(key)\" is missing here", at: place) }
        return member
    }

    /// A member that must lie in a range. With no default it must be there.
    package func number(_ key: String, in range: ClosedRange<Double>, default fallback: Double? = nil) throws -> Double
    {
        if self[key] == nil, let fallback { return fallback }
        let member = try required(key)
        guard case let value = try member.asNumber(), range.contains(value) else {
            throw member.mistake(
                "\"\(key)\" must be from \(range.lowerBound.compact) to \(range.upperBound.compact), not \(member.text())"
            )
        }
        return value
    }

    /// Refuses a file of any other format version.
    package func requireVersion(_ known: Int) throws {
        let version = try required("version")
        guard try version.asInt() == known else {
            throw Diagnostic(
                .unknownVersion, "this is format version \(version.text()); this Twinshade reads version \(known)",
                at: version.place)
        }
    }

    /// Refuses keys other than these, so that a slip is not silently ignored. `$schema` is for editors.
    package func allow(keys: [String]) throws {
        for (key, value) in try asMembers() where !keys.contains(key) && key != "$schema" {
            throw Diagnostic.unknown(.unknownKey, key, among: keys, at: value.place)
        }
    }

    private func expect<T>(_ value: T?, _ what: String) throws -> T {
        guard let value else { throw mistake("expected \(what), found \(text().prefix(40).prefix { $0 != "\n" })") }
        return value
    }
}

extension JSON {
    /// A string without its quotes, or any other value as JSON spells it.
    package var written: String { string ?? text() }

    /// A single value counts as a list of one.
    package func asList() -> [JSON] { array ?? [self] }
}

import Diagnostics
import Dialects
import SceneModel

/// The values that one number of an argument takes. It is a single value if the two are equal.
package struct Interval: Sendable {
    package var low: Double
    package var high: Double

    package init(_ low: Double, _ high: Double) {
        self.low = low
        self.high = high
    }

    package var varies: Bool { low < high }
}

/// Arguments as people type them: in order or as `NAME=VALUE`, each as for `--set`, with `A..B` for a range.
package struct WrittenArguments: Sendable {
    private let words: [(name: String?, text: String)]
    /// For a caller whose values have types: the GLSL names of each argument's, in order.
    package var typeNames: [[String]] = []
    private static let farthest: Int = 100

    package init(_ words: [String]) {
        self.words = words.map { word in word.splitting(at: "=").map { ($0.before.trimmed, $0.after) } ?? (nil, word) }
    }

    /// For each input column. Nil for one that nothing is given for.
    func intervals(for signature: FunctionSignature) throws -> [Interval?] {
        let inputs: [FunctionSignature.Variable] = signature.inputs
        let columns: [Columns.Column] = Columns(of: signature).inputs
        let positions: [[Int]] = inputs.split(Array(columns.indices)).map(\.values)
        var intervals = [Interval?](repeating: nil, count: columns.count)
        for (index, text) in try wholeArguments(for: signature) {
            for (position, interval) in zip(positions[index], try Self.read(text, as: inputs[index])) {
                intervals[position] = interval
            }
        }
        for case (let name?, let text) in words where !inputs.contains(where: { $0.name == name }) {
            let matching: [Int] = columns.indices.filter { position in
                columns[position].names.contains { $0 == name || $0.hasPrefix(name + ".") || $0.hasPrefix(name + "[") }
            }
            guard !matching.isEmpty else {
                if signature.parameters.contains(where: { $0.name == name && $0.components.isEmpty }) {
                    throw Diagnostic(.usage, "'\(name)' is a picture; give it with --input \(name)=FILE")
                }
                throw Diagnostic.unknown(.unknownParameter, name, among: inputs.map(\.name))
            }
            let read: [Interval] = try Self.read(text, scalars: matching.map { columns[$0].scalar }, of: name)
            for (position, interval) in zip(matching, read) { intervals[position] = interval }
        }
        return intervals
    }

    /// The same, where nothing else will give what is missing.
    package func allIntervals(for signature: FunctionSignature) throws -> [Interval] {
        let intervals: [Interval?] = try intervals(for: signature)
        guard let missing = signature.inputs.split(intervals).first(where: { $0.values.contains { $0 == nil } }) else {
            return intervals.compactMap(\.self)
        }
        let parts: [String] = zip(missing.variable.components, missing.values).filter { $1 == nil }.map {
            $0.0.paths[0]
        }
        let name: String = missing.variable.name + (parts.count < missing.values.count ? parts[0] : "")
        throw Diagnostic(.usage, "`\(signature.prototype)` needs a value for '\(name)', or a range such as 0..1")
    }

    /// How far the way that they are written is from this overload's types. As in GLSL, `2` is an int and `2.0` a float.
    func distance(to signature: FunctionSignature) -> Int {
        let given: [(index: Int, text: String)] = (try? wholeArguments(for: signature)) ?? []
        let otherTypes: Int = zip(typeNames, signature.inputs).count { names, input in
            !names.contains { Self.isType(of: input, named: $0) }
        }
        return given.map { Self.distance(from: $1.trimmed, to: signature.inputs[$0]) }.reduce(
            Self.farthest * otherTypes, +)
    }

    private static func isType(of variable: FunctionSignature.Variable, named name: String) -> Bool {
        variable.type == GLSLType(builtIn: name) || variable.type.description == name
    }

    private static func distance(from text: String, to variable: FunctionSignature.Variable) -> Int {
        if text.hasSuffix(")"), case let type = text.prefix(while: { $0 != "(" }).trimmed, !type.isEmpty {
            return isType(of: variable, named: type) ? 0 : farthest
        }
        var preferred: [ValueType.Scalar] = [.float, .double, .int, .uint, .bool]
        if Int(text) != nil { preferred = [.int, .uint, .float, .double, .bool] }
        if text.hasSuffix("u") { preferred = [.uint] }
        if text.contains("true") || text.contains("false") { preferred = [.bool] }
        guard let type = variable.type.value else { return farthest / 10 }
        return (preferred.firstIndex(of: type.scalar) ?? farthest) + (type.columns > 1 ? 1 : 0)
    }

    /// The words that give a whole parameter, each with its index among the inputs.
    private func wholeArguments(for signature: FunctionSignature) throws -> [(index: Int, text: String)] {
        let inputs: [FunctionSignature.Variable] = signature.inputs
        let named: [(index: Int, text: String)] = words.compactMap { name, text in
            inputs.firstIndex { $0.name == name }.map { ($0, text) }
        }
        let open: [Int] = inputs.indices.filter { !named.map(\.index).contains($0) }
        let unnamed: [String] = words.filter { $0.name == nil }.map(\.text)
        guard unnamed.count <= open.count else {
            throw Diagnostic(
                .usage,
                "'\(unnamed[open.count].prefix(80))' is one argument too many for `\(signature.prototype)`; "
                    + "a vector is one word, such as 1,0,0")
        }
        return named + zip(open, unnamed).map { ($0, $1) }
    }

    private static func read(_ text: String, as variable: FunctionSignature.Variable) throws -> [Interval] {
        let scalars: [ValueType.Scalar] = variable.components.map(\.scalar)
        if let type = variable.valueType, let values = try? Parameter(variable.name, type: type).parse(text) {
            return values.map { Interval(type.scalar.rounded($0), type.scalar.rounded($0)) }
        }
        return try read(text, scalars: scalars, of: "\(variable.type) \(variable.name)")
    }

    private static func read(_ text: String, scalars: [ValueType.Scalar], of subject: String) throws -> [Interval] {
        func mistake(_ reason: String) -> Diagnostic {
            Diagnostic(.badValue, "'\(text.prefix(80))' does not fit \(subject): \(reason)")
        }
        guard var intervals = flatten(text[...], depth: 0) else {
            throw mistake("write numbers, or ranges such as 0..1, separated by commas")
        }
        if intervals.count == 1, intervals[0].varies { intervals = scalars.map { _ in intervals[0] } }
        guard intervals.count == scalars.count else {
            throw mistake("it takes \(scalars.count) value\(scalars.count == 1 ? "" : "s"), not \(intervals.count)")
        }
        return try zip(intervals, scalars).map { interval, scalar in
            let isRange: Bool = interval.low.bitPattern != interval.high.bitPattern
            guard !isRange || (interval.low <= interval.high && (interval.high - interval.low).isFinite) else {
                throw mistake("a range is two finite numbers, the least first")
            }
            if let reason = scalar.objection(to: interval.low) ?? scalar.objection(to: interval.high) {
                throw mistake(reason)
            }
            return Interval(scalar.rounded(interval.low), scalar.rounded(interval.high))
        }
    }

    /// All the numbers of constructors and lists, which may be nested.
    private static func flatten(_ whole: Substring, depth: Int) -> [Interval]? {
        guard depth < Limits.nesting else { return nil }
        let text: Substring = whole.trimmed[...]
        var parts: [Substring] = text.split(outsideBracketsAt: { $0 == "," })
        if parts.count == 1, !text.contains(".."), !text.contains("(") {
            parts = text.split(outsideBracketsAt: \.isWhitespace).filter { !$0.isEmpty }
        }
        if parts.count > 1 {
            let lists: [[Interval]] = parts.compactMap { flatten($0, depth: depth + 1) }
            return lists.count == parts.count ? Array(lists.joined()) : nil
        }
        if let close = text.last, let opening = [")": "(", "]": "[", "}": "{"][close] as Character?,
            let open = text.firstIndex(of: opening)
        {
            guard let inner = flatten(text[open...].dropFirst().dropLast(), depth: depth + 1) else { return nil }
            guard inner.count == 1, let type = ValueType(glsl: text[..<open].trimmed) else { return inner }
            return type.filled(with: inner[0], zero: Interval(0, 0))
        }
        if text.hasPrefix("#") { return TypedValue.read(String(text))?.values.map { Interval($0, $0) } }
        let dots: Range<Substring.Index>? = text.firstRange(of: "...") ?? text.firstRange(of: "..")
        let ends: [Substring] = dots.map { [text[..<$0.lowerBound], text[$0.upperBound...]] } ?? [text, text]
        guard let low = number(ends[0].trimmed), let high = number(ends[1].trimmed) else { return nil }
        return [Interval(low, high)]
    }

    /// Unlike a uniform, an argument may be an infinity or a NaN.
    static func number(_ word: String) -> Double? {
        TypedValue.number(word) ?? Double(word).flatMap { word.contains(where: \.isNumber) ? nil : $0 }
    }
}

extension ValueType.Scalar {
    /// Why an argument of this type cannot have a value, if it cannot.
    package func objection(to value: Double) -> String? {
        if self == .double || (self == .float && (!value.isFinite || Float(value).isFinite)) { return nil }
        return ValueType(self).objection(to: [value])
    }
}

extension Substring {
    fileprivate func split(outsideBracketsAt isSeparator: (Character) -> Bool) -> [Substring] {
        var depth = 0
        return split(omittingEmptySubsequences: false) { character in
            if "([{".contains(character) { depth += 1 }
            if ")]}".contains(character) { depth -= 1 }
            return depth == 0 && isSeparator(character)
        }
    }
}

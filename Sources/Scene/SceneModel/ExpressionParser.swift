import Diagnostics

extension Expression {
    /// Reads infix arithmetic. `names` says what each name stands for.
    package init(parsing text: String, names: [String: Expression]) throws {
        var parser = ExpressionParser(text: text, rest: text[...], names: names)
        self = try parser.binary(level: 0)
        if !parser.rest.allSatisfy(\.isWhitespace) { throw parser.mistake("an operator") }
    }
}

extension Graph {
    /// The names that this graph's expressions may use. A parameter hides a host value of the same name.
    package var expressionNames: [String: Expression] {
        var names = Dictionary(uniqueKeysWithValues: HostValue.allCases.map { ($0.rawValue, Expression.host($0)) })
        for name in images.map(\.name) + inputs.map(\.name) {
            for axis in 0..<3 { names[Expression.extent(name, axis: axis).description] = .extent(name, axis: axis) }
        }
        for buffer in buffers {
            for value in buffer.provider?.valueNames ?? [] {
                names["\(buffer.name).\(value)"] = .provided(buffer.name, value: value)
            }
        }
        for parameter in parameters where parameter.type.components <= 4 {
            if parameter.type.components == 1 { names[parameter.name] = .parameter(parameter.name, component: 0) }
            for (component, letter) in "xyzw".prefix(parameter.type.components).enumerated() {
                names["\(parameter.name).\(letter)"] = .parameter(parameter.name, component: component)
            }
            for choice in parameter.choices { names["\(parameter.name).\(choice.name)"] = .number(choice.value) }
        }
        return names
    }
}

private struct ExpressionParser {
    /// Loosest first. Within a level, an operator comes before any that is its prefix.
    static let levels: [[Expression.Operation]] = [
        [.or], [.and], [.equal, .notEqual, .lessOrEqual, .greaterOrEqual, .less, .greater], [.add, .subtract],
        [.multiply, .divide],
    ]

    let text: String
    var rest: Substring
    let names: [String: Expression]
    var terms = 0

    func mistake(_ expected: String) -> Diagnostic {
        let position = rest.isEmpty ? "at the end" : "at '\(rest.prefix(12))'"
        return Diagnostic(.badExpression, "expected \(expected) \(position) in '\(text.prefix(80))'")
    }

    mutating func take(_ symbol: String) -> Bool {
        rest = rest.drop(while: \.isWhitespace)
        guard rest.hasPrefix(symbol) else { return false }
        rest = rest.dropFirst(symbol.count)
        return true
    }

    mutating func binary(level: Int) throws -> Expression {
        guard level < Self.levels.count else { return try term() }
        var left = try binary(level: level + 1)
        while let operation = Self.levels[level].first(where: { take($0.rawValue) }) {
            left = .apply(operation, [left, try binary(level: level + 1)])
        }
        return left
    }

    mutating func term() throws -> Expression {
        terms += 1
        guard terms <= Limits.nesting else {
            throw Diagnostic(.tooDeep, "an expression has more than \(Limits.nesting) terms")
        }
        if take("-") { return .number(0) - (try term()) }
        if take("!") { return .apply(.equal, [try term(), .number(0)]) }
        if take("(") {
            let inner = try binary(level: 0)
            guard take(")") else { throw mistake("')'") }
            return inner
        }
        var word = ""
        while let next = rest.first,
            next.isLetter || next.isNumber || "_.$".contains(next)
                || ("+-".contains(next) && word.lowercased().hasSuffix("e") && Double(word.dropLast()) != nil)
        {
            word.append(rest.removeFirst())
        }
        guard let first = word.first else { throw mistake("a number or a name") }
        if first.isNumber || first == ".", let number = Double(word) { return .number(number) }
        guard take("(") else {
            guard let meaning = names[word] else { throw Diagnostic.unknown(.unknownName, word, among: names.keys) }
            return meaning
        }
        guard let operation = Expression.Operation(rawValue: word) else {
            let functions = Expression.Operation.allCases.map(\.rawValue).filter { $0.first!.isLetter }
            throw Diagnostic.unknown(.unknownFunction, word, among: functions)
        }
        var operands = [try binary(level: 0)]
        while operands.count < operation.arity {
            guard take(",") else { throw mistake("','") }
            operands.append(try binary(level: 0))
        }
        guard take(")") else { throw mistake("')'") }
        return .apply(operation, operands)
    }
}

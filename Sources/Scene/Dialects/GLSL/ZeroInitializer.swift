import SceneModel

/// Sets every variable and out parameter to zero where the author gave it no value, as browsers do.
/// The zero comes from `Naming.unsetMarker`, so the CPU engine still knows that the author did not set it.
struct ZeroInitializer {
    private struct Variable {
        var type: String
        var name: Token
        /// The tokens between each pair of square brackets.
        var dimensions: [[Token]]
    }

    private let tokens: [Token]
    private var structs: [String: [Variable]] = [:]
    /// Text to put before the token at an index.
    private var insertions: [Int: [Token]] = [:]

    /// The code, and statements for the start of `main` that zero its global arrays and structs.
    static func apply(to tokens: [Token]) -> (code: [Token], startOfMain: [Token]) {
        var initializer = ZeroInitializer(tokens: tokens)
        let startOfMain = initializer.scan()
        return (tokens.indices.flatMap { (initializer.insertions[$0] ?? []) + [tokens[$0]] }, startOfMain)
    }

    private init(tokens: [Token]) { self.tokens = tokens }

    private func isType(_ index: Int) -> Bool {
        ValueType(glsl: tokens[text: index]) != nil || structs[tokens[text: index]] != nil
    }

    private func skippingPrecision(_ index: Int) -> Int {
        ["highp", "mediump", "lowp"].contains(tokens[text: index]) ? index + 1 : index
    }

    private mutating func scan() -> [Token] {
        var startOfMain: [Token] = []
        var (index, depth) = (0, 0)
        while index < tokens.count {
            let previous = tokens[text: index - 1]
            let isLoopStart = previous == "(" && tokens[text: index - 2] == "for"
            if tokens[index].text == "struct" || index == 0 || isLoopStart || [";", "{", "}", ":"].contains(previous),
                let (unset, end) = declaration(at: index)
            {
                let statements = unset.flatMap { zero($0.name.text, $0, depth: 0).flatMap($0.name.replaced) }
                if depth == 0 {
                    startOfMain += statements
                } else if !isLoopStart {
                    insertions[end + 1, default: []] += statements
                }
                index = end + 1
                continue
            }
            if tokens[index].text == "{" {
                if depth == 0, previous == ")" { zeroOutParameters(before: index) }
                depth += 1
            }
            if tokens[index].text == "}" { depth -= 1 }
            index += 1
        }
        return startOfMain
    }

    /// Initialises the plain variables of a declaration in place, so that `float a, b = a;` works.
    /// Returns the arrays and structs, which need statements, and where the declaration ends.
    private mutating func declaration(at start: Int) -> (unset: [Variable], end: Int)? {
        var (type, index) = (tokens[text: skippingPrecision(start)], skippingPrecision(start) + 1)
        if type == "struct" {
            guard let open = tokens.indices.dropFirst(index).prefix(2).first(where: { tokens[$0].text == "{" }) else {
                return nil
            }
            type = tokens[index].text
            var members: [Variable] = []
            index = open + 1
            while case let first = skippingPrecision(index), isType(first),
                let (variables, end) = declarators(tokens[first].text, from: first + 1)
            {
                members += variables.map(\.variable)
                index = end + 1
            }
            structs[type] = members
            index = tokens.closing(open) + 1
            if tokens[text: index] == ";" || ["uniform", "const"].contains(tokens[text: start - 1]) {
                return ([], index)
            }
        } else if !isType(index - 1) {
            return nil
        }
        guard let (variables, end) = declarators(type, from: index) else { return nil }
        var unset: [Variable] = []
        for (variable, after) in variables where tokens[after].text != "=" {
            if variable.dimensions.isEmpty, structs[type] == nil {
                insertions[after, default: []] += variable.name.replaced(by: "= \(type)(\(Naming.unsetMarker))")
            } else {
                unset.append(variable)
            }
        }
        return (unset, end)
    }

    /// What follows a type, up to its semicolon: each variable, with the index of the token after its name and sizes.
    private func declarators(_ type: String, from start: Int) -> (
        variables: [(variable: Variable, after: Int)], end: Int
    )? {
        var index = start
        let shared = dimensions(from: &index)
        var variables: [(Variable, Int)] = []
        while index < tokens.count, tokens[index].kind == .word {
            let name = tokens[index]
            index += 1
            let variable = Variable(type: type, name: name, dimensions: dimensions(from: &index) + shared)
            guard ["=", ",", ";"].contains(tokens[text: index]) else { return nil }
            variables.append((variable, index))
            while index < tokens.count, tokens[index].text != ",", tokens[index].text != ";" {
                index = (["(", "[", "{"].contains(tokens[index].text) ? tokens.closing(index) : index) + 1
            }
            if tokens[text: index] == ";" { return (variables, index) }
            index += 1
        }
        return nil
    }

    private func dimensions(from index: inout Int) -> [[Token]] {
        var sizes: [[Token]] = []
        while tokens[text: index] == "[", case let close = tokens.closing(index), close < tokens.count {
            sizes.append(Array(tokens[index + 1..<close]))
            index = close + 1
        }
        return sizes
    }

    private mutating func zeroOutParameters(before body: Int) {
        var index = body - 1
        while index > 0, !["{", "}", ";"].contains(tokens[index].text) {
            defer { index -= 1 }
            guard tokens[index].text == "out", case let type = skippingPrecision(index + 1), isType(type) else {
                continue
            }
            var next = type + 1
            let shared = dimensions(from: &next)
            guard tokens[next].kind == .word else { continue }
            let name = tokens[next]
            next += 1
            let variable = Variable(type: tokens[type].text, name: name, dimensions: dimensions(from: &next) + shared)
            insertions[body + 1, default: []] += zero(name.text, variable, depth: 0).flatMap(name.replaced)
        }
    }

    private func zero(_ target: String, _ variable: Variable, depth: Int) -> [String] {
        guard depth < 8 else { return [] }
        if let size = variable.dimensions.first {
            var element = variable
            element.dimensions.removeFirst()
            // Small arrays are written out: a loop would make the driver keep them in memory.
            if depth < 2, let count = Int(size.spelled), (0...32).contains(count) {
                return (0..<count).flatMap { zero("\(target)[\($0)]", element, depth: depth + 1) }
            }
            let counter = "ts_i\(depth)"
            return ["for (int \(counter) = 0; \(counter) < \(target).length(); \(counter)++) {"]
                + zero("\(target)[\(counter)]", element, depth: depth + 1) + ["}"]
        }
        guard let members = structs[variable.type] else {
            return ["\(target) = \(variable.type)(\(Naming.unsetMarker));"]
        }
        return members.flatMap { zero("\(target).\($0.name.text)", $0, depth: depth + 1) }
    }
}

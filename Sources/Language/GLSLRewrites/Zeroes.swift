import Diagnostics
import GLSLSemantics
import GLSLSyntax

/// Writes GLSL that sets a variable of any type to zero.
package struct Zeroes {
    package enum Style {
        /// From `Naming.unsetMarker`, so that the CPU engine still knows that the author did not set it.
        case marked
        case plain
        /// As a person would write it in their own file.
        case forAuthor
    }

    /// Small arrays of one or two dimensions are written out, because a loop would make the driver keep them in memory.
    private static let longestWrittenOut = 32

    private let model: SemanticModel
    private let style: Style
    /// Whether a loop asks an array for its length, which stays right when the size is changed.
    package var asksLengths = false
    private var statementsLeft = Limits.zeroedMembers

    package init(_ model: SemanticModel, style: Style) {
        self.model = model
        self.style = style
    }

    /// Nil for an array, and for a structure unless it is for an author and holds no array.
    package func value(of type: GLSLType) -> String? {
        switch (type, style) {
        case (.value(let value), .forAuthor):
            let scalar = [.int: "0", .uint: "0u", .bool: "false"][value.scalar] ?? "0.0"
            return value.components == 1 ? scalar : "\(value)(\(scalar))"
        case (.value(let value), _): return "\(value)(\(style == .marked ? Naming.unsetMarker : "0"))"
        case (.structure(let id, let name), .forAuthor):
            let members = model.partTypes(of: model.symbols[id]).map(value)
            return members.contains(nil)
                ? nil : "\(spelled(name))(\(members.compactMap(\.self).joined(separator: ", ")))"
        default: return nil
        }
    }

    package mutating func statements(zeroing target: String, _ type: GLSLType, depth: Int = 0) throws -> String {
        statementsLeft -= 1
        guard statementsLeft >= 0, depth < Limits.nesting else {
            let name = target.prefix { $0 != "." && $0 != "[" }
            throw Diagnostic(
                .tooLarge,
                "'\(name)' is too large to start at zero: unset structs may have \(Limits.zeroedMembers) members in all"
            )
        }
        if let zero = value(of: type) { return "\(target) = \(zero);" }
        var parts: [(target: String, type: GLSLType)] = []
        switch type {
        case .structure(let id, _):
            parts = model.symbols[id].parts.map { model.symbols[$0] }.map { ("\(target).\(spelled($0.name))", $0.type) }
        case .array(let element, let length?)
        where style != .forAuthor && depth < 2 && length <= Self.longestWrittenOut:
            parts = (0..<length).map { ("\(target)[\($0)]", element) }
        case .array(let element, let length):
            let index = (style == .forAuthor ? "element" : Naming.hostPrefix + "i") + (depth == 0 ? "" : "\(depth)")
            let body = try statements(zeroing: "\(target)[\(index)]", element, depth: depth + 1)
            let count: String = (asksLengths ? nil : length?.description) ?? target + ".length()"
            return "for (int \(index) = 0; \(index) < \(count); \(index)++) { \(body) }"
        default: break
        }
        return try parts.map { try statements(zeroing: $0.target, $0.type, depth: depth + 1) }.joined(separator: " ")
    }

    private func spelled(_ name: String) -> String { style == .forAuthor ? Naming.authorsName(name) : name }
}

extension Rewrite {
    /// Sets every variable and out parameter to zero where the author gave it no value, as browsers do. If an earlier
    /// rewrite has done that, a plain style only takes its marks away.
    package mutating func zeroUnsetVariables(_ style: Zeroes.Style) throws {
        if let marker = model.symbols.first(where: { $0.name == Naming.unsetMarker && !$0.node.keyToken.isAuthors }) {
            guard style != .marked, let declaration = marker.node.parent else { return }
            edits.remove(declaration)
            return replace(variable: marker.name, with: "0")
        }
        if style == .marked { declare("int \(Naming.unsetMarker) = 0;") }
        var zeroes = Zeroes(model, style: style)
        var startOfMain: [Token] = []
        for symbol in model.symbols {
            guard let parent = symbol.node.parent else { continue }
            func statements() throws -> [Token] {
                let text = try placing(at: symbol.node.place) {
                    try zeroes.statements(zeroing: symbol.name, symbol.type)
                }
                return symbol.node.keyToken.replaced(by: text)
            }
            if symbol.kind == .parameter, symbol.node.isNamed, symbol.isQualified(by: "out"), let body = parent.body {
                edits.insert(try statements(), afterToken: body.key)
            }
            guard symbol.kind == .global || symbol.kind == .local, symbol.node.initializer == nil,
                parent.qualifiers.allSatisfy({ ["highp", "mediump", "lowp"].contains($0.text) })
            else { continue }
            if let zero = zeroes.value(of: symbol.type) {
                // In place, so that `float a, b = a;` works.
                edits.insert("= " + zero, after: symbol.node)
            } else if symbol.isReferenced, symbol.kind == .global {
                startOfMain += try statements()
            } else if symbol.isReferenced, parent.parent?.kind == .block {
                edits.insert(try statements(), afterToken: parent.tokenRange.upperBound - 1)
            }
        }
        if !startOfMain.isEmpty { wrapMain(before: startOfMain) }
    }

    /// Starts each of the shader's own outputs at zero.
    package mutating func zeroOutputs() throws {
        var zeroes = Zeroes(model, style: .plain)
        let start = try model.globals(qualifiedBy: "out").map { try zeroes.statements(zeroing: $0.name, $0.type) }
        if !start.isEmpty { wrapMain(before: start.joined()) }
    }

    /// Ends each function that could end without a value by returning zero.
    package mutating func addMissingReturns() throws {
        var zeroes = Zeroes(model, style: .plain)
        let result = Naming.hostPrefix + "result"
        for function in model.symbols where function.kind == .function && function.type != .void {
            guard let body = function.node.body, !function.node.endsInReturn else { continue }
            let ending =
                try zeroes.value(of: function.type).map { "return \($0);" }
                ?? "\(function.type) \(result); \(zeroes.statements(zeroing: result, function.type)) return \(result);"
            edits.replace(token: body.tokenRange.upperBound - 1, with: ending + "}")
        }
    }
}

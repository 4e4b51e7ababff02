import Diagnostics
import GLSLSyntax

/// Sets every variable and out parameter to zero where the author gave it no value, as browsers do.
/// The zero comes from `Naming.unsetMarker`, so the CPU engine still knows that the author did not set it.
package struct ZeroInitializer {
    /// Small arrays are written out, because a loop would make the driver keep them in memory.
    private static let longestWrittenOut = 32

    private let model: SemanticModel
    private var rewriter: Rewriter
    private var startOfMain: [Token] = []
    private var statementsLeft = Limits.zeroedMembers

    /// The code, and statements for the start of `main` that zero its global arrays and structs.
    package static func apply(to model: SemanticModel) throws -> (code: [Token], startOfMain: [Token]) {
        var initializer = ZeroInitializer(model: model, rewriter: Rewriter(model.tree))
        for symbol in model.symbols { try initializer.visit(symbol) }
        return (initializer.rewriter.tokens, initializer.startOfMain)
    }

    private init(model: SemanticModel, rewriter: Rewriter) {
        self.model = model
        self.rewriter = rewriter
    }

    private mutating func visit(_ symbol: Symbol) throws {
        guard let parent = symbol.node.parent else { return }
        if symbol.kind == .parameter, symbol.node.isNamed, symbol.isQualified(by: "out"), let body = parent.body {
            return rewriter.insert(try statements(zeroing: symbol), afterToken: body.key)
        }
        guard symbol.kind == .global || symbol.kind == .local, symbol.node.initializer == nil,
            parent.qualifiers.allSatisfy({ ["highp", "mediump", "lowp"].contains($0.text) })
        else { return }
        // In place, so that `float a, b = a;` works.
        if let type = symbol.type.value {
            return rewriter.insert("= \(type)(\(Naming.unsetMarker))", after: symbol.node)
        }
        guard symbol.isReferenced else { return }
        if symbol.kind == .global {
            startOfMain += try statements(zeroing: symbol)
        } else if parent.parent?.kind == .block {
            rewriter.insert(try statements(zeroing: symbol), afterToken: parent.tokenRange.upperBound - 1)
        }
    }

    private mutating func statements(zeroing symbol: Symbol) throws -> [Token] {
        var text = ""
        try zero(symbol.name, symbol.type, depth: 0, into: &text, for: symbol)
        return model.tree.tokens[symbol.node.key].replaced(by: text)
    }

    private mutating func zero(
        _ target: String, _ type: GLSLType, depth: Int, into text: inout String, for symbol: Symbol
    )
        throws
    {
        statementsLeft -= 1
        guard statementsLeft >= 0, depth < Limits.nesting else {
            throw Diagnostic(
                .tooLarge,
                "'\(symbol.name)' is too large to start at zero: unset structs may have \(Limits.zeroedMembers) members in all",
                at: symbol.node.place)
        }
        switch type {
        case .value(let value): text += "\(target) = \(value)(\(Naming.unsetMarker));"
        case .structure(let id, _):
            for member in model.symbols[id].parts.map({ model.symbols[$0] }) {
                try zero("\(target).\(member.name)", member.type, depth: depth + 1, into: &text, for: symbol)
            }
        case .array(let element, let length?) where depth < 2 && length <= Self.longestWrittenOut:
            for index in 0..<length {
                try zero("\(target)[\(index)]", element, depth: depth + 1, into: &text, for: symbol)
            }
        case .array(let element, _):
            let counter = "ts_i\(depth)"
            text += "for (int \(counter) = 0; \(counter) < \(target).length(); \(counter)++) {"
            try zero("\(target)[\(counter)]", element, depth: depth + 1, into: &text, for: symbol)
            text += "}"
        default: break
        }
    }
}

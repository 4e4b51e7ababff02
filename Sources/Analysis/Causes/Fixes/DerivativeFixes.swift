import SceneModel

/// Fixes for a derivative, or a lookup that takes one, where a pixel's neighbours may have gone another way.
extension Site {
    var derivativeFixes: [Fix?] {
        guard context.hasIntegers else { return [] }
        let atFirstLevel = node.text == "texture" ? replacing(with: "textureLod($0, $1, 0.0)") : nil
        return [atFirstLevel, trackingSplits(restores: false), trackingSplits(restores: true)]
    }

    /// Each condition on the way notes whether it has split the quad. Where one has, the derivative is taken as 0.
    /// Other pixels keep their values. With `restores`, the note is dropped where the quad comes together again.
    private func trackingSplits(restores: Bool) -> Fix? {
        let dependence = ControlDependence(of: node, in: model)
        var helpers = Helpers(at: self)
        let flag = helpers.addVariable(
            "quadIsSplit", "bool", "false",
            comment: "Derivatives are undefined once the 2x2 pixels of a quad have taken different branches.")
        let note = helpers.add(
            "noteBranch", "bool", "bool taken",
            """
            if (\(flag)) return taken;
            bool differs = fwidth(float(taken)) > 0.0;
            \(flag) = fwidth(float(differs)) > 0.0 || differs;
            return taken;
            """)
        guard let type, let (parameters, body) = guardedCall(unless: flag, giving: type) else { return nil }
        var edits: [TextEdit?] = []
        for condition in dependence.conditions where condition.text != note {
            let isComma = condition.text == ","
            edits += surrounding(condition, note + (isComma ? "((" : "("), isComma ? "))" : ")")
        }
        if restores {
            edits += restorations(of: flag, after: dependence.conditions.flatMap(dependence.statementsRejoining))
        }
        edits.append(TextEdit(node.keyToken.span, helpers.add(node.text + "InBranch", "\(type)", parameters, body)))
        return helpers.added(to: Fix(edits))
    }

    private func guardedCall(unless flag: String, giving type: ValueType) -> (parameters: String, body: String)? {
        let names = node.text == "texture" ? ["image", "point", "bias"] : ["value"]
        guard node.childCount <= names.count else { return nil }
        let parameters = zip(node.children, names).map { "\(model.type(of: $0)) \($1)" }
        let fallback =
            node.text == "texture" ? "textureLod(image, point, \(node.childCount > 2 ? "bias" : "0.0"))" : "\(type)(0)"
        let call = "\(node.text)(\(names.prefix(node.childCount).joined(separator: ", ")))"
        return (parameters.joined(separator: ", "), "return \(flag) ? \(fallback) : \(call);")
    }

    private func restorations(of flag: String, after statements: [SyntaxNode]) -> [TextEdit?] {
        var seen: Set<Int> = []
        return statements.filter { seen.insert($0.id).inserted }.flatMap { statement -> [TextEdit?] in
            let siblings = statement.parent?.children ?? []
            let isRestored = siblings.first { $0.id > statement.id }?.tokens.first?.text == flag
            guard statement.keyToken.isAuthors, statement.keyToken.expansion == nil, !isRestored,
                statement.parent?.kind != .forLoop || statement.parent?.body == statement
            else { return [] }
            let saved = freeName("wasSplit\(statement.place.line)_\(seen.sorted().firstIndex(of: statement.id) ?? 0)")
            let isInBlock = statement.parent?.kind == .block
            return surrounding(
                statement, "\(isInBlock ? "" : "{ ")bool \(saved) = \(flag); ",
                " \(flag) = \(saved);\(isInBlock ? "" : " }")")
        }
    }

    private func surrounding(_ part: SyntaxNode, _ before: String, _ after: String) -> [TextEdit?] {
        let user = part.kind.isStatement ? part : part.parent ?? part
        guard let span = part.spelling(beside: user.keyToken) else { return [nil] }
        let (start, end) = (span.range.lowerBound, span.range.upperBound)
        return [TextEdit(Span(span.file, start..<start), before), TextEdit(Span(span.file, end..<end), after)]
    }
}

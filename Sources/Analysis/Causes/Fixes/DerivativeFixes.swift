import SceneModel

/// Fixes for a derivative, or a lookup that takes one, where a pixel's neighbours may have gone another way.
extension Site {
    var derivativeFixes: [Fix?] {
        guard context.hasIntegers else { return [] }
        return [trackingSplits(restores: true), firstLevelFix, trackingSplits(restores: false)]
    }

    /// Drivers neither choose nor make the first level of an image.
    var firstLevelFix: Fix? {
        guard context.hasIntegers, builtIn == .texture || builtIn == .textureGrad else { return nil }
        return replacing(with: "textureLod($0, $1, 0.0)", kind: .changesValues)
    }

    /// Each condition on the way notes whether it has split the quad. Where one has, the derivative is taken as 0.
    /// Other pixels keep their values. With `restores`, the note is dropped where the quad comes together again.
    private func trackingSplits(restores: Bool) -> Fix? {
        let dependence = ControlDependence(of: node, in: model)
        var helpers = Helpers(at: self)
        guard let flag = helpers.add("quadIsSplit"), let note = helpers.add("noteBranch", of: ValueType(.bool)),
            let guarded = helpers.add(node.text + "InBranch", standingFor: self)
        else { return nil }
        var edits: [TextEdit?] = []
        for condition in dependence.conditions where condition.text != note {
            let isComma = condition.operator == .comma
            edits += surrounding(condition, note + (isComma ? "((" : "("), isComma ? "))" : ")")
        }
        if restores {
            edits += restorations(of: flag, after: dependence.conditions.flatMap(dependence.statementsRejoining))
        }
        edits.append(renaming(to: guarded))
        return helpers.added(to: Fix(edits, kind: restores ? .exact : .changesValues))
    }

    private func restorations(of flag: String, after statements: [SyntaxNode]) -> [TextEdit?] {
        var seen: Set<Int> = []
        return statements.filter { seen.insert($0.id).inserted }.flatMap { statement -> [TextEdit?] in
            let siblings = statement.parent?.children ?? []
            let isRestored = siblings.first { $0.id > statement.id }?.tokens.first?.text == flag
            guard statement.keyToken.isAuthors, statement.keyToken.expansion == nil, !isRestored,
                statement.parent?.kind != .forLoop || statement.parent?.body == statement
            else { return [] }
            let start: TextPosition = statement.keyToken.span.file.position(
                at: statement.keyToken.span.range.lowerBound)
            let saved: String = context.freeName("wasSplit\(start.line + 1)_\(start.character)", in: span.file)
            let isInBlock = statement.parent?.kind == .block
            return surrounding(
                statement, "\(isInBlock ? "" : "{ ")bool \(saved) = \(flag); ",
                " \(flag) = \(saved);\(isInBlock ? "" : " }")")
        }
    }
}

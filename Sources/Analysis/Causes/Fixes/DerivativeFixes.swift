import SceneModel

/// Fixes for a derivative, or a lookup that takes one, where a pixel's neighbours may have gone another way.
extension Site {
    var derivativeFixes: [Fix?] {
        guard context.hasIntegers else { return [] }
        let atFirstLevel = builtIn == .texture ? replacing(with: "textureLod($0, $1, 0.0)") : nil
        return [atFirstLevel, trackingSplits(restores: false), trackingSplits(restores: true)]
    }

    /// Each condition on the way notes whether it has split the quad. Where one has, the derivative is taken as 0.
    /// Other pixels keep their values. With `restores`, the note is dropped where the quad comes together again.
    private func trackingSplits(restores: Bool) -> Fix? {
        let dependence = ControlDependence(of: node, in: model)
        var helpers = Helpers(at: self)
        let flag = helpers.add(Helpers.library["quadIsSplit"])
        let note = helpers.add(Helpers.library["noteBranch", ValueType(.bool)])
        guard let guarded = helpers.add(node.text + "InBranch", standingFor: self) else { return nil }
        var edits: [TextEdit?] = []
        for condition in dependence.conditions where condition.text != note {
            let isComma = condition.operator == .comma
            edits += surrounding(condition, note + (isComma ? "((" : "("), isComma ? "))" : ")")
        }
        if restores {
            edits += restorations(of: flag, after: dependence.conditions.flatMap(dependence.statementsRejoining))
        }
        edits.append(renaming(to: guarded))
        return helpers.added(to: Fix(edits))
    }

    private func restorations(of flag: String, after statements: [SyntaxNode]) -> [TextEdit?] {
        var seen: Set<Int> = []
        return statements.filter { seen.insert($0.id).inserted }.flatMap { statement -> [TextEdit?] in
            let siblings = statement.parent?.children ?? []
            let isRestored = siblings.first { $0.id > statement.id }?.tokens.first?.text == flag
            guard statement.keyToken.isAuthors, statement.keyToken.expansion == nil, !isRestored,
                statement.parent?.kind != .forLoop || statement.parent?.body == statement
            else { return [] }
            let saved = model.freeName(
                "wasSplit\(statement.place.line)_\(seen.sorted().firstIndex(of: statement.id) ?? 0)")
            let isInBlock = statement.parent?.kind == .block
            return surrounding(
                statement, "\(isInBlock ? "" : "{ ")bool \(saved) = \(flag); ",
                " \(flag) = \(saved);\(isInBlock ? "" : " }")")
        }
    }
}

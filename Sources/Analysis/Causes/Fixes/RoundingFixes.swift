import SceneModel

/// Unsafe fixes for code that is defined, but whose result depends on rounding. `Pinning` makes the safe ones.
extension Amplifier {
    /// Far above a rounding error of values near 1 and near 100, and far below what can be seen.
    private static let nudges = ["1e-5", "1e-3"]

    func fixes(at site: Site) -> [Fix] {
        let fixes: [Fix?] =
            switch kind {
            case .sineHash, .hash: HashReplacement(at: site)?.fixes ?? []
            case .hugeOperand: [HashReplacement(at: site)?.periodicFix]
            case .floatBits: [bitsFix(at: site)]
            case .jump: Self.nudges.map { jumpFix(at: site, by: $0) } + [site.operandRoundingFix]
            case .threshold: Self.nudges.map { thresholdFix(at: site, by: $0) }
            case .lookup: site.builtIn == .texelFetch ? [] : [site.changing([1: "#0 + 1e-5"]), site.firstLevelFix]
            case .largeAngle: [site.operandRoundingFix]
            case .growth: site.widerStepFixes
            }
        return (fixes + (kind.isHash ? [] : site.loopRoundingFixes)).compactMap {
            $0?.ofKind(kind.isHash ? .reseeds : .changesValues)
        }
    }

    /// Leaves 14 bits of the significand. A sine is there only to scramble, and drivers agree on too few of its bits.
    private func bitsFix(at site: Site) -> Fix? {
        let scalar = site.builtIn == .floatBitsToUint ? "u" : ""
        guard let wave = node.argument(0)?.withoutBrackets, HashShapes(model: site.model).isWave(wave),
            site.type(of: wave) == .float, let angle = wave.argument(0)
        else {
            return site.replacing(with: "(($0 + 256\(scalar)) >> 9)", from: [node])
        }
        guard site.context.addsHelpers else { return nil }
        var helpers = Helpers(at: site)
        let hash = helpers.add(HashReplacement.ofRounded["hashRounded", ValueType(.uint), .float]) + "(1u, $0)"
        return helpers.added(to: site.replacing(with: "\(scalar)int(\(hash))", from: [angle]))
    }

    /// A value that should be whole, and is a little under, then counts as whole.
    private func jumpFix(at site: Site, by nudge: String) -> Fix? {
        // A remainder that is moved would never equal anything again, so the comparison is widened with it.
        if let user = node.user, user.operator?.isEquality == true, [.mod, .fract].contains(site.builtIn) {
            guard site.type == .float, let other = user.children.first(where: { $0.withoutBrackets != node }) else {
                return nil
            }
            let remainder = site.builtIn == .mod ? "mod(#1 + \(nudge), $2)" : "fract(#1 + \(nudge))"
            return site.site(user)?.replacing(
                with: "distance(\(remainder), $0) \(user.operator == .equal ? "<" : ">=") 2.0 * \(nudge)",
                from: [other] + node.children)
        }
        let isConversion = site.model.constructed(by: node) != nil
        let moved =
            isConversion ? node.children.indices.filter { site.type(of: node.argument($0))?.scalar == .float } : [0]
        let sum = "#0 \(site.builtIn == .ceil ? "-" : "+") \(nudge)"
        return site.changing(Dictionary(uniqueKeysWithValues: moved.map { ($0, sum) }))
    }

    /// Numbers that should be equal then count as equal.
    private func thresholdFix(at site: Site, by nudge: String) -> Fix? {
        switch (node.operator, site.builtIn) {
        case (.less, _), (.atLeast, _), (_, .lessThan), (_, .greaterThanEqual): site.changing([1: "#0 - \(nudge)"])
        case (.greater, _), (.atMost, _), (_, .greaterThan), (_, .lessThanEqual), (_, .step):
            site.changing([1: "#0 + \(nudge)"])
        case (_, .sign): site.changing([0: "#0 + \(nudge)"])
        case (.equal, _): site.replacing(with: "distance($0, $1) < \(nudge)")
        case (.notEqual, _): site.replacing(with: "distance($0, $1) >= \(nudge)")
        default: nil
        }
    }
}

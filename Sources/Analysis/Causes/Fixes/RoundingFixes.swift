import SceneModel

/// Fixes for code that is defined, but whose result depends on rounding.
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
            case .lookup: lookupFixes(at: site)
            case .largeAngle: [site.operandRoundingFix]
            case .growth: site.widerStepFixes
            }
        return (fixes + (kind.isHash ? [] : site.loopRoundingFixes)).compactMap(\.self)
    }

    /// Leaves 14 bits of the significand. A sine is there only to scramble, and drivers agree on too few of its bits.
    private func bitsFix(at site: Site) -> Fix? {
        let scalar = node.text.hasSuffix("Uint") ? "u" : ""
        guard let wave = node[0]?.withoutBrackets, HashShapes.isWave(wave), site.type(of: wave) == .float,
            let angle = wave[0]
        else {
            return site.replacing(with: "(($0 + 256\(scalar)) >> 9)", from: [node], effect: .reseeds)
        }
        var helpers = Helpers(at: site)
        let hash = HashMixer(hasIntegers: true, rounds: true, with: &helpers).adding("$0", to: "1u")
        return helpers.added(to: site.replacing(with: "\(scalar)int(\(hash))", from: [angle], effect: .reseeds))
    }

    /// A value that should be whole, and is a little under, then counts as whole.
    private func jumpFix(at site: Site, by nudge: String) -> Fix? {
        // A remainder that is moved would never equal anything again, so the comparison is widened with it.
        if let user = node.lineage.dropFirst().first(where: { $0.kind != .parenthesized }),
            ["==", "!="].contains(user.text), ["mod", "fract"].contains(node.text)
        {
            guard site.type == .float, let other = user.children.first(where: { $0.withoutBrackets != node }) else {
                return nil
            }
            let remainder = node.text == "mod" ? "mod(#1 + \(nudge), $2)" : "fract(#1 + \(nudge))"
            return site.site(user)?.replacing(
                with: "distance(\(remainder), $0) \(user.text == "==" ? "<" : ">=") 2.0 * \(nudge)",
                from: [other] + node.children)
        }
        let isConversion = ValueType(glsl: node.text) != nil
        let moved = isConversion ? node.children.indices.filter { site.type(of: node[$0])?.scalar == .float } : [0]
        let sum = "#0 \(node.text == "ceil" ? "-" : "+") \(nudge)"
        return site.changing(Dictionary(uniqueKeysWithValues: moved.map { ($0, sum) }))
    }

    /// Numbers that should be equal then count as equal.
    private func thresholdFix(at site: Site, by nudge: String) -> Fix? {
        switch node.text {
        case "<", ">=", "lessThan", "greaterThanEqual": site.changing([1: "#0 - \(nudge)"])
        case ">", "<=", "greaterThan", "lessThanEqual", "step": site.changing([1: "#0 + \(nudge)"])
        case "sign": site.changing([0: "#0 + \(nudge)"])
        case "==", "!=": site.replacing(with: "distance($0, $1) \(node.text == "==" ? "<" : ">=") \(nudge)")
        default: nil
        }
    }

    private func lookupFixes(at site: Site) -> [Fix?] {
        let nudged = node.text == "texelFetch" ? nil : site.changing([1: "#0 + 1e-5"])
        guard site.context.hasIntegers, let sampler = node[0], site.model.type(of: sampler) == .opaque("sampler2D"),
            node.text == "textureLod" || node.text == "texture"
        else { return [nudged] }
        var helpers = Helpers(at: site)
        let bilinear = helpers.addBilinearFilter()
        let byHand = helpers.added(to: site.replacing(with: "\(bilinear)($0, $1, 0.0)"))
        guard node.text == "texture" else { return [nudged, site.constants[node[2]] ?? 1 <= 0 ? byHand : nil] }
        helpers = Helpers(at: site)
        let trilinear = helpers.add(
            "textureByLevel", "vec4", "sampler2D image, vec2 point, float bias",
            """
            vec2 texels = vec2(textureSize(image, 0));
            float footprint = max(length(dFdx(point) * texels), length(dFdy(point) * texels));
            return textureLod(image, point, log2(max(footprint, 1e-9)) + bias);
            """,
            comment: "Chooses the mip level in one way on every driver.")
        let byLevel = helpers.added(
            to: site.replacing(with: "\(trilinear)($0, $1, \(node.childCount > 2 ? "$2" : "0.0"))"))
        return [nudged, byHand, byLevel]
    }
}

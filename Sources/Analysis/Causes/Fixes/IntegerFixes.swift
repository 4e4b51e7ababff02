import Diagnostics
import SceneModel
import ShaderIR

/// Fixes for integer operations, conversions and indices.
extension Site {
    func integerFixes(for hazard: Hazard) -> [Fix?] {
        let suffix = type(of: node[1])?.scalar == .uint ? "u" : ""
        switch hazard {
        case .integerDivisionByZero:
            guard let divisor = type(of: node[1]) else { return [] }
            let nonZero =
                divisor.rows == 1
                ? "(#0 == 0\(suffix) ? 1\(suffix) : $0)" : "(#0 + \(divisor)(equal($0, \(divisor)(0))))"
            let toZero =
                divisor.rows == 1 && node.kind == .binary
                ? "(#1 == 0\(suffix) ? \(type ?? divisor)(0) : #0 \(node.text) #1)" : nil
            return [
                changing([1: constants[node[1]] == 0 && divisor.rows == 1 ? "1" + suffix : nonZero]),
                toZero.flatMap { replacing(with: $0) },
            ]
        case .integerDivisionOverflow: return [rewritten(as: "(#1 == -1 ? -#0 : #0 / #1)")]
        case .remainderNegative: return remainderFixes
        case .shiftOutOfRange: return [changing([1: "(#0 & 31\(suffix))"])]
        case .bitfieldOutOfRange:
            let offset = node.childCount - 2
            return [
                text(of: node[offset]).flatMap {
                    changing([offset: "clamp($0, 0, 31)", offset + 1: "clamp($0, 0, 32 - clamp(\($0), 0, 31))"])
                }
            ]
        case .conversionOutOfRange: return conversionFixes
        case .indexOutOfRange: return indexFixes
        default: return []
        }
    }

    /// For a binary operator, or for one that assigns.
    private func rewritten(as value: String, effect: Fix.Effect = .local) -> Fix? {
        replacing(with: node.kind == .assignment ? "$0 = " + value : value, effect: effect)
    }

    /// At run time desktop drivers take the remainder of the bits, as if they had no sign. They fold it as C does.
    private var remainderFixes: [Fix?] {
        guard let type, let left = self.type(of: node[0]), let right = self.type(of: node[1]) else { return [] }
        if constants.operands(of: node) != nil { return [rewritten(as: "(#0 - #0 / #1 * #1)", effect: .asDrivers)] }
        if let divisor = constants[node[1]].flatMap({ Int(exactly: $0) }), divisor > 0, divisor.nonzeroBitCount == 1 {
            return [
                rewritten(
                    as: node[1]?.kind == .literal ? "(#0 & \(divisor - 1))" : "(#0 & (#1 - 1))", effect: .asDrivers)
            ]
        }
        let unsigned = [left, right].map { ValueType(.uint, rows: $0.rows) }
        return [rewritten(as: "\(type)(\(unsigned[0])($0) % \(unsigned[1])($1))", effect: .asDrivers)]
    }

    private var conversionFixes: [Fix?] {
        let floats = node.children.indices.filter {
            type(of: node[$0])?.scalar.isReal == true && constants[node[$0]] == nil
        }
        func each(_ template: (ValueType) -> String) -> Fix? {
            let indices = floats.isEmpty ? Array(node.children.indices) : floats
            return changing(
                Dictionary(uniqueKeysWithValues: indices.map { ($0, template(type(of: node[$0]) ?? .float)) }))
        }
        let limited = "clamp($0, -2147483648.0, 2147483520.0)"
        guard type?.scalar == .uint else { return [each { _ in limited }] }
        return [
            each { "\(ValueType(.int, rows: $0.rows))($0)" }, each { _ in "clamp($0, 0.0, 4294967040.0)" },
            each { "\(ValueType(.int, rows: $0.rows))(\(limited))" },
        ]
    }

    /// The node may be a path with several indices, of which any may be the one.
    private var indexFixes: [Fix?] {
        let indexings = node.descendants.filter { $0.kind == .index && constants[$0[1]] == nil }
        return indexings.reversed().map { indexing in
            guard let site = site(indexing), let base = indexing[0] else { return nil }
            let last: String
            switch model.type(of: base) {
            case .value(let type): last = "\((type.columns > 1 ? type.columns : type.rows) - 1)"
            case .array(_, let length?) where !context.hasIntegers: last = "\(length - 1)"
            default: last = "\(site.text(of: base) ?? "").length() - 1"
            }
            if type(of: indexing[1])?.scalar == .uint { return site.changing([1: "min($0, uint(\(last)))"]) }
            return site.changing([
                1: context.hasIntegers ? "clamp($0, 0, \(last))" : "int(clamp(float($0), 0.0, float(\(last))))"
            ])
        }
    }
}

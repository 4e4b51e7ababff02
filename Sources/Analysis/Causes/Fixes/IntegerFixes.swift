import Diagnostics
import SceneModel

/// Fixes for integer operations, conversions and indices.
extension Site {
    func integerFixes(for hazard: Hazard) -> [Fix?] {
        let suffix = type(of: node.right)?.scalar == .uint ? "u" : ""
        switch hazard {
        case .integerDivisionByZero:
            return divisionFixes + [constants[node.right] == 0 ? changing([1: "1" + suffix]) : nil]
        case .integerDivisionOverflow: return [rewritten(as: "(#1 == -1 ? -#0 : #0 / #1)")]
        case .remainderNegative: return remainderFixes
        case .shiftOutOfRange: return [changing([1: "(#0 & 31\(suffix))"])]
        case .bitfieldOutOfRange:
            let offset = node.arguments.count - 2
            guard node.argument(offset).map(canRepeat) == true else { return [] }
            return [
                text(of: node.argument(offset)).flatMap {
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

    /// Written in place if its operands may be evaluated twice or not at all, and otherwise as a function.
    private var divisionFixes: [Fix?] {
        guard let type, let divisor = self.type(of: node.right), let symbol = node.operator else { return [] }
        let quotient: UndefinedOperation = type.scalar == .uint ? .unsignedQuotientByZero : .signedQuotientByZero
        let number = (symbol == .divide ? quotient : .remainderByZero).number(in: .fixed)
        let otherwise = type == ValueType(.int) ? "\(number)" : "\(type)(\(number))"
        let fitsInPlace = divisor.rows == 1 && node.children.allSatisfy(canRepeat)
        let inPlace = "(#1 == 0\(divisor.scalar == .uint ? "u" : "") ? \(otherwise) : #0 \(symbol.rawValue) #1)"
        // A target that has effects is passed `inout`, which works it out once.
        let passesTarget = node.target.map(canRepeat) == false
        let name = (symbol == .divide ? "quotient" : "remainder") + (passesTarget ? "Into" : "Of")
        var helpers = Helpers(at: self)
        let operands = node.children.enumerated().map { self.type(of: $1) == type ? "$\($0)" : "\(type)($\($0))" }
        let call = helpers.add(name, taking: [.value(type), .value(type)]).map {
            "\($0)(\(operands.joined(separator: ", ")))"
        }
        return [
            fitsInPlace ? rewritten(as: inPlace) : nil,
            helpers.added(to: call.flatMap { passesTarget ? replacing(with: $0) : rewritten(as: $0) }),
        ]
    }

    /// At run time desktop drivers take the remainder of the bits, as if they had no sign. They fold it as C does.
    private var remainderFixes: [Fix?] {
        guard let type, let left = self.type(of: node.left), let right = self.type(of: node.right) else { return [] }
        if constants.operands(of: node) != nil { return [rewritten(as: "(#0 - #0 / #1 * #1)", effect: .asDrivers)] }
        if let divisor = constants[node.right].flatMap({ Int(exactly: $0) }), divisor > 0, divisor.nonzeroBitCount == 1
        {
            return [
                rewritten(
                    as: node.right?.kind == .literal ? "(#0 & \(divisor - 1))" : "(#0 & (#1 - 1))", effect: .asDrivers)
            ]
        }
        let unsigned = [left, right].map { ValueType(.uint, rows: $0.rows) }
        return [rewritten(as: "\(type)(\(unsigned[0])($0) % \(unsigned[1])($1))", effect: .asDrivers)]
    }

    private var conversionFixes: [Fix?] {
        let floats = node.children.indices.filter {
            type(of: node.argument($0))?.scalar.isReal == true && constants[node.argument($0)] == nil
        }
        func each(_ template: (ValueType) -> String) -> Fix? {
            let indices = floats.isEmpty ? Array(node.children.indices) : floats
            return changing(
                Dictionary(uniqueKeysWithValues: indices.map { ($0, template(type(of: node.argument($0)) ?? .float)) }))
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
        let indexings = node.descendants.filter { $0.kind == .index && constants[$0.index] == nil }
        return indexings.reversed().map { indexing in
            guard let site = site(indexing), let base = indexing.operand else { return nil }
            // An array's own length goes on being right when its size is changed.
            let whole = model.type(of: base)
            let canAsk = whole.value == nil && context.hasIntegers && site.canRepeat(base)
            let count = canAsk ? nil : whole.indexCount
            guard canAsk || count != nil else { return nil }
            let last = count.map { "\($0 - 1)" } ?? "\(site.text(of: base) ?? "").length() - 1"
            if type(of: indexing.index)?.scalar == .uint { return site.changing([1: "min($0, uint(\(last)))"]) }
            return site.changing([
                1: context.hasIntegers ? "clamp($0, 0, \(last))" : "int(clamp(float($0), 0.0, float(\(last))))"
            ])
        }
    }
}

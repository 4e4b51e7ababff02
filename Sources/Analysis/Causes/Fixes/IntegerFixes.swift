import Diagnostics
import SceneModel

/// Fixes for integer operations, conversions and indices.
extension Site {
    func integerFixes(for hazard: Hazard) -> [Fix?] {
        let suffix = type(of: node.right)?.scalar == .uint ? "u" : ""
        switch hazard {
        case .integerDivisionByZero:
            return divisionFixes.map(needingFixedTypes)
        case .integerDivisionOverflow: return [needingFixedTypes(rewritten(as: "(#1 == -1 ? -#0 : #0 / #1)"))]
        case .remainderNegative: return remainderFixes.map(needingFixedTypes)
        case .shiftOutOfRange: return [needingFixedTypes(changing([1: "(#0 & 31\(suffix))"]))]
        case .bitfieldOutOfRange:
            let offset = node.arguments.count - 2
            guard node.argument(offset).map(canRepeat) == true else { return [] }
            return [
                text(of: node.argument(offset)).flatMap {
                    changing(
                        [offset: "clamp($0, 0, 32)", offset + 1: "clamp($0, 0, 32 - clamp(\($0), 0, 32))"],
                        kind: .standIn)
                }
            ]
        case .conversionOutOfRange: return conversionFixes.map(needingFixedTypes)
        case .indexOutOfRange: return indexFixes
        default: return []
        }
    }

    /// For a binary operator, or for one that assigns.
    func rewritten(as value: String, kind: Fix.Kind = .exact) -> Fix? {
        replacing(with: node.kind == .assignment ? "$0 = " + value : value, kind: kind)
    }

    /// A template's list of the node's operands, each made that type.
    func operands(as type: ValueType) -> String {
        node.children.enumerated().map { self.type(of: $1) == type ? "$\($0)" : "\(type)($\($0))" }.joined(
            separator: ", ")
    }

    /// Written in place if its operands may be evaluated twice or not at all, and otherwise as a function.
    private var divisionFixes: [Fix?] {
        guard let type, let divisor = self.type(of: node.right), let symbol = node.operator else { return [] }
        let quotient: UndefinedOperation = type.scalar == .uint ? .unsignedQuotientByZero : .signedQuotientByZero
        let number: Int32 = (symbol == .divide ? quotient : .remainderByZero).number(in: context.gpu.arithmetic)
        func inPlace(giving number: Int32, kind: Fix.Kind) -> Fix? {
            guard divisor.rows == 1, node.children.allSatisfy(canRepeat) else { return nil }
            let otherwise: String = type == ValueType(.int) ? "\(number)" : "\(type)(\(number))"
            let zero: String = divisor.scalar == .uint ? "0u" : "0"
            return rewritten(as: "(#1 == \(zero) ? \(otherwise) : #0 \(symbol.rawValue) #1)", kind: kind)
        }
        // A target that has effects is passed `inout`, which works it out once.
        let passesTarget = node.target.map(canRepeat) == false
        let name = (symbol == .divide ? "quotient" : "remainder") + (passesTarget ? "Into" : "Of")
        var helpers = Helpers(at: self)
        let call: String? = helpers.add(name, of: type, type).map { "\($0)(\(operands(as: type)))" }
        return [
            inPlace(giving: number, kind: .exact),
            helpers.added(to: call.flatMap { passesTarget ? replacing(with: $0) : rewritten(as: $0) }),
            inPlace(giving: 0, kind: .standIn),
        ]
    }

    /// At run time desktop drivers take the remainder of the bits, as if they had no sign. They fold it as C does.
    private var remainderFixes: [Fix?] {
        guard let type, let left = self.type(of: node.left), let right = self.type(of: node.right) else { return [] }
        let folded: Fix? = rewritten(as: "(#0 - #0 / #1 * #1)")
        if let divisor = settledValue(of: node.right).flatMap({ Int(exactly: $0) }), divisor > 0,
            divisor.nonzeroBitCount == 1
        {
            return [rewritten(as: "(#0 & \(divisor - 1))"), folded]
        }
        let unsigned = [left, right].map { ValueType(.uint, rows: $0.rows) }
        let ofBits: Fix? = rewritten(as: "\(type)(\(unsigned[0])($0) % \(unsigned[1])($1))")
        return constants.operands(of: node) == nil ? [ofBits, folded] : [folded, ofBits]
    }

    private var conversionFixes: [Fix?] {
        let floats: [Int] = node.children.indices.filter { type(of: node.argument($0))?.scalar == .float }
        func each(_ template: String, kind: Fix.Kind = .exact) -> Fix? {
            changing(Dictionary(uniqueKeysWithValues: floats.map { ($0, template) }), kind: kind)
        }
        func through(_ helper: String) -> Fix? {
            var helpers = Helpers(at: self)
            let names: [String] = floats.compactMap {
                type(of: node.argument($0)).flatMap { helpers.add(helper, of: $0) }
            }
            guard let name = names.first, names.count == floats.count, context.hasIntegers else { return nil }
            let isWhole = node.children.count == 1 && type(of: node.argument(0))?.rows == type?.rows
            return helpers.added(to: isWhole ? Fix([renaming(to: name)]) : each(name + "($0)"))
        }
        guard type?.scalar == .uint else {
            return [through("saturatedInt"), each("clamp($0, -2147483648.0, 2147483520.0)", kind: .standIn)]
        }
        return [each("max($0, 0.0)"), through("saturatedUint"), through("wrappedUint")]
    }
}

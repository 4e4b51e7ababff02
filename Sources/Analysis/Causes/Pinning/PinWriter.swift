import SceneModel

/// Writes operations out in one style each, so that every compiler gives them the same bits.
struct PinWriter {
    private typealias Styled = (pin: Pin, style: PinningStyle)

    /// Of one file, in the order of the text, outermost first.
    private let pins: [Styled]
    private let styles: [Range<Int>: PinningStyle]
    private var helpers: Helpers

    /// The pins lie in one file.
    init(_ pins: [(pin: Pin, style: PinningStyle)]) {
        self.pins = pins.sorted {
            ($0.pin.spot.range.lowerBound, $1.pin.spot.range.upperBound) < (
                $1.pin.spot.range.lowerBound, $0.pin.spot.range.upperBound
            )
        }
        styles = Dictionary(pins.map { ($0.pin.spot.range, $0.style) }) { first, _ in first }
        helpers = Helpers(at: self.pins[0].pin.site)
    }

    mutating func fix() -> Fix? {
        let file: SourceFile = pins[0].pin.site.span.file
        let edits: [TextEdit?] = outermost(in: 0..<file.bytes.count).map { TextEdit($0.pin.site.span, written($0)) }
        return helpers.added(to: Fix(edits.filter { $0?.text != $0?.span.text }, kind: .pinning))
    }

    private func outermost(in range: Range<Int>) -> [Styled] {
        var end: Int = range.lowerBound
        return pins.filter { pin, _ in
            guard pin.spot.range.lowerBound >= end, pin.spot.range.upperBound <= range.upperBound else { return false }
            end = pin.spot.range.upperBound
            return true
        }
    }

    /// The author's text, with the pins inside it written out.
    private mutating func text(of span: Span) -> String {
        var result = ""
        var position: Int = span.range.lowerBound
        for inner in outermost(in: span.range) {
            result += Span(span.file, position..<inner.pin.spot.range.lowerBound).text + written(inner)
            position = inner.pin.spot.range.upperBound
        }
        return result + Span(span.file, position..<span.range.upperBound).text
    }

    private mutating func text(of part: SyntaxNode, at site: Site) -> String {
        site.span(of: part).map { text(of: $0) } ?? ""
    }

    private mutating func written(_ styled: Styled) -> String {
        let (site, style) = (styled.pin.site, styled.style)
        guard site.node.kind != .call else { return call(styled.pin, style) }
        let target: String = site.node.kind == .assignment ? (site.text(of: site.node.left) ?? "") + " = " : ""
        return target + code(operation(at: site, style), style)
    }

    // MARK: Sums and products

    private mutating func operation(at site: Site, _ style: PinningStyle) -> Term {
        let operands: [SyntaxNode] = site.node.children
        let types: [ValueType] = operands.compactMap(site.type)
        if types.contains(where: { $0.columns > 1 }) {
            let texts: [String] = operands.map { text(of: $0, at: site) }
            let name: String? = helpers.add(style.fuses ? "timesFused" : "timesPinned", of: types[0], types[1])
            return Term(
                name.map { "\($0)(\(texts[0]), \(texts[1]))" } ?? "((\(texts[0])) * (\(texts[1])))", site.type ?? .float
            )
        }
        let (a, b) = (term(operands[0], at: site, style), term(operands[1], at: site, style))
        let gathers: Bool = style.gathersConstants
        return switch site.node.operator {
        case .add: .sum(a, b, gathers: gathers)
        case .subtract: .sum(a, -b, gathers: gathers)
        case .multiply: .product(a, b, gathers: gathers)
        default: .product(a, reciprocal(of: b, style), gathers: gathers)
        }
    }

    private mutating func term(_ part: SyntaxNode, at site: Site, _ style: PinningStyle) -> Term {
        let inner: SyntaxNode = site.span(of: part.withoutBrackets) == nil ? part : part.withoutBrackets
        let isHere = inner.keyToken.expansion === site.node.keyToken.expansion
        if isHere, inner.kind == .binary, let own = site.site(inner), styles[own.span.range] != nil {
            return operation(at: own, style)
        }
        if isHere, inner.operator == .negate, let operand = inner.operand, site.span(of: operand) != nil {
            return -term(operand, at: site, style)
        }
        let type: ValueType = site.type(of: part) ?? .float
        let spelt: String = text(of: part, at: site)
        let needsBrackets =
            site.operand(part) != site.text(of: part) && site.span(of: part).map { styles[$0.range] } == .some(nil)
        let floats = ValueType.vector(type.rows)
        var leaf = Term(type != floats ? "\(floats)(\(spelt))" : needsBrackets ? "(\(spelt))" : spelt, floats)
        leaf.isConstant = site.constants.components(of: part) != nil
        leaf.value = site.settledValue(of: part)
        leaf.isVariable = part.rootName != nil
        return leaf
    }

    private mutating func reciprocal(of divisor: Term, _ style: PinningStyle) -> Term {
        guard divisor.isConstant else {
            let text: String =
                switch style.reciprocal {
                case .table: call("reciprocalByTable", [divisor], style)
                case .nearest: call("reciprocalPinned", [divisor], style)
                case .native: call("pinned", [Term("1.0 / " + code(divisor, style), divisor.type)], style)
                }
            return Term(text, divisor.type)
        }
        var inverse = Term("(1.0 / \(code(divisor, style)))", divisor.type)
        inverse.isConstant = true
        inverse.value = divisor.value.map { 1 / $0 }
        return inverse
    }

    /// It binds as tightly as a name does, but for its sign.
    private mutating func code(_ term: Term, _ style: PinningStyle) -> String {
        if case .text(let text) = term.form { return term.isNegated ? "-" + text : text }
        if case .shared(let inner) = term.form { return code(term.isNegated ? -inner : inner, style) }
        if let (a, b) = term.terms, style.fuses, !term.isConstant {
            for (product, other) in [(a, b), (b, a)] where !product.isConstant {
                guard let (x, y) = product.factors else { continue }
                guard !x.isPowerOfTwo, !y.isPowerOfTwo else { break }
                return call("fused", [x, y, other], style)
            }
        }
        let plain: String = bare(term, style)
        return term.isConstant ? "(\(plain))" : "\(helpers.add("pinned", of: term.type) ?? "")(\(plain))"
    }

    /// With no pin around it.
    private mutating func bare(_ term: Term, _ style: PinningStyle) -> String {
        if let (a, b) = term.factors { return "\(code(a, style)) * \(code(b, style))" }
        guard let (a, b) = term.terms else { return code(term, style) }
        return b.isNegated ? "\(code(a, style)) - \(code(-b, style))" : "\(code(a, style)) + \(code(b, style))"
    }

    /// Of a helper whose parameters all have the widest operand's type.
    private mutating func call(_ helper: String, _ operands: [Term], _ style: PinningStyle) -> String {
        let type = ValueType.vector(operands.map(\.type.rows).max() ?? 1)
        let texts: [String] = operands.map { $0.type == type ? code($0, style) : "\(type)(\(code($0, style)))" }
        let name: String = helpers.add(helper, taking: operands.map { _ in .value(type) }) ?? helper
        return "\(name)(\(texts.joined(separator: ", ")))"
    }

    // MARK: Functions

    private mutating func call(_ pin: Pin, _ style: PinningStyle) -> String {
        let site: Site = pin.site
        let arguments: [SyntaxNode] = site.node.arguments
        let order: String = style.fuses ? "Fused" : "Pinned"
        if [.mix, .mod].contains(site.builtIn), arguments.allSatisfy({ site.type(of: $0)?.scalar != .bool }) {
            let operands: [Term] = arguments.map { term($0, at: site, style) }
            let inverse: [Term] = site.builtIn == .mod ? [reciprocal(of: operands[1], style)] : []
            return call(site.node.text + order, operands + inverse, style)
        }
        let sine: String = [.table: "ByTable", .turns: "InTurns"][style.sine] ?? "Pinned"
        let helper: String =
            switch site.builtIn {
            case .dot: style.sumsBackwards ? "dotBackwards" : "dot" + order
            case .sin, .cos, .tan: site.node.text + sine
            case .asin, .acos: site.node.text + "Precise"
            case .texture where pin.sampling?.filter == .mipmap: "textureMipmapped"
            case .texture, .textureLod: pin.sampling?.filter == .mipmap ? "textureTrilinear" : "textureLinear"
            default: site.node.text + "ByTable"
            }
        let name: Span = site.node.keyToken.span
        let rest: String = text(of: Span(name.file, name.range.upperBound..<site.span.range.upperBound))
        if let sampling = pin.sampling, let lookup = helpers.add(helper, standingFor: site, and: ValueType(.bool)) {
            return lookup + rest.dropLast() + ", \(sampling.wrap == .repeat))"
        }
        return (helpers.add(helper, standingFor: site) ?? name.text) + rest
    }
}

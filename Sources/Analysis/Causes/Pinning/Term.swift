import SceneModel

/// A sum or a product of floats, in the order in which a compiler would compute it.
struct Term {
    indirect enum Form {
        /// Text that binds as tightly as a name does.
        case text(String)
        case sum(Term, Term)
        case product(Term, Term)
        /// It has two users, so neither can take it apart.
        case shared(Term)
    }

    var form: Form
    let type: ValueType
    var isNegated = false
    var isConstant = false
    /// Where it is a constant with one value.
    var value: Double?
    /// A name, which takes no instruction to compute.
    var isVariable = false

    static prefix func - (term: Term) -> Term {
        var term = term
        term.isNegated.toggle()
        term.value?.negate()
        return term
    }

    /// A product with it is exact.
    var isPowerOfTwo: Bool { value?.significand == 1 }

    /// With the sign in the first factor, or in both terms.
    var factors: (Term, Term)? { if case .product(let a, let b) = form { (isNegated ? -a : a, b) } else { nil } }
    var terms: (Term, Term)? { if case .sum(let a, let b) = form { isNegated ? (-a, -b) : (a, b) } else { nil } }

    private init(_ form: Form, of a: Term, _ b: Term) {
        self.form = form
        type = .vector(max(a.type.rows, b.type.rows))
        isConstant = a.isConstant && b.isConstant
    }

    init(_ text: String, _ type: ValueType) {
        form = .text(text)
        self.type = type
    }

    /// The part that varies and the constant, if it has one of each.
    private static func split(_ parts: (Term, Term)?) -> (rest: Term, constant: Term)? {
        guard let (a, b) = parts, a.isConstant != b.isConstant else { return nil }
        return a.isConstant ? (b, a) : (a, b)
    }

    /// Moves a constant of either operand outwards, where it merges with the next.
    private static func gathered(_ a: Term, _ b: Term, parts: (Term) -> (Term, Term)?, join: (Term, Term) -> Term)
        -> Term?
    {
        for (whole, other) in [(a, b), (b, a)] {
            guard let (rest, constant) = split(parts(whole)) else { continue }
            if other.isConstant { return join(rest, join(constant, other)) }
            if !rest.isVariable || !other.isVariable { return join(join(rest, other), constant) }
        }
        return nil
    }

    static func sum(_ a: Term, _ b: Term, gathers: Bool) -> Term {
        let plain = { Term(.sum($0, $1), of: $0, $1) }
        guard gathers else { return plain(a, b) }
        if let left = split(a.factors), let right = split(b.factors), let x = left.constant.value,
            let y = right.constant.value,
            x.magnitude == y.magnitude
        {
            return product(plain(left.rest, x == y ? right.rest : -right.rest), left.constant, gathers: false)
        }
        return gathered(a, b, parts: \.terms, join: plain) ?? plain(a, b)
    }

    static func product(_ a: Term, _ b: Term, gathers: Bool) -> Term {
        let plain = { Term(.product($0, $1), of: $0, $1) }
        guard gathers else { return plain(a, b) }
        for (whole, other) in [(a, b), (b, a)] where !whole.isConstant {
            guard let (rest, one) = split(whole.terms), let sign = one.value, sign.magnitude == 1, one.type.rows == 1
            else {
                continue
            }
            var shared: Term = other
            (shared.form, shared.isNegated) = (.shared(other), false)
            let scaled: (rest: Term, constant: Term)? = other.isConstant ? nil : split(rest.factors)
            let first: Term =
                scaled.map { plain(plain($0.rest, shared), $0.constant) }
                ?? (other.isConstant ? product(rest, shared, gathers: true) : plain(rest, shared))
            return sum(first, sign > 0 ? shared : -shared, gathers: false)
        }
        return gathered(a, b, parts: \.factors, join: plain) ?? plain(a, b)
    }
}

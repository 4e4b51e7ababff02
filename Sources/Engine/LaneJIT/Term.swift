// Vectors in LLVM IR, with the operators of Swift's own numbers, so that Formulas.swift reads the same for both.

typealias Single = Term<Float>
typealias Wide = Term<Double>
typealias Word = Term<UInt32>
typealias Signed = Term<Int32>
typealias WideWord = Term<UInt64>
typealias Truth = Term<Bool>

protocol Element { static var irName: String { get } }
extension Float: Element { static var irName: String { "float" } }
extension Double: Element { static var irName: String { "double" } }
extension Float16: Element { static var irName: String { "half" } }
extension UInt16: Element { static var irName: String { "i16" } }
extension UInt32: Element { static var irName: String { "i32" } }
extension Int32: Element { static var irName: String { "i32" } }
extension UInt64: Element { static var irName: String { "i64" } }
extension Bool: Element { static var irName: String { "i1" } }

/// An expression without effects. `FunctionWriter` writes it out when it is first wanted.
final class PureValue {
    enum Form {
        /// The same in every lane.
        case literal(String)
        case binary(String, PureValue, PureValue)
        case unary(String, PureValue)
        case cast(String, PureValue)
        case select(PureValue, PureValue, PureValue)
        /// LLVM's function of that name. The flag is the last argument of those that count zeros.
        case intrinsic(String, [PureValue], hasFlag: Bool = false)
        /// For each lane, the lane that it reads.
        case shuffle(PureValue, (Int) -> Int)
        /// One of the two words of the rows that a `RowLookup` reads.
        case row(RowLookup, word: Int)
        case written
    }

    let element: String
    private(set) var form: Form
    private(set) var name: String?

    init(_ element: String, _ form: Form, name: String? = nil) {
        self.element = element
        self.form = form
        self.name = name
    }

    /// It lets go of its operands, or freeing a long chain of them would overflow the stack. A cast's is kept for
    /// `Word.truth`.
    func noteWritten(as name: String) {
        self.name = name
        switch form {
        case .literal, .cast("sext", _): break
        default: form = .written
        }
    }
}

struct Term<Scalar: Element> {
    let expression: PureValue

    init(expression: PureValue) { self.expression = expression }
    init(form: PureValue.Form) { expression = PureValue(Scalar.irName, form) }
    init<Other>(_ instruction: String, _ other: Term<Other>) { self.init(form: .cast(instruction, other.expression)) }
    init<Other>(bitPattern other: Term<Other>) { self.init("bitcast", other) }

    fileprivate init<Other>(_ instruction: String, _ a: Term<Other>, _ b: Term<Other>) {
        self.init(form: .binary(instruction, a.expression, b.expression))
    }

    func applying(_ intrinsic: String, _ others: Term..., hasFlag: Bool = false) -> Term {
        Term(form: .intrinsic(intrinsic, [expression] + others.map(\.expression), hasFlag: hasFlag))
    }

    func inLane(_ other: @escaping (Int) -> Int) -> Term { Term(form: .shuffle(expression, other)) }
}

func choose<Scalar>(_ condition: Truth, _ a: Term<Scalar>, _ b: Term<Scalar>) -> Term<Scalar> {
    Term(form: .select(condition.expression, a.expression, b.expression))
}

func choose(_ condition: Truth, _ a: PureValue, _ b: PureValue) -> PureValue {
    PureValue(a.element, .select(condition.expression, a, b))
}

func both(_ a: Truth, _ b: Truth) -> Truth { a & b }

extension Term: ExpressibleByIntegerLiteral where Scalar: Numeric {
    init(integerLiteral value: Int) { self.init(Scalar(exactly: value)!) }

    init(_ value: Scalar) {
        // LLVM spells a float by the bits of the same double.
        let real = (value as? Float).map(Double.init) ?? value as? Double
        self.init(form: .literal(real.map { "0x" + String($0.bitPattern, radix: 16, uppercase: true) } ?? "\(value)"))
    }
}

extension Term: ExpressibleByFloatLiteral
where Scalar: BinaryFloatingPoint & _ExpressibleByBuiltinFloatLiteral {
    init(floatLiteral value: Scalar) { self.init(value) }
}

extension Term where Scalar: BinaryFloatingPoint {
    static func + (a: Term, b: Term) -> Term { Term("fadd", a, b) }
    static func - (a: Term, b: Term) -> Term { Term("fsub", a, b) }
    static func * (a: Term, b: Term) -> Term { Term("fmul", a, b) }
    static func / (a: Term, b: Term) -> Term { Term("fdiv", a, b) }
    static prefix func - (a: Term) -> Term { Term(form: .unary("fneg", a.expression)) }
    static func < (a: Term, b: Term) -> Truth { Truth("fcmp olt", a, b) }
    static func <= (a: Term, b: Term) -> Truth { Truth("fcmp ole", a, b) }
    static func > (a: Term, b: Term) -> Truth { b < a }
    static func >= (a: Term, b: Term) -> Truth { b <= a }
    static func == (a: Term, b: Term) -> Truth { Truth("fcmp oeq", a, b) }
    static func != (a: Term, b: Term) -> Truth { Truth("fcmp une", a, b) }

    static var infinity: Term { Term(Scalar.infinity) }
    static var nan: Term { Term(Scalar.nan) }
    var magnitude: Term { applying("fabs") }
    var isBounded: Truth { magnitude < .infinity }
    var roundedDown: Term { applying("floor") }
    var roundedToEven: Term { applying("nearbyint") }

    init(signOf sign: Term, magnitudeOf size: Term) { self = size.applying("copysign", sign) }
    init(_ whole: Signed) { self.init("sitofp", whole) }
}

extension Term where Scalar == Float {
    init(_ wide: Wide) { self.init("fptrunc", wide) }
    var bitPattern: Word { Word(bitPattern: self) }
    /// a·b − self, rounded once.
    func errorAsProduct(of a: Single, _ b: Single) -> Single { a.applying("fma", b, -self) }
}

extension Term where Scalar == Double {
    init(_ single: Single) { self.init("fpext", single) }
    var bitPattern: WideWord { WideWord(bitPattern: self) }
}

extension Term where Scalar == Int32 {
    init<Real: BinaryFloatingPoint>(truncating real: Term<Real>) { self.init("fptosi", real) }
}

/// As in Swift, a shift takes its count modulo the width.
extension Term where Scalar: FixedWidthInteger {
    static func &+ (a: Term, b: Term) -> Term { Term("add", a, b) }
    static func &- (a: Term, b: Term) -> Term { Term("sub", a, b) }
    static func &* (a: Term, b: Term) -> Term { Term("mul", a, b) }
    static func & (a: Term, b: Term) -> Term { Term("and", a, b) }
    static func | (a: Term, b: Term) -> Term { Term("or", a, b) }
    static func ^ (a: Term, b: Term) -> Term { Term("xor", a, b) }
    static func &<< (a: Term, b: Term) -> Term { Term("shl", a, b & Term(Scalar(Scalar.bitWidth - 1))) }
    static func &>> (a: Term, b: Term) -> Term {
        Term(Scalar.isSigned ? "ashr" : "lshr", a, b & Term(Scalar(Scalar.bitWidth - 1)))
    }
    static func < (a: Term, b: Term) -> Truth { Truth(Scalar.isSigned ? "icmp slt" : "icmp ult", a, b) }
    static func == (a: Term, b: Term) -> Truth { Truth("icmp eq", a, b) }
    static func != (a: Term, b: Term) -> Truth { Truth("icmp ne", a, b) }
}

extension Term where Scalar == UInt32 {
    /// True is a word of all ones.
    init(_ truth: Truth) { self.init("sext", truth) }
    var isTrue: Truth { truth ?? (Signed(bitPattern: self) < 0) }

    /// What it was made from, if that is known.
    var truth: Truth? {
        switch expression.form {
        case .cast("sext", let source) where source.element == Bool.irName: Truth(expression: source)
        case .literal(String(UInt32.max)): .always
        default: nil
        }
    }
}

extension Term where Scalar == Bool {
    static var never: Truth { Truth(form: .literal("false")) }
    static var always: Truth { Truth(form: .literal("true")) }
    static func & (a: Term, b: Term) -> Term { Term("and", a, b) }
    static func | (a: Term, b: Term) -> Term { Term("or", a, b) }
    static func ^ (a: Term, b: Term) -> Term { Term("xor", a, b) }
    static prefix func ! (a: Term) -> Term { a ^ always }
}

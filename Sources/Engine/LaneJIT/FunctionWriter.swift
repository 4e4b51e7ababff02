/// Writes one function of LLVM IR as text.
final class FunctionWriter {
    /// Lanes in a vector.
    let width: Int
    /// Of the intrinsics that it calls.
    var declarations: Set<String> = []
    /// Stack variables and literals, which go first.
    private var opening = ""
    private var body = ""
    private var count = 0
    private var literals: [String: String] = [:]

    init(width: Int) { self.width = width }

    func vector(of element: String) -> String { "<\(width) x \(element)>" }

    func definition(_ signature: String) -> String {
        let attributes = #"nounwind "min-legal-vector-width"="512" "prefer-vector-width"="512""#
        return "define \(signature) \(attributes) {\n\(opening)\(body)}\n"
    }

    func line(_ text: String) {
        body += text
        body += "\n"
    }

    func newLabel() -> String { "label" + newName().dropFirst() }

    private func newName() -> String {
        count += 1
        return "%v\(count)"
    }

    /// Writes an instruction, and returns the name of its result.
    func value(_ instruction: String) -> String {
        let name = newName()
        line("\(name) = \(instruction)")
        return name
    }

    func term<Scalar>(_ instruction: String) -> Term<Scalar> { Term(expression: written(instruction, Scalar.irName)) }

    func written(_ instruction: String, _ element: String) -> PureValue {
        PureValue(element, .written, name: value(instruction))
    }

    /// It starts as zero. LLVM turns it into registers.
    func variable(of type: String) -> String {
        let name = newName()
        opening += "\(name) = alloca \(type)\nstore \(type) zeroinitializer, ptr \(name)\n"
        return name
    }

    func address(_ base: String, plus bytes: Int) -> String { value("getelementptr i8, ptr \(base), i64 \(bytes)") }

    func load(_ element: String, from address: String) -> PureValue {
        written("load \(vector(of: element)), ptr \(address)", element)
    }

    func store(_ expression: PureValue, at address: String) { line("store \(typed(expression)), ptr \(address)") }

    func pointers(to element: String, from base: String, offsets: Word) -> String {
        vector(of: "ptr") + " " + value("getelementptr \(element), ptr \(base), \(typed(offsets.expression))")
    }

    func gather(_ element: String, from base: String, offsets: Word) -> PureValue {
        let type = vector(of: element)
        let callee = "\(type) @llvm.masked.gather.\(suffix(for: element)).\(suffix(for: "p0"))"
        declare("\(callee)(\(vector(of: "ptr")), i32, \(vector(of: "i1")), \(type))")
        let sources = pointers(to: element, from: base, offsets: offsets)
        return written("call \(callee)(\(sources), i32 4, \(typed(Truth.always.expression)), \(type) poison)", element)
    }

    /// One scalar in every lane.
    func broadcast(_ element: String, from address: String) -> PureValue {
        let type = vector(of: element)
        let scalar = value("load \(element), ptr \(address)")
        let first = value("insertelement \(type) poison, \(element) \(scalar), i64 0")
        return written("shufflevector \(type) \(first), \(type) poison, \(vector(of: "i32")) zeroinitializer", element)
    }

    /// A bit for each lane, as an i32.
    func bits(of truth: Truth) -> String {
        let packed = value("bitcast \(typed(truth.expression)) to i\(width)")
        return value("zext i\(width) \(packed) to i32")
    }

    func truth(ofBits bits: String) -> Truth {
        let packed = value("trunc i32 \(bits) to i\(width)")
        return term("bitcast i\(width) \(packed) to \(vector(of: "i1"))")
    }

    /// `rare` is computed only if the condition fails in some lane. It may share with other terms only what the first two do.
    func choose(_ usual: Single, ifAll condition: Truth, otherwise rare: Single) -> Single {
        let first = name(of: usual.expression)
        let holds = value("icmp eq i32 \(bits(of: condition)), \(1 << width - 1)")
        let label = "choice\(count)"
        line("br label %\(label).test\n\(label).test:")
        line(
            #"br i1 \#(holds), label %\#(label).end, label %\#(label).rare, !prof !{!"branch_weights", i32 2000, i32 1}"#
        )
        line("\(label).rare:")
        let second = name(of: rare.expression)
        line("br label %\(label).end\n\(label).end:")
        return term("phi \(vector(of: "float")) [\(first), %\(label).test], [\(second), %\(label).rare]")
    }

    /// Its type and its name, as an operand.
    func typed(_ expression: PureValue) -> String { "\(vector(of: expression.element)) \(name(of: expression))" }

    @discardableResult
    func name(of expression: PureValue) -> String {
        if let name = expression.name { return name }
        let name = write(expression)
        expression.noteWritten(as: name)
        return name
    }

    private func lanes(_ element: String, _ lane: (Int) -> String) -> String {
        "\(vector(of: element)) <" + (0..<width).map { "\(element) \(lane($0))" }.joined(separator: ", ") + ">"
    }

    var laneNumbers: Word { term("bitcast \(lanes("i32") { String($0) }) to \(vector(of: "i32"))") }

    /// The ending by which an intrinsic's name gives its type.
    func suffix(for element: String) -> String {
        "v\(width)" + (element == "float" ? "f32" : element == "double" ? "f64" : element)
    }

    func declare(_ declaration: String) { declarations.insert("declare \(declaration)\n") }

    private func write(_ expression: PureValue) -> String {
        let element = expression.element
        let type = vector(of: element)
        switch expression.form {
        case .literal(let text):
            if let name = literals[element + text] { return name }
            let name = newName()
            opening += "\(name) = bitcast \(lanes(element) { _ in text }) to \(type)\n"
            literals[element + text] = name
            return name
        case .binary(let instruction, let a, let b): return value("\(instruction) \(typed(a)), \(name(of: b))")
        case .unary(let instruction, let a): return value("\(instruction) \(typed(a))")
        case .cast(_, let a) where a.element == element: return name(of: a)
        case .cast(let instruction, let a): return value("\(instruction) \(typed(a)) to \(type)")
        case .select(let condition, let a, let b): return value("select \(typed(condition)), \(typed(a)), \(typed(b))")
        case .intrinsic(let function, let operands, let hasFlag):
            let callee = "\(type) @llvm.\(function).\(suffix(for: element))"
            declare("\(callee)(\((operands.map { _ in type } + (hasFlag ? ["i1"] : [])).joined(separator: ", ")))")
            let arguments = operands.map(typed) + (hasFlag ? ["i1 false"] : [])
            return value("call \(callee)(\(arguments.joined(separator: ", ")))")
        case .shuffle(let a, let source):
            return value("shufflevector \(typed(a)), \(type) poison, \(lanes("i32") { String(source($0)) })")
        case .row(let lookup, let word): return lookup.words(in: self)[word]
        case .written: preconditionFailure("what has been written has a name")
        }
    }
}

/// Named vectors that a function sets and reads. Within a block they are plain values. Between blocks they pass through
/// stack variables, which LLVM turns into registers.
final class Registers<Key: Hashable> {
    private let out: FunctionWriter
    private var variables: [Key: String] = [:]
    private var current: [Key: PureValue] = [:]
    /// In the order in which they were first set, so that the text is the same each time.
    private var changed: [Key] = []
    private var isChanged: Set<Key> = []

    init(_ out: FunctionWriter) { self.out = out }

    /// A key keeps to one type.
    func get<Scalar>(_ key: Key) -> Term<Scalar> {
        if current[key] == nil { current[key] = out.load(Scalar.irName, from: variable(key, of: Scalar.irName)) }
        return Term(expression: current[key]!)
    }

    func set<Scalar>(_ key: Key, to term: Term<Scalar>) {
        out.name(of: term.expression)
        current[key] = term.expression
        if isChanged.insert(key).inserted { changed.append(key) }
    }

    func endBlock() {
        for key in changed { out.store(current[key]!, at: variable(key, of: current[key]!.element)) }
        current = [:]
        changed = []
        isChanged = []
    }

    private func variable(_ key: Key, of element: String) -> String {
        if variables[key] == nil { variables[key] = out.variable(of: out.vector(of: element)) }
        return variables[key]!
    }
}

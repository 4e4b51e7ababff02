import JSON

extension JSON {
    /// A string without its quotes, or any other value as JSON spells it.
    var written: String { string ?? text() }

    /// A single value counts as a list of one.
    func asList() -> [JSON] { array ?? [self] }
}

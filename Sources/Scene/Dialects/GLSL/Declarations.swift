import SceneModel

extension [Token] {
    /// The names declared outside every function, struct and parameter list, and the names of macros.
    var globalNames: Set<String> { names { _ in true } }

    /// The names of uniforms and varyings.
    var interfaceNames: Set<String> { names { ["uniform", "varying", "in"].contains($0) } }

    private func names(inStatements accepts: (_ firstWord: String) -> Bool) -> Set<String> {
        var names: Set<String> = []
        var (index, start, isInInitializer) = (0, 0, false)
        while index < count {
            switch self[index].text {
            case "#":
                if self[text: index + 1] == "define", accepts("#") { names.insert(self[text: index + 2]) }
                while index + 1 < count, !self[index + 1].startsLine { index += 1 }
                start = index + 1
            case "(", "[": index = closing(index)
            case "{":
                index = closing(index)
                if !isInInitializer { start = index + 1 }
            case ";": (start, isInInitializer) = (index + 1, false)
            case "=", ",": isInInitializer = self[index].text == "="
            default:
                if self[index].kind == .word, index > start, !isInInitializer, accepts(self[start].text) {
                    names.insert(self[index].text)
                }
            }
            index += 1
        }
        return names
    }

    /// With every use of one name changed to another.
    func renaming(_ old: String, to new: String) -> [Token] { flatMap { $0.text == old ? $0.replaced(by: new) : [$0] } }
}

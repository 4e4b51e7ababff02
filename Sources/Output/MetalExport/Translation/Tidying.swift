/// Fixes the words of SPIRV-Cross's output that its options cannot change.
enum Tidying {
    static func tidied(_ metal: String) -> String {
        var result = ""
        var rest = Array(metal.utf8)[...]
        while !rest.isEmpty {
            let word = firstWord(of: rest)
            rest = rest.dropFirst(word.count)
            result += replacement(for: String(decoding: word, as: UTF8.self))
        }
        return result
    }

    /// A name or a number, or else all that comes before the next one.
    private static func firstWord(of text: ArraySlice<UInt8>) -> ArraySlice<UInt8> {
        func isInWord(_ byte: UInt8) -> Bool {
            byte.isAlphanumeric || byte == UInt8(ascii: ".") || byte == UInt8(ascii: "_")
        }
        let word = text.prefix(while: isInWord)
        guard let first = word.first else { return text.prefix { !isInWord($0) } }
        let hasExponent =
            Character(Unicode.Scalar(first)).isNumber && word.contains(UInt8(ascii: "."))
            && word.last == UInt8(ascii: "e")
        return hasExponent ? text[..<text.dropFirst(word.count + 1).prefix(while: isInWord).endIndex] : word
    }

    private static func replacement(for word: String) -> String {
        // It keeps a struct's bools as shorts, for the sake of threadgroup memory, and 1.3.239 forgets some of the casts.
        if ["short", "short2", "short3", "short4"].contains(word) { return "bool" + word.dropFirst(5) }
        // It writes 0.1 as 0.100000001490116119384765625. The short form must also survive being read as a double.
        guard word.first?.isNumber == true, word.contains("."), let value = Float(word),
            Double(value.description).map(Float.init) == value
        else { return word }
        return value.description
    }
}

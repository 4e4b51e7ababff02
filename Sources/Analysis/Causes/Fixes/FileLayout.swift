import SceneModel

/// Where a file's directives lie, whichever of its branches ran.
struct FileLayout {
    /// One branch of an `#if`.
    struct Branch: Equatable {
        /// From its own directive to the next.
        let range: Range<Int>
        /// Of the `#if`.
        let opening: Int
    }

    let tokens: [Token]
    /// Without one that holds the whole file, as a guard against a second `#include` does.
    private(set) var branches: [Branch] = []
    /// Each with the bytes of its whole line.
    private(set) var macros: [(name: String, range: Range<Int>)] = []
    /// The names that conditions ask about.
    private(set) var testedNames: [String] = []
    private var directives: [(word: String, offset: Int)] = []

    init(_ file: SourceFile) {
        tokens = file.tokens
        var open: [(start: Int, opening: Int)] = []
        for line in tokens.lines where line.first?.text == "#" {
            let words: [Token] = Array(line)
            let start: Int = words[0].span.range.lowerBound
            let word: String = words[text: 1]
            directives.append((word, start))
            if word == "define" {
                macros.append((words[text: 2], start..<words[words.count - 1].span.range.upperBound))
            }
            if ["if", "ifdef", "ifndef", "elif"].contains(word) {
                testedNames += words.dropFirst(2).filter { $0.kind == .word && $0.text != "defined" }.map(\.text)
            }
            if ["if", "ifdef", "ifndef"].contains(word) { open.append((start, start)) }
            guard ["elif", "else", "endif"].contains(word), let ended = open.popLast() else { continue }
            if word != "endif" { open.append((start, ended.opening)) }
            let isGuard =
                word == "endif" && ended.start == tokens[0].span.range.lowerBound && line.endIndex == tokens.count
            if !isGuard { branches.append(Branch(range: ended.start..<start, opening: ended.opening)) }
        }
    }

    /// The innermost first.
    func branches(at offset: Int) -> [Branch] { branches.filter { $0.range.contains(offset) } }

    /// Whether one place is compiled whenever another is.
    func isCompiled(_ offset: Int, with other: Int) -> Bool {
        branches(at: offset).allSatisfy { $0.range.contains(other) }
    }

    /// Whether it begins and ends in the same branch.
    func isBalanced(_ range: Range<Int>) -> Bool {
        branches(at: range.lowerBound) == branches(at: range.upperBound - 1)
    }

    func hasDirective(in range: Range<Int>) -> Bool { directives.contains { range.contains($0.offset) } }

    var hasConditionalInclude: Bool { directives.contains { $0.word == "include" && !branches(at: $0.offset).isEmpty } }

    /// The tokens of the branches and macros in which none of these offsets lies.
    func idleTokens(seen: Set<Int>) -> [Token] {
        (branches.map(\.range) + macros.map(\.range)).flatMap { range -> ArraySlice<Token> in
            let file: SourceFile = tokens[0].span.file
            let inside = tokens[file.tokenCount(before: range.lowerBound)...].prefix {
                $0.span.range.lowerBound < range.upperBound
            }
            return inside.contains { seen.contains($0.span.range.lowerBound) } ? [] : inside
        }
    }
}

import Diagnostics

/// The text that a program gave the driver for one shader, with the files that its parts came from.
package struct TracedShader: Sendable {
    struct Origin: Sendable {
        let excerpt: Excerpt
        /// With the words of the file counted from the excerpt's first.
        let runs: [Run]
    }

    let words: Words
    private(set) var origins: [Origin] = []

    package var text: [UInt8] { words.bytes }
    package var excerpts: [Excerpt] { origins.map(\.excerpt) }

    package func mentions(_ word: String) -> Bool { words.hashes.contains(Words(Array(word.utf8)).hashes[0]) }

    /// For a shader whose excerpts are known.
    package init(_ text: [UInt8], from excerpts: [Excerpt]) {
        words = Words(text)
        var aligner = Aligner(words)
        for excerpt in excerpts {
            let runs: [Run] = aligner.runs(in: excerpt.words, stayingInString: false)
            aligner.claim(runs)
            if !runs.isEmpty { origins.append(Origin(excerpt: excerpt, runs: runs)) }
        }
    }

    /// Looks through files. Of two that explain as much, the earlier is taken, unless only the later was opened.
    package init(_ text: [UInt8], among candidates: [(file: OriginFile, wasOpened: Bool)]) {
        var aligner = Aligner(Words(text))
        var candidates = candidates
        var excerpts: [Excerpt] = []
        while true {
            let matches: [Match] = candidates.compactMap { Match($0.file, wasOpened: $0.wasOpened, by: aligner) }
            // What shares next to nothing with the shader now will not share more later.
            candidates = matches.filter { $0.count >= Match.leastWords }.map { ($0.file, $0.wasOpened) }
            guard let best = matches.filter({ $0.isConvincing }).max(by: { $0.rank < $1.rank }) else { break }
            aligner.claim(best.runs)
            excerpts.append(Excerpt(best.span, of: best.file))
        }
        self.init(text, from: excerpts)
    }
}

/// What one file could have given a shader.
private struct Match {
    static let leastWords: Int = 3
    /// Of a string. Shorter ones, such as a precision statement, are alike by chance.
    private static let leastEmbeddedWords: Int = 6
    /// Of a file's words: if the program has opened it, and if it may only have been built in.
    private static let leastShare: (opened: Double, unopened: Double) = (0.5, 0.95)

    let file: OriginFile
    let wasOpened: Bool
    let runs: [Run]
    let count: Int
    private let shaderCount: Int

    init?(_ file: OriginFile, wasOpened: Bool, by aligner: Aligner) {
        self.file = file
        self.wasOpened = wasOpened
        runs = aligner.runs(in: file.words, stayingInString: !file.isShader)
        count = runs.reduce(0) { $0 + $1.count }
        shaderCount = aligner.shader.count
        if runs.isEmpty { return nil }
    }

    var span: Range<Int> { runs[0].inFile..<runs[runs.count - 1].fileWords.upperBound }
    private var share: Double { Double(count) / Double(file.words.count) }

    /// Each break between runs costs a little, so a file that is there whole goes before a longer one that is much like it.
    var rank: (Int, Int, Int, Int) {
        let isWholeAndOpened: Bool = wasOpened && count == file.words.count
        return (isWholeAndOpened ? 1 : 0, count - 2 * (span.count - count), wasOpened ? 1 : 0, file.isShader ? 1 : 0)
    }

    var isConvincing: Bool {
        if share >= (wasOpened ? Self.leastShare.opened : Self.leastShare.unopened) { return true }
        if file.isShader { return wasOpened && holdsFunction }
        // A macro may make a string of code that stands in no quotes.
        let isMostOfShader: Bool = Double(count) >= 0.8 * Double(shaderCount) && count == span.count && holdsFunction
        return count >= Self.leastEmbeddedWords && (file.areDelimited(span) || isMostOfShader)
    }

    /// Whether it has a body from end to end, with little missing.
    private var holdsFunction: Bool {
        let marks: [String] = span.map { file.words[$0] }.filter { $0 == "{" || $0 == "}" }
        let isBalanced: Bool = marks.first == "{" && marks.count { $0 == "{" } * 2 == marks.count
        return isBalanced && file.words[span.upperBound - 1] != "{" && 4 * count >= 3 * span.count
    }
}

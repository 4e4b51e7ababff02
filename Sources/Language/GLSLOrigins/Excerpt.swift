import Diagnostics

/// The part of a file that some of a shader came from, as it then was, and how to find it after an edit. Of a shader's
/// file it is the whole.
package struct Excerpt: Sendable {
    /// Enough to reach from a string to the name of its variable.
    private static let leadingWords: Int = 6
    /// Of its words, for one that can be told only by its content.
    private static let leastLikeness: Double = 0.5

    package let path: String
    package let line: Int
    /// The words on either side. With none, it reaches that end of the file.
    package let before: [String]
    package let after: [String]
    let words: Words

    package var text: [UInt8] { words.bytes }

    package init(path: String, text: [UInt8], line: Int, before: [String], after: [String]) {
        self.path = path
        self.line = line
        self.before = before
        self.after = after
        words = Words(text)
    }

    init(_ span: Range<Int>, of file: OriginFile) {
        let all: Words = file.words
        guard !file.isShader else {
            self.init(path: file.path, text: all.bytes, line: 1, before: [], after: [])
            return
        }
        // As few as can be, since the code that follows may change. They must not occur within.
        var end: Int = min(all.count, span.upperBound + (all[span.upperBound].utf8.first?.isQuote == true ? 1 : 2))
        while end < all.count, all.hashes[span].firstRange(of: all.hashes[span.upperBound..<end]) != nil { end += 1 }
        // Only the statement that opens the string: the one before it may hold anything.
        let lead: Range<Int> = max(0, span.lowerBound - Self.leadingWords)..<span.lowerBound
        let start: Int = lead.last { all.startsLine[$0] || all[$0 - 1] == ";" } ?? lead.lowerBound
        self.init(
            path: file.path, text: Array(all.bytes[all.byteRange(of: span)]),
            line: file.place(ofWord: span.lowerBound).line,
            before: (start..<span.lowerBound).map { all[$0] },
            after: (span.upperBound..<end).map { all[$0] })
    }

    /// Its words in a later version of the file.
    func locate(in file: OriginFile) throws -> Range<Int> {
        let all: Words = file.words
        let opening: [UInt64] = before.flatMap { Words(Array($0.utf8)).hashes }
        let closing: [UInt64] = after.flatMap { Words(Array($0.utf8)).hashes }
        for length in stride(from: opening.count, through: min(1, opening.count), by: -1) {
            let lead: ArraySlice<UInt64> = opening.suffix(length)
            let starts: [Int] =
                length == 0
                ? [0] : (min(length, all.count + 1)..<all.count + 1).filter { all.hashes[$0 - length..<$0] == lead }
            let found: [(span: Range<Int>, rank: (Double, Int))] = starts.compactMap { start in
                guard let end = closing.isEmpty ? all.count : all.hashes[start...].firstRange(of: closing)?.lowerBound
                else { return nil }
                return (
                    start..<end, (likeness(to: all.hashes[start..<end]), -abs(file.place(ofWord: start).line - line))
                )
            }
            guard let best = found.max(by: { $0.rank < $1.rank }) else { continue }
            // A bare quote, as on a line of its own, tells nothing.
            let isCertain: Bool = length == opening.count && (length != 1 || found.count == 1)
            if isCertain || best.rank.0 >= Self.leastLikeness { return best.span }
        }
        throw Diagnostic(
            .cannotReload, "the shader that began on this line is no longer found; is its string closed?",
            at: SourcePlace(file.path, line: line))
    }

    package var isPlainlyGLSL: Bool {
        (0..<words.count).contains { ["vec2", "vec3", "vec4", "float"].contains(words[$0]) }
    }

    /// Whether the file still has, in this place, code that is mostly this. Whoever wrote the excerpt then knew it.
    package func isRecognisable(in file: OriginFile) -> Bool {
        guard let span = try? locate(in: file) else { return false }
        let known = Set(words.hashes)
        // A fix may add a helper that is longer than the shader.
        let kept: Int = known.intersection(file.words.hashes[span]).count
        // A program keeps its secrets in strings, and a shader has none.
        let holdsString: Bool = span.contains { file.words.bytes[file.words.ranges[$0].lowerBound].isQuote }
        return Double(kept) >= Self.leastLikeness * Double(known.count) && !holdsString
    }

    /// From 0 to 1: the share of pairs of words in a row that both have.
    private func likeness(to other: ArraySlice<UInt64>) -> Double {
        func pairs(_ hashes: ArraySlice<UInt64>) -> Set<UInt64> {
            Set(zip(hashes, hashes.dropFirst()).map { $0 &* 31 &+ $1 })
        }
        let (own, others) = (pairs(words.hashes[...]), pairs(other))
        return 2 * Double(own.intersection(others).count) / Double(max(1, own.count + others.count))
    }
}

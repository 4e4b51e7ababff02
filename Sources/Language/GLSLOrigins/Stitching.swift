import Diagnostics
import GLSLSyntax

/// A shader's text as its program would make it from the files as they now stand.
package struct StitchedShader {
    /// Some of the text, and where it starts in a file. With no file it is the program's own, and that is where it starts
    /// in what the program gave.
    struct Piece {
        let range: Range<Int>
        let file: OriginFile?
        let start: Int
    }

    package private(set) var text: [UInt8] = []
    /// For each excerpt, the changed lines that lie outside all that this shader has from it.
    package private(set) var linesLeftOut: [(path: String, lines: Set<Int>)] = []
    private(set) var pieces: [Piece] = []

    /// The versions that it was made from.
    package var files: [OriginFile] {
        pieces.compactMap(\.file).reduce(into: []) { all, file in
            if !all.contains(where: { $0 === file }) { all.append(file) }
        }
    }

    /// `file` gives the present version of an excerpt's file. With none, the shader keeps what it had from there.
    package init(_ shader: TracedShader, file: (Excerpt) throws -> OriginFile?) throws {
        var parts: [(old: Range<Int>, file: OriginFile, words: Range<Int>)] = []
        for origin in shader.origins {
            guard let file = try file(origin.excerpt) else { continue }
            let edit = try Edit(of: origin, in: file)
            if let hole = edit.runs.joined().first(where: { file.words[$0] == "$" }) {
                throw Diagnostic(
                    .cannotReload,
                    "the program fills this in before the driver sees it, so only the program can apply the edit",
                    at: file.place(ofWord: hole))
            }
            parts += zip(origin.runs, edit.runs).map { (shader.words.byteRange(of: $0.shaderWords), file, $1) }
            linesLeftOut.append((file.path, edit.linesLeftOut))
        }
        var copied: Int = 0
        for (old, file, words) in parts.sorted(by: { $0.old.lowerBound < $1.old.lowerBound }) {
            append(shader.text, copied..<old.lowerBound, of: nil)
            append(words, of: file, before: shader.text[old.upperBound...])
            copied = old.upperBound
        }
        append(shader.text, copied..<shader.text.count, of: nil)
    }

    private mutating func append(_ bytes: [UInt8], _ range: Range<Int>, of file: OriginFile?) {
        pieces.append(Piece(range: text.count..<text.count + range.count, file: file, start: range.lowerBound))
        text += bytes[range]
    }

    /// A directive at either end gets a line to itself, which the program's text around it may not give.
    private mutating func append(_ words: Range<Int>, of file: OriginFile, before rest: ArraySlice<UInt8>) {
        func isBlank(_ byte: UInt8) -> Bool { byte <= UInt8(ascii: " ") && !byte.endsLine }
        let all: Words = file.words
        guard let lastLine = all.lines(in: words).last else { return }
        let isAtLineStart: Bool = text.last { !isBlank($0) }?.endsLine ?? true
        if all[words.lowerBound] == "#", !isAtLineStart { text.append(10) }
        append(all.bytes, all.byteRange(of: words), of: file)
        let endsLine: Bool = words.upperBound == all.count || all.startsLine[words.upperBound]
        if all[lastLine.lowerBound] == "#", endsLine, rest.first(where: { !isBlank($0) })?.endsLine == false {
            text.append(10)
        }
    }

    package func hasSameCode(as shader: TracedShader) -> Bool { Words(text).hashes == shader.words.hashes }

    /// For a line and a column of the text, which count from 1. Nil if the program made all of that line.
    package func place(line: Int, column: Int?) -> SourcePlace? {
        let lines: [ArraySlice<UInt8>] = text.split(separator: 10, omittingEmptySubsequences: false)
        guard lines.indices.contains(line - 1) else { return nil }
        let whole: Range<Int> = lines[line - 1].indices
        let wanted: Int = min(whole.lowerBound + (column ?? 1) - 1, whole.upperBound - 1)
        let offsets: [Int] = whole.filter { text[$0] > UInt8(ascii: " ") }.sorted {
            abs($0 - wanted) < abs($1 - wanted)
        }
        for offset in offsets {
            guard let piece = pieces.first(where: { $0.range.contains(offset) }), let file = piece.file else {
                continue
            }
            return file.place(at: piece.start + offset - piece.range.lowerBound)
        }
        return nil
    }

    /// For each of these shaders, a source whose tokens lie in the files that they came from, and otherwise in its copy.
    /// The files are returned too.
    package static func sources(of shaders: [(shader: StitchedShader, copy: SourceFile)]) -> (
        shaders: [SourceFile], files: [SourceFile]
    ) {
        var files: [String: SourceFile] = [:]
        let used = Dictionary(grouping: shaders.flatMap(\.shader.pieces).filter { $0.file != nil }) { $0.file!.path }
        for (path, pieces) in used {
            files[path] = pieces[0].file!.source(holding: pieces.map { $0.start..<$0.start + $0.range.count })
        }
        let sources: [SourceFile] = shaders.map { shader, copy in
            let moves: [SourceFile.Move] = shader.pieces.map { piece in
                SourceFile.Move(piece.range, to: piece.file.flatMap { files[$0.path] } ?? copy, at: piece.start)
            }
            return SourceFile(String(decoding: shader.text, as: UTF8.self), name: copy.name, moves: moves)
        }
        return (sources, Array(files.values))
    }
}

extension OriginFile {
    /// If it is no shader, only these parts of it are code.
    fileprivate func source(holding parts: [Range<Int>]) -> SourceFile {
        let text = String(decoding: bytes, as: UTF8.self)
        guard !isShader else { return SourceFile(text, name: path, encoding: encoding) }
        var code: [UInt8] = Array(repeating: 10, count: bytes.count)
        for part in parts { code.replaceSubrange(part, with: words.bytes[part]) }
        let strings: [Range<Int>] = literals.filter { literal in parts.contains { $0.overlaps(literal) } }
        return SourceFile(
            text, name: path, encoding: encoding, code: code, strings: strings, formatStrings: formatStrings)
    }
}

/// Where an origin's runs lie in a later version of its file.
private struct Edit {
    private(set) var runs: [Range<Int>] = []
    private(set) var linesLeftOut: Set<Int> = []

    init(of origin: TracedShader.Origin, in file: OriginFile) throws {
        let old: Words = origin.excerpt.words
        let whole: Range<Int> = try origin.excerpt.locate(in: file)
        if origin.runs.count == 1, origin.runs[0].count == old.count {
            runs = [whole]
            return
        }
        let moved: [Int?] = WordMoves(from: old, to: file.words, within: whole).newIndices
        /// What has been written before an old word lies from the first of these to the second.
        func start(before index: Int) -> Int { moved[..<index].last { $0 != nil }?.map { $0 + 1 } ?? whole.lowerBound }
        func end(before index: Int) -> Int { moved[index...].first { $0 != nil }?.map(\.self) ?? whole.upperBound }
        /// The first change within words that the shader does not have.
        func change(in gap: Range<Int>) -> Int? {
            gap.first { moved[$0] == nil || ($0 > gap.lowerBound && moved[$0 - 1].map { $0 + 1 } != moved[$0]) }
        }
        for (run, next) in zip(origin.runs, origin.runs.dropFirst()) {
            guard let changed = change(in: run.fileWords.upperBound..<next.inFile) else { continue }
            throw Diagnostic(
                .cannotReload,
                "the program rewrites this part of the line before the driver sees it, so only the program can apply the edit",
                at: file.place(ofWord: start(before: changed)))
        }
        for (number, run) in origin.runs.enumerated() {
            let (first, last) = (run.inFile, run.fileWords.upperBound)
            // Where two runs meet, what is written between them goes with the later, which sees more declarations.
            let meetsNext: Bool = origin.runs.dropFirst(number + 1).first?.inFile == last
            let meetsEarlier: Bool = number > 0 && origin.runs[number - 1].fileWords.upperBound == first
            let lower: Int =
                first == 0 || meetsEarlier || moved[first - 1] != nil ? start(before: first) : end(before: first)
            let upper: Int =
                !meetsNext && (last == old.count || moved[last] != nil) ? end(before: last) : start(before: last)
            runs.append(lower..<max(lower, upper))
        }
        let kept = Set(moved.compactMap(\.self))
        let added: [Int] = whole.filter { index in !kept.contains(index) && !runs.contains { $0.contains(index) } }
        let span: Range<Int> = origin.runs[0].inFile..<origin.runs[origin.runs.count - 1].fileWords.upperBound
        let removed: [Int] = moved.indices.filter { moved[$0] == nil && !span.contains($0) }.map { start(before: $0) }
        linesLeftOut = Set((added + removed).map { file.place(ofWord: $0).line })
    }
}

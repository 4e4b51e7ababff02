/// Words that a shader and a file have in common, one after another.
struct Run: Sendable {
    var inShader: Int
    var inFile: Int
    var count: Int

    var shaderWords: Range<Int> { inShader..<inShader + count }
    var fileWords: Range<Int> { inFile..<inFile + count }
}

/// Finds what a shader has from a file. It goes by words, since programs indent, join and strip what they read.
struct Aligner {
    /// The shortest run.
    private static let seedLength: Int = 3
    /// Of one seed in the shader. A table of numbers repeats the same few without end.
    private static let mostPlaces: Int = 24
    /// Of the file's words that may be missing between two runs, besides half of the further one's length.
    private static let usualGap: Int = 12

    let shader: Words
    /// The shader's words that some file has been found for.
    private var isClaimed: [Bool]
    private var seeds: [UInt64: [Int]] = [:]

    init(_ shader: Words) {
        self.shader = shader
        isClaimed = Array(repeating: false, count: shader.count)
        findSeeds()
    }

    mutating func claim(_ runs: [Run]) {
        for index in runs.flatMap(\.shaderWords) { isClaimed[index] = true }
        findSeeds()
    }

    /// The longest run, and those that continue it on either side, in order.
    func runs(in file: Words, stayingInString: Bool) -> [Run] {
        let all: [Run] = everyRun(in: file)
        guard let longest = all.max(by: { $0.count < $1.count }) else { return [] }
        func isNear(_ run: Run, across gap: Range<Int>) -> Bool {
            gap.count <= Self.usualGap + run.count / 2
                && !gap.contains(where: file.isHostDirective)
                && !(stayingInString && gap.contains { file.bytes[file.ranges[$0].lowerBound].isQuote })
        }
        /// Whatever lies nearest in the file, and then in the shader, unless a much longer run lies a little further.
        func worth(_ run: Run, fileGap: Int, shaderGap: Int) -> (Int, Int) { (run.count - 4 * fileGap, -shaderGap) }
        var chain: [Run] = [longest]
        while let last = chain.last {
            let (fileEnd, shaderEnd) = (last.fileWords.upperBound, last.shaderWords.upperBound)
            let next = all.compactMap { $0.clipped(toShader: shaderEnd..<shader.count, file: fileEnd..<file.count) }
                .filter { isNear($0, across: fileEnd..<$0.inFile) }
                .map { ($0, worth($0, fileGap: $0.inFile - fileEnd, shaderGap: $0.inShader - shaderEnd)) }
            guard let best = next.max(by: { $0.1 < $1.1 }) else { break }
            chain.append(best.0)
        }
        while let first = chain.first {
            let earlier = all.compactMap { $0.clipped(toShader: 0..<first.inShader, file: 0..<first.inFile) }
                .filter { isNear($0, across: $0.fileWords.upperBound..<first.inFile) }
                .map { run in
                    let fileGap: Int = first.inFile - run.fileWords.upperBound
                    return (run, worth(run, fileGap: fileGap, shaderGap: first.inShader - run.shaderWords.upperBound))
                }
            guard let best = earlier.max(by: { $0.1 < $1.1 }) else { break }
            chain.insert(best.0, at: 0)
        }
        // A string has its quotes to show where it ends.
        return stayingInString ? chain : chain.trimmedOfChanceRuns(in: file)
    }

    private func everyRun(in file: Words) -> [Run] {
        var runs: [Run] = []
        /// By the distance from a word of the shader to its twin: where in the file the last run there ended.
        var reached: [Int: Int] = [:]
        for inFile in 0..<max(0, file.count - Self.seedLength + 1) {
            guard let places = seeds[Self.seed(of: file, at: inFile)] else { continue }
            for inShader in places where reached[inFile - inShader, default: 0] <= inFile {
                var run = Run(inShader: inShader, inFile: inFile, count: 0)
                while run.shaderWords.upperBound < shader.count, run.fileWords.upperBound < file.count,
                    !isClaimed[inShader + run.count],
                    shader.hashes[inShader + run.count] == file.hashes[inFile + run.count]
                {
                    run.count += 1
                }
                reached[inFile - inShader] = run.fileWords.upperBound
                if run.count >= Self.seedLength { runs.append(run) }
            }
        }
        return runs
    }

    private mutating func findSeeds() {
        seeds = [:]
        for index in 0..<max(0, shader.count - Self.seedLength + 1) where !isClaimed[index] {
            let seed: UInt64 = Self.seed(of: shader, at: index)
            if seeds[seed]?.count ?? 0 < Self.mostPlaces { seeds[seed, default: []].append(index) }
        }
    }

    private static func seed(of words: Words, at index: Int) -> UInt64 {
        (words.hashes[index] &* 31 &+ words.hashes[index + 1]) &* 31 &+ words.hashes[index + 2]
    }
}

extension [Run] {
    /// A short run at either end may be a likeness to the file's next shader, unless the shader has most of the file.
    fileprivate func trimmedOfChanceRuns(in file: Words) -> [Run] {
        let (leastSureCount, mostOfFile): (Int, Double) = (8, 0.8)
        guard Double(reduce(0) { $0 + $1.count }) < mostOfFile * Double(file.count),
            let first = firstIndex(where: { $0.count >= leastSureCount }),
            let last = lastIndex(where: { $0.count >= leastSureCount })
        else { return self }
        // What the program has only put something into is no chance.
        func meets(_ index: Int) -> Bool { self[index].fileWords.upperBound == self[index + 1].inFile }
        let start: Int = (0..<first).reversed().prefix(while: meets).last ?? first
        let end: Int = (last..<count - 1).prefix(while: meets).last.map { $0 + 1 } ?? last
        return Array(self[start...end])
    }
}

extension Run {
    /// Nil if nothing is left.
    fileprivate func clipped(toShader shader: Range<Int>, file: Range<Int>) -> Run? {
        let start: Int = max(0, shader.lowerBound - inShader, file.lowerBound - inFile)
        let end: Int = min(count, shader.upperBound - inShader, file.upperBound - inFile)
        return end > start ? Run(inShader: inShader + start, inFile: inFile + start, count: end - start) : nil
    }
}

/// Where the words of a text are after an edit.
struct WordMoves {
    /// Comparing more than this at once takes too much memory, and they then all count as changed.
    private static let mostCompared: Int = 6000

    /// For each old word. Nil if it has gone.
    private(set) var newIndices: [Int?]

    /// It compares lines, and then words within the lines that changed.
    init(from old: Words, to new: Words, within range: Range<Int>) {
        newIndices = Array(repeating: nil, count: old.count)
        let (oldLines, newLines) = (old.lines(in: 0..<old.count), new.lines(in: range))
        let kept: [(Int, Int)] = Self.common(oldLines.map { old.hashes[$0] }, newLines.map { new.hashes[$0] })
        let anchors: [(Range<Int>, Range<Int>)] = kept.map { (oldLines[$0], newLines[$1]) }
        var (oldStart, newStart) = (0, range.lowerBound)
        for (oldLine, newLine) in anchors + [(old.count..<old.count, range.upperBound..<range.upperBound)] {
            let before: [UInt64] = Array(old.hashes[oldStart..<oldLine.lowerBound])
            for (from, to) in Self.common(before, Array(new.hashes[newStart..<newLine.lowerBound])) {
                newIndices[oldStart + from] = newStart + to
            }
            for (from, to) in zip(oldLine, newLine) { newIndices[from] = to }
            (oldStart, newStart) = (oldLine.upperBound, newLine.upperBound)
        }
    }

    /// The indices of a longest common subsequence.
    private static func common<T: Equatable>(_ old: [T], _ new: [T]) -> [(Int, Int)] {
        let head: Int = zip(old, new).prefix(while: ==).count
        let tail: Int = zip(old[head...].reversed(), new[head...].reversed()).prefix(while: ==).count
        var removed = Set(head..<old.count - tail)
        var inserted = Set(head..<new.count - tail)
        if removed.count + inserted.count <= mostCompared {
            (removed, inserted) = ([], [])
            for change in new[head..<new.count - tail].difference(from: old[head..<old.count - tail]) {
                switch change {
                case .remove(let offset, _, _): removed.insert(head + offset)
                case .insert(let offset, _, _): inserted.insert(head + offset)
                }
            }
        }
        return Array(zip(old.indices.filter { !removed.contains($0) }, new.indices.filter { !inserted.contains($0) }))
    }
}

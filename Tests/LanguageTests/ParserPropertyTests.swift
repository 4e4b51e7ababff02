import Glibc
import TestSupport
import Testing

@Suite struct ParserPropertyTests {
    static func samples() throws -> [String] {
        let builtIn = try SceneNames.builtInNames.flatMap { name in
            try Scene(name).files.sources.values.filter { !$0.name.hasSuffix(".json") }.map(\.text).sorted()
        }
        return try [Files.text(fixture("grammar.frag"))] + builtIn
    }

    /// Any text has a tree whose nodes nest, which prints back, and which every rewrite can take.
    static func check(_ bytes: some Collection<UInt8>) throws {
        let text = String(decoding: bytes, as: UTF8.self)
        if let folder = Machine.variable("TWINSHADE_FUZZ_FOLDER") {
            try Files.write(Array(text.utf8), to: Path.join(folder, "parser"))
        }
        let file = SourceFile(text, name: "a")
        let tree = parse(file)
        let nests = (0..<tree.nodeCount - 1).allSatisfy { id in
            let range = tree[id].tokenRange
            return tree[id].parent.map {
                $0.tokenRange.lowerBound <= range.lowerBound && range.upperBound <= $0.tokenRange.upperBound
            } == true
        }
        #expect(nests && tree.savedBytes(of: file) == Array(text.utf8), "\(text)")
        var rewrite = Rewrite(SemanticModel(tree), file: "a")
        try rewrite.zeroUnsetVariables(.marked)
        _ = rewrite.model.sideEffects
        _ = ShaderSource(modernizing: rewrite.tokens, stage: .fragment, file: "a").withoutSyntaxErrors()
    }

    @Test func everyPrefixAndEveryDeletionOfTheGrammarGivesATree() throws {
        let file = SourceFile(try Self.samples()[0], name: "a")
        for count in 0...file.bytes.count { try Self.check(file.bytes.prefix(count)) }
        for gap in file.tokens.map(\.span.range) {
            try Self.check(file.bytes[..<gap.lowerBound] + file.bytes[gap.upperBound...])
        }
    }

    @Test func shuffledShadersGiveTrees() throws {
        var random = SeededRandom()
        let files = try Self.samples().map { SourceFile($0, name: "a") }
        for _ in 0..<400 * SeededRandom.rounds {
            let file = random.pick(files)
            let ranges = file.tokens.map(\.span.range)
            var pieces = zip([0] + ranges.map(\.upperBound), ranges).map { file.bytes[$0..<$1.upperBound] }
            for _ in 0...random.below(6) {
                let index = random.below(pieces.count)
                pieces[index] = random.pick([[], random.pick(pieces), pieces[index] + random.pick(pieces)])
            }
            try Self.check(pieces.prefix(random.pick([pieces.count, random.below(pieces.count)])).joined().map(\.self))
        }
    }

    /// A ratio of this thread's own processor time. Sixteen times the text would take 256 times as long if quadratic.
    @Test(arguments: [
        "a + ", "a.b", "[1]", "a[", ") ", "} ", "float a; ", "f(a) ", "a b(", "else ", "struct S { ", "\n#if 1\n", "M(",
        "uniform float a; /* = 1 */ ", "{ int a = a; } ",
    ])
    func timeIsLinearInLength(piece: String) {
        func seconds(repeats: Int) -> Double {
            let text = "#define M(x) x\nvoid main() { a = a" + String(repeating: piece, count: repeats)
            let times = (0..<3).map { _ in
                let start = threadSeconds()
                _ = SemanticModel(parse(text))
                return threadSeconds() - start
            }
            return times.min()!
        }
        #expect(seconds(repeats: 32_000) < 64 * seconds(repeats: 2000))
    }

    private func threadSeconds() -> Double {
        var time = timespec()
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time)
        return Double(time.tv_sec) + Double(time.tv_nsec) / 1e9
    }
}

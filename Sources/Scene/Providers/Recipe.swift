import Diagnostics
import SceneModel

/// A Swarm Chemistry recipe: a line for each genome, `count * (R, Vn, Vm, c1, c2, c3, c4, c5)`.
package struct Recipe {
    package struct Genome {
        package let count: Int
        package let genes: [Double]
        package let colour: [Double]?
    }

    static let genes: [(name: String, most: Double, summary: String)] = [
        ("radius", 300, "How far it sees"), ("normal_speed", 20, "The speed that it settles to"),
        ("max_speed", 40, "The speed that it cannot pass"), ("cohesion", 1, "Steering toward its neighbours"),
        ("alignment", 1, "Steering along with them"), ("separation", 100, "Steering away from the nearest"),
        ("whim", 0.5, "The chance of a random swerve"), ("pace", 1, "How firmly it keeps its normal speed"),
    ]

    package private(set) var genomes: [Genome] = []
    package private(set) var warnings: [Diagnostic] = []

    package init(_ text: String, file: String) throws {
        for (index, line) in text.split(omittingEmptySubsequences: false, whereSeparator: \.isNewline).enumerated() {
            let place = SourcePlace(file, line: index + 1)
            var rest = Substring(line.trimmed)
            if rest.hasPrefix("#") || rest.hasPrefix("//") { continue }
            // Pasting from a page may join a title and several genomes into one line.
            var found = 0
            while let star = rest.indices.first(where: {
                "*×".contains(rest[$0]) && rest[$0...].dropFirst().first(where: { !$0.isWhitespace }) == "("
            }) {
                rest = try readGenome(before: rest[..<star], after: rest[star...], at: place)
                found += 1
            }
            if Self.mayBeGenome(rest) || (found > 0 && !rest.allSatisfy { $0.isWhitespace || ",;".contains($0) }) {
                throw Self.mistake("'\(rest.prefix(30))' is not a genome", at: place)
            }
        }
        guard genomes.contains(where: { $0.count > 0 }) else {
            throw Self.mistake("it has no particles", at: SourcePlace(file))
        }
    }

    /// Other text is a title or a remark, which is passed over.
    private static func mayBeGenome(_ text: Substring) -> Bool {
        let numbers = text.split { $0.isWhitespace || ",;|*×()[]{}\"".contains($0) }.count { Double($0) != nil }
        return numbers >= 5 || (text.count { $0 == "," } >= 3 && text.count(where: \.isNumber) >= 4)
            || (text.first?.isNumber == true && text.contains { "*×".contains($0) })
    }

    private static func mistake(_ reason: String, at place: SourcePlace) -> Diagnostic {
        Diagnostic(.badRecipe, "\(reason); write each as count * (R, Vn, Vm, c1, c2, c3, c4, c5)", at: place)
    }

    /// Returns what follows the genome.
    private mutating func readGenome(before: Substring, after: Substring, at place: SourcePlace) throws -> Substring {
        let words = before.split(whereSeparator: \.isWhitespace)
        let word = words.last?.drop { ",;".contains($0) } ?? ""
        let lead = before[..<(words.last?.startIndex ?? before.endIndex)]
        if Self.mayBeGenome(lead) { throw Self.mistake("'\(lead.prefix(30))' is not a genome", at: place) }
        if let thousands = words.dropLast().last, word.count == 3, Int(thousands.filter { $0 != "," }) != nil {
            throw Self.mistake("'\(thousands) \(word)' may be one count or two; leave out the space", at: place)
        }
        guard !word.isEmpty, word.allSatisfy({ $0.isASCII && $0.isNumber }) else {
            throw Self.mistake("'\(word.prefix(30))' is not a count", at: place)
        }
        guard let count = Int(word), count <= Limits.particles, genomes.count < Limits.genomes else {
            throw Diagnostic(
                .tooLarge, "a recipe may have \(Limits.genomes) genomes and \(Limits.particles) particles", at: place)
        }
        let body = after.drop { $0 != "(" }.dropFirst()
        guard let close = body.firstIndex(of: ")") else { throw Self.mistake("the ')' is missing", at: place) }
        let values = TypedValue.read(String(body[..<close]))?.values
        guard let values, values.count == Self.genes.count else {
            throw Self.mistake(
                values.map { "this genome has \($0.count) values, not 8" } ?? "a value is not a number", at: place)
        }
        let genes = zip(values, Self.genes).map { value, gene in
            let clamped = min(max(value, 0), gene.most)
            if clamped != value {
                let message =
                    "\(gene.name) runs from 0 to \(gene.most.compact); using \(clamped.compact) for \(value.compact)"
                warnings.append(Diagnostic(.clamped, message, at: place, severity: .warning))
            }
            return clamped
        }
        let rest = body[close...].dropFirst().drop(while: \.isWhitespace)
        let colour =
            rest.hasPrefix("#")
            ? TypedValue.read(String(rest.prefix(7))).flatMap { $0.values.count == 3 ? $0.values : nil } : nil
        genomes.append(Genome(count: count, genes: genes, colour: colour))
        return colour != nil ? rest.dropFirst(7) : rest.hasPrefix("#") || rest.hasPrefix("//") ? "" : rest
    }
}

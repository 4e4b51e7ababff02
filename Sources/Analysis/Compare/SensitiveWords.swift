import CPUBackend
import Causes
import Diagnostics
import SceneModel

/// What other rounding changes in the buffers and images that one dispatch writes.
struct SensitiveWords {
    /// A real in a buffer moves plainly by two steps of an 8-bit colour, or by so many times its own rounding.
    private static let plainMove = 0x1p-7, plainRoundings = 32.0
    /// Fewer than one word in so many lie on an edge by chance.
    private static let rarity = 1000

    let job: DispatchJob
    private let trials: [Int]
    /// Those that move plainly, unless they are rare in their buffer or image.
    private var visible: [(resource: ResourceID, word: Int)] = []
    /// The first real that moves at all.
    private var example: (resource: ResourceID, word: Int)?

    init(_ job: DispatchJob, trials: [Int], criteria: Criteria) throws {
        self.job = job
        self.trials = trials
        let rounded = try trials.prefix(2).map(job.words)
        for (resource, exact) in try job.words(inTrial: 0).sorted(by: {
            job.command.names[$0.key] ?? "" < job.command.names[$1.key] ?? ""
        }) {
            let elements = Elements(resource, of: job, image: job.layout(of: resource))
            var words: Set<Int> = []
            for moved in rounded.compactMap({ $0[resource] }) {
                for element in elements.differing(moved, exact) {
                    if example == nil, element.scalar.isReal { example = (resource, element.word) }
                    let slack = elements.slack(at: element, moved, exact, tolerance: criteria.tolerance)
                    let least =
                        elements.image == nil && element.scalar.isReal
                        ? max(Self.plainRoundings * slack, Self.plainMove) : slack
                    if elements.distance(at: element, moved, exact) > least { words.insert(element.word) }
                }
            }
            if Self.rarity * words.count > exact.count { visible += words.sorted().map { (resource, $0) } }
        }
    }

    var hasMoved: Bool { example != nil }

    func amplifiers(total: Int) throws -> [Finding] {
        try Finding.sensitive(at: visible, of: job, trials: trials, total: total)
    }

    /// For a pass that builds on what it wrote before.
    func drift(total: Int) throws -> Finding? {
        guard let (resource, word) = example else { return nil }
        let node = try job.lastWrite(toWord: word, of: resource)?.node
        return Finding(
            code: .roundingAmplified,
            message:
                "rounding errors build up from step to step in '\(job.command.names[resource] ?? "")', which is written here",
            suggestion: "let old values fade, keep the state in integers, or draw with --exact",
            place: node?.place ?? SourcePlace(job.file), verdict: .sensitive, pass: job.command.pass, pixels: total,
            isAllowed: node.map { Allowance.covers(.roundingAmplified, at: $0) } ?? false)
    }
}

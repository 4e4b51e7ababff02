import CPUBackend
import Causes
import Diagnostics
import SceneModel

/// What other rounding changes in the buffers and images that one dispatch writes.
struct SensitiveWords {
    let job: DispatchJob
    private let trials: [Int]
    /// Those that move plainly, if more than one in a thousand of their buffer or image do.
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
                    // In a buffer, as much as would show in a colour.
                    let slack = elements.slack(at: element, moved, exact, tolerance: criteria.tolerance)
                    let least = elements.image == nil && element.scalar.isReal ? max(32 * slack, 0x1p-7) : slack
                    if elements.distance(at: element, moved, exact) > least { words.insert(element.word) }
                }
            }
            if 1000 * words.count > exact.count { visible += words.sorted().map { (resource, $0) } }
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

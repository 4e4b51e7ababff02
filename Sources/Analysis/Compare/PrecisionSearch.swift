import CPUBackend
import Causes
import Diagnostics
import Pixels
import SceneModel
import ShaderVM
import TargetShading

/// Finds the roundings of one draw that change pixels by themselves, by drawing with only some of them.
struct PrecisionSearch {
    /// Of the changed pixels, what a site must move by itself to be named. An overflow is worth naming for fewer.
    private static let roundingPercent = 10, overflowPercent = 2
    private static let mostFindings = 6
    /// The greatest finite 16-bit float.
    private static let greatestHalf = 65504.0

    private let job: DrawJob
    private let tolerance: Float
    private var sample: [Int]
    private var full: [Colour] = []

    init(_ job: DrawJob, among pixels: [Int], criteria: Criteria) throws {
        self.job = job
        tolerance = criteria.tolerance
        sample = pixels.evenSample(of: job.command.drawsScreen ? 256 : 4096)
        full = try colours(HalfPrecision.Probe(sites: 0..<0))
        sample = try moved(by: HalfPrecision.Probe(sites: 0..<Int(Int32.max))).evenSample(of: 128)
        full = try colours(HalfPrecision.Probe(sites: 0..<0))
    }

    private func job(_ probe: HalfPrecision.Probe) -> DrawJob {
        job.setting(HalfPrecision.Probe.uniform, to: probe.value)
    }

    private func colours(_ probe: HalfPrecision.Probe) throws -> [Colour] {
        sample.isEmpty ? [] : try Redrawer(job(probe)).colours(of: sample, trial: 0)
    }

    private func moved(by probe: HalfPrecision.Probe) throws -> [Int] {
        zip(sample, zip(try colours(probe), full)).filter { distance($1.0, $1.1) > tolerance }.map(\.0)
    }

    /// Overflows first, and then in the order of the text. What only uses a value that is spoilt already is passed over.
    func findings(in sites: [SyntaxNode], of model: SemanticModel, reached: [Int]) throws -> [Finding] {
        var findings: [Finding] = []
        var affected = ForwardSlice(model)
        var waiting = [(sites: sites[...], onlyOverflow: false), (sites[...], true)]
        while let (all, onlyOverflow) = waiting.popLast(), findings.count < Self.mostFindings {
            let range = all.drop(while: affected.reaches)
            guard let first = range.first, let last = range.last else { continue }
            let probe = HalfPrecision.Probe(sites: first.id..<last.id + 1, onlyOverflow: onlyOverflow)
            let pixels = try moved(by: probe)
            guard 100 * pixels.count > (onlyOverflow ? Self.overflowPercent : Self.roundingPercent) * sample.count
            else { continue }
            if range.count > 1 {
                let middle = range.startIndex + range.count / 2
                waiting += [(range[middle...], onlyOverflow), (range[..<middle], onlyOverflow)]
            } else {
                affected.add(first)
                findings.append(try finding(at: first, of: model, by: probe, moving: pixels, reached: reached))
            }
        }
        return findings
    }

    private func finding(
        at site: SyntaxNode, of model: SemanticModel, by probe: HalfPrecision.Probe, moving pixels: [Int],
        reached: [Int]
    ) throws -> Finding {
        let trace = try job(probe).trace(
            pixel: pixels[0], Trace.Request(watching: HalfPrecision.Probe.watched, upTo: 100_000))
        let largest = trace?.watched.flatMap(\.values).filter(\.isFinite).map(abs).max()
        let scalar = model.type(of: site).value?.scalar ?? .float
        let subject =
            (site.quotation ?? "this expression") + (largest.map { " reaches \($0.significant(6))" } ?? " is large")
        let step = largest.map { " of " + Double(Float16(min($0, Self.greatestHalf)).ulp).significant(3) } ?? ""
        let limit = scalar == .float ? Int(Self.greatestHalf) : scalar == .int ? 32767 : 65535
        let overflows = probe.onlyOverflow || scalar != .float
        let code: Diagnostic.Code = overflows ? .mediumpOverflow : .mediumpPrecision
        return Finding(
            code: code,
            message: subject
                + (overflows
                    ? ", and a mediump \(scalar) ends at \(limit)"
                    : ", where a mediump float moves in steps\(step) that show"),
            suggestion: "declare its operands highp, or write `precision highp \(scalar == .float ? "float" : "int");`",
            place: site.place, verdict: overflows ? .undefined : .sensitive, pass: job.command.pass,
            pixels: max(1, reached.count * pixels.count / sample.count), reached: reached,
            isAllowed: Allowance.covers(code, at: site))
    }
}

/// The expressions, variables and functions that a value flows into, whatever the order of the statements.
private struct ForwardSlice {
    private let model: SemanticModel
    private var nodes: Set<Int> = []
    private var statements: Set<Int> = []
    /// By the nodes that declare them.
    private var symbols: Set<Int> = []

    init(_ model: SemanticModel) { self.model = model }

    /// One finding speaks for its whole statement, and for the constants beside a spoilt value.
    func reaches(_ site: SyntaxNode) -> Bool {
        nodes.contains(site.id) || (site.kind == .literal && nodes.contains(site.parent?.id ?? -1))
            || statements.contains(site.statement?.id ?? -1)
    }

    mutating func add(_ site: SyntaxNode) {
        statements.insert(site.statement?.id ?? site.id)
        var work = [site]
        while let start = work.popLast() {
            let known = symbols
            for node in start.lineage {
                if node.kind.isExpression { nodes.insert(node.id) }
                let target =
                    node.target?.rootName
                    ?? (node.kind == .jump ? node.function : node.kind == .declarator ? node : nil)
                if let symbol = target.flatMap(model.symbol) { symbols.insert(symbol.node.id) }
                if node.kind.isStatement { break }
            }
            guard case let new = symbols.subtracting(known), !new.isEmpty else { continue }
            work += (model.tree.nodes(.name) + model.tree.nodes(.call)).filter {
                model.symbol(of: $0).map { new.contains($0.node.id) } == true
            }
        }
    }
}

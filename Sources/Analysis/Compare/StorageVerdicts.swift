import CPUBackend
import Diagnostics
import LaneCode
import Pixels
import SceneModel
import ShaderVM

/// Holds what one command has left in a buffer or an image on the GPU to what it has left on the engine.
struct StorageVerdicts {
    typealias Element = Elements.Element

    private static let mostTrials = 64
    /// A few trials show only part of the range, so a real may be off by this many times what they moved it.
    private static let movementMargin = 4.0

    let resource: ResourceID
    let elements: Elements
    let gpu: [UInt32]
    let cpu: [UInt32]
    private(set) var sensitive: [Element] = []
    private(set) var undefined: [Element] = []
    private(set) var reordered: [Element] = []
    private(set) var mismatches: [Element] = []
    private let job: any Job
    private let criteria: Criteria
    /// How far trials have moved each of `mismatches`, and whether they have moved anything at all.
    private var movements: [Element: Double] = [:]
    private var hasMoved = false

    /// After a race or a divergent barrier, `isRacy`, no difference needs another explanation.
    init(
        _ resource: ResourceID, after job: any Job, gpu: any Backend, cpu: CPUBackend, isRacy: Bool, criteria: Criteria
    ) {
        self.resource = resource
        self.job = job
        self.criteria = criteria
        let image = cpu.layout(of: resource)
        func words(on backend: any Backend) -> [UInt32] {
            image == nil ? backend.readBuffer(resource).words : backend.readImage(resource).colours.words
        }
        elements = Elements(resource, of: job, image: image)
        self.gpu = words(on: gpu)
        self.cpu = words(on: cpu)
        let taints = cpu[wordTaints: resource]
        let placement = cpu.placementTaints[resource] ?? 0
        for element in elements.differing(self.gpu, self.cpu) where excess(at: element) > 0 {
            let taint = taints[element.word] | placement
            if isRacy || taint & criteria.undefinedBits != 0 {
                undefined.append(element)
            } else if taint & Taint.order != 0 {
                reordered.append(element)
            } else {
                mismatches.append(element)
            }
        }
    }

    private func excess(at element: Element) -> Double {
        elements.distance(at: element, gpu, cpu) - elements.slack(at: element, gpu, cpu, tolerance: criteria.tolerance)
    }

    /// Looks for rounding that explains the differences. One run of the job serves all of its resources.
    static func explain(_ all: inout [StorageVerdicts], by job: any Job) throws {
        for trial in 1...mostTrials {
            guard
                all.contains(where: { $0.isMismatch && (trial <= RoundingModel.basicTrials || $0.hasMoved) })
                    || trial == 1 && all.contains(where: { !$0.mismatches.isEmpty })
            else { return }
            let words = try job.words(inTrial: trial)
            for index in all.indices { all[index].note(words[all[index].resource]!) }
        }
    }

    /// A movement excuses a real that is off by about as much, and an integer whatever it is.
    private mutating func note(_ moved: [UInt32]) {
        hasMoved = hasMoved || moved != cpu
        var left: [Element] = []
        for element in mismatches {
            let movement = max(movements[element] ?? 0, elements.distance(at: element, moved, cpu))
            movements[element] = movement
            if element.scalar.isReal ? excess(at: element) <= Self.movementMargin * movement : movement > 0 {
                sensitive.append(element)
            } else {
                left.append(element)
            }
        }
        mismatches = left
    }

    private var total: Int { elements.image == nil ? cpu.count : cpu.count / 4 }

    /// Colours and whatever is rasterised may have as many strays as a frame may. Otherwise one is enough.
    var isMismatch: Bool {
        guard let image = elements.image, !image.format.isInteger || job.command.draw != nil else {
            return !mismatches.isEmpty
        }
        return PixelCounts.isMany(elements.count(mismatches), .mismatch, among: total)
    }

    var check: StorageCheck {
        var check = StorageCheck(pass: job.command.pass, name: elements.name)
        check.total = total
        // A texel counts once, as the gravest of its channels.
        var counted: [Element] = []
        func count(_ more: [Element]) -> Int {
            let before = elements.count(counted)
            counted += more
            return elements.count(counted) - before
        }
        check.mismatches = count(mismatches)
        check.undefined = count(undefined)
        check.reordered = count(reordered)
        check.sensitive = count(sensitive)
        check.firstMismatch = mismatches.first.map(elements.name)
        check.verdict =
            isMismatch ? .mismatch : PixelCounts.isMany(check.sensitive, .sensitive, among: total) ? .sensitive : .ok
        return check
    }

    /// Of a flat image of colours, for showing.
    var pixels: PixelVerdicts? {
        guard let image = elements.image, image.shape == .flat, !image.format.isInteger else { return nil }
        var verdicts = [Verdict](repeating: .ok, count: total)
        for (list, verdict) in [
            (sensitive, Verdict.sensitive), (undefined + reordered, .undefined), (mismatches, .mismatch),
        ] {
            for element in list { verdicts[element.word / 4] = verdict }
        }
        let (theirs, ours) = (image.picture(of: gpu), image.picture(of: cpu))
        return PixelVerdicts(
            gpu: theirs, cpu: ours, verdicts: verdicts, differences: zip(theirs.colours, ours.colours).map(distance))
    }

    /// Lets the engine go on from the GPU's words, apart from those that belong to its own order of atomic functions.
    /// Only those still depend on that order.
    func adoption() -> (CPUBackend) -> Void {
        var words = gpu
        let kept = reordered.flatMap(\.words).filter { $0 < cpu.count }
        for word in kept { words[word] = cpu[word] }
        return { [resource, image = elements.image] engine in
            if let image {
                engine.adopt(image.picture(of: words), as: resource)
            } else {
                engine.adopt(words.withUnsafeBytes(Array.init), as: resource)
            }
            var taints = engine[wordTaints: resource].map { $0 & ~Taint.order }
            for word in kept { taints[word] |= Taint.order }
            engine[wordTaints: resource] = taints
        }
    }

    func findings() throws -> [Finding] {
        if isMismatch, let first = mismatches.first { return [try mismatch(at: first)] }
        guard check.verdict == .sensitive, let job = job as? DispatchJob else { return [] }
        return try Finding.sensitive(at: sensitive.map { (resource, $0.word) }, of: job, total: 0)
    }

    private func mismatch(at element: Element) throws -> Finding {
        func text(_ words: [UInt32]) -> String {
            element.scalar.isReal
                ? element.value(in: words).significant(element.scalar == .double ? 17 : 9)
                : element.value(in: words).compact
        }
        let write = try (job as? DispatchJob)?.lastWrite(toWord: element.word, of: resource)
        return Finding(
            code: .unexplained,
            message:
                "after pass '\(job.command.pass)', '\(elements.name)' differs in \(check.mismatches) of \(total) places, and nothing explains it. "
                + "The first is \(elements.name(of: element)): \(text(gpu)) on the GPU and \(text(cpu)) on the engine",
            suggestion: (write.map { "trace it with --invocation \($0.invocation.written); " } ?? "")
                + "the fault is the driver's or Twinshade's",
            place: write?.node?.place ?? SourcePlace(job.file), verdict: .mismatch, pass: job.command.pass, pixels: 0)
    }
}

extension ImageLayout {
    func picture(of words: [UInt32]) -> Picture { Picture(size: size, layers: layers, colours: words.asColours) }
}

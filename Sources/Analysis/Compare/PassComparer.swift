import CPUBackend
import LaneCode
import Pixels
import SceneModel
import ShaderVM

/// A back end that runs each command on both the GPU and the CPU engine, from the GPU's inputs, and judges the results.
/// A difference in one pass therefore never spills into the next, though what is undefined is followed through all.
package final class PassComparer: Backend {
    /// Draws whose results are kept one by one, and their pixels, which take about 50 bytes each.
    private static let mostSingleDraws = 64
    private static let mostSinglePixels = 1 << 24

    /// Until this is set only the GPU draws, which is how a scene is brought up to the frame to be judged.
    package var isJudging = false

    package let gpu: any Backend
    private let log = HazardLog()
    private let cpu: CPUBackend
    private let criteria: Criteria
    /// The images and buffers that the GPU has written since the CPU last had a copy.
    private var stale: Set<ResourceID> = []
    private var results: [(job: DrawJob, judged: PixelVerdicts)] = []
    private var findings: [Finding] = []
    private var storage: [StorageCheck] = []
    private var buffers = BufferNaNs()
    /// The latest of each pass and storage image that can be shown.
    private var stored: [(pass: String, image: ResourceID, judged: PixelVerdicts)] = []
    /// The passes that have been judged.
    private(set) var passes: Set<String> = []
    private var programs: [ResourceID: Program] = [:]
    /// The CPU side as it was before its first draw, and all that has been done to it since. With these its draws can be
    /// repeated from the same inputs, without the GPU.
    private var history: (start: CPUBackend, steps: [(CPUBackend) throws -> Void])?

    package init(gpu: any Backend, precision: CPUBackend.Precision, criteria: Criteria, watcher: DrawWatcher? = nil) {
        self.gpu = gpu
        self.criteria = criteria
        cpu = CPUBackend(precision: precision, log: log)
        cpu.watcher = watcher
        cpu.resemble(gpu.capabilities)
        cpu.defaultModel = GPUModel.of(gpu.renderer)
    }

    package var renderer: Renderer { gpu.renderer }
    package var capabilities: Capabilities {
        var capabilities = gpu.capabilities
        capabilities.isRepeatable = isJudging
        return capabilities
    }

    package var backendForInputs: any Backend { gpu }

    package func load(_ program: Program, as id: ResourceID) throws {
        try both { try $0.load(program, as: id) }
        programs[id] = program
    }

    package func admit(images: [ImageLayout], bufferBytes: Int) throws {
        try both { try $0.admit(images: images, bufferBytes: bufferBytes) }
    }
    package func createImage(_ id: ResourceID, layout: ImageLayout) throws {
        try both { try $0.createImage(id, layout: layout) }
    }
    package func createBuffer(_ id: ResourceID, bytes: [UInt8]) throws {
        try both { try $0.createBuffer(id, bytes: bytes) }
    }
    package func write(_ bytes: [UInt8], toBuffer buffer: ResourceID) { both { $0.write(bytes, toBuffer: buffer) } }
    package func release(_ id: ResourceID) { both { $0.release(id) } }
    package func readImage(_ image: ResourceID) -> Picture { gpu.readImage(image) }
    package func confirmResults() throws { try gpu.confirmResults() }
    package func readBuffer(_ buffer: ResourceID) -> [UInt8] { gpu.readBuffer(buffer) }

    /// With atomic functions in another order, one side may need more rounds than the other.
    package func isPending(_ buffer: ResourceID) -> Bool {
        gpu.isPending(buffer) || (isJudging && cpu.isPending(buffer))
    }

    package func clear(_ image: ResourceID, to colour: Colour) {
        both { $0.clear(image, to: colour) }
        stale.remove(image)
    }

    package func fill(_ part: ImagePart, of image: ResourceID, with texel: Colour) {
        both { $0.fill(part, of: image, with: texel) }
    }

    package func write(_ picture: Picture, to image: ResourceID) {
        both { $0.write(picture, to: image) }
        stale.remove(image)
    }

    package func copy(_ source: ResourceID, to destination: ResourceID) {
        both { $0.copy(source, to: destination) }
        if stale.contains(source) { stale.insert(destination) } else { stale.remove(destination) }
    }

    package func execute(_ command: Command) throws {
        try cpu.watcher?(nil)
        let program = programs[command.program]!
        let targets = command.draw?.attachments ?? []
        let written = Set(
            program.blocks.filter(\.isWritten).map { command.buffers[$0.name]! }
                + program.images.filter(\.isWritten).map { command.images[$0.name]! })
        defer { stale.formUnion(targets) }
        guard isJudging else {
            stale.formUnion(written)
            return try gpu.execute(command)
        }
        passes.insert(command.pass)
        var used = targets + command.textures.values.map(\.image) + command.images.values + command.buffers.values
        used += command.draw.map { Array($0.buffers.values) } ?? []
        if case .indirect(let buffer, _) = command.work { used.append(buffer) }
        for resource in used where stale.remove(resource) != nil { copyFromGPU(resource) }
        // The CPU goes first: it can stop an endless loop, and a GPU cannot.
        var job: (any Job)?
        cpu.didDraw = { job = $0 }
        cpu.didDispatch = { job = $0 }
        if history == nil { history = (CPUBackend(copying: cpu, log: nil), []) }
        try onCPU { try $0.execute(command) }
        buffers.note(job!)
        try gpu.execute(command)

        var others = command.draw?.moreTargets ?? []
        if let draw = command.draw, let job = job as? DrawJob {
            if cpu.layout(of: draw.target)!.format.isInteger {
                others.append(draw.target)
            } else {
                try judgeTarget(of: job, draw: draw)
            }
        }
        try judge(Array(written) + others, after: job!)
    }

    private func copyFromGPU(_ resource: ResourceID) {
        if cpu.layout(of: resource) == nil {
            let bytes = gpu.readBuffer(resource)
            onCPU { $0.adopt(bytes, as: resource) }
        } else {
            let correction: Correction = cpu.correction(of: resource, toward: gpu.readImage(resource))
            onCPU { $0.apply(correction, to: resource) }
        }
    }

    private func judgeTarget(of job: DrawJob, draw: Command.Draw) throws {
        let (taints, bits) = (cpu.taints(of: draw.target, in: draw.part), criteria.undefinedBits)
        let redrawer = Redrawer(job)
        let judged = try PixelVerdicts(
            gpu: gpu.readImage(draw.target).part(draw.part), cpu: cpu.readImage(draw.target).part(draw.part),
            tolerance: criteria.tolerance, mostTrials: redrawer.mostTrials,
            isUndefined: { taints[$0] & bits != 0 }, rerun: { try redrawer.colours(of: $1, trial: $0) }
        ).settingAside { taints[$0] & Taint.order != 0 }
        try gpu.confirmResults()
        add(judged, of: job)
        // Now, while the draw's inputs are still as they were.
        if judged.counts.exceeds(.mismatch) {
            findings.append(try .mismatch(in: judged, of: job, on: job.shaders.writesMemory ? nil : gpu))
        }
    }

    /// A frame may have thousands of draws. Past the first few, those into one image that show nothing become one result.
    private func add(_ judged: PixelVerdicts, of job: DrawJob) {
        let heldPixels: Int = results.reduce(0) { $0 + $1.judged.verdicts.count }
        guard results.count >= Self.mostSingleDraws || heldPixels >= Self.mostSinglePixels,
            let (last, earlier) = results.last,
            judged.counts.verdict(ignoring: [.undefined]) == .ok,
            last.command.draw?.target == job.command.draw?.target, last.command.draw?.part == job.command.draw?.part
        else { return results.append((job, judged)) }
        results[results.count - 1].judged = PixelVerdicts(merging: [earlier, judged], gpu: judged.gpu, cpu: judged.cpu)
        {
            judged.verdicts[$0] == .undefined
        }
    }

    private func judge(_ resources: [ResourceID], after job: any Job) throws {
        guard !resources.isEmpty else { return }
        let pass = job.command.pass
        let isRacy = log.faults.contains {
            $0.pass == pass && [.dataRace, .barrierDivergence].contains($0.hazard) && !$0.isHarmless
        }
        var all = resources.map {
            StorageVerdicts($0, after: job, gpu: gpu, cpu: cpu, isRacy: isRacy, criteria: criteria)
        }
        all.sort { $0.elements.name < $1.elements.name }
        try StorageVerdicts.explain(&all, by: job)
        for verdicts in all {
            let check = verdicts.check
            let index = storage.firstIndex { $0.pass == pass && $0.name == check.name }
            if check.verdict > index.map({ storage[$0].verdict }) ?? .ok { findings += try verdicts.findings() }
            if let index { storage[index].add(check) } else { storage.append(check) }
            let resource = verdicts.resource
            if let judged = verdicts.pixels {
                stored.removeAll { $0.pass == pass && $0.image == resource }
                stored.append((pass, resource, judged))
            }
            onCPU(verdicts.adoption())
        }
    }

    /// Sums up the commands judged so far. `screen` holds the finished frame.
    package func conclusion(screen: ResourceID) throws -> Comparison {
        let taints = cpu.taints(of: screen)
        let drawsOfScreen = results.filter(\.job.command.drawsScreen).map(\.judged)
        let storesToScreen = stored.filter { $0.image == screen }.map(\.judged)
        let theirs = gpu.readImage(screen)
        let ours = drawsOfScreen.isEmpty ? storesToScreen.last?.cpu ?? cpu.readImage(screen) : cpu.readImage(screen)
        let layers = drawsOfScreen + storesToScreen
        let reordered = taints.indices.filter { pixel in
            criteria.dependsOnlyOnOrder(taints[pixel]) && layers.contains { $0.verdicts[pixel] == .undefined }
        }
        let isReordered = Set(reordered)
        let frame = PixelVerdicts(merging: layers, gpu: theirs, cpu: ours) {
            taints[$0] & criteria.undefinedBits != 0 || isReordered.contains($0)
        }
        var comparison = Comparison(renderer: gpu.renderer, against: .cpu, screen: frame)
        comparison.passes =
            stored.map { ($0.pass, $0.image == screen, $0.judged) }
            + results.map { ($0.job.command.pass, $0.job.command.drawsScreen, $0.judged) }
        comparison.storage = storage
        if let model = cpu.model, !programs.values.contains(where: \.isExact) {
            comparison.model = ModelResult(model: model, role: .baseline)
            if model.arithmetic == cpu.defaultModel?.arithmetic {
                comparison.modelTolerance = criteria.tolerance
            } else if comparison.verdict == .mismatch {
                comparison.notes.append(
                    "this GPU is not \(model.vendor)'s; compare without --as to tell whose the difference is")
            }
        }
        let undefined = try Finding.undefined(in: taints, and: buffers.found(on: cpu), log: log, criteria: criteria) {
            let again = try replayed(with: $0)
            return again.taints(of: screen) + buffers.found(on: again).taints
        }
        comparison.add(undefined + findings)
        comparison.reordered = reordered
        for (job, judged) in results where judged.counts.exceeds(.sensitive) && !job.isExact {
            comparison.add(
                try Finding.sensitive(at: judged.pixels(judged: .sensitive), of: job, total: judged.counts[.sensitive]))
        }
        return comparison
    }

    private func replayed(with log: HazardLog) throws -> CPUBackend {
        let again = CPUBackend(copying: history?.start ?? cpu, log: log)
        again.watcher = cpu.watcher
        for step in history?.steps ?? [] { try step(again) }
        return again
    }

    private func onCPU(_ action: @escaping (CPUBackend) throws -> Void) rethrows {
        try action(cpu)
        history?.steps.append(action)
    }

    private func both(_ action: @escaping (any Backend) throws -> Void) rethrows {
        try action(gpu)
        try onCPU(action)
    }
}

extension Picture {
    /// If it is all the layers, they lie above each other.
    fileprivate func part(_ part: ImagePart) -> Picture {
        let level: Picture = part.level == 0 ? self : smallerLevels[part.level - 1]
        if let layer = part.layer { return level.layer(layer) }
        if level.layers == 1 { return level }
        return Picture(size: PixelSize(level.size.width, level.size.height * level.layers), colours: level.colours)
    }
}

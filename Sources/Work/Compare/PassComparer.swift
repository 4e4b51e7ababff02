import CPUBackend
import Pixels
import SceneModel
import ShaderVM

/// A back end that runs each draw on both the GPU and the CPU engine, from the GPU's inputs, and judges the results.
/// A difference in one pass therefore never spills into the next, though what is undefined is followed through all.
package final class PassComparer: Backend {
    /// Until this is set only the GPU draws, which is how a scene is brought up to the frame to be judged.
    package var isJudging = false

    package let gpu: any Backend
    private let log = HazardLog()
    private let cpu: CPUBackend
    private let criteria: Criteria
    /// The images and buffers that the GPU has written since the CPU last had a copy.
    private var stale: Set<ResourceID> = []
    private var results: [(job: DrawJob, judged: PixelVerdicts)] = []
    private var mismatches: [Finding] = []
    private var computePasses: Set<String> = []
    /// The CPU side as it was before its first draw, and all that has been done to it since. With these its draws can be
    /// repeated from the same inputs, without the GPU.
    private var history: (start: CPUBackend, steps: [(CPUBackend) throws -> Void])?

    package init(gpu: any Backend, precision: CPUBackend.Precision, criteria: Criteria, watcher: DrawWatcher? = nil) {
        self.gpu = gpu
        self.criteria = criteria
        cpu = CPUBackend(precision: precision, log: log)
        cpu.watcher = watcher
        cpu.resemble(gpu.capabilities)
    }

    package var renderer: Renderer { gpu.renderer }
    package var capabilities: Capabilities { gpu.capabilities }
    package var backendForInputs: any Backend { gpu }

    package func load(_ program: Program, as id: ResourceID) throws { try both { try $0.load(program, as: id) } }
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
    package func readBuffer(_ buffer: ResourceID) -> [UInt8] { gpu.readBuffer(buffer) }

    package func clear(_ image: ResourceID, to colour: Colour) {
        both { $0.clear(image, to: colour) }
        stale.remove(image)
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
        guard let draw = command.draw else {
            computePasses.insert(command.pass)
            stale.formUnion(command.buffers.values)
            return try gpu.execute(command)
        }
        let targets = [draw.target] + (draw.depthTarget.map { [$0] } ?? [])
        defer { stale.formUnion(targets) }
        guard isJudging else { return try gpu.execute(command) }
        for image in targets + command.textures.values.map(\.image) where stale.remove(image) != nil {
            let picture = gpu.readImage(image)
            onCPU { $0.adopt(picture, as: image) }
        }
        for buffer in command.buffers.values where stale.remove(buffer) != nil {
            let bytes = gpu.readBuffer(buffer)
            onCPU { $0.createBuffer(buffer, bytes: bytes) }
        }

        // The CPU goes first: it can stop an endless loop, and a GPU cannot.
        var drawn: DrawJob?
        cpu.didDraw = { drawn = $0 }
        if history == nil { history = (CPUBackend(copying: cpu, log: nil), []) }
        try onCPU { try $0.execute(command) }
        try gpu.execute(command)
        let (job, taints, bits) = (drawn!, cpu.taints(of: draw.target, layer: draw.face), criteria.undefinedBits)
        let redrawer = Redrawer(job)
        let judged = try PixelVerdicts(
            gpu: gpu.readImage(draw.target).layer(draw.face), cpu: cpu.readImage(draw.target).layer(draw.face),
            tolerance: criteria.tolerance, mostTrials: redrawer.mostTrials,
            isUndefined: { taints[$0] & bits != 0 }, rerun: { try redrawer.colours(of: $1, trial: $0) })
        results.append((job, judged))
        // Now, while the draw's inputs are still as they were.
        if judged.counts.exceeds(.mismatch) { mismatches.append(try .mismatch(in: judged, of: job, on: gpu)) }
    }

    /// Sums up the draws judged so far. `screen` holds the finished frame.
    package func conclusion(screen: ResourceID) throws -> Comparison {
        let taints = cpu.taints(of: screen)
        let drawsOfScreen = results.filter(\.job.command.drawsScreen).map(\.judged)
        let frame = PixelVerdicts(merging: drawsOfScreen, gpu: gpu.readImage(screen), cpu: cpu.readImage(screen)) {
            taints[$0] & criteria.undefinedBits != 0
        }
        var comparison = Comparison(renderer: gpu.renderer, against: .cpu, screen: frame)
        comparison.passes = results.map { ($0.job.command.pass, $0.job.command.drawsScreen, $0.judged) }
        let undefined = try Finding.undefined(in: taints, log: log, jobs: results.map(\.job), criteria: criteria) {
            try replayed(with: $0).taints(of: screen)
        }
        comparison.add(undefined + mismatches)
        for (job, judged) in results where judged.counts.exceeds(.sensitive) && !job.isExact {
            comparison.add(
                try Finding.sensitive(at: judged.pixels(judged: .sensitive), of: job, total: judged.counts[.sensitive]))
        }
        if !computePasses.isEmpty {
            comparison.notes.append(
                "the CPU engine cannot run compute passes, so these ran on the GPU unchecked: \(computePasses.sorted().joined(separator: ", "))"
            )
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

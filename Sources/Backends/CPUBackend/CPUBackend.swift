// Runs commands on the CPU: rasteriser, images and blending around ShaderVM. It knows no scene and no dialect.
import Diagnostics
import LaneCode
import Pixels
import Platform
import SceneModel
import ShaderVM

/// Called from the drawing threads as a draw goes on, with a finished piece of the screen when there is one.
/// It may throw to end the draw.
package typealias DrawWatcher =
    @Sendable ((columns: Range<Int>, rows: Range<Int>, colours: [SIMD4<UInt8>])?) throws -> Void

package final class CPUBackend: Backend {
    package enum Precision: String, CaseIterable, Sendable {
        case single = "32"
        case double = "64"
    }

    package let precision: Precision
    /// Non-nil when undefined results are followed.
    package let log: HazardLog?
    private var rounding: RoundingModel
    /// Called with each draw after it has run. The job can be run again, from the state it began with.
    package var didDraw: ((DrawJob) -> Void)?
    /// Called with each draw before it runs. The draw is left out unless it returns true.
    package var willDraw: (DrawJob) -> Bool = { _ in true }
    /// If set, work is counted, and this is called with each draw's.
    package var didCount: ((DrawCost) -> Void)?
    package var watcher: DrawWatcher?
    private let shared: CPUPrograms?
    package var jit = JITPolicy.fromEnvironment
    package var didRunKernel: (@Sendable () -> Void)?

    private var programs: [ResourceID: CPUProgram] = [:]
    private var images: [ResourceID: CPUImage] = [:]
    private var buffers: [ResourceID: [UInt8]] = [:]

    /// Trial 0 rounds to nearest. Any other number picks one way of rounding that GLSL allows.
    package init(
        precision: Precision = .single, log: HazardLog? = nil, trial: Int = 0, sharing shared: CPUPrograms? = nil
    ) {
        self.shared = shared
        self.precision = precision
        self.log = log
        rounding = RoundingModel(trial: trial)
    }

    /// Starts with the programs, images and buffers that another has now.
    package init(copying other: CPUBackend, log: HazardLog?) {
        precision = other.precision
        shared = other.shared
        self.log = log
        rounding = other.rounding
        programs = other.programs
        images = other.images
        buffers = other.buffers
    }

    /// From here on it snaps vertices and takes derivatives as that back end does, and its trials allow for that one's trigonometry.
    package func resemble(_ other: Capabilities) {
        rounding.driver.trigonometryError = other.trigonometryError
        rounding.driver.subpixelBits = other.subpixelBits
        rounding.driver.hasOnlyCoarseDerivatives = other.hasOnlyCoarseDerivatives
    }

    package var renderer: Renderer {
        Renderer(
            name: "Twinshade CPU engine (float\(precision.rawValue)\(EngineHardware.usesAVX2 ? ", AVX2" : ""))",
            isSoftware: true)
    }

    package static let capabilities = Capabilities(runsCompute: false)
    package var capabilities: Capabilities { Self.capabilities }
    /// A plain engine, so that an input's draws are neither judged nor traced with this scene's.
    package var backendForInputs: any Backend { CPUBackend() }

    package func load(_ program: Program, as id: ResourceID) {
        programs[id] = shared?.program(for: program) ?? CPUProgram(program)
    }

    package func admit(images: [ImageLayout], bufferBytes: Int) throws {
        let sizes = images.map { MemoryLayout<Colour>.size * $0.texelCount }
        let total = sizes.reduce(bufferBytes, +)
        guard total <= Limits.engineBytes else {
            throw Diagnostic(
                .tooLarge,
                "the scene's images and buffers come to \(total >> 20) MiB on the CPU engine; the limit is \(Limits.engineBytes >> 20)"
            )
        }
        // A draw copies its target. Checking also keeps each image's taints, its state before each draw, and verdicts.
        let largest = sizes.max() ?? 0
        try Memory.require(log == nil ? total + largest : 4 * total + 5 * largest, for: "the CPU engine")
    }

    package func createImage(_ id: ResourceID, layout: ImageLayout) { images[id] = CPUImage(layout) }

    package func createBuffer(_ id: ResourceID, bytes: [UInt8]) { buffers[id] = bytes }

    package func write(_ bytes: [UInt8], toBuffer buffer: ResourceID) {
        buffers[buffer]!.replaceSubrange(0..<bytes.count, with: bytes)
    }

    package func release(_ id: ResourceID) {
        programs[id] = nil
        images[id] = nil
        buffers[id] = nil
    }

    package func clear(_ image: ResourceID, to colour: Colour) {
        images[image] = CPUImage(images[image]!.layout, filledWith: colour)
    }

    package func copy(_ source: ResourceID, to destination: ResourceID) { images[destination] = images[source] }

    package func write(_ picture: Picture, to image: ResourceID) {
        images[image]!.replaceTexels(with: picture)
        images[image]!.taints = []
    }

    /// Takes another back end's texels, and keeps what is known of which are undefined.
    package func adopt(_ picture: Picture, as image: ResourceID) { images[image]!.replaceTexels(with: picture) }

    package func readImage(_ image: ResourceID) -> Picture { images[image]!.picture }

    package func readBuffer(_ buffer: ResourceID) -> [UInt8] { buffers[buffer]! }

    /// For each pixel of one layer, the bits of the occurrences that any of its channels depends on.
    package func taints(of image: ResourceID, layer: Int = 0) -> [UInt32] { images[image]!.mergedTaints(layer: layer) }

    package func execute(_ command: Command) throws {
        guard let draw = command.draw else {
            throw Diagnostic(.cpuUnsupported, "the CPU engine cannot run compute passes, such as '\(command.pass)'")
        }
        var bindings = Bindings()
        bindings.uniforms = command.uniforms
        bindings.buffers = command.buffers.compactMapValues { buffers[$0] }
        bindings.textures = command.textures.mapValues { image, sampling in
            if sampling.filter == .mipmap { images[image]!.makeMipmaps(exactly: sampling.isExact) }
            return BoundTexture(images[image]!, sampling: sampling)
        }
        bindings.isDouble = precision == .double
        bindings.rounding = rounding
        bindings.jit = jit
        bindings.didRunKernel = didRunKernel
        // Nothing in an exact program is undefined, and its arithmetic rounds in one way.
        bindings.isExact = programs[command.program]!.isExact
        bindings.log = bindings.isExact ? nil : log
        let cost = didCount.map { _ in DrawCost(pass: command.pass, size: images[draw.target]!.layout.size) }
        bindings.costs = cost?.log
        let job = DrawJob(
            command: command, draw: draw, program: programs[command.program]!, bindings: bindings,
            target: images[draw.target]!,
            depth: draw.depthTarget.map { images[$0]! }, watcher: watcher, cost: cost)
        guard willDraw(job) else { return }
        var (target, depth) = (job.target, job.depth)
        try job.run(
            for: log != nil ? .checking : rounding.perturbs ? Executable.Purpose(rounding) : .drawing,
            bindings: bindings,
            on: &target, &depth)
        images[draw.target] = target
        if let id = draw.depthTarget { images[id] = depth }
        didDraw?(job)
        if let cost { didCount?(cost) }
    }
}

import Diagnostics
import LaneCode
import Pixels
import Platform
import SceneModel
import ShaderVM

/// One draw with everything as it stood beforehand, so that any of its pixels can be drawn again in another way.
package struct DrawJob: Job {
    private static let bin = QuadSelection.bin

    package let command: Command
    let draw: Command.Draw
    var program: CPUProgram
    package var bindings: Bindings
    let target: CPUImage
    let moreTargets: [CPUImage]
    let depth: CPUImage?
    let memory: BoundMemory
    let watcher: DrawWatcher?
    let cost: DrawCost?
    /// If it draws only some pixels: those. A `Redrawer` and `amplifiers` then take indices into this list.
    let sample: [Int]?

    package var size: PixelSize { target.layout.size }
    package var isExact: Bool { program.isExact }
    package var shaders: Program {
        get { program.program }
        set { program = CPUProgram(newValue) }
    }
    package var vertexCount: Int { draw.mesh.vertices.count * draw.instances }

    var usesSamples: Bool { draw.usesSamples(of: target.layout, whichDiffer: !target.samples.isEmpty) }

    func inTarget(_ pixels: [Int]) -> [Int] { sample.map { sample in pixels.map { sample[$0] } } ?? pixels }

    /// The spans at which a trial's rounding becomes visible on its way to these pixels, each with the indices of those that it reaches.
    package func amplifiers(of pixels: [Int], trial: Int) throws -> [(occurrence: HazardOccurrence, reached: [Int])] {
        let pixels: [Int] = inTarget(pixels)
        func taints(with log: HazardLog) throws -> [UInt32] {
            var bindings = self.bindings(inTrial: trial, log: log)
            bindings.pairsLanes = true
            var (target, depth) = (target, depth)
            target.taints = []
            target.sampleTaints = []
            try run(for: .checking, bindings: bindings, only: pixels, on: &target, &depth)
            let all = target.mergedTaints(layer: draw.face)
            return pixels.map { all[$0] }
        }
        let log = HazardLog()
        return try log.causes(of: taints(with: log), rerun: taints)
    }

    /// The last fragment that this draw shades at a pixel, or nil if it has none there. One that is drawn wins over
    /// one that is discarded or hidden.
    package func trace(pixel: Int, _ request: Trace.Request = Trace.Request()) throws -> Trace? {
        var traces: [(trace: Trace, isDrawn: Bool)] = []
        var (target, depth) = (target, depth)
        let probe = Probe(pixel: pixel, request: request) { traces.append(($0, $1)) }
        try run(for: request.purpose, bindings: bindings, only: [pixel], probe: probe, on: &target, &depth)
        return (traces.last(where: \.isDrawn) ?? traces.last)?.trace
    }

    /// Over these pixels, or all of them.
    package func addValues(at pixels: [Int]?, to survey: ValueSurvey) throws {
        var bindings = bindings
        bindings.log = nil
        bindings.survey = survey
        var (target, depth, others) = (target, depth, moreTargets)
        _ = try run(for: .debugging, bindings: bindings, only: pixels, on: &target, &depth, others: &others)
    }

    /// What it leaves at a pixel of its first target.
    package func numbers(at pixel: Int) throws -> Colour {
        let texel = Picture(size: PixelSize(1, 1), colours: try Redrawer(self).colours(of: [pixel], trial: 0))
        return target.layout.format.numbers(in: texel).colours[0]
    }

    /// `vertex` counts through all instances.
    package func trace(vertex: Int, _ request: Trace.Request) throws -> Trace {
        let open = OpenMemory(memory, bindings: bindings)
        defer { withExtendedLifetime(open) {} }
        let executable = try program.executable(.vertex, for: request.purpose, bindings: bindings, memory: memory)
        return try ShadedVertices.trace(
            vertex: vertex, of: draw, by: executable, bindings: open.bindings, request)
    }

    package func words(inTrial trial: Int) throws -> [ResourceID: [UInt32]] {
        let bindings = self.bindings(inTrial: trial, log: nil)
        var (target, depth, others) = (target, depth, moreTargets)
        var words = try run(
            for: Executable.Purpose(bindings.rounding), bindings: bindings, on: &target, &depth, others: &others
        ).writtenWords
        for (id, image) in zip(draw.targets, [target] + others) { words[id] = image.texels.words }
        return words
    }

    /// For the first target alone. The result is right only at these pixels.
    func run(
        for purpose: Executable.Purpose, bindings: Bindings, only pixels: [Int], probe: Probe? = nil,
        on target: inout CPUImage, _ depth: inout CPUImage?
    ) throws {
        var others: [CPUImage] = []
        // What a fragment finds in memory may depend on all that came before it.
        let needsAll = !memory.written.isEmpty && probe == nil
        _ = try run(
            for: purpose, bindings: bindings, only: needsAll ? nil : pixels, probe: probe, on: &target, &depth,
            others: &others)
    }

    func run(
        for purpose: Executable.Purpose, bindings: Bindings, only pixels: [Int]? = nil, probe: Probe? = nil,
        on target: inout CPUImage, _ depth: inout CPUImage?, others: inout [CPUImage]
    ) throws -> OpenMemory {
        let vertex = try program.executable(.vertex, for: purpose, bindings: bindings, memory: memory)
        let fragment = try program.executable(.fragment, for: purpose, bindings: bindings, memory: memory)
        if usesSamples { try refuseWorkPerSample() }
        let open = OpenMemory(memory, bindings: bindings)
        var bindings = open.bindings
        bindings.draw = bindings.log?.nextDraw() ?? 0
        if !bindings.writesMemory { bindings.order = .rising }
        var vertexBindings = bindings
        if bindings.pairsLanes {
            vertexBindings.pairsLanes = false
            vertexBindings.rounding = .exact
            vertexBindings.log = nil
        }
        let vertices = try ShadedVertices(of: draw, vertex: vertex, fragment: fragment, bindings: vertexBindings)
        let triangles = PrimitiveAssembler(
            vertices: vertices, size: size, rounding: draw.mesh == .fullScreen ? .exact : vertexBindings.rounding,
            usesSamples: usesSamples
        ).triangles(of: draw)

        let tracksTaint = bindings.log != nil
        let isMirrored = vertexBindings.rounding.rasterisesOtherwise != bindings.rounding.driver.mirrorsSamples
        let sampleOffsets = usesSamples ? CPUImage.sampleOffsets(isMirrored: isMirrored) : []
        if usesSamples {
            target.expand()
            depth?.expand()
        }
        defer {
            if usesSamples {
                target.resolve()
                depth?.resolve()
            }
        }
        try Framebuffer.with(&target, face: draw.face, depth: &depth, state: draw.state, bindings: bindings) {
            framebuffer in
            try Framebuffer.with(&others, face: draw.face, state: draw.state, bindings: bindings) { others in
                let fragments = FragmentNumbers(size: size, areNamed: tracksTaint && bindings.writesMemory)
                try rasterise(triangles, only: pixels, bindings: bindings, into: framebuffer) { isSparse in
                    let worker = MemoryWorker(fragment, bindings: bindings, describe: fragments.name)
                    if let watcher { worker?.pause = { try watcher(nil) } }
                    return QuadShader(
                        try LaneMachine(fragment, bindings: bindings, worker: worker), bindings: bindings,
                        vertices: vertices, triangles: triangles,
                        framebuffer: framebuffer, others: others, sampleOffsets: sampleOffsets, fragments: fragments,
                        probe: probe, isSparse: isSparse
                    )
                }
            }
        }
        return open
    }

    /// The engine shades a pixel once, at its centre.
    private func refuseWorkPerSample() throws {
        let model = shaders[.fragment]!.source.model
        let qualifier = model.tree.nodes(.qualifier).first { ["centroid", "sample"].contains($0.text) }
        let variable = model.tree.nodes(.name).first { $0.text.hasPrefix("gl_Sample") || $0.text == "gl_NumSamples" }
        let call = model.tree.nodes(.call).first { model.builtIn(calledBy: $0)?.kind == .interpolation }
        guard let found = qualifier ?? variable ?? call else { return }
        throw Diagnostic(
            .cpuUnsupported, "the CPU engine cannot run '\(found.text)' with multisampling", at: found.place)
    }

    /// Fragments that write to memory are shaded on one thread, so that they do so in one order.
    private func rasterise(
        _ triangles: [Triangle], only pixels: [Int]?, bindings: Bindings, into framebuffer: Framebuffer,
        makeShader: (_ isSparse: Bool) throws -> QuadShader
    ) throws {
        let binsAcross = (size.width + Self.bin - 1) / Self.bin
        var bins = [[Int32]](repeating: [], count: binsAcross * ((size.height + Self.bin - 1) / Self.bin))
        // GL orders what triangles draw, and not what they write to memory.
        let order = draw.state.writesColour || depth != nil ? .rising : bindings.order
        for position in triangles.indices {
            let index = order.item(at: position, of: triangles.count)
            let triangle = triangles[index]
            for row in triangle.rows.lowerBound / Self.bin...(triangle.rows.upperBound - 1) / Self.bin {
                for column in triangle.columns.lowerBound / Self.bin...(triangle.columns.upperBound - 1) / Self.bin {
                    bins[row * binsAcross + column].append(Int32(index))
                }
            }
        }
        let wanted = QuadSelection(holding: pixels, in: size)
        let isSparse = pixels.map { 8 * $0.count < 7 * 4 * wanted.quadCount } ?? false
        let batches = (pixels?.count ?? size.count) / Lanes.count
        try inParallel(jobs: wanted.bins.count, isSerial: bindings.writesMemory) { queue in
            let shader = try makeShader(isSparse)
            shader.cost = cost
            while let job = queue.next() {
                let bin = wanted.bins[bindings.order.item(at: job, of: wanted.bins.count)]
                shader.machine.part = job
                // A mesh may cover few of the pixels.
                if draw.mesh == .fullScreen {
                    shader.machine.batchesLeft = batches * (wanted.bins.count - job) / wanted.bins.count
                }
                let (left, bottom) = (bin % binsAcross * Self.bin, bin / binsAcross * Self.bin)
                for index in bins[bin] {
                    let triangle = triangles[Int(index)]
                    let (columns, rows) = (
                        triangle.columns.clamped(to: left..<left + Self.bin),
                        triangle.rows.clamped(to: bottom..<bottom + Self.bin)
                    )
                    try shade(triangle, number: Int(index), columns: columns, rows: rows, wanted, with: shader)
                    if shader.testsEarly { try shader.flush() }
                }
                let isWhole = pixels == nil && triangles.count == 1 && !usesSamples
                if isWhole { try shader.flush() }
                guard let watcher else { continue }
                let (columns, rows) = (
                    left..<min(left + Self.bin, size.width), bottom..<min(bottom + Self.bin, size.height)
                )
                try watcher(
                    isWhole && command.drawsScreen
                        ? (columns, rows, framebuffer.bytes(columns: columns, rows: rows)) : nil)
            }
            try shader.flush()
        }
    }

    private func shade(
        _ triangle: Triangle, number: Int, columns: Range<Int>, rows: Range<Int>, _ wanted: QuadSelection,
        with shader: QuadShader
    ) throws {
        let size = size
        let (right, top) = (columns.upperBound + columns.upperBound & 1, rows.upperBound + rows.upperBound & 1)
        let coversAll =
            right <= size.width && top <= size.height && shader.sampleOffsets.isEmpty
            && triangle.covers(columns: columns.lowerBound & ~1..<right, rows: rows.lowerBound & ~1..<top)
        try wanted.forEach(columns: columns, rows: rows) { x, y in
            var coverage: UInt8 = coversAll ? 15 : 0
            for corner in 0..<(coversAll ? 0 : 4) {
                let (x, y) = (x + corner & 1, y + corner >> 1)
                guard x < size.width, y < size.height else { continue }
                let isCovered =
                    shader.sampleOffsets.isEmpty
                    ? triangle.covers(x, y) : shader.sampleOffsets.contains { triangle.covers(x, y, offset: $0) }
                if isCovered { coverage |= 1 << corner }
            }
            guard coverage != 0 else { return }
            guard shader.shadesLonePixels else {
                return try shader.add(Quad(x: x, y: y, triangle: number, coverage: coverage))
            }
            for corner in 0..<4 where (coverage & wanted.corners(x, y)) >> corner & 1 != 0 {
                try shader.add(Quad(x: x + corner & 1, y: y + corner >> 1, triangle: number, coverage: 1))
            }
        }
    }

}

/// Asks for a trace of each fragment at one pixel.
struct Probe {
    let pixel: Int
    let request: Trace.Request
    let report: (Trace, _ isDrawn: Bool) -> Void
}

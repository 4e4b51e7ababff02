import Diagnostics
import LaneCode
import Pixels
import SceneModel
import ShaderVM

/// One draw with everything as it stood beforehand, so that any of its pixels can be drawn again in another way.
package struct DrawJob: Job {
    package let command: Command
    let draw: Command.Draw
    var program: CPUProgram
    package var bindings: Bindings
    /// Of the level that is drawn.
    let layout: ImageLayout
    let usesSamples: Bool
    /// Its attachments. Empty if nothing will run it again.
    let before: [Snapshot]
    /// By name.
    let vertexBuffers: [String: [UInt8]]
    let memory: BoundMemory
    let watcher: DrawWatcher?
    let cost: DrawCost?
    /// If it draws only some pixels: those. A `Redrawer` and `amplifiers` then take indices into this list.
    let sample: [Int]?

    package var size: PixelSize { draw.size(ofLevel: layout) }
    package var isExact: Bool { program.isExact }
    package var shaders: Program {
        get { program.program }
        set { program = CPUProgram(newValue) }
    }
    /// From the least that it takes to the greatest, through all instances.
    package var vertexCount: Int {
        ((try? VertexFetcher(draw, buffers: vertexBuffers).perInstance) ?? 0) * draw.instances
    }

    /// With all its targets, or only the first.
    func attachments(onlyFirst: Bool = false) -> Attachments {
        let count: Int = draw.targets.count
        return Attachments(
            targets: before.prefix(onlyFirst ? 1 : count).map(\.image), depth: before.dropFirst(count).first?.image)
    }

    /// Images in which to draw a few pixels again, once those are restored. They are blank where that will do, since
    /// a copy of a large target takes longer than the pixels.
    func scratch(like images: Attachments) -> Attachments {
        let hasSamples: Bool = usesSamples || !images.targets[0].samples.isEmpty
        guard memory.written.isEmpty, !hasSamples else { return images }
        return Attachments(
            targets: images.targets.map { CPUImage($0.layout) }, depth: images.depth.map { CPUImage($0.layout) })
    }

    func inTarget(_ pixels: [Int]) -> [Int] { sample.map { sample in pixels.map { sample[$0] } } ?? pixels }

    /// The spans at which a trial's rounding becomes visible on its way to these pixels, each with the indices of those that it reaches.
    package func amplifiers(of pixels: [Int], trial: Int) throws -> [(occurrence: HazardOccurrence, reached: [Int])] {
        let pixels: [Int] = inTarget(pixels)
        func taints(with log: HazardLog) throws -> [UInt32] {
            var bindings = self.bindings(inTrial: trial, log: log)
            bindings.pairsLanes = true
            var images: Attachments = attachments(onlyFirst: true)
            images.targets[0].taints = []
            images.targets[0].sampleTaints = []
            try redraw(pixels, for: .checking, bindings: bindings, on: &images)
            let all = images.targets[0].mergedTaints(layer: draw.isLayered ? nil : draw.face)
            return pixels.map { all[$0] }
        }
        let log = HazardLog()
        return try log.causes(of: taints(with: log), rerun: taints)
    }

    /// The last fragment that this draw shades at a pixel, or nil if it has none there. One that is drawn wins over
    /// one that is discarded or hidden.
    package func trace(pixel: Int, _ request: Trace.Request = Trace.Request()) throws -> Trace? {
        try fragment(at: pixel, request)?.trace
    }

    /// The same, and whether the fragment shows there once the draw has ended.
    package func fragment(at pixel: Int, _ request: Trace.Request) throws -> (trace: Trace, isSeen: Bool)? {
        var traces: [(trace: Trace, isSeen: Bool)] = []
        let original: Attachments = attachments(onlyFirst: true)
        var images: Attachments = scratch(like: original)
        images.restore([pixel], inLayer: draw.face, from: original)
        let probe = Probe(pixel: pixel, request: request) { traces.append(($0, $1)) }
        try run(for: request.purpose, bindings: bindings, only: [pixel], probe: probe, on: &images)
        return traces.last(where: \.isSeen) ?? traces.last
    }

    /// Over these pixels, or all of them.
    package func addValues(at pixels: [Int]?, to survey: ValueSurvey) throws {
        var bindings = bindings
        bindings.log = nil
        bindings.survey = survey
        var images: Attachments = attachments()
        try run(for: .debugging, bindings: bindings, only: pixels, on: &images)
    }

    /// What it leaves at a pixel of its first target.
    package func numbers(at pixel: Int) throws -> Colour {
        let index: Int = sample?.firstIndex(of: pixel) ?? pixel
        let texel = Picture(size: PixelSize(1, 1), colours: try Redrawer(self).colours(of: [index], trial: 0))
        return layout.format.numbers(in: texel).colours[0]
    }

    /// `vertex` counts through all instances.
    package func trace(vertex: Int, _ request: Trace.Request) throws -> Trace {
        let open = OpenMemory(memory, bindings: bindings)
        defer { withExtendedLifetime(open) {} }
        let executable = try program.executable(.vertex, for: request.purpose, bindings: bindings, memory: memory)
        let fetcher = try VertexFetcher(draw, buffers: vertexBuffers)
        return try Stage(executable, bindings: open.bindings).trace(
            vertex, request, inputs: fetcher.inputs(of: executable, in: shaders))
    }

    /// What the vertex shader writes to `gl_Position`, for each vertex of the first instance.
    package func clipPositions() throws -> [SIMD4<Float>] {
        let open = OpenMemory(memory, bindings: bindings(inTrial: 0, log: nil))
        defer { withExtendedLifetime(open) {} }
        let executable = try program.executable(.vertex, for: .drawing, bindings: open.bindings, memory: memory)
        let fetcher = try VertexFetcher(draw, buffers: vertexBuffers)
        let vertices: ShadedVertices = try Stage(executable, bindings: open.bindings).vertices(
            ShadedVertices.position, count: fetcher.perInstance, inputs: fetcher.inputs(of: executable, in: shaders))
        return (0..<vertices.count).map { SIMD4(vertices.position($0)) }
    }

    package func words(inTrial trial: Int) throws -> [ResourceID: [UInt32]] {
        let bindings = self.bindings(inTrial: trial, log: nil)
        var images: Attachments = attachments()
        var words = try run(for: Executable.Purpose(bindings.rounding), bindings: bindings, on: &images).memory
            .writtenWords
        for (id, image) in zip(draw.targets, images.targets) { words[id] = image.texels.words }
        return words
    }

    /// The result is right only at these pixels.
    func redraw(_ pixels: [Int], for purpose: Executable.Purpose, bindings: Bindings, on images: inout Attachments)
        throws
    {
        // What a fragment finds in memory may depend on all that came before it.
        try run(for: purpose, bindings: bindings, only: memory.written.isEmpty ? pixels : nil, on: &images)
    }

    /// Also returns the part of its targets that it may have changed, in which rows count through layers.
    @discardableResult
    func run(
        for purpose: Executable.Purpose, bindings: Bindings, only pixels: [Int]? = nil, probe: Probe? = nil,
        on images: inout Attachments
    ) throws -> (memory: OpenMemory, box: PixelBox) {
        let stages: [Executable] = try shaders.shaders.map(\.source.stage).map { stage in
            let isShown: Bool = stage == .vertex || stage == .fragment || !purpose.showsValues
            return try program.executable(stage, for: isShown ? purpose : .checking, bindings: bindings, memory: memory)
        }
        let fragment: Executable = stages[stages.count - 1]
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
        let pipeline = VertexPipeline(shaders, stages: stages, bindings: vertexBindings)
        let (vertices, primitives) = try pipeline.run(VertexFetcher(draw, buffers: vertexBuffers))
        let assembler = PrimitiveAssembler(
            draw, of: vertices, on: layout, rounding: draw.mesh == .fullScreen ? .exact : vertexBindings.rounding,
            usesSamples: usesSamples)
        let driver: DriverHabits = bindings.rounding.driver
        let isUsuallyMirrored: Bool =
            driver.mirrorsSamples != (layout.hasMirroredSamples && !driver.hasOneSamplePattern)
        let isMirrored = vertexBindings.rounding.rasterisesOtherwise != isUsuallyMirrored
        let sampleOffsets = usesSamples ? CPUImage.sampleOffsets(isMirrored: isMirrored) : []
        let fragments = FragmentNumbers(size: size, areNamed: bindings.log != nil && bindings.writesMemory)
        let wanted = QuadSelection(
            holding: draw.isLayered ? pixels?.map { $0 % layout.size.count } : pixels, in: layout.size)
        // Writes to memory may come in any order among all the primitives.
        let batch: Int = bindings.writesMemory ? max(1, primitives.count) : PrimitiveAssembler.batch
        func batches(into framebuffers: [Framebuffer], changing box: inout PixelBox) throws {
            for start in stride(from: 0, to: primitives.count, by: batch) {
                let list = try assembler.triangles(of: primitives, in: start..<min(primitives.count, start + batch))
                box = grow(box, around: list)
                if layout.layers == 1 { box = box.clamped(to: wanted.bounds) }
                try list.withUnsafeBufferPointer { triangles in
                    guard !triangles.isEmpty, let first = triangles.baseAddress else { return }
                    let rasteriser = Rasteriser(
                        self, triangles: triangles, within: assembler.bounds, bindings: bindings)
                    try rasteriser.run(only: wanted, into: framebuffers[0]) { isSparse in
                        let worker = MemoryWorker(fragment, bindings: bindings, describe: fragments.name)
                        if let watcher { worker?.pause = { try watcher(nil) } }
                        return QuadShader(
                            try LaneMachine(fragment, bindings: bindings, worker: worker), for: draw,
                            bindings: bindings,
                            vertices: vertices, triangles: first, framebuffers: framebuffers,
                            sampleOffsets: sampleOffsets,
                            fragments: fragments, probe: probe, isSparse: isSparse)
                    }
                }
            }
        }
        guard primitives.count > 0 else { return (open, .empty) }
        return (open, try images.draw(draw, usesSamples: usesSamples, bindings: bindings, batches))
    }

    private func grow(_ box: PixelBox, around triangles: [Triangle]) -> PixelBox {
        guard !triangles.isEmpty else { return box }
        var low = box.count == 0 ? SIMD2(repeating: Int.max) : SIMD2(box.columns.lowerBound, box.rows.lowerBound)
        var high = SIMD2(box.columns.upperBound, box.rows.upperBound)
        for index in triangles.indices {
            let (columns, rows) = (triangles[index].columns, triangles[index].rows)
            let bottom: Int = (draw.face + triangles[index].layer) * layout.size.height
            low = SIMD2(min(low.x, columns.lowerBound), min(low.y, bottom + rows.lowerBound))
            high = SIMD2(max(high.x, columns.upperBound), max(high.y, bottom + rows.upperBound))
        }
        return PixelBox(columns: low.x..<high.x, rows: low.y..<high.y)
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
}

/// Asks for a trace of each fragment at one pixel.
struct Probe {
    let pixel: Int
    let request: Trace.Request
    let report: (Trace, _ isSeen: Bool) -> Void
}

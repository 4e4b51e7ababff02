import LaneCode
import Pixels
import Platform
import SceneModel
import ShaderVM

/// One draw with everything as it stood beforehand, so that any of its pixels can be drawn again in another way.
package struct DrawJob {
    /// The side of the squares that threads take in turn. Within one, triangles keep their order.
    private static let bin = 64

    package let command: Command
    let draw: Command.Draw
    let program: CPUProgram
    let bindings: Bindings
    let target: CPUImage
    let depth: CPUImage?
    let watcher: DrawWatcher?

    package var size: PixelSize { target.layout.size }
    /// The file of the fragment shader.
    package var file: String { program.file }

    /// The colours that these pixels get in a trial of other rounding, or in trial 0 with none.
    package func colours(of pixels: [Int], trial: Int) throws -> [Colour] {
        var bindings = bindings
        (bindings.trial, bindings.log) = (trial, nil)
        let texels = try run(for: .rounding, bindings: bindings, only: pixels).target.texels
        return pixels.map { texels[draw.face * size.count + $0] }
    }

    /// The lines at which a trial's rounding becomes visible on its way to these pixels, each with how many it reaches.
    package func amplifiers(of pixels: [Int], trial: Int) throws -> [(incident: Incident, pixels: Int)] {
        var bindings = bindings
        let log = IncidentLog()
        (bindings.trial, bindings.log, bindings.hasTwins) = (trial, log, true)
        var clean = target
        clean.taints = []
        let job = DrawJob(
            command: command, draw: draw, program: program, bindings: bindings, target: clean, depth: depth,
            watcher: watcher)
        let taints = try job.run(for: .checking, bindings: bindings, only: pixels).target.mergedTaints(layer: draw.face)
        return log.incidents.map { incident, bit in (incident, pixels.count { taints[$0] & bit != 0 }) }
    }

    /// The last fragment that this draw shades at a pixel, or nil if it has none there. One that is drawn wins over
    /// one that is discarded or hidden.
    package func trace(pixel: Int, watching watch: String? = nil) throws -> Trace? {
        var traces: [(trace: Trace, isDrawn: Bool)] = []
        _ = try run(
            for: .tracing, bindings: bindings, only: [pixel],
            probe: Probe(pixel: pixel, watch: watch) { traces.append(($0, $1)) })
        return (traces.last(where: \.isDrawn) ?? traces.last)?.trace
    }

    /// With `only`, the result is right at those pixels alone.
    func run(
        for purpose: Executable.Purpose, bindings: Bindings, only pixels: [Int]? = nil, probe: Probe? = nil
    ) throws -> (target: CPUImage, depth: CPUImage?) {
        let (vertex, fragment) = try program.executables(for: purpose)
        var vertexBindings = bindings
        if bindings.hasTwins { (vertexBindings.hasTwins, vertexBindings.trial, vertexBindings.log) = (false, 0, nil) }
        let vertices = try ShadedVertices(of: draw, vertex: vertex, fragment: fragment, bindings: vertexBindings)
        let triangles = assemble(vertices, trial: draw.mesh == .fullScreen ? 0 : vertexBindings.trial)

        let binsAcross = (size.width + Self.bin - 1) / Self.bin
        var bins = [[Int32]](repeating: [], count: binsAcross * ((size.height + Self.bin - 1) / Self.bin))
        for (index, triangle) in triangles.enumerated() {
            for row in triangle.rows.lowerBound / Self.bin...(triangle.rows.upperBound - 1) / Self.bin {
                for column in triangle.columns.lowerBound / Self.bin...(triangle.columns.upperBound - 1) / Self.bin {
                    bins[row * binsAcross + column].append(Int32(index))
                }
            }
        }
        var wantedQuads: [Bool] = []
        var wantedBins = Array(bins.indices)
        if let pixels {
            wantedQuads = Array(repeating: false, count: size.count)
            for pixel in pixels {
                wantedQuads[(pixel / size.width & ~1) * size.width + (pixel % size.width & ~1)] = true
            }
            wantedBins = Set(pixels.lazy.map { $0 / size.width / Self.bin * binsAcross + $0 % size.width / Self.bin })
                .sorted()
        }

        var (target, depth) = (target, depth)
        try Framebuffer.with(
            &target, face: draw.face, depth: &depth, state: draw.state, tracksTaint: bindings.log != nil
        ) { framebuffer in
            try inParallel(jobs: wantedBins.count) { queue in
                let shader = try QuadShader(
                    LaneMachine(fragment, bindings: bindings), bindings: bindings, vertices: vertices,
                    triangles: triangles,
                    framebuffer: framebuffer, probe: probe)
                while let bin = queue.next().map({ wantedBins[$0] }) {
                    let (left, bottom) = (bin % binsAcross * Self.bin, bin / binsAcross * Self.bin)
                    for index in bins[bin] {
                        let triangle = triangles[Int(index)]
                        let (columns, rows) = (
                            triangle.columns.clamped(to: left..<left + Self.bin),
                            triangle.rows.clamped(to: bottom..<bottom + Self.bin)
                        )
                        try forEachQuad(columns: columns, rows: rows) { x, y in
                            guard wantedQuads.isEmpty || wantedQuads[y * size.width + x] else { return }
                            var coverage: UInt8 = 0
                            for corner in 0..<4 {
                                let (x, y) = (x + corner & 1, y + corner >> 1)
                                if x < size.width, y < size.height, triangle.covers(x, y) { coverage |= 1 << corner }
                            }
                            if coverage != 0 {
                                try shader.add(Quad(x: x, y: y, triangle: Int(index), coverage: coverage))
                            }
                        }
                    }
                    let isWhole = pixels == nil && triangles.count == 1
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
        return (target, depth)
    }

    private func assemble(_ vertices: ShadedVertices, trial: Int) -> [Triangle] {
        let indices = draw.mesh.indices
        var triangles: [Triangle] = []
        for instance in 0..<draw.instances {
            for number in 0..<indices.count / 3 {
                let corners = SIMD3(
                    Int(indices[3 * number]), Int(indices[3 * number + 1]), Int(indices[3 * number + 2]))
                Triangle.append(
                    corners &+ instance * vertices.perInstance, number: number, of: vertices, size: size,
                    cull: draw.state.cull, trial: trial,
                    to: &triangles)
            }
        }
        return triangles
    }

    /// In tiles of 16×16 made of blocks of 8×4, so that a batch and each of its chunks are compact and branch alike.
    @inline(__always) private func forEachQuad(columns: Range<Int>, rows: Range<Int>, _ body: (Int, Int) throws -> Void)
        rethrows
    {
        func steps(_ range: Range<Int>, from start: Int, over length: Int, by step: Int) -> StrideTo<Int> {
            stride(
                from: max(start, range.lowerBound & ~(step - 1)), to: min(start + length, range.upperBound), by: step)
        }
        for tileY in steps(rows, from: 0, over: size.height, by: 16) {
            for tileX in steps(columns, from: 0, over: size.width, by: 16) {
                for blockY in steps(rows, from: tileY, over: 16, by: 4) {
                    for blockX in steps(columns, from: tileX, over: 16, by: 8) {
                        for y in steps(rows, from: blockY, over: 4, by: 2) {
                            for x in steps(columns, from: blockX, over: 8, by: 2) { try body(x, y) }
                        }
                    }
                }
            }
        }
    }
}

/// Asks for a trace of each fragment at one pixel.
struct Probe {
    let pixel: Int
    let watch: String?
    let report: (Trace, _ isDrawn: Bool) -> Void
}

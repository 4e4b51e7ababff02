import LaneCode
import Pixels
import Platform
import SceneModel
import ShaderVM

/// Sorts a draw's triangles into squares of its target, and hands the quads that they cover to shaders on several threads.
struct Rasteriser {
    private static let bin = QuadSelection.bin
    /// Of the triangles' boxes. Fewer are not worth a second thread.
    private static let fewPixels = 2048
    /// In pixels. A box that is no larger is seldom covered whole.
    private static let smallBox = 64

    private let job: DrawJob
    private let triangles: UnsafeBufferPointer<Triangle>
    private let bounds: PixelBox
    private let bindings: Bindings
    private let size: PixelSize

    /// No pixel outside `bounds` is drawn.
    init(_ job: DrawJob, triangles: UnsafeBufferPointer<Triangle>, within bounds: PixelBox, bindings: Bindings) {
        self.job = job
        self.triangles = triangles
        self.bounds = bounds
        self.bindings = bindings
        size = job.layout.size
    }

    private var binsAcross: Int { (size.width + Self.bin - 1) / Self.bin }

    /// Fragments that write to memory are shaded on one thread, so that they do so in one order.
    func run(
        only wanted: QuadSelection, into framebuffer: Framebuffer, makeShader: (_ isSparse: Bool) throws -> QuadShader
    )
        throws
    {
        let (bins, area) = binned()
        let busy: [Int] = (wanted.bins ?? Array(bins.indices)).filter { !bins[$0].isEmpty }
        guard !busy.isEmpty else { return }
        let batches = (wanted.pixelCount ?? bounds.count) / Lanes.count
        let isWhole = wanted.pixelCount == nil && job.draw.coversTarget && triangles.count == 1 && !job.usesSamples
        let isSmall: Bool = area < Self.fewPixels && !job.draw.coversTarget
        try inParallel(jobs: busy.count, isSerial: bindings.writesMemory || isSmall) { queue in
            let shader = try makeShader(wanted.isSparse)
            shader.cost = job.cost
            while let number = queue.next() {
                let bin: Int = busy[bindings.order.item(at: number, of: busy.count)]
                shader.machine.part = number
                // A mesh may cover few of the pixels.
                if job.draw.mesh == .fullScreen {
                    shader.machine.batchesLeft = batches * (busy.count - number) / busy.count
                }
                let (left, bottom) = (bin % binsAcross * Self.bin, bin / binsAcross * Self.bin)
                let square = PixelBox(columns: left..<left + Self.bin, rows: bottom..<bottom + Self.bin).clamped(
                    to: PixelBox(size))
                for index in bins[bin] {
                    try shade(Int(index), within: square, wanted, with: shader)
                    if shader.testsEarly { try shader.flush() }
                }
                if isWhole { try shader.flush() }
                guard let watcher = job.watcher else { continue }
                let (columns, rows) = (square.columns, square.rows)
                try watcher(
                    isWhole && job.command.drawsScreen
                        ? (columns, rows, framebuffer.bytes(columns: columns, rows: rows)) : nil)
            }
            try shader.flush()
        }
    }

    /// The triangles of each square, and the sum of their boxes' areas.
    private func binned() -> (bins: [[Int32]], area: Int) {
        var bins = [[Int32]](repeating: [], count: binsAcross * ((size.height + Self.bin - 1) / Self.bin))
        var area: Int = 0
        // GL orders what triangles draw, and not what they write to memory.
        let order = job.draw.state.writesColour || job.draw.depthTarget != nil ? .rising : bindings.order
        for position in triangles.indices {
            let index = order.item(at: position, of: triangles.count)
            let (columns, rows) = (triangles[index].columns, triangles[index].rows)
            area += columns.count * rows.count
            for row in rows.lowerBound / Self.bin...(rows.upperBound - 1) / Self.bin {
                for column in columns.lowerBound / Self.bin...(columns.upperBound - 1) / Self.bin {
                    bins[row * binsAcross + column].append(Int32(index))
                }
            }
        }
        return (bins, area)
    }

    private func shade(_ number: Int, within square: PixelBox, _ wanted: QuadSelection, with shader: QuadShader) throws
    {
        let triangle: Triangle = triangles[number]
        let (columns, rows) = (triangle.columns.clamped(to: square.columns), triangle.rows.clamped(to: square.rows))
        let whole = PixelBox(
            columns: columns.lowerBound & ~1..<columns.upperBound + columns.upperBound & 1,
            rows: rows.lowerBound & ~1..<rows.upperBound + rows.upperBound & 1)
        let (offsets, bounds) = (shader.sampleOffsets, bounds)
        let isInside: Bool = whole.clamped(to: bounds) == whole
        let coversAll =
            isInside && whole.count > Self.smallBox && offsets.isEmpty
            && triangle.covers(columns: whole.columns, rows: whole.rows)
        let hasSamples: Bool = !offsets.isEmpty
        try wanted.forEach(
            columns: columns, rows: rows,
            misses: { !coversAll && !hasSamples && triangle.misses(columns: $0, rows: $1) }
        ) { x, y in
            var coverage: UInt8 = coversAll ? 15 : hasSamples ? 0 : triangle.coverage(ofQuad: x, y)
            for offset in offsets { coverage |= triangle.coverage(ofQuad: x, y, offset: offset) }
            for corner in 0..<(isInside ? 0 : 4)
            where !bounds.columns.contains(x + corner & 1) || !bounds.rows.contains(y + corner >> 1) {
                coverage &= ~(1 << corner)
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

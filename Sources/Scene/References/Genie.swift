import Diagnostics
import Glibc
import Pixels

/// The genie warp. The picture comes from searching the warped mesh for each pixel, not from rasterising it.
struct Genie: Reference {
    /// Cells along x and y.
    private let cells: SIMD2<Int>
    private let warped: [SIMD2<Double>]
    /// The axis along which the picture moves: 0 for x, 1 for y.
    private let move: Int
    private let travel: Double
    /// Where on the move axis the picture ends, and in which direction lies what is cut. Nil during stage one.
    private let cut: (at: Double, direction: Double)?
    private let image: BilinearImage
    private let background: BilinearImage
    /// How far snapping to the rasteriser's grid may move a vertex: 1/256 of a pixel, in clip space.
    private let snap: SIMD2<Double>

    var vertices: [SIMD2<Double>]? { warped }

    init(input: ReferenceInput) throws {
        let columns = min(max(try input.number("columns"), 1), 1e4).rounded(.down)
        let cells = SIMD2(
            Int(columns), Int(max(1, (columns * Double(input.size.height) / Double(input.size.width)).rounded())))
        guard cells.x * cells.y <= Limits.meshCells else {
            throw Diagnostic(.tooLarge, "the mesh has more than \(Limits.meshCells) cells")
        }
        let gather = try input.vector("gather")
        let firstStage = try input.number("first_stage")
        let elapsed = min(max(input.time / (try input.number("duration")), 0), 1)
        let t = try input.flag("reverse") ? 1 - elapsed : elapsed
        let move = abs(gather.x) >= 1 ? 0 : 1
        let reach = gather[move] + (gather[move] >= 0 ? 1 : -1)
        let travel = reach * min(max((t - firstStage) / (1 - firstStage), 0), 1)
        warped = (0..<(cells.x + 1) * (cells.y + 1)).map { index in
            var vertex =
                2 * SIMD2(Double(index % (cells.x + 1)), Double(index / (cells.x + 1))) / SIMD2<Double>(cells) - 1
            vertex[move] += travel
            let neck = 0.51 + 0.49 * cos(3.14 * abs(gather[move] - vertex[move]) / abs(reach) + 3.14)
            let scale = 1 + (neck - 1) * min(t / firstStage, 1)
            vertex[1 - move] = gather[1 - move] + (vertex[1 - move] - gather[1 - move]) * scale
            return vertex
        }
        (self.cells, self.move, self.travel) = (cells, move, travel)
        cut = t > firstStage ? (gather[move], reach) : nil
        image = try input.image("image")
        background = try input.image("background")
        snap = 0x1p-7 / input.frame
    }

    func colour(at p: SIMD2<Double>, noise: inout RoundingNoise) -> Colour {
        let behind = background.colour(at: SIMD2(p.x, 1 - p.y), noise: &noise)
        let point = SIMD2(2 * p.x - 1, 1 - 2 * p.y) + noise.error(upTo: snap)
        if let cut, (point[move] - cut.at) * cut.direction > 0 { return behind }
        guard let uv = source(of: point) else { return behind }
        let front = image.colour(at: uv, noise: &noise)
        let alpha = front.w + behind.w * (1 - front.w)
        var mixed = alpha > 0 ? (front * front.w + behind * behind.w * (1 - front.w)) / alpha : .zero
        mixed.w = alpha
        return mixed
    }

    /// Where in the picture the mesh takes this point of clip space from, if it covers the point.
    private func source(of point: SIMD2<Double>) -> SIMD2<Double>? {
        // The move axis is only shifted, which gives the strip of cells at once.
        let along = (point[move] - travel + 1) / 2 * Double(cells[move])
        guard along >= 0, along < Double(cells[move]) else { return nil }
        var cell = SIMD2<Int>.zero
        cell[move] = Int(along)
        for across in 0..<cells[1 - move] {
            cell[1 - move] = across
            func corner(_ step: SIMD2<Int>) -> SIMD2<Double> {
                warped[(cell.y + step.y) * (cells.x + 1) + cell.x + step.x]
            }
            for side in [SIMD2(1, 0), SIMD2(0, 1)] {
                // point = origin + a·toSide + b·toFar, by Cramer's rule.
                let origin = corner(.zero)
                let (toSide, toFar, toPoint) = (corner(side) - origin, corner(.one) - origin, point - origin)
                let area = toSide.x * toFar.y - toSide.y * toFar.x
                let a = (toPoint.x * toFar.y - toPoint.y * toFar.x) / area
                let b = (toSide.x * toPoint.y - toSide.y * toPoint.x) / area
                guard a >= -1e-12, b >= -1e-12, a + b <= 1 + 1e-12 else { continue }
                return (SIMD2<Double>(cell) + a * SIMD2<Double>(side) + b) / SIMD2<Double>(cells)
            }
        }
        return nil
    }
}

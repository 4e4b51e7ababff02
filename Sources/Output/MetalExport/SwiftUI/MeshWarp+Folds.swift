import CPUBackend
import Pixels
import SceneLoading
import SceneModel

extension MeshWarp {
    /// The scene is looked at so many times over its length, or over `usualSeconds` if it has none.
    private static let moments: Int = 32
    private static let usualSeconds: Double = 10
    /// A share of the view. A fold smaller than this hides a few pixels.
    private static let smallestFold: Float = 0.0005

    /// Where a grid folds, two triangles cover a pixel, and the search cannot tell which is on top.
    func refuseFolds(in scene: Scene) throws {
        let fps: Double = Double(Self.moments) / (scene.length ?? Self.usualSeconds)
        let timeline = Timeline(size: PixelSize(320, 180), fps: fps)
        let engine = CPUBackend()
        var latest: DrawJob?
        engine.willDraw = { job in
            if job.command.pass == pass.name { latest = job }
            return false
        }
        try SceneRunner(scene).play(timeline, on: engine) { player in
            for moment in 0...Self.moments {
                try player.advance(timeline[moment])
                guard let job = latest, case .grid(let columns, let rows)? = job.command.draw?.mesh,
                    Self.foldedShare(of: try job.clipPositions(), columns: columns, rows: rows) > Self.smallestFold
                else { continue }
                let what: String = "a grid that folds over itself, as at \(timeline[moment].time.significant(3)) s"
                throw SwiftUIScene.refusal(what, at: pass.program[.vertex]?.source.place)
            }
        }
    }

    /// The share of the view that triangles cover which are wound against the others.
    private static func foldedShare(of vertices: [SIMD4<Float>], columns: Int, rows: Int) -> Float {
        var areas: (anticlockwise: Float, clockwise: Float) = (0, 0)
        for row in 0..<rows {
            for column in 0..<columns {
                let bottom: Int = row * (columns + 1) + column
                let top: Int = bottom + columns + 1
                let lower: Float = signedShare(vertices[bottom], vertices[bottom + 1], vertices[top + 1])
                let upper: Float = signedShare(vertices[bottom], vertices[top + 1], vertices[top])
                areas.anticlockwise += max(lower, 0) + max(upper, 0)
                areas.clockwise -= min(lower, 0) + min(upper, 0)
            }
        }
        return min(areas.anticlockwise, areas.clockwise)
    }

    /// A triangle's area as a share of the view, below 0 if it is wound clockwise. It is 0 for one that is out of view.
    private static func signedShare(_ first: SIMD4<Float>, _ second: SIMD4<Float>, _ third: SIMD4<Float>) -> Float {
        guard first.w > 0, second.w > 0, third.w > 0 else { return 0 }
        let (a, b, c) = (first.lowHalf / first.w, second.lowHalf / second.w, third.lowHalf / third.w)
        let isOutside: Bool = any((a .> 1) .& (b .> 1) .& (c .> 1)) || any((a .< -1) .& (b .< -1) .& (c .< -1))
        let area: Float = ((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)) / 2
        let areaOfView: Float = 4
        return isOutside || !area.isFinite ? 0 : area / areaOfView
    }
}

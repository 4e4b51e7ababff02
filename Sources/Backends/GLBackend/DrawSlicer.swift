import CGL
import Pixels
import SceneModel

/// Cuts slow draws into bands that each take a short time, so that other contexts get the GPU in between.
package final class DrawSlicer {
    private static let sliceSeconds = 0.01

    /// Called between bands. It may throw to give the draw up.
    package var pause: () throws -> Void = {}
    /// For each program, what a pixel cost in the slowest band of its last draw.
    private var costs: [ResourceID: Double] = [:]

    package init() {}

    func forget(_ program: ResourceID) { costs[program] = nil }

    func draw(_ program: ResourceID, size: PixelSize, _ draw: () -> Void) throws {
        glEnable(GLenum(GL_SCISSOR_TEST))
        defer { glDisable(GLenum(GL_SCISSOR_TEST)) }
        var (top, worst) = (size.height, 0.0)
        var rows = costs[program].map { Self.rows(costing: $0, in: size) } ?? 4
        while top > 0 {
            let count = min(rows, top)
            let seconds = timed {
                glScissor(0, GLint(top - count), GLsizei(size.width), GLsizei(count))
                draw()
                glFinish()
            }
            // A program's very first band may include the driver's compiling it.
            if costs[program] != nil || top < size.height, count == rows || top == size.height {
                worst = max(worst, seconds / Double(count * size.width))
            }
            let latest = seconds / Double(count * size.width)
            rows = worst == 0 ? 16 : min(4 * rows, Self.rows(costing: max(latest, costs[program] ?? 0), in: size))
            top -= count
            if top > 0 { try pause() }
        }
        costs[program] = worst
    }

    /// Cheap draws go whole: a band has a cost of its own.
    private static func rows(costing cost: Double, in size: PixelSize) -> Int {
        cost * Double(size.count) < 2 * sliceSeconds
            ? size.height : max(2, Int(sliceSeconds / cost / Double(size.width)) & ~1)
    }
}

func timed(_ body: () throws -> Void) rethrows -> Double { try ContinuousClock().measure(body) / .seconds(1) }

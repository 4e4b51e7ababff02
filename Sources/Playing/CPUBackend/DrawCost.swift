import Pixels
import ShaderVM

/// The work of one draw or dispatch. Threads may share one as long as they keep to their own pixels.
package final class DrawCost {
    package let pass: String
    /// Nil for a dispatch, which has no pixels.
    package let size: PixelSize?
    package let log = CostLog()
    private let work: UnsafeMutableBufferPointer<Float>

    init(pass: String, size: PixelSize?) {
        self.pass = pass
        self.size = size
        work = .allocate(capacity: size?.count ?? 0)
        work.initialize(repeating: 0)
    }

    deinit { work.deallocate() }

    /// For each pixel, the additions that its fragments came to.
    package var byPixel: [Float] { Array(work) }

    func add(_ additions: Float, at pixel: Int) { work[pixel] += additions }
}

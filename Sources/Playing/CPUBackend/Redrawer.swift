import Pixels
import ShaderVM

/// Draws some of a job's pixels again and again, at a cost that follows their number rather than the image's size.
package final class Redrawer {
    private let job: DrawJob
    /// Right only at the pixels last asked for.
    private var target: CPUImage
    private var depth: CPUImage?

    package init(_ job: DrawJob) {
        self.job = job
        target = job.target
        depth = job.depth
    }

    /// How many trials are worth their cost. Each shades every vertex again, however few the pixels.
    package var mostTrials: Int {
        !job.memory.written.isEmpty ? 8 : job.draw.mesh != .fullScreen ? 128 : job.isExact ? 1 : 4096
    }

    /// The colours that these pixels get in a trial of other rounding, or in trial 0 with none.
    package func colours(of pixels: [Int], trial: Int) throws -> [Colour] {
        let pixels: [Int] = job.inTarget(pixels)
        let bindings = job.bindings(inTrial: trial, log: nil)
        let start = job.draw.face * job.size.count
        if job.usesSamples {
            target = job.target
            depth = job.depth
        }
        for pixel in pixels { target.texels[start + pixel] = job.target.texels[start + pixel] }
        if let original = job.depth { for pixel in pixels { depth!.texels[pixel] = original.texels[pixel] } }
        try job.run(for: Executable.Purpose(bindings.rounding), bindings: bindings, only: pixels, on: &target, &depth)
        return pixels.map { target.texels[start + $0] }
    }
}

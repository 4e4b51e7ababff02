import Pixels
import ShaderVM

/// Draws some of a job's pixels again and again, at a cost that follows their number rather than the image's size.
package final class Redrawer {
    private let job: DrawJob
    /// Many draws need no trial, and a large target is dear to restore.
    private lazy var before: Attachments = job.attachments(onlyFirst: true)
    /// Right only at the pixels last asked for.
    private var latest: Attachments?

    package init(_ job: DrawJob) { self.job = job }

    /// How many trials are worth their cost. Each shades every vertex again, however few the pixels.
    package var mostTrials: Int {
        !job.memory.written.isEmpty ? 8 : job.draw.mesh != .fullScreen ? 128 : job.isExact ? 1 : 4096
    }

    /// The colours that these pixels get in a trial of other rounding, or in trial 0 with none.
    package func colours(of pixels: [Int], trial: Int) throws -> [Colour] {
        let pixels: [Int] = job.inTarget(pixels)
        let bindings = job.bindings(inTrial: trial, log: nil)
        let start: Int = job.draw.face * job.size.count
        let before: Attachments = before
        var images: Attachments = exchange(&latest, with: nil) ?? job.scratch(like: before)
        defer { latest = images }
        images.restore(pixels, inLayer: job.draw.face, from: before)
        try job.redraw(pixels, for: Executable.Purpose(bindings.rounding), bindings: bindings, on: &images)
        let colours: [Colour] = pixels.map { images.targets[0].texels[start + $0] }
        return job.layout.format == .srgba8 ? colours.map(\.encodedAsSRGB) : colours
    }
}

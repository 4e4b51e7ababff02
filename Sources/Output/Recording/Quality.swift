import Pixels
import SceneModel

/// How many samples make a pixel of a finished frame.
package struct Quality: Sendable {
    /// Along each side.
    package var supersample = 1
    /// Moments within the time that the shutter is open.
    package var moments = 1
    /// The share of a frame's time for which it is open, centred on the frame's own moment.
    package var shutter = 0.5

    package init() {}

    var isPlain: Bool { supersample == 1 && moments == 1 }

    /// What must be drawn for a frame.
    func samples(of frame: FrameInput) -> [FrameInput] {
        (0..<moments).map { moment in
            var sample = frame
            sample.size = PixelSize(frame.size.width * supersample, frame.size.height * supersample)
            sample.time += ((Double(moment) + 0.5) / Double(moments) - 0.5) * shutter * frame.delta
            sample.pointer = frame.pointer.scaled(by: SIMD2(repeating: Double(supersample)))
            sample.replay?.clicks = moment == 0 ? frame.replay?.clicks.map { $0 * Double(supersample) } ?? [] : []
            if moment > 0 { sample.replay?.restarts = false }
            if frame.replay?.isPaused == true { sample.time = frame.time }
            return sample
        }
    }
}

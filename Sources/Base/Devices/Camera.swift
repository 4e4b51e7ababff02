import Diagnostics
import Media
import Pixels
import Platform
import Synchronization

/// The latest picture of a Video4Linux device, through ffmpeg.
package final class Camera: Sendable {
    private let shared = Mutex<(picture: Picture?, count: Int, isOpen: Bool)>((nil, 0, true))

    /// `device` is a path, or the number of one in /dev.
    package init(device: String, telling inbox: ControlInbox) {
        let path = Int(device).map { "/dev/video\($0)" } ?? Files.canonical(device)
        keepTrying("use the camera \(path)", telling: inbox) { [self] in
            shared.withLock { $0.isOpen }
        } _: { [self] didOpen in
            guard Files.exists(path) else { throw Diagnostic(.noDevice, "there is no such device") }
            let ffmpeg = try Subprocess(
                ["ffmpeg", "-nostdin", "-v", FFmpeg.logLevel, "-f", "v4l2", "-i", path] + FFmpeg.picturesOutput)
            while shared.withLock({ $0.isOpen }) {
                guard let picture = try ffmpeg.readPicture() else {
                    throw Diagnostic(.noDevice, FFmpeg.complaint(of: ffmpeg) ?? "it has stopped")
                }
                didOpen()
                shared.withLock { ($0.picture, $0.count) = (picture, $0.count + 1) }
            }
        }
    }

    package func close() { shared.withLock { $0.isOpen = false } }

    /// With how many there have been. Nil before the first.
    package var latest: (picture: Picture?, count: Int) { shared.withLock { ($0.picture, $0.count) } }
}

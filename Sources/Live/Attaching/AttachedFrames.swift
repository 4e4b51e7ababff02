import Diagnostics
import Pixels

/// A program's frames as a recording takes them: by number, in order, and all of one size.
package final class AttachedFrames {
    /// How many have been shown.
    package private(set) var count: Int = 1
    /// Set if the program ended before the recording did.
    package private(set) var ended: Attachment.Ended?
    private let attachment: Attachment
    private let size: PixelSize
    private var latest: Picture
    private let warn: (Diagnostic) -> Void
    private var warned: Set<Diagnostic.Code> = []

    package init(_ attachment: Attachment, first: Attachment.Shown, warn: @escaping (Diagnostic) -> Void) {
        self.attachment = attachment
        self.warn = warn
        latest = first.picture
        size = latest.size
    }

    /// It throws `Diagnostic.cancelled` if there are no more.
    package func picture(of frame: Int) throws -> Picture {
        while count <= frame {
            do { take(try attachment.nextFrame()) } catch let end as Attachment.Ended {
                ended = end
                throw Diagnostic.cancelled
            }
        }
        return latest
    }

    private func take(_ shown: Attachment.Shown) {
        latest = shown.picture.size == size ? shown.picture : shown.picture.cropped(to: size).opaque
        if shown.picture.size != size {
            warnOnce(
                .badSize, "the window became \(shown.picture.size) at frame \(count), and is cut or padded to \(size)")
        }
        if shown.isLate {
            warnOnce(
                .lateFrame,
                "the program waited longer than a step before frame \(count), so the video runs fast; lower --fps to its own rate"
            )
        }
        count += 1
    }

    private func warnOnce(_ code: Diagnostic.Code, _ message: String) {
        if warned.insert(code).inserted { warn(Diagnostic(code, message, severity: .warning)) }
    }
}

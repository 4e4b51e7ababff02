import Diagnostics
import Pixels
import Platform

/// A video or GIF that loops. Its frames are chosen by their own timestamps, so uneven delays are kept.
package struct Video: Sendable {
    let path: String
    /// When each frame begins, from 0.
    let starts: [Double]
    package let duration: Double
    /// The first frame's timestamp in the file.
    let origin: Double
    /// ffmpeg's own VP8 and VP9 decoders drop alpha, so a file that has it names libvpx here.
    let decoderOptions: [String]

    package init(path: String) throws {
        let probe = try VideoProbe(path: path)
        let frames = try probe.frames()
        guard let first = frames.first, let last = frames.last else {
            throw FFmpeg.failure("a video", "it has no frames", path: path)
        }
        self.path = path
        origin = first.start
        starts = frames.map { $0.start - first.start }
        let span = last.start - first.start
        duration = max(span + (last.length > 0 ? last.length : span / Double(max(1, frames.count - 1))), 1e-3)
        let alphaDecoder = probe.hasAlpha ? ["vp8": "libvpx", "vp9": "libvpx-vp9"][probe.codec] : nil
        decoderOptions = alphaDecoder.map { ["-c:v", $0] } ?? []
    }

    package func frame(at time: Double) -> Int {
        // Containers round timestamps to as little as a millisecond.
        let moment = time + 6e-4 - ((time + 6e-4) / duration).rounded(.down) * duration
        return max(0, starts.sortedPrefixLength { $0 <= moment } - 1)
    }
}

/// Decodes a video's frames. Reading on is cheap; going back or far ahead starts ffmpeg again.
package final class VideoReader {
    /// In frames. Further ahead, starting ffmpeg again is taken to be quicker than reading on.
    private static let longestSkip = 120

    private let video: Video
    private var decoder: Subprocess?
    private var next = 0

    package init(_ video: Video) { self.video = video }

    package func picture(frame: Int) throws -> Picture {
        // Only these can be entered at an exact frame. The rest are decoded from their start.
        let canSeek = ["mp4", "m4v", "mov", "mkv", "webm", "flv", "ogv", "wmv"].contains(
            Path.fileExtension(of: video.path))
        if decoder == nil || frame < next || (canSeek && frame > next + Self.longestSkip) {
            next = canSeek ? frame : 0
            let seek =
                next == 0
                ? []
                : [
                    "-seek_timestamp", "1", "-ss",
                    (video.origin + (video.starts[next - 1] + video.starts[next]) / 2).fixed(6),
                ]

            decoder = try Subprocess(
                ["ffmpeg", "-nostdin"] + seek + video.decoderOptions + FFmpeg.input(video.path) + FFmpeg.picturesOutput)
        }
        while true {
            let picture = try readFrame()
            next += 1
            if next > frame { return picture }
        }
    }

    private func readFrame() throws -> Picture {
        if let picture = try decoder?.readPicture() { return picture }
        let reason = decoder.flatMap(FFmpeg.complaint)
        decoder = nil
        throw FFmpeg.failure("a video", reason ?? "it ends at frame \(next)", path: video.path)
    }
}

import Diagnostics
import Pixels
import Platform

package enum FFmpeg {
    /// With each line's level in front of it, ffmpeg's own errors can be told from those of a wrapper or a library.
    package static let logLevel = "level+error"

    /// The arguments that send every frame to `readPicture`.
    package static let picturesOutput = [
        "-map", "0:v:0", "-fps_mode", "passthrough", "-vf", "vflip", "-pix_fmt", "rgba", "-c:v", "pam", "-f",
        "image2pipe", "-",
    ]

    /// The arguments that open one local file and nothing else. Without the prefix a name could choose a protocol, and
    /// without the lists a playlist in disguise could reach the network or other files.
    static func input(_ path: String) -> [String] {
        let formats = "mov,matroska,avi,ogg,gif,apng,mpegts,mpeg,flv,asf,yuv4mpegpipe,wav,w64,aiff,mp3,flac,aac,caf,au"
        return ["-v", logLevel, "-protocol_whitelist", "file", "-format_whitelist", formats, "-i", "file:" + path]
    }

    static func failure(_ kind: String, _ reason: String, path: String) -> Diagnostic {
        Diagnostic(.badMedia, "cannot read this as \(kind): \(reason)", at: SourcePlace(path))
    }

    /// The lines that ffprobe prints about one stream. `kind` is what the file should be, for a message.
    static func ask(
        _ entries: String, as format: String, ofStream stream: String, in path: String, kind: String,
        options: [String] = []
    ) throws -> [String] {
        let question = ["-select_streams", stream, "-show_entries", entries, "-of", format]
        let probe = try Subprocess(["ffprobe"] + options + input(path) + question)
        guard let answer = probe.readToEnd(limit: 1 << 28) else {
            throw failure(kind, "it has too many frames", path: path)
        }
        if let reason = complaint(of: probe) { throw failure(kind, reason, path: path) }
        // To ffprobe a Matroska or MP4 file that is cut off is no failure, but it would loop too soon.
        if errors(of: probe).contains(where: { $0.contains("ended prematurely") || $0.contains("partial file") }) {
            throw failure(kind, "it is cut off", path: path)
        }
        return String(decoding: answer, as: UTF8.self).lines.map { String($0) }
    }

    /// Waits for ffmpeg or ffprobe. Returns why it failed, or nil.
    package static func complaint(of process: Subprocess) -> String? {
        let ending = process.wait()
        let errors = errors(of: process)
        switch ending {
        case .exited(status: 0):
            // 5.1 exits with 0 when it cannot write the end of a file, which for a short WebM or GIF is all of it.
            return errors.first { $0.hasPrefix("Error writing trailer") || $0.hasPrefix("Error closing file") }
        case .exited:
            // Later errors follow from the first, but a full disk may come after a damaged packet that did no harm.
            return errors.first(where: blamesFullDisk) ?? errors.first ?? process.complaint()
        case .killed, .unknown: return ending.description
        }
    }

    static func blamesFullDisk(_ reason: String) -> Bool {
        reason.contains("No space left") || reason.contains("quota exceeded")
    }

    /// The lines that ffmpeg marks as errors, without the mark and the addresses before it.
    static func errors(of process: Subprocess) -> [String] {
        process.errorLines.compactMap { line in
            let mark = ["[error] ", "[fatal] ", "[panic] "].lazy.compactMap { line.firstRange(of: $0) }.first
            return mark.map { line[$0.upperBound...].trimmed }
        }
    }
}

extension Subprocess {
    /// Each PAM frame says its own size, which ffmpeg has turned as the file asks. Nil at the end.
    package func readPicture() throws -> Picture? {
        var header: [UInt8] = []
        while !header.reversed().starts(with: "ENDHDR\n".utf8.reversed()), let byte = read(1).first {
            header.append(byte)
        }
        let words = String(decoding: header, as: UTF8.self).split(whereSeparator: \.isWhitespace)
        guard words.count > 4, let width = Int(words[2]), let height = Int(words[4]) else { return nil }
        let size = try PixelSize(width, height).checked(as: "the video")
        let bytes = read(4 * size.count)
        return bytes.count == 4 * size.count ? Picture(size: size, bytes: bytes) : nil
    }
}

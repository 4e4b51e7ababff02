import Diagnostics

enum FFmpeg {
    /// The arguments that open one local file and nothing else. Without the prefix a name could choose a protocol, and
    /// without the lists a playlist in disguise could reach the network or other files.
    static func input(_ path: String) -> [String] {
        let formats = "mov,matroska,avi,ogg,gif,apng,mpegts,mpeg,flv,asf,yuv4mpegpipe,wav,w64,aiff,mp3,flac,aac,caf,au"
        return ["-v", "error", "-protocol_whitelist", "file", "-format_whitelist", formats, "-i", "file:" + path]
    }

    static func failure(_ kind: String, _ reason: String, path: String) -> Diagnostic {
        // ffmpeg starts some lines with the name and address of its own object.
        let words = reason.hasPrefix("[") ? reason.drop { $0 != "]" }.dropFirst().trimmed : reason
        return Diagnostic("bad-media", "cannot read this as \(kind): \(words)", at: SourcePlace(path))
    }
}

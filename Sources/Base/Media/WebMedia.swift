import Diagnostics
import Platform

/// Makes files for a page: one track, with no tags, chapters or cover, in a codec that browsers play. A track that is
/// in such a codec already is copied, and so loses nothing.
private struct WebFile {
    private static let bare = "-map_metadata -1 -map_chapters -1 -fflags +bitexact -flags +bitexact"

    let source: String
    /// What the source is, for a message.
    let kind: String
    let folder: ScratchFolder

    /// Returns the new file's path.
    func write(decoder: [String] = [], _ options: String) throws -> String {
        let path = Path.join(folder.path, "track")
        // ffmpeg stops just past the limit, so a file that is too large is refused without being finished.
        let output = "\(options) \(Self.bare) -fs \(Limits.webMediaBytes + 1)".split(separator: " ").map(String.init)
        let words = ["ffmpeg", "-nostdin", "-y"] + decoder + FFmpeg.input(source) + output + ["file:" + path]
        if let reason = FFmpeg.complaint(of: try Subprocess(words)) { throw FFmpeg.failure(kind, reason, path: source) }
        guard Files.size(path) ?? 0 <= Limits.webMediaBytes else {
            throw Diagnostic(
                .tooLarge, "in a page this would pass the limit of \(Limits.webMediaBytes >> 20) MiB",
                at: SourcePlace(source))
        }
        return path
    }

    /// What ffprobe says of a stream of the source, by name.
    func facts(_ names: String, ofStream stream: String) throws -> [String: String] {
        let lines = try FFmpeg.ask("stream=" + names, as: "default=nw=1", ofStream: stream, in: source, kind: kind)
        return Dictionary(lines.compactMap { $0.splitting(at: "=") }.map { ($0.before, $0.after) }) { first, _ in first
        }
    }
}

extension Video {
    private static let webQuality = 90
    /// H.264's supplemental messages hold an encoder's settings, and some cameras' clock and position.
    private static let withoutMessages = "-bsf:v filter_units=remove_types=6"

    /// Its pictures alone, as an mp4 or a WebM file.
    package func webFile() throws -> [UInt8] {
        let file = WebFile(source: path, kind: "a video", folder: try ScratchFolder())
        defer { withExtendedLifetime(file) {} }
        let facts = try file.facts(
            "codec_name,profile,pix_fmt,width,height,sample_aspect_ratio,nb_frames,color_space,color_primaries,color_transfer,color_range",
            ofStream: "v:0")
        let written =
            try copying(facts).map { try file.write("-map 0:v:0 -c:v copy \(Self.missingTags(facts)) \($0)") }
            ?? file.write(decoder: decoderOptions, "-map 0:v:0 \(converting(facts))")
        return try Files.read(written, limit: Limits.webMediaBytes)
    }

    /// Where any colour tag is missing, a browser guesses them all from the size. These say how we decode the track.
    private static func missingTags(_ facts: [String: String]) -> String {
        let assumed: [(fact: String, option: String)] = [
            ("color_space", "-colorspace smpte170m"), ("color_primaries", "-color_primaries bt709"),
            ("color_transfer", "-color_trc bt709"), ("color_range", "-color_range tv"),
        ]
        return assumed.filter { facts[$0.fact] == "unknown" }.map(\.option).joined(separator: " ")
    }

    /// Nil if a browser could not play the track as it is, or would show other frames than we do.
    private func copying(_ facts: [String: String]) -> String? {
        // A trimmed clip keeps the frames that were cut off, and only its edit list hides them.
        let hasHiddenFrames = facts["nb_frames"].flatMap(Int.init).map { $0 != starts.count } ?? false
        guard ["mp4", "m4v", "mov", "mkv", "webm"].contains(Path.fileExtension(of: path)), origin == 0,
            !hasHiddenFrames,
            ["yuv420p", "yuvj420p"].contains(facts["pix_fmt"]), ["1:1", "N/A"].contains(facts["sample_aspect_ratio"])
        else { return nil }
        switch (facts["codec_name"], facts["profile"]) {
        case ("h264", "Constrained Baseline"), ("h264", "Baseline"), ("h264", "Main"), ("h264", "High"):
            return "\(Self.withoutMessages) -movflags +faststart -f mp4"
        case ("vp8", _), ("vp9", _): return "\(decoderOptions.isEmpty ? "" : "-metadata:s:v alpha_mode=1") -f webm"
        default: return nil
        }
    }

    /// To H.264, unless that would lose alpha or an odd row or column.
    private func converting(_ facts: [String: String]) -> String {
        let layout = facts["pix_fmt"] ?? ""
        let alphaLayouts = ["yuva", "ya", "rgba", "bgra", "argb", "abgr", "gbrap", "pal8"]
        let hasAlpha = !decoderOptions.isEmpty || alphaLayouts.contains(where: layout.hasPrefix)
        let isEven = ["width", "height"].allSatisfy { facts[$0].flatMap(Int.init)?.isMultiple(of: 2) == true }
        let format: OutputFormat = hasAlpha || !isEven ? .webm : .mp4
        // By way of the colours that a shader sees here.
        let filters = [
            "setpts=PTS-STARTPTS", "format=rgba", "scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd",
            "format=\(hasAlpha ? "yuva420p" : "yuv420p")", "setsar=1", FrameStream.colourTagFilter,
        ]
        let codec = FrameStream.codecOptions(for: format, quality: Self.webQuality)
        return "-vf \(filters.joined(separator: ",")) -fps_mode passthrough -enc_time_base 1:90000 \(codec) "
            + (format == .mp4 ? Self.withoutMessages : "")
    }
}

extension Sound {
    /// For each codec, the ways to pack it. A file may or may not say how many samples its encoder added at the start.
    private static let webContainers: [String: [String]] = [
        "mp3": ["-id3v2_version 0 -f mp3", "-id3v2_version 0 -write_xing 0 -f mp3"], "aac": ["-f mp4"],
        "vorbis": ["-f ogg"], "opus": ["-f ogg"],
    ]

    /// The sound track of the file that this was read from, alone. It decodes to these very samples.
    package func webFile(from path: String) throws -> [UInt8] {
        let file = WebFile(source: path, kind: "sound", folder: try ScratchFolder())
        defer { withExtendedLifetime(file) {} }
        let mix = try ChannelMix(ofSound: path)
        let codec = try file.facts("codec_name", ofStream: "a:0")["codec_name"] ?? ""
        for container in Self.webContainers[codec] ?? [] where mix.channels <= 2 {
            let copy = try file.write("-map 0:a:0 -c:a copy \(container)")
            if try Sound(path: copy) == self { return try Files.read(copy, limit: Limits.webMediaBytes) }
        }
        let lossless = try file.write(
            "-map 0:a:0 -af \(mix.filter) -ar \(SoundFile.rate) -sample_fmt s16 -c:a flac -f flac")
        return try Files.read(lossless, limit: Limits.webMediaBytes)
    }
}

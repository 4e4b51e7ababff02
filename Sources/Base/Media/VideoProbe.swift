/// What ffprobe says of a file's first video stream.
struct VideoProbe {
    /// In seconds. The length is 0 if the file does not give it.
    struct Frame {
        let start: Double
        let length: Double
    }

    private let path: String
    let codec: String
    /// WebM's mark for a second stream that holds alpha.
    let hasAlpha: Bool

    init(path: String) throws {
        self.path = path
        let facts = try Self.ask("stream=codec_name:stream_tags=alpha_mode", as: "default=nw=1", of: path)
        codec = facts.first { $0.hasPrefix("codec_name=") }?.split(separator: "=").last.map(String.init) ?? ""
        hasAlpha = facts.contains { $0.lowercased() == "tag:alpha_mode=1" }
    }

    /// The frames that a decoder gives, in order. Listing packets is quick, and is enough where each is one frame.
    func frames() throws -> [Frame] {
        // VP8's alternate reference frames are packets that are never shown, and no flag marks them.
        if codec == "vp8" { return try decodedFrames() }
        let rows = try table("packet=pts_time,dts_time,duration_time,flags").filter { $0.count >= 4 }
        // D marks a packet that an edit list cuts out.
        let packets: [Frame] = rows.filter { !$0[3].contains("D") }.compactMap { fields in
            (Double(fields[0]) ?? Double(fields[1])).map { Frame(start: $0, length: Double(fields[2]) ?? 0) }
        }.sorted { $0.start < $1.start }
        // Nor is a packet shown that comes before the first key frame, or within a container's tick of the next.
        let startsMidway = rows.first.map { !$0[3].contains("K") } ?? false
        let sharesATime = zip(packets, packets.dropFirst()).contains { $1.start - $0.start < 1.5e-3 }
        return startsMidway || sharesATime ? try decodedFrames() : packets
    }

    private func decodedFrames() throws -> [Frame] {
        // Each version of ffprobe knows at least one of the two names for a length.
        let rows = try table(
            "frame=best_effort_timestamp_time,pkt_duration_time,duration_time",
            options: ["-threads", "0", "-skip_loop_filter", "all"])
        return rows.filter { $0.count >= 2 }.compactMap { fields in
            Double(fields[0]).map { Frame(start: $0, length: Double(fields[1]) ?? 0) }
        }.sorted { $0.start < $1.start }
    }

    private func table(_ entries: String, options: [String] = []) throws -> [[Substring]] {
        try Self.ask(entries, as: "csv=p=0", of: path, options: options).map { $0.split(separator: ",") }
    }

    private static func ask(_ entries: String, as format: String, of path: String, options: [String] = []) throws
        -> [String]
    {
        try FFmpeg.ask(entries, as: format, ofStream: "v:0", in: path, kind: "an image or a video", options: options)
    }
}

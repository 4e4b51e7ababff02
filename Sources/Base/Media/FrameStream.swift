import Diagnostics
import Pixels
import Platform

/// One file or pipe that takes encoded frames in order. A file appears on `finish`, or not at all.
package final class FrameStream {
    package struct Settings {
        package var format: OutputFormat
        package var size: PixelSize
        package var fps: Double
        package var quality: Int
        /// It loops, and `start` seconds of it come before the first frame.
        package var sound: (path: String, start: Double, duration: Double)?
        /// False for a sound that was made to fit. To loop one, ffmpeg holds all of it in memory.
        package var loopsSound = true

        package init(format: OutputFormat, size: PixelSize, fps: Double, quality: Int) {
            (self.format, self.size, self.fps, self.quality) = (format, size, fps, quality)
        }
    }

    private static let program = "ffmpeg -v \(FFmpeg.logLevel) -nostdin -y"
    private static let colourTags = "-colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv"
    private static let hdrTags = "-colorspace bt2020nc -color_primaries bt2020 -color_trc smpte2084 -color_range tv"
    /// In pixels. x265 takes no smaller side, and SVT-AV1 none below the second.
    private static let leastSides = (hevc: 16, av1: 64)
    /// Newer versions of ffmpeg take the tags from the frames.
    static let colourTagFilter = "setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709"

    private let settings: Settings
    private let path: String
    private let file: PendingFile
    /// A GIF's palette is chosen from all its frames. They wait on disk, without loss, until it is known.
    private let gif: (frames: PendingFile, palette: PendingFile)?
    private var ffmpeg: Subprocess?
    private var framesWritten = 0

    package init(_ settings: Settings, to path: String) throws {
        (self.settings, self.path, file) = (settings, path, try PendingFile(path))
        let (size, rate) = (settings.size, Self.fraction(settings.fps))
        guard settings.format.isVideo else {
            gif = nil
            let header =
                "YUV4MPEG2 W\(size.width) H\(size.height) F\(rate.0):\(rate.1) Ip A1:1 C420jpeg XCOLORRANGE=LIMITED\n"
            if settings.format == .y4m { try Array(header.utf8).withUnsafeBytes(file.write) }
            return
        }
        guard let temporary = file.temporary else {
            throw Diagnostic(
                .badOutput, "a video needs a file to seek in; send y4m or raw to a pipe", at: SourcePlace(path))
        }
        try Self.checkSize(of: settings)
        gif = settings.format == .gif ? try (PendingFile(path), PendingFile(path)) : nil
        let input = "-f rawvideo \(inputOptions) -s \(size) -framerate \(rate.0)/\(rate.1) -i pipe:0"
        let output: [String] =
            Self.words(Self.codecOptions(for: settings.format, quality: settings.quality)) + [
                "file:" + (gif?.frames.temporary ?? temporary)
            ]
        let palette: [String] =
            gif.map { Self.words("-vf palettegen -c:v png -f image2pipe") + ["file:" + $0.palette.temporary!] } ?? []
        ffmpeg = try Subprocess(
            Self.words("\(Self.program) \(input)") + soundOptions() + output + palette, takesInput: true)
    }

    private static func checkSize(of settings: Settings) throws {
        guard settings.format.hasTenBits else { return }
        let least: Int = [.av1, .av1HDR].contains(settings.format) ? leastSides.av1 : leastSides.hevc
        guard [settings.size.width, settings.size.height].contains(where: { $0 < least || $0 % 2 == 1 }) else { return }
        throw Diagnostic(
            .badSize,
            "the size is \(settings.size), and \(settings.format.rawValue) needs even sides of at least \(least)")
    }

    /// ffmpeg goes first, so that it is not still writing when its file is removed.
    deinit { ffmpeg = nil }

    package func write(_ pieces: [UnsafeRawBufferPointer]) throws {
        framesWritten += 1
        guard let ffmpeg else { return try file.write(pieces) }
        if !ffmpeg.write(pieces) { throw failure(FFmpeg.complaint(of: ffmpeg) ?? "it ended early") }
    }

    /// `name` is another place for the file, in the same folder.
    package func finish(as name: String? = nil) throws {
        if let reason = ffmpeg.flatMap(FFmpeg.complaint) { throw failure(reason) }
        if let (frames, palette) = gif {
            let inputs: [String] = [
                "-f", "nut", "-i", "file:" + frames.temporary!, "-f", "png_pipe", "-i", "file:" + palette.temporary!,
            ]
            let words: [String] =
                Self.words(Self.program) + inputs + Self.words(gifOptions) + ["file:" + file.temporary!]
            if let reason = FFmpeg.complaint(of: try Subprocess(words)) { throw failure(reason) }
        }
        try file.commit(as: name)
    }

    /// Each frame begins on the tick nearest to its time, and the last one lasts to the end, so no error adds up.
    private var gifOptions: String {
        let delay = GIFTiming.ticksPerSecond / settings.fps
        let lastDelay = Int((Double(framesWritten) * delay).rounded() - (Double(framesWritten - 1) * delay).rounded())
        let filters = "paletteuse=dither=bayer:bayer_scale=4,settb=1/100,setpts=round(N*\(delay))"
        return
            "-lavfi \(filters) -fps_mode passthrough -enc_time_base 1:100 -final_delay \(min(lastDelay, Int(UInt16.max))) -loop 0 -f gif"
    }

    private var inputOptions: String {
        switch settings.format {
        case .prores: return "-pix_fmt rgba64le"
        case .gif: return "-pix_fmt rgba"
        case let format where format.hasTenBits:
            return "-pix_fmt yuv420p10le \(format.isHDR ? Self.hdrTags : Self.colourTags) -chroma_sample_location left"
        default:
            // From 7.1, ffmpeg takes untagged input for BT.601, and converts it to what the output's tags say.
            let layout =
                settings.format.keepsAlpha
                ? "yuva420p" : settings.format.hasFullChroma(at: settings.size) ? "yuv444p" : "yuv420p"
            return "-pix_fmt \(layout) \(Self.colourTags) -chroma_sample_location center"
        }
    }

    private func soundOptions() throws -> [String] {
        guard let sound = settings.sound,
            let codec = [OutputFormat.mp4: "aac -b:a 256k", .webm: "libopus -b:a 192k", .prores: "pcm_s16le"][
                settings.format.hasTenBits ? .mp4 : settings.format]
        else { return [] }
        // The decoded samples are looped, as they are for the shader: looping packets drifts. Silence leads up to scene time 0.
        let loop: String = settings.loopsSound ? "aloop=loop=-1:size=2147483647," : ""
        let cut =
            "\(loop)asetpts=N/SR/TB,atrim=start=\(max(0, sound.start).fixed(6)),asetpts=PTS-STARTPTS,adelay=\((max(0, -1000 * sound.start)).fixed(0)):all=1,atrim=end=\(sound.duration.fixed(6))"
        let mix = try ChannelMix(ofSound: sound.path).filter
        return FFmpeg.input(sound.path)
            + Self.words("-map 0:v -map 1:a:0 -map_metadata -1 -map_chapters -1 -af \(mix),\(cut) -c:a \(codec)")
    }

    static func codecOptions(for format: OutputFormat, quality: Int) -> String {
        let tags = "\(format.isHDR ? hdrTags : colourTags) -fflags +bitexact -flags +bitexact"
        switch format {
        case .mp4:
            return
                "-c:v libx264 -preset fast -crf \(51 - 38 * quality / 100) -chroma_sample_location center \(tags) -movflags +faststart -f mp4"
        case .hevc, .hevcHDR:
            // Apple's players take only the hvc1 tag.
            let codec =
                "-c:v libx265 -preset fast -crf \(51 - 36 * quality / 100) -x265-params log-level=error -tag:v hvc1"
            return "\(codec) -chroma_sample_location left \(tags) -movflags +faststart+write_colr -f mp4"
        case .av1, .av1HDR:
            // The last steps are steeper, so that the best quality keeps all ten bits of a flat colour.
            let codec = "-c:v libsvtav1 -preset 8 -crf \(min(63 - 48 * quality / 100, 4 + 2 * (100 - quality)))"
            return "\(codec) -chroma_sample_location left \(tags) -movflags +faststart+write_colr -f mp4"
        case .webm:
            return
                "-c:v libvpx-vp9 -b:v 0 -crf \(63 - 48 * quality / 100) -deadline good -cpu-used 4 -row-mt 1 \(tags) -f webm"
        case .prores:
            return
                "-vf scale=out_color_matrix=bt709:out_range=tv,format=yuva444p10le,\(colourTagFilter) -c:v prores_ks -profile:v 4444 -alpha_bits 16 \(tags) -movflags +write_colr -f mov"
        default: return "-c:v huffyuv -pix_fmt bgra -f nut"
        }
    }

    private func failure(_ reason: String) -> Diagnostic {
        Diagnostic(
            FFmpeg.blamesFullDisk(reason) ? .diskFull : .encoder, "ffmpeg could not write the video: \(reason)",
            at: SourcePlace(path))
    }

    private static func words(_ text: String) -> [String] { text.split(separator: " ").map(String.init) }

    /// 29.97 is taken as it is written, and 30000/1001 is recognised.
    private static func fraction(_ value: Double) -> (Int, Int) {
        func isWhole(_ number: Double) -> Bool { abs(number - number.rounded()) < 1e-6 }
        let usual: [Double] = [1, 1001, 100, 1000]
        let denominator = usual.first { isWhole(value * $0) } ?? 10000
        return (Int((value * denominator).rounded()), Int(denominator))
    }
}

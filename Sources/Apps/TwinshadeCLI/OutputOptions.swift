import Diagnostics
import Media
import Recording
import SceneLoading

extension Option {
    static let format = Option(
        "format", "NAME", help: OutputFormat.allCases.map(\.rawValue).joined(separator: ", ") + " (by extension)")
    static let depth = Option("depth", "BITS", help: "8 or 16 for PNG (8); 16 or 32 for EXR (32)")
    static let quality = Option("quality", "N", help: "1 to 100, for JPEG and for video but ProRes (90)")
    static let supersample = Option("supersample", "N", help: "average N×N samples for each pixel (1)")
    static let motionBlur = Option("motion-blur", "N", help: "average N moments for each frame (1)")
    static let shutter = Option("shutter", "DEGREES", help: "how long those moments span; 360 is a whole frame (180)")
    static let small = Option("small", help: "pack PNG and EXR frames more tightly, and many times more slowly")
    static let samples = Option(
        "samples", "N", help: "average N draws, each with its own offset in the pixel and its own seed (1)")
    static let noise = Option("noise", "X", help: "take no more samples once the noise is below X/255")
    static let hdr = Option("hdr", help: "keep colours above 1, as HDR video: HEVC, or AV1 with --format av1")
    static let writing = [format, depth, hdr, quality, samples, noise, supersample, motionBlur, shutter]
}

/// What `render`, `record`, `attach` and `bench` share.
extension Arguments {
    func output(_ path: String, fallback: OutputFormat) throws -> Output {
        var format = try choice(.format) ?? OutputFormat(of: path, fallback: fallback)
        if let depth = self[.depth] {
            let families: [[String: OutputFormat]] = [["8": .png, "16": .png16], ["16": .exr16, "32": .exr]]
            guard let chosen = families.first(where: { $0.values.contains(format) })?[depth] else {
                throw Diagnostic(.badValue, "--depth takes 8 or 16 for PNG, and 16 or 32 for EXR")
            }
            format = chosen
        }
        if has(.hdr), !format.isHDR {
            guard let chosen = [.mp4: .hevcHDR, .hevc: .hevcHDR, OutputFormat.av1: OutputFormat.av1HDR][format] else {
                throw Diagnostic(.usage, "--hdr goes with an .mp4 file; EXR keeps colours above 1 without it")
            }
            format = chosen
        }
        if format.hasTenBits, (try? OutputFormat(of: path, fallback: .mp4)) ?? .mp4 != .mp4 {
            throw Diagnostic(.badOutput, "\(format.rawValue) is written as an .mp4 file, not as '\(path)'")
        }
        if isStandardOutput(path), has(.json) {
            throw Diagnostic(.usage, "--json and the frames cannot both go to standard output")
        }
        var output = Output(path, format: format)
        output.quality = try integer(.quality, in: 1...100) ?? output.quality
        output.packsTightly = has(.small)
        return output
    }

    func warnOfFormat(_ output: Output, for timeline: Timeline) {
        if output.format == .gif, timeline.fps > GIFTiming.fastestRate, has(.fps) {
            let message = "a GIF plays at most 50 frames a second, so it lasts as long with fewer frames"
            Console.report(Diagnostic(.gifRate, message, severity: .warning))
        }
        if output.format.hasFullChroma(at: timeline.size) {
            let message = "H.264 holds an odd size only as 4:4:4, which some players refuse; even sides play everywhere"
            Console.report(Diagnostic(.oddSize, message, severity: .warning))
        }
    }

    /// From one of these two options, or else from `end`, the seconds that a piece lasts by itself.
    func frameCount(frames: Option, duration: Option, fps: Double, end: Double?) throws -> Int {
        let usage = Diagnostic(.usage, "say how much to record with either --frames N or --duration SECONDS")
        if has(frames), has(duration) { throw usage }
        if let count = try integer(frames, in: 1...Limits.frames) { return count }
        let range = 0.000_001...Double(Limits.frames) / fps
        guard let seconds = try number(duration, in: range) ?? end, range.contains(seconds) else { throw usage }
        return max(1, Int((seconds * fps).rounded()))
    }

    func quality() throws -> Quality {
        var quality = Quality()
        quality.supersample = try integer(.supersample, in: 1...16) ?? 1
        quality.moments = try integer(.motionBlur, in: 1...4096) ?? (has(.shutter) ? 16 : 1)
        quality.shutter = (try number(.shutter, in: 0...360) ?? 180) / 360
        quality.noise = try number(.noise, in: 0.01...255)
        quality.samples = try integer(.samples, in: 1...Limits.samples) ?? (has(.noise) ? 4096 : 1)
        if has(.noise), quality.samples < Quality.fewestSamplesForNoise {
            throw Diagnostic(.usage, "--noise needs at least \(Quality.fewestSamplesForNoise) samples to measure")
        }
        return quality
    }
}

func isStandardOutput(_ path: String) -> Bool { path == "-" || path == "/dev/stdout" }

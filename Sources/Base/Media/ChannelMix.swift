/// How a file's channels become two, by the rules that the Web Audio API gives for speakers. ffmpeg's own rules keep
/// the power instead, which leaves a mono sound 3 dB lower in each channel than a browser has it.
struct ChannelMix {
    private static let rootHalf = 0.5.squareRoot()

    let channels: Int

    init(ofSound path: String) throws {
        let answer = try FFmpeg.ask(
            "stream=channels", as: "default=nw=1:nk=1", ofStream: "a:0", in: path, kind: "sound")
        guard let count = answer.first.flatMap({ Int($0) }) else {
            throw FFmpeg.failure("sound", "it has no sound track", path: path)
        }
        channels = count
    }

    /// An ffmpeg filter. Web Audio has no rule for other layouts but to drop channels, so ffmpeg mixes those.
    var filter: String {
        let half = Self.rootHalf
        switch channels {
        case 1: return "pan=stereo|c0=c0|c1=c0"
        case 4: return "pan=stereo|c0=0.5*c0+0.5*c2|c1=0.5*c1+0.5*c3"
        // The sums may pass 1, so they are made in floats, which are clipped only at the end.
        case 6: return "aformat=sample_fmts=flt,pan=stereo|c0=c0+\(half)*c2+\(half)*c4|c1=c1+\(half)*c2+\(half)*c5"
        case 2: return "anull"
        default: return "aresample=rematrix_maxval=1,aformat=channel_layouts=stereo"
        }
    }

    /// An analyser hears one channel, which is this many times the mean of the two.
    var monoGain: Float { channels == 6 ? Float(1 / Self.rootHalf) : 1 }
}

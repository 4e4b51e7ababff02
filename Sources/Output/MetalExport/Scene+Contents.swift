import Diagnostics
import Pixels
import SceneLoading
import SceneModel

/// A parameter's keyframes as values at even steps, which spares an app the easings and splines.
struct SampledTrack {
    static let rate = 60.0

    /// Seconds. The first value holds before it, and the last holds for ever.
    let start: Double
    let values: [[Double]]
}

extension Scene {
    /// By parameter name.
    func sampledTracks() throws -> [String: SampledTrack] {
        try keyframes.tracks.mapValues { parameter, keys in
            // An event is off before its first key and after its last.
            let margin: Double = parameter.isMomentary ? 1 : 0
            let first = (keys[0].time * SampledTrack.rate).rounded(.down) - margin
            let count = (keys[keys.count - 1].time * SampledTrack.rate).rounded(.up) + margin - first + 1
            guard count * Double(parameter.type.components) <= Double(Limits.exportedSamples) else {
                throw Diagnostic(
                    .tooLarge,
                    "the keyframes of '\(parameter.name)' come to over \(Limits.exportedSamples) numbers, at 60 values a second"
                )
            }
            let values = (0..<Int(count)).map { index in
                let time = (first + Double(index)) / SampledTrack.rate
                let frame = FrameInput(size: PixelSize(1, 1), time: time, delta: 1 / SampledTrack.rate)
                return Array(keyframes.applied(to: [:], in: frame)[parameter.name]!.prefix(parameter.type.components))
            }
            return SampledTrack(start: first / SampledTrack.rate, values: values)
        }
    }

    /// What each of these inputs shows at time 0, as a shader sees it. One that moves gets a warning.
    func firstPictures(of inputs: [Input], warnings: inout [Diagnostic]) throws -> [Picture] {
        guard !inputs.isEmpty else { return [] }
        return try Device.cpu.withBackend { backend in
            let feeds = try SceneRunner(self).feeds(on: backend)
            defer { for feed in feeds.values { feed.close() } }
            return try inputs.map { input in
                let feed = feeds[input.name]!
                if feed.changesOverTime || input.source == .keyboard {
                    let message = "input '\(input.name)' is live, and only its first picture is exported"
                    warnings.append(exportWarning(message, at: input.place))
                }
                guard let picture = try feed.nextPicture(for: FrameInput(size: PixelSize(1280, 720))) else {
                    throw Diagnostic(.badImage, "input '\(input.name)' has no picture", at: input.place)
                }
                return picture
            }
        }
    }

    func exportWarning(_ message: String, at place: SourcePlace?) -> Diagnostic {
        Diagnostic(.exportDiffers, message, at: place ?? SourcePlace(imported.file), severity: .warning)
    }
}

extension Pass {
    /// The samplers that are used, each once, with what they read.
    var usedReads: [(sampler: String, read: Read)] {
        var seen: Set<String> = []
        let names = program.samplers.filter { $0.isUsed && seen.insert($0.name).inserted }.map(\.name)
        return names.compactMap { name in reads[name].map { (name, $0) } }
    }
}

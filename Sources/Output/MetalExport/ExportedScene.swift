import Diagnostics
import Pixels
import Platform
import SceneLoading
import SceneModel

/// A parameter's keyframes as values at even steps, which spares an app the easings and splines.
struct SampledTrack {
    static let rate = 60.0

    /// Seconds. The first value holds before it, and the last holds for ever.
    let start: Double
    let values: [[Double]]
}

/// What both kinds of export take from a scene, besides its shaders.
struct ExportedScene {
    let scene: Scene

    init(_ scene: Scene) { self.scene = scene }

    /// That of its shader file, or of the folder of its scene.json.
    var name: String {
        let file = scene.imported.file
        guard Path.name(of: file) == "scene.json" else { return Path.stem(of: file) }
        return SceneNames.builtInName(ofFile: file) ?? Path.name(of: Path.folder(of: Files.resolved(file) ?? file))
    }

    /// The first lines of every source file, and the blank one after them.
    var heading: String {
        let origin =
            "// Written by `twinshade export` from \(name.asComment). Another export will not replace an edit."
        return origin + (scene.imported.summary.map { "\n// \($0.asComment)" } ?? "") + "\n\n"
    }

    /// By parameter name.
    func sampledTracks() throws -> [String: SampledTrack] {
        try scene.keyframes.tracks.mapValues { parameter, keys in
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
                return Array(
                    scene.keyframes.applied(to: [:], in: frame)[parameter.name]!.prefix(parameter.type.components))
            }
            return SampledTrack(start: first / SampledTrack.rate, values: values)
        }
    }

    /// What each of these inputs shows at time 0, as a shader sees it. One that moves gets a warning.
    func firstPictures(of inputs: [Input], warnings: inout [Diagnostic]) throws -> [Picture] {
        guard !inputs.isEmpty else { return [] }
        return try Device.cpu.withBackend { backend in
            let feeds = try SceneRunner(scene).feeds(on: backend)
            defer { for feed in feeds.values { feed.close() } }
            return try inputs.map { input in
                let feed = feeds[input.name]!
                if feed.changesOverTime || input.source == .keyboard {
                    let message = "input '\(input.name)' is live, and only its first picture is exported"
                    warnings.append(warning(message, at: input.place))
                }
                guard let picture = try feed.nextPicture(for: FrameInput(size: PixelSize(1280, 720))) else {
                    throw Diagnostic(.badImage, "input '\(input.name)' has no picture", at: input.place)
                }
                return picture
            }
        }
    }

    func warning(_ message: String, at place: SourcePlace?) -> Diagnostic {
        Diagnostic(.exportDiffers, message, at: place ?? SourcePlace(scene.imported.file), severity: .warning)
    }
}

extension Pass {
    /// The samplers that are used, each once, with what they read.
    var usedReads: [(sampler: String, read: Read)] {
        let names = program.samplers.filter(\.isUsed).map(\.name).uniqued
        return names.compactMap { name in reads[name].map { (name, $0) } }
    }
}

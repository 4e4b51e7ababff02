import Diagnostics
import Glibc
import Media
import Pixels
import Platform
import SceneModel

/// What fills an input.
package enum InputContent {
    /// The right way up, and in the input's shape.
    case picture(Picture)
    case keyboard
    /// With no path if it is generated.
    case sound(Sound, path: String?)
    /// What was heard in a performance, by its clock.
    case heard(HeardSound)
    case video(Video, path: String)
    /// One picture for each frame.
    case frames([String])
    case scene(Scene)

    package var isMoving: Bool {
        switch self {
        case .picture, .keyboard: false
        case .sound, .heard, .video, .frames, .scene: true
        }
    }

    /// Of a sound or a video.
    var seconds: Double? {
        switch self {
        case .sound(let sound, _): sound.seconds
        case .video(let video, _): video.duration
        default: nil
        }
    }
}

/// An input that has been opened and checked. Each player takes a feed of its own from it.
struct InputSource {
    fileprivate static let soundExtensions = ["wav", "mp3", "ogg", "oga", "flac", "m4a", "aac", "opus", "aif", "aiff"]
    private static let videoExtensions = [
        "gif", "mp4", "m4v", "mov", "webm", "mkv", "avi", "ogv", "mpg", "mpeg", "ts", "y4m", "flv", "wmv", "apng",
    ]
    /// The usual ways to name a cube's faces, each in GL's order.
    private static let faceNames = [
        ["px", "nx", "py", "ny", "pz", "nz"], ["posx", "negx", "posy", "negy", "posz", "negz"],
        ["e", "w", "u", "d", "n", "s"],
        ["east", "west", "up", "down", "north", "south"], ["right", "left", "top", "bottom", "front", "back"],
        ["0", "1", "2", "3", "4", "5"],
    ]

    let content: InputContent
    /// Its argument is the back end that the input is for, or nil for a reference.
    let makeFeed: ((any Backend)?) throws -> any InputFeed

    init(_ content: InputContent, for input: Input) {
        self.content = content
        makeFeed = { backend in
            switch content {
            case .picture(let picture): return Feed(key: { _ in 0 }, picture: { _ in picture })
            case .keyboard: return Feed(key: \.keyboard) { $0.picture(withReleases: input.hasReleasedKeys) }
            case .scene(let scene): return try SceneFeed(scene, for: input, on: backend)
            case .sound(let sound, _):
                let view = SoundView(for: input)
                return Feed(changesOverTime: true, key: \.time) { view.picture(at: $0) { (sound, $0) } }
            case .heard(let heard):
                let view = SoundView(for: input, longestLeadIn: Double(Limits.frames) / 60)
                var window = HeardSound.Window(heard)
                return Feed(
                    changesOverTime: true, key: { $0.replay?.clock ?? $0.time },
                    picture: { try view.picture(at: $0) { (try window.sound(upTo: $0), $0) } })
            case .frames(let paths):
                return Feed(changesOverTime: true, key: { paths[($0.frame % paths.count + paths.count) % paths.count] })
                { path in
                    try placing(at: SourcePlace(path)) {
                        try input.fitted(Picture(decoding: Files.read(path, limit: Limits.imageFileBytes), from: path))
                    }
                }
            case .video(let video, _):
                let reader = VideoReader(video)
                return Feed(
                    changesOverTime: true, key: { video.frame(at: $0.time) },
                    picture: { try input.fitted(reader.picture(frame: $0)) })
            }
        }
    }

    init(_ input: Input, files: SourceFiles, depth: Int, within outer: SceneRequest) throws {
        let content: InputContent
        func decode(_ path: String) throws -> Picture {
            try Picture(decoding: files.bytes(path, limit: Limits.imageFileBytes), from: path)
        }
        func cube(_ paths: [String]) throws -> Picture {
            let faces = try paths.map(decode)
            let size: PixelSize =
                input.shape.isCube ? PixelSize(faces[0].size.width, faces[0].size.width) : faces[0].size
            if let odd = faces.firstIndex(where: { $0.size != size }) {
                let rule: String = input.shape.isCube ? "a cube's faces must be squares of" : "layers must have"
                throw Diagnostic(
                    .badImage, "\(rule) one size; this is \(faces[odd].size)",
                    at: SourcePlace(paths[odd]))
            }
            return try input.fitted(Picture(layers: faces))
        }
        switch input.source {
        case .blank: content = .picture(try input.fitted(Picture(size: PixelSize(1, 1), bytes: [0, 0, 0, 0])))
        case .standIn(.music): content = .sound(Sound(seconds: 2, StandIn.sample), path: nil)
        // Noise is laid out for lookups by position, whichever way up the input is.
        case .standIn(let standIn):
            let flips: Bool = (standIn == .glyphs || input.turnsStandIn) && !input.isUpright
            content = .picture(try input.fitted(standIn.picture, flips: flips))
        case .keyboard: content = .keyboard
        case .live(let source) where source.kind == .camera:
            content = .picture(try input.fitted(StandIn.photo(variant: 0).picture))
        case .live: content = .sound(Sound(samples: []), path: nil)
        case .file(let pattern) where !Files.exists(pattern) && (try? FramePattern(pattern)) != nil:
            try files.checkAccess(to: pattern)
            let paths = try FramePattern(pattern).existingPaths
            guard (1...Limits.numberedFrames).contains(paths.count) else {
                throw paths.isEmpty
                    ? Diagnostic(.missingFile, "no file fits this pattern", at: SourcePlace(pattern))
                    : Diagnostic(
                        .tooLarge, "more than \(Limits.numberedFrames) files fit this pattern", at: SourcePlace(pattern)
                    )
            }
            content = .frames(try paths.map(files.streamed))
        case .scene(let name):
            guard depth < Limits.sceneDepth else {
                throw Diagnostic(
                    .tooDeep,
                    "scenes are inputs of scenes more than \(Limits.sceneDepth) deep; is '\(name)' its own?",
                    at: input.place)
            }
            var request = SceneRequest(name)
            request.isExact = outer.isExact
            request.gpuArithmetic = outer.gpuArithmetic
            content = .scene(try Scene(request, files: files, depth: depth + 1))
        case .embedded(let name, let bytes):
            content = .picture(
                try placing(at: SourcePlace(name)) { try input.fitted(Picture(decoding: bytes, from: name)) })
        case .faces(let paths): content = .picture(try cube(paths))
        case .file(let pattern) where input.shape == .cube && pattern.contains("{}"):
            let sets = Self.faceNames.map { $0.map { pattern.replacing("{}", with: $0) } }
            content = .picture(
                try cube(
                    sets.first { $0.allSatisfy(files.exists) } ?? sets.first { $0.contains(where: files.exists) }
                        ?? sets[0]))
        case .file(let path) where input.soundPath != nil:
            guard input.shape == .flat else {
                throw Diagnostic(
                    .typeMismatch, "sound cannot fill a \(input.shape.rawValue) input", at: SourcePlace(path))
            }
            content = .sound(try Sound(path: files.streamed(path)), path: path)
        case .file(let path) where Self.videoExtensions.contains(Path.fileExtension(of: path)):
            let video = try Video(path: files.streamed(path))
            content = .video(video, path: path)
        case .file(let path): content = .picture(try placing(at: SourcePlace(path)) { try input.fitted(decode(path)) })
        }
        self.init(content, for: input)
    }
}

extension Input {
    /// The file, if it is sound.
    package var soundPath: String? {
        guard case .file(let path) = source else { return nil }
        return soundLayout != nil || InputSource.soundExtensions.contains(Path.fileExtension(of: path)) ? path : nil
    }
}

extension Keyboard {
    /// A column for each key code, and rows for held, pressed, toggled and perhaps released.
    fileprivate func picture(withReleases: Bool) -> Picture {
        let rows = [held, pressed, toggled] + (withReleases ? [released] : [])
        return Picture(
            size: PixelSize(256, rows.count),
            bytes: rows.flatMap { keys in
                (0...255).flatMap { [keys.contains($0) ? 255 : 0, 0, 0, 255] }
            })
    }
}

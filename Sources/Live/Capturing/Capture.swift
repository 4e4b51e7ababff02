import Diagnostics
import Dialects
import JSON
import Media
import Pixels
import Platform
import SceneLoading
import SceneModel

/// A frame that has been written as a scene folder.
package struct Capture {
    /// How far the scene's picture is from the program's.
    package struct Replay {
        /// In 255ths, in any of red, green and blue.
        package static let tolerance: Int = 2

        package let differing: Int
        package let pixels: Int
        package let greatestDifference: Int
        package let renderer: Renderer

        package var share: Double { Double(differing) / Double(pixels) }
        package var matches: Bool { share < CaptureRecord.greatestShare }

        package var json: JSON {
            [
                "renderer": renderer.name, "differing": differing, "pixels": pixels, "tolerance": Self.tolerance,
                "greatest_difference": greatestDifference,
            ]
        }
    }

    package static let pictureName: String = "frame.png"
    package static let replayName: String = "replay.png"
    private static let subfolders: [String] = ["shaders/", "origins/", "images/", "buffers/"]

    package let folder: String
    package let number: Int
    package private(set) var replay: Replay?
    private let program: String
    private let renderer: String
    private let picture: Picture
    private var draft: SceneDraft

    package var size: PixelSize { picture.size }
    package var missing: [String] { draft.missing }
    package var approximated: [String] { draft.approximated }
    package var drawCount: Int { draft.passes.count { $0.json.name("name").hasPrefix("draw") } }
    package var byteCount: Int { draft.files.values.reduce(0) { $0 + $1.count } }
    package var isOK: Bool { missing.isEmpty && replay?.matches == true }

    /// A folder is written only if it is empty, or holds an earlier capture.
    package static func checkFolder(_ folder: String) throws {
        guard Files.exists(folder), !Files.isFolder(folder) || !Files.names(in: folder).isEmpty,
            earlierScene(in: folder) == nil
        else { return }
        throw Diagnostic(
            .exists, "this is in the way, and is no earlier capture; name a new folder", at: SourcePlace(folder))
    }

    /// `end` is the message that ended the frame, and `picture` what the program showed.
    package init(
        writing frame: Frame, endingWith end: JSON, picture: Picture, of program: String, drawnBy renderer: String,
        to folder: String
    )
        throws
    {
        self.folder = folder
        self.program = program
        self.renderer = renderer
        self.picture = picture
        number = end.int("number")
        draft = FrameTranslator.draft(of: frame, endingWith: end, size: picture.size)
        guard draft.passes.count <= Limits.passes else {
            throw Diagnostic(
                .tooLarge, "the frame has \(draft.passes.count) draws and clears; a scene may have \(Limits.passes)")
        }
        try Self.checkFolder(folder)
        try Files.createFolders(folder)
        relateOrigins()
        let outdated: [String] = Self.earlierScene(in: folder).map(Self.ownFiles) ?? []
        for (name, bytes) in draft.files { try write(bytes, as: name) }
        try write(picture.quickPNG, as: Self.pictureName)
        try writeScene()
        for name in outdated + [Self.replayName] where draft.files[name] == nil {
            OutputFolder(folder).remove(Path.join(folder, name))
        }
    }

    /// Draws the scene, and holds that to the program's frame. A draw that Twinshade refuses is taken out, and named.
    package mutating func check(on device: Device) throws {
        var drawn: Picture = try draw(on: device)
        /// Keeps a change to the scene only if the replay gains by it.
        func attempt(_ change: (inout SceneDraft) -> Void, keeping isBetter: (_ new: Replay, _ old: Replay) -> Bool)
            throws
        {
            let before: Capture = self
            change(&draft)
            let picture: Picture = try draw(on: device)
            if let new = replay, let old = before.replay, isBetter(new, old) { drawn = picture } else { self = before }
        }
        // Drivers differ in which way up a window's samples lie.
        if draft.isMultisampled, replay?.differing != 0 {
            try attempt({ $0.hasMirroredSamples = true }, keeping: { $0.differing < $1.differing })
        }
        // With the window's earlier texels a scene may match though its draws do nothing, so they are a last resort.
        if replay?.matches == false, missing.isEmpty, let earlier = draft.earlierWindow {
            try write(earlier, as: SceneDraft.earlierWindowPath)
            try attempt({ $0.startWithEarlierWindow() }, keeping: { new, _ in new.matches })
            if replay?.matches == false { Files.remove(Path.join(folder, SceneDraft.earlierWindowPath)) }
        }
        if replay?.matches == false { try write(drawn.quickPNG, as: Self.replayName) }
        try writeScene()
    }

    private mutating func draw(on device: Device) throws -> Picture {
        var request = SceneRequest(folder.asPath)
        // The user may have saved something else by now.
        request.options.followsOrigins = false
        while true {
            try writeScene()
            do {
                let (drawn, renderer) = try SceneRunner(Scene(request)).render(Timeline(size: size), on: device)
                replay = Replay(drawn, against: picture, renderer: renderer)
                return drawn
            } catch {
                guard try removePasses(blamedBy: Diagnostic(error)) else { throw error }
            }
        }
    }

    /// Returns whether any were.
    private mutating func removePasses(blamedBy error: Diagnostic) throws -> Bool {
        let path: String = Path.join(folder, SceneFile.name)
        let written: [JSON] = try JSON(parsing: Files.text(path), at: SourcePlace(path)).list("passes")
        var blamed: Set<Int> = []
        for error in error.all {
            guard let place = error.place else { continue }
            let file: String = Files.canonical(place.file)
            func isAtFault(_ name: String) -> Bool { Files.canonical(Path.join(folder, name)) == file }
            let passes: [Int] =
                isAtFault(SceneFile.name)
                ? written.indices.filter { place.line > 0 && written[$0].place?.line ?? .max <= place.line }.suffix(1)
                : written.indices.filter { index in
                    ShaderStage.allCases.compactMap { written[index][$0.rawValue]?.string }.contains(where: isAtFault)
                }
            guard let first = passes.first, !blamed.contains(first) else { continue }
            blamed.formUnion(passes)
            let more: String = passes.count > 1 ? " and \(passes.count - 1) more" : ""
            draft.omit("'\(written[first].name("name"))'\(more), which Twinshade cannot draw: \(error.message)")
        }
        for index in blamed { draft.passes[index] = draft.passes[index].emptied(files: &draft.files) }
        try write(draft.files[SceneDraft.Pass.nothing] ?? [], as: SceneDraft.Pass.nothing)
        // A pass that is blamed though it does nothing any more has only its targets left to lose.
        let hopeless: [Int] = blamed.filter {
            written[$0].name("fragment") == SceneDraft.Pass.nothing || draft.passes[$0].json["target"] == nil
        }
        for index in hopeless.sorted(by: >) { draft.passes.remove(at: index) }
        return !blamed.isEmpty
    }

    // MARK: Files

    /// Paths from the folder to the user's files, so that the two can move together.
    private mutating func relateOrigins() {
        let base: [String] = Path.components(of: Files.canonical(folder))
        for index in draft.origins.indices {
            draft.origins[index].value =
                draft.origins[index].value.asList().map { origin -> JSON in
                    let parts: [String] = Path.components(of: Files.canonical(origin.name("file")))
                    let shared: Int = zip(base, parts).prefix(while: ==).count
                    var related: JSON = origin
                    related["file"] =
                        (repeatElement("..", count: base.count - shared) + parts.dropFirst(shared)).joined(
                            separator: "/"
                        ).json
                    return related
                }.json
        }
    }

    private func writeScene() throws {
        let record: JSON = [
            "program": program, "frame": number, "renderer": renderer, "picture": Self.pictureName,
            "missing": missing.isEmpty ? nil : missing, "approximated": approximated.isEmpty ? nil : approximated,
            "replay": replay?.json,
        ]
        try write(Array((draft.json(capture: record).text() + "\n").utf8), as: SceneFile.name)
    }

    private func write(_ bytes: [UInt8], as name: String) throws {
        try OutputFolder(folder).write(bytes, to: Path.join(folder, name))
    }

    private static func earlierScene(in folder: String) -> JSON? {
        let path: String = Path.join(folder, SceneFile.name)
        guard let scene = try? JSON(parsing: Files.text(path), at: SourcePlace(path)), scene["capture"] != nil else {
            return nil
        }
        return scene
    }

    /// Those that an earlier capture wrote. Whatever else the user has put in its folder stays.
    private static func ownFiles(in json: JSON) -> [String] {
        if let name = json.string { return subfolders.contains(where: name.hasPrefix) ? [name] : [] }
        return (json.array ?? json.members?.map(\.value) ?? []).flatMap(ownFiles)
    }
}

extension SceneDraft.Pass {
    fileprivate static let nothing: String = "shaders/nothing.frag"

    /// A pass that clears as this one does, and draws nothing.
    fileprivate func emptied(files: inout [String: [UInt8]]) -> SceneDraft.Pass {
        files[Self.nothing] = Array("#version 330\nvoid main() {}\n".utf8)
        let kept: [String] = ["target", "clear", "depth", "stencil", "level", "layer"]
        let head: JSON = ["name": "in place of " + json.name("name"), "fragment": Self.nothing, "instances": 0]
        return SceneDraft.Pass(json: head.adding((json.members ?? []).filter { kept.contains($0.key) }.object))
    }
}

extension Capture.Replay {
    fileprivate init(_ drawn: Picture, against shown: Picture, renderer: Renderer) {
        let (ours, theirs) = (drawn.bytes, shown.bytes)
        var (differing, greatest) = (0, 0)
        for start in stride(from: 0, to: theirs.count, by: 4) {
            var difference: Int = 0
            for index in start..<start + 3 { difference = max(difference, abs(Int(ours[index]) - Int(theirs[index]))) }
            if difference > Self.tolerance { differing += 1 }
            greatest = max(greatest, difference)
        }
        self.init(differing: differing, pixels: shown.size.count, greatestDifference: greatest, renderer: renderer)
    }
}

extension Picture {
    fileprivate var quickPNG: [UInt8] {
        get throws {
            let encoder: any FrameEncoder = OutputFormat.png.makeEncoder(size: size, quality: 100)
            return try bytes.withUnsafeBytes { try encoder.encode($0, comment: nil).reduce(into: []) { $0 += $1 } }
        }
    }
}

extension String {
    /// A folder may have the name of a built-in scene.
    fileprivate var asPath: String { contains("/") ? self : "./" + self }
}

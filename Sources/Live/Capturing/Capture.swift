import Diagnostics
import Dialects
import JSON
import Media
import Pixels
import Platform

/// A frame that has been written as a scene folder.
package struct Capture {
    package static let pictureName: String = "frame.png"
    package static let replayName: String = "replay.png"
    private static let subfolders: [String] = ["shaders/", "origins/", "images/", "buffers/"]

    package let folder: String
    package let number: Int
    package internal(set) var replay: Replay?
    private let program: String
    private let renderer: String
    let picture: Picture
    var draft: SceneDraft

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

    func writeScene() throws {
        let record: JSON = [
            "program": program, "frame": number, "renderer": renderer, "picture": Self.pictureName,
            "missing": missing.isEmpty ? nil : missing, "approximated": approximated.isEmpty ? nil : approximated,
            "replay": replay?.json,
        ]
        try write(Array((draft.json(capture: record).text() + "\n").utf8), as: SceneFile.name)
    }

    func write(_ bytes: [UInt8], as name: String) throws {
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

extension Picture {
    var quickPNG: [UInt8] {
        get throws {
            let encoder: any FrameEncoder = OutputFormat.png.makeEncoder(size: size, quality: 100)
            return try bytes.withUnsafeBytes { try encoder.encode($0, comment: nil).reduce(into: []) { $0 += $1 } }
        }
    }
}

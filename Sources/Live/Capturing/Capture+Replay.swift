import Diagnostics
import Dialects
import JSON
import Pixels
import Platform
import SceneLoading
import SceneModel

extension Capture {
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

extension String {
    /// A folder may have the name of a built-in scene.
    fileprivate var asPath: String { contains("/") ? self : "./" + self }
}

import CGL
import Diagnostics
import JSON
import Pixels
import SceneModel

/// Goes through a frame's messages in order, and writes a pass for each call that changed an image or a buffer.
final class FrameTranslator {
    let frame: Frame
    var draft: SceneDraft
    /// The shim's name for the window that showed the frame.
    let window: String
    /// By the shim's names.
    var images: [String: CapturedImage] = [:]
    /// The names that the scene has given out.
    var names: Set<String> = []
    var streams = StreamBuffers()
    /// By program.
    var shaderKeys: [Int: JSON] = [:]
    var shaderPaths: [[UInt8]: String] = [:]
    var drawCount: Int = 0
    /// Whether the frame's blending reads the alpha that it has written to the window.
    private(set) var usesWindowAlpha: Bool = false

    /// `end` is the message that ended the frame.
    static func draft(of frame: Frame, endingWith end: JSON, size: PixelSize) -> SceneDraft {
        let translator = FrameTranslator(frame: frame, window: end.name("image"), size: size)
        for message in frame.messages { translator.attempt { try translator.translate(message) } }
        translator.attempt(translator.finish)
        return translator.draft
    }

    private init(frame: Frame, window: String, size: PixelSize) {
        self.frame = frame
        self.window = window
        draft = SceneDraft(size: size)
        usesWindowAlpha = frame.messages.lazy.flatMap { $0.list("targets") }.contains {
            $0.name("image") == window && GLState($0).blendsByDestinationAlpha
        }
    }

    private func attempt(_ step: () throws -> Void) {
        do { try step() } catch { draft.omit((error as? Omission)?.what ?? Diagnostic(error).message) }
    }

    private func translate(_ message: JSON) throws {
        switch message.kind {
        case "image": receive(image: message)
        case "mipmaps": images[message.name("image")]?.noteNewMipmaps()
        case "draw": try addDraw(message)
        case "dispatch": try addDispatch(message)
        case "written": noteWrittenBuffers(message)
        case "clear": try addClear(message)
        case "blit": try addBlit(message)
        case "copy": try addCopy(message)
        case "omission": throw Self.omission(ofCall: message.name("what"))
        default: break
        }
    }

    private static func omission(ofCall name: String) -> Omission {
        if name == "buffers" { return Omission("buffers that the driver would not let be read") }
        return Omission(name.contains("Feedback") ? "draws by \(name)" : "fixed-function drawing (\(name))")
    }

    private func finish() throws {
        if let shown = images[window] { try finish(window: shown) }
        if !draft.passes.contains(where: {
            $0.json["target"].map { $0.asList().first?.string == Graph.screen } ?? false
        }) {
            draft.passes.append(clearingPass(of: Graph.screen, colour: [0, 0, 0, 1]))
        }
        for image in images.values.sorted(by: { $0.name < $1.name }) { retire(image) }
        streams.finish(in: &draft)
    }

    /// A name that nothing in the scene has yet.
    func newName(like stem: String) -> String {
        let numbered = sequence(first: 1) { $0 + 1 }.lazy.map { $0 == 1 ? stem : "\(stem)-\($0)" }
        let name: String = numbered.first { [names] in !names.contains($0) }!
        names.insert(name)
        return name
    }

    /// The scene's own shaders, for what GL does without any.
    func helper(_ name: String, _ text: String) -> String {
        let path: String = "shaders/\(name).frag"
        draft.files[path] = Array(text.utf8)
        return path
    }
}

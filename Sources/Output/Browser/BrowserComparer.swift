import CPUBackend
import Compare
import Diagnostics
import Pixels
import SceneLoading
import SceneModel
import WebExport

/// Holds the exported page to the CPU engine, pass by pass.
package struct BrowserComparer {
    let scene: Scene

    package init(_ scene: Scene) { self.scene = scene }

    package func compare(_ timeline: Timeline, in browser: Chromium, criteria: Criteria = Criteria()) throws
        -> Comparison
    {
        // The engine can stop an endless loop, and a browser cannot.
        _ = try SceneRunner(scene).render(Timeline(size: PixelSize(16, 16)), on: CPUBackend())
        return try EngineComparer(scene).comparedAgainIfSetAside(seesSplitQuads: false) { shown in
            // SwiftShader may need minutes to compile a large exact shader, and the verdict stands without it.
            browser.patience =
                shown.graph.isExact == scene.graph.isExact ? Limits.browserSeconds : Limits.browserRecheckSeconds
            return try BrowserComparer(shown).compare(
                timeline, with: WebPage(shown, playsSoundPass: false), in: browser, criteria: criteria)
        }
    }

    package func compare(
        _ timeline: Timeline, with page: WebPage, in browser: Chromium, criteria: Criteria = Criteria()
    ) throws -> Comparison {
        let frame = try RecordedFrame(page, at: timeline, in: browser)
        let replay = ReplayingBackend(frame)
        let comparer = PassComparer(gpu: replay, precision: .single, criteria: criteria)
        let scene = frame.inputs.reduce(scene) { $0.showing($1.picture, as: $1.name) }
        var comparison = try SceneRunner(scene).play(timeline, on: comparer) { player in
            for (name, picture) in frame.before {
                if let image = player.image(name) { comparer.write(picture, to: image.id) }
            }
            comparer.isJudging = true
            replay.isAtFrame = true
            try player.advance(timeline[0])
            return try comparer.conclusion(screen: player.screen)
        }
        guard replay.isFinished else { throw Diagnostic(.internalError, "the page made more draws than the scene has") }
        if !frame.inputs.isEmpty {
            comparison.notes.append(
                "these inputs were taken as the page has them, unchecked: \(frame.inputs.map(\.name).joined(separator: ", "))"
            )
        }
        return comparison
    }
}

/// Stands for the browser: each draw of the frame leaves what the page's did.
private final class ReplayingBackend: Backend {
    var isAtFrame = false
    let renderer: Renderer
    let capabilities: Capabilities
    private var draws: ArraySlice<RecordedFrame.Named>
    private let store = CPUBackend()

    init(_ frame: RecordedFrame) {
        renderer = frame.renderer
        draws = frame.draws[...]
        capabilities = frame.capabilities
        store.resemble(capabilities)
    }

    var isFinished: Bool { draws.isEmpty }

    func load(_ program: Program, as id: ResourceID) { store.load(program, as: id) }
    func createImage(_ id: ResourceID, layout: ImageLayout) { store.createImage(id, layout: layout) }
    func createBuffer(_ id: ResourceID, bytes: [UInt8]) throws {
        throw Diagnostic(.unsupported, "WebGL 2 has no storage buffers")
    }
    func write(_ bytes: [UInt8], toBuffer buffer: ResourceID) { store.write(bytes, toBuffer: buffer) }
    func release(_ id: ResourceID) { store.release(id) }
    func clear(_ image: ResourceID, to colour: Colour) { store.clear(image, to: colour) }
    func fill(_ part: ImagePart, of image: ResourceID, with texel: Colour) { store.fill(part, of: image, with: texel) }
    func copy(_ source: ResourceID, to destination: ResourceID) { store.copy(source, to: destination) }
    func write(_ picture: Picture, to image: ResourceID) { store.write(picture, to: image) }
    func readImage(_ image: ResourceID) -> Picture { store.readImage(image) }
    func readBuffer(_ buffer: ResourceID) -> [UInt8] { store.readBuffer(buffer) }

    func execute(_ command: Command) throws {
        guard let draw = command.draw else { return }
        // WebGL cannot read depth and stencil back, so those are the engine's.
        if draw.depthTarget != nil { try store.execute(command) }
        guard isAtFrame else { return }
        guard let (pass, picture) = draws.popFirst(), pass == command.pass,
            picture.size == store.readImage(draw.target).size
        else {
            throw Diagnostic(.internalError, "the page did not draw pass '\(command.pass)' when the scene does")
        }
        store.write(picture, to: draw.target)
    }
}

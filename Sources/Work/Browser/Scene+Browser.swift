import CPUBackend
import Compare
import Diagnostics
import JSON
import Pixels
import Reports
import SceneLoading
import SceneModel
import WebExport

extension Scene {
    /// Holds the exported page to the CPU engine, pass by pass.
    package func compare(_ timeline: Timeline, in browser: Chromium, criteria: Criteria = Criteria()) throws
        -> Comparison
    {
        // The engine can stop an endless loop, and a browser cannot.
        _ = try SceneRunner(self).render(Timeline(size: PixelSize(16, 16)), on: CPUBackend())
        return try comparedAgainIfSetAside {
            try $0.compare(timeline, with: WebPage($0), in: browser, criteria: criteria)
        }
    }

    package func compare(
        _ timeline: Timeline, with page: WebPage, in browser: Chromium, criteria: Criteria = Criteria()
    ) throws -> Comparison {
        let frame = try RecordedFrame(page, at: timeline, in: browser)
        let replay = ReplayingBackend(frame)
        let comparer = PassComparer(gpu: replay, precision: .single, criteria: criteria)
        let scene = frame.inputs.reduce(self) { $0.showing($1.picture, as: $1.name) }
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

/// What a page drew for one frame.
private struct RecordedFrame {
    typealias Named = (name: String, picture: Picture)

    let renderer: Renderer
    private(set) var capabilities = CPUBackend.capabilities
    /// The kept images, as the frame found them.
    let before: [Named]
    /// The target after each draw, by the name of its pass.
    let draws: [Named]
    /// Videos, sound files and scenes, which a browser decodes or draws in its own way.
    let inputs: [Named]

    init(_ page: WebPage, at timeline: Timeline, in browser: Chromium) throws {
        try browser.open(
            page.html,
            options: "time=\(timeline.start)&fps=\(timeline.fps)&size=\(timeline.size)&panel=0&record=1".replacing(
                "+", with: ""))
        func fetch(_ value: String) throws -> JSON? { try browser.evaluate("twinshade.ready.then(stage => \(value))") }
        func pictures(_ list: String) throws -> [Named] {
            try (0..<Int(try fetch("stage.recording.\(list).length")?.number ?? 0)).map { index in
                let image = try fetch("stage.recording.\(list)[\(index)]")
                func number(_ key: String) -> Int { Int(image?[key]?.number ?? 0) }
                let size = PixelSize(number("width"), number("height"))
                let bytes = bytes(ofBase64: image?["data"]?.string ?? "")
                let layers = number("layers")
                let picture =
                    bytes.count == 4 * size.count * layers
                    ? Picture(size: size, layers: layers, bytes: bytes)
                    : Picture(
                        size: size, layers: layers,
                        colours: bytes.withUnsafeBytes { raw in
                            (0..<raw.count / 16).map { raw.loadUnaligned(fromByteOffset: 16 * $0, as: Colour.self) }
                        })
                return (image?["name"]?.string ?? "", picture)
            }
        }
        let version = try browser.call("Browser.getVersion")["product"]?.string?.split(separator: "/").last ?? ""
        let device = try fetch("stage.device.renderer")?.string ?? ""
        let isSoftware = device.contains("SwiftShader") || device.contains("llvmpipe")
        renderer = Renderer(
            name: "Chromium \(version), WebGL 2 on \(device.contains("SwiftShader") ? "SwiftShader" : device)",
            isSoftware: isSoftware)
        // SwiftShader's sine is off by up to 1.9e-4 of its value. GLSL ES sets no bound, and Vulkan allows 4.9e-4.
        capabilities.trigonometryError = 2e-4
        capabilities.subpixelBits = min(
            8, Int(try fetch("stage.device.gl.getParameter(stage.device.gl.SUBPIXEL_BITS)")?.number ?? 8))
        before = try pictures("before")
        draws = try pictures("draws")
        inputs = try pictures("inputs")
        if let problem = try fetch("stage.device.gl.getError()")?.number, problem != 0 {
            let logged = browser.events.compactMap { $0["params"]?["entry"]?["text"]?.string }.first {
                $0.contains("INVALID")
            }
            throw Diagnostic(.driver, "WebGL reports an error in Chromium: \(logged ?? problem.compact)")
        }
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

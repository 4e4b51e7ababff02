import CPUBackend
import Diagnostics
import JSON
import Media
import Pixels
import SceneLoading
import SceneModel
import WebExport

/// What a page drew for one frame.
struct RecordedFrame {
    typealias Named = (name: String, picture: Picture)

    let renderer: Renderer
    private(set) var capabilities = Capabilities()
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
                    : Picture(size: size, layers: layers, colours: bytes.asColours)
                return (image?["name"]?.string ?? "", picture)
            }
        }
        let version = try browser.call("Browser.getVersion")["product"]?.string?.split(separator: "/").last ?? ""
        let device = try fetch("stage.device.renderer")?.string ?? ""
        let isSwiftShader = device.contains("SwiftShader")
        renderer = Renderer(named: "Chromium \(version), WebGL 2 on \(isSwiftShader ? "SwiftShader" : device)")
        // SwiftShader's sine is off by up to 1.9e-4 of its value. GLSL ES sets no bound, and Vulkan allows 4.9e-4.
        capabilities.habits.trigonometryError = 2e-4
        capabilities.habits.hasOnlyCoarseDerivatives = true
        capabilities.habits.reflectsSampleDepths = isSwiftShader
        capabilities.habits.subpixelBits = min(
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

import Dialects
import Pixels
import Platform
import SceneLoading
import Sessions

/// The built-in scenes and the shaders in the current folder, with thumbnails that arrive from the background.
struct Gallery {
    let entries: [(request: SceneRequest, summary: String)]
    let thumbnails: BackgroundJob<[String: Picture]>

    init(on jobs: JobRunner) {
        let local = Files.names(in: ".").filter {
            SceneNames.shaderExtensions.contains(Path.fileExtension(of: $0))
                || Files.exists(Path.join($0, SceneFile.name))
        }
        entries =
            SceneNames.showcase.map { ($0, SceneNames.summary(ofBuiltIn: $0.name)) }
            + local.prefix(60).map { (SceneRequest("./" + $0), "In this folder") }
        thumbnails = jobs.start([:]) { [entries] job, device in
            try withGPU(device) { gpu in
                for (request, _) in entries {
                    guard let scene = try? Scene(request) else { continue }
                    // A simulation needs a moment to take shape, and a short animation must not be over.
                    let timeline = Timeline(size: PixelSize(416, 234), start: scene.graph.stepRate == nil ? 0.3 : 1.6)
                    let picture = try? SceneRunner(scene).render(timeline, on: gpu).opaque
                    try job.update { $0[request.name] = picture }
                }
            }
        }
    }
}

extension Workbench {
    func gallerySheet(_ gallery: Gallery, _ rect: Rect) {
        let pictures = gallery.thumbnails.state.value
        Canvas.region("gallery", rect, .none, padding: 32) { column in
            Canvas.text("Twinshade", in: column.cutTop(30, gap: 2), .text, .title)
            Canvas.paragraph("Choose a scene, or drop a shader or a model on this window.", in: &column, gap: 20)
            let across = max(1, Int(column.width / 270))
            for first in stride(from: 0, to: gallery.entries.count, by: across) {
                let height = (column.width - 18 * Float(across - 1)) / Float(across) * 9 / 16
                for (entry, cell) in zip(
                    gallery.entries[first...], column.cutTop(height + 66, gap: 12).columns(across, gap: 18))
                {
                    var card = cell
                    let touch = controls.area(entry.request.name, cell)
                    let frame = card.cutTop(height, gap: 6)
                    Canvas.fill(frame, .surface, rounding: 0)
                    if let picture = pictures[entry.request.name] {
                        let texture = textures.texture("thumbnail " + entry.request.name, version: "") { picture }
                        Canvas.image(texture, in: frame)
                    }
                    Canvas.outline(
                        frame, touch.hovered ? .accent : .control, rounding: 0, thickness: touch.hovered ? 2 : 1)
                    Canvas.text(entry.request.name, in: card.cutTop(22), touch.hovered ? .accent : .text, .strong)
                    Canvas.paragraph(entry.summary, in: &card)
                    if touch.clicked { open(entry.request) }
                }
            }
        }
    }
}

import CPUBackend
import Compare
import Pixels
import SceneLoading
import SceneModel
import ShaderVM

/// Whose picture the fixes keep.
package enum KeptPicture {
    case model(GPUModel)
    /// A driver on this machine.
    case driver(any Backend)
    /// Of one frame, from a GPU that no model explains.
    case screenshot(Picture, at: Timeline)

    /// For a machine with no GPU.
    package static var byDefault: KeptPicture { .model(GPUModel.all[0]) }

    /// Nobody chose the look of a shader on a software driver, so that stands for no GPU.
    package init(byDefaultOn backend: any Backend) {
        self = backend.renderer.isSoftware ? .byDefault : .driver(backend)
    }

    /// A model that draws the screenshot takes its place, since that can draw other frames too.
    package init(_ screenshot: Picture, of scene: Scene, at timeline: Timeline, criteria: Criteria) throws {
        let moment: Timeline = timeline.resized(to: screenshot.size)
        self = .screenshot(screenshot.opaque, at: moment)
        func apart(_ drawer: KeptPicture) throws -> Int {
            let drawn: Picture = try drawer.picture(of: scene, at: moment, sharing: CPUPrograms())
            return drawn.colours.pixels(apartFrom: screenshot.opaque.colours, by: criteria.tolerance).count
        }
        let fromEngine: Int = try apart(self)
        for model in GPUModel.all {
            let left: Int = try apart(.model(model))
            if left <= FixPolicy.agreement.of(screenshot.size.count), left <= fromEngine { self = .model(model) }
        }
    }

    package var name: String {
        switch self {
        case .model(let model): model.vendor
        case .driver(let backend): backend.renderer.name
        case .screenshot: "the screenshot"
        }
    }

    var isScreenshot: Bool { if case .screenshot = self { true } else { false } }

    /// Whose tables and undefined results the edits are tried with.
    var nearestModel: GPUModel { if case .model(let model) = self { model } else { GPUModel.all[0] } }

    /// The engine's own arithmetic stands in for the GPU of a screenshot. Alpha counts only where it is shown.
    func picture(of scene: Scene, at probe: Timeline, sharing programs: CPUPrograms) throws -> Picture {
        let engine = CPUBackend(sharing: programs)
        switch self {
        case .model(let model): engine.defaultModel = model
        case .screenshot: return try SceneRunner(scene).render(probe, on: engine).opaque
        case .driver(let backend):
            let whole: Picture = try SceneRunner(scene).render(probe, on: backend)
            return probe.pixels.map(whole.row) ?? whole
        }
        return try SceneRunner(scene).render(probe, on: engine)
    }

    /// As it looks there.
    package func picture(of scene: Scene, at timeline: Timeline) throws -> Picture {
        try picture(of: scene, at: timeline, sharing: CPUPrograms())
    }

    /// Nil unless it is a screenshot of that frame.
    func screenshot(at probe: Timeline) -> Picture? {
        guard case .screenshot(let picture, let moment) = self, moment.size == probe.size, moment.start == probe.start
        else {
            return nil
        }
        return probe.pixels.map(picture.row) ?? picture
    }
}

extension Picture {
    fileprivate func row(of pixels: [Int]) -> Picture {
        let all: [Colour] = colours
        return Picture(size: PixelSize(pixels.count, 1), colours: pixels.map { all[$0] })
    }
}

extension [Colour] {
    /// `tolerance` is in 255ths.
    func pixels(apartFrom other: [Colour], by tolerance: Float) -> [Int] {
        indices.filter { self[$0] != other[$0] && Compare.distance(self[$0], other[$0]) > tolerance }
    }
}

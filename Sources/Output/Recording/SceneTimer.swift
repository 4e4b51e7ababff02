import GLBackend
import Pixels
import Platform
import SceneLoading
import SceneModel

package struct FrameTiming: Sendable {
    package let renderer: Renderer
    package let frames: Int
    /// For all the frames, with how each pass ran.
    package let passes: [(name: String, path: String?, runs: Int, seconds: Double)]
    /// On the clock, with nothing read back.
    package let seconds: Double
}

/// Finds how a scene's passes run on a GPU, and how long they take.
package struct SceneTimer {
    private let scene: Scene

    package init(_ scene: Scene) { self.scene = scene }

    /// For each pass that draws, whether it runs as a fragment or a compute shader on this device.
    package func paths(on device: Device) throws -> [String: String] {
        try withGPU(device) { gpu in
            var paths: [String: String] = [:]
            for pass in scene.graph.passes {
                guard let drawing = pass.drawing else { continue }
                let (program, target) = (ResourceID(), ResourceID())
                defer { [program, target].forEach(gpu.release) }
                try gpu.load(pass.program, as: program)
                try gpu.createImage(
                    target,
                    layout: ImageLayout(size: PixelSize(1, 1), shape: scene.graph.graph.image(drawing.target)!.shape))
                var draw = Command.Draw(
                    target: target, depthTarget: drawing.depthTarget.map { _ in target }, mesh: .cube,
                    state: drawing.state)
                draw.moreTargets = drawing.moreTargets.map { _ in target }
                if drawing.isPartial { draw.scissor = PixelBox(PixelSize(1, 1)) }
                if case .fullScreen = drawing.geometry, drawing.instances == .number(1) { draw.mesh = .fullScreen }
                paths[pass.name] = gpu.path(
                    of: Command(
                        pass: pass.name, program: program, work: .draw(draw),
                        textures: pass.reads.mapValues { (target, $0.sampling) }))
            }
            return paths
        }
    }

    /// Plays `frames` frames, or as many as fit in about a second, after one that is not counted.
    package func timeFrames(_ timeline: Timeline, frames: Int?, on device: Device) throws -> FrameTiming {
        try withGPU(device) { gpu in
            try SceneRunner(scene).play(timeline, on: gpu) { player in
                try player.advance(timeline[0])
                gpu.finish()
                let timer = PassTimer()
                let start = Machine.now
                gpu.timer = timer
                var count = 0
                while frames.map({ count < $0 }) ?? (count < 1000 && Machine.now - start < 1) {
                    count += 1
                    // A refined frame is kept, and would cost nothing the second time.
                    if scene.graph.pendingBuffer != nil { player.restart() }
                    try player.advance(timeline[count])
                    if count.nonzeroBitCount == 1 { gpu.finish() }
                }
                let entries = timer.take()
                let seconds = Machine.now - start
                let passes = entries.map { entry in
                    (
                        entry.pass, player.commands.first { $0.pass == entry.pass }.map(gpu.path), entry.runs,
                        entry.seconds
                    )
                }
                return FrameTiming(renderer: gpu.renderer, frames: count, passes: passes, seconds: seconds)
            }
        }
    }
}

import GLBackend
import Numbers
import Pixels
import References
import SceneLoading
import SceneModel

/// Holds a picture of a scene to the scene's Swift reference.
package struct ReferenceComparer {
    private let scene: Scene

    package init(_ scene: Scene) { self.scene = scene }

    package func compare(
        _ screenshot: Picture, named name: String, at timeline: Timeline, tolerance: Float
    ) throws -> Comparison {
        let judged = try ReferencePlayer(scene).reference(for: timeline[0]).judge(screenshot, tolerance: tolerance)
        return Comparison(renderer: Renderer(name: name, isSoftware: false), against: .reference, screen: judged)
    }

    /// Nil unless the scene is an unedited built-in one whose compute passes simulate something.
    package func latestStep(of timeline: Timeline, on device: Device) throws -> StepCheck? {
        guard scene.graph.stepRate != nil, ReferencePlayer.knowsComputePasses(of: scene) else { return nil }
        return try compare(timeline, on: device).step
    }

    /// Holds the GPU's frame to the Swift reference, with its vertices and its latest simulation step if it has those.
    package func compare(
        _ timeline: Timeline, on device: Device = .gpu, tolerance: Float = PixelVerdicts.defaultTolerance
    ) throws -> Comparison {
        try withGPU(device) { try compare(timeline, on: $0, tolerance: tolerance) }
    }

    package func compare(_ timeline: Timeline, on gpu: GLBackend, tolerance: Float) throws -> Comparison {
        let references = try ReferencePlayer(scene)
        let frame = timeline[0]
        let player = try SceneRunner(scene).player(on: gpu)
        defer { player.close() }
        // A simulation is chaotic, so both sides take the last step from the GPU's state, and draw the GPU's result.
        let steps = try scene.graph.graph.steps(at: frame.time)
        var before: [String: Table]?
        if steps > 0 {
            var earlier = frame
            earlier.time = Double(steps - 1) / scene.graph.stepRate!
            try player.advance(earlier)
            before = player.describedTables
        } else {
            try player.warmUp(for: timeline)
        }
        try player.advance(frame)
        let after = scene.graph.stepRate == nil ? nil : player.describedTables
        let reference = try references.reference(for: frame, state: after)
        var comparison = Comparison(
            renderer: gpu.renderer, against: .reference,
            screen: try reference.judge(gpu.readImage(player.screen), tolerance: tolerance))
        if let after,
            let errors = try references.errors(of: after, from: before, step: max(0, steps - 1), size: frame.size)
        {
            comparison.step = StepCheck(number: steps, errors: errors)
        }
        if let expected = reference.vertices,
            let command = player.commands.last(where: { $0.draw?.mesh != .fullScreen })
        {
            comparison.vertices = VertexCheck(actual: try gpu.clipPositions(of: command), expected: expected)
        }
        return comparison
    }
}

extension Player {
    /// The buffers whose columns the scene names.
    fileprivate var describedTables: [String: Table] {
        Dictionary(
            uniqueKeysWithValues: graph.buffers.filter { !$0.columns.isEmpty }.map { ($0.name, table($0.name)!) })
    }
}

extension Reference {
    package func judge(_ picture: Picture, tolerance: Float = PixelVerdicts.defaultTolerance) throws -> PixelVerdicts {
        let ours = Picture(size: picture.size, bytes: self.picture(size: picture.size).bytes)
        return try PixelVerdicts(gpu: picture, cpu: ours, tolerance: tolerance, mostTrials: 64) { trial, pixels in
            colours(of: pixels, size: picture.size, trial: trial).map { Colour(bytes: $0.bytes) }
        }
    }
}

import Compare
import Diagnostics
import GLBackend
import Pixels
import References
import SceneModel

extension Scene {
    static let referenceRenderer = Renderer(name: "Swift reference", isSoftware: true)

    package func reference(for frame: FrameInput) throws -> any Reference {
        guard let name = imported.reference else {
            throw Diagnostic(
                "no-reference", "\(request.name) has no Swift reference; the built-in scenes and their copies do")
        }
        let input = ReferenceInput(
            size: frame.size, time: frame.time, parameters: parameters, pictures: try pictures(for: frame))
        do {
            if let reference = try makeReference(named: name, input: input) { return reference }
        } catch let missing as ReferenceInput.Missing {
            throw Diagnostic(
                "no-reference",
                "the reference '\(name)' needs '\(missing.name)', which this scene has changed or dropped")
        }
        throw Diagnostic.unknown("reference", name, among: Self.builtInNames)
    }

    /// Says so if the shaders are no longer those that the reference was written for.
    package var staleReferenceWarning: Diagnostic? {
        func code(_ scene: Scene) -> [[Substring]] {
            scene.graph.passes.flatMap(\.program.shaders).map { $0.source.text.split(whereSeparator: \.isWhitespace) }
        }
        guard let name = imported.reference, name != request.name, Self.builtInNames.contains(name),
            let original = try? Scene(name), code(original) != code(self)
        else { return nil }
        return Diagnostic(
            "reference-stale",
            "the shader has been edited since it was copied; the reference still draws the original '\(name)'",
            at: SourcePlace(request.name), severity: .warning)
    }

    package func compareWithReference(
        _ screenshot: Picture, named name: String, at timeline: Timeline, tolerance: Float
    ) throws -> Comparison {
        let judgement = try reference(for: timeline[0]).judge(screenshot, tolerance: tolerance)
        return Comparison(renderer: Renderer(name: name, isSoftware: false), against: .reference, screen: judgement)
    }

    /// Holds the GPU's frame, and its vertices if the reference has any, to the Swift reference.
    package func compareWithReference(_ timeline: Timeline, tolerance: Float = Judgement.defaultTolerance) throws
        -> Comparison
    {
        let reference = try reference(for: timeline[0])
        return try withGPU { gpu in
            try play(timeline, on: gpu) { player in
                try player.advance(timeline[0])
                let judgement = try reference.judge(gpu.readImage(player.screen), tolerance: tolerance)
                var comparison = Comparison(renderer: gpu.renderer, against: .reference, screen: judgement)
                if let expected = reference.vertices,
                    let command = player.commands.last(where: { $0.draw?.mesh != .fullScreen })
                {
                    comparison.vertices = VertexCheck(actual: try gpu.clipPositions(of: command), expected: expected)
                }
                return comparison
            }
        }
    }
}

extension Reference {
    package func judge(_ picture: Picture, tolerance: Float = Judgement.defaultTolerance) throws -> Judgement {
        let ours = Picture(size: picture.size, bytes: self.picture(size: picture.size).bytes)
        return try Judgement(gpu: picture, cpu: ours, tolerance: tolerance) { trial, pixels in
            colours(of: pixels, size: picture.size, trial: trial).map { Colour(bytes: $0.bytes) }
        }
    }
}

import Diagnostics
import Pixels
import SceneLoading
import SceneModel
import ShaderCompiler

/// A variable, as a line of one pass leaves it.
package struct Watch: Hashable, Sendable {
    /// The image that it is drawn into, and the parameter whose two values are drawn as black and white.
    package static let image = Naming.hostPrefix + "watched"
    package static let range = Naming.hostPrefix + "watched_range"

    package let pass: String
    package let place: SourcePlace
    package let name: String
    package let type: ValueType
    /// Set for a parameter or the result of this function, whose place is that of the call.
    let function: String?
}

/// Shows a scene's images and variables as floats.
package struct Inspector {
    let scene: Scene

    package init(_ scene: Scene) { self.scene = scene }

    /// An image at the timeline's first frame, unrounded even if it is the screen.
    package func floats(of image: String, at timeline: Timeline, on backend: any Backend) throws -> Picture {
        try SceneRunner(FloatScreen.applied(to: scene)).play(timeline, on: backend) { player in
            try player.advance(timeline[0])
            let (id, layout) = player.image(image) ?? player.image(Graph.screen)!
            return layout.format.numbers(
                in: backend.readImage(id == player.screen ? player.unroundedScreen : id).layer(0))
        }
    }

    /// With one more pass, which draws the variable. A pixel that never reaches its line shows a chequer.
    package func drawing(_ watch: Watch) throws -> Scene {
        let failure = Diagnostic(
            .cannotDraw, "'\(watch.name)' cannot be drawn from this line; choose a line that assigns it",
            at: watch.place)
        var scene = self.scene
        var changed = scene.graph.graph
        guard let index = changed.passes.firstIndex(where: { $0.name == watch.pass }),
            var drawing = changed.passes[index].drawing,
            let fragment = changed.passes[index].program[.fragment], let output = fragment.interface.colourOutput,
            !changed.passes[index].program.writesMemory, let edits = watch.edits(to: fragment.source)
        else { throw failure }
        let source = fragment.source.rewritten {
            $0.edits = edits
            $0.declare("uniform vec2 \(Watch.range); vec4 ts_watched = vec4(0.0);")
            $0.wrapMain(
                after: """
                    vec2 ts_cell = floor(gl_FragCoord.xy / 8.0); \(output.name) = vec4(ts_watched.a == 0.0
                    ? vec3(0.14, 0.1, 0.2) + 0.06 * mod(ts_cell.x + ts_cell.y, 2.0)
                    : (ts_watched.rgb - \(Watch.range).x) / (\(Watch.range).y - \(Watch.range).x), 1.0);
                    """)
        }
        guard let shader = try? ShaderCompiler.compile(source) else { throw failure }
        drawing.moreTargets = []
        var (pass, image) = (changed.passes[index], changed.image(drawing.target)!)
        (image.name, image.format, image.isKept) = (Watch.image, .rgba32f, false)
        (drawing.target, drawing.depthTarget, drawing.state.blend, drawing.state.writesColour) = (
            Watch.image, nil, .replace, true
        )
        (pass.name, pass.work, pass.program) = (
            watch.name, .draw(drawing), Program(pass.program.shaders.dropLast() + [shader])
        )
        pass.uniforms[Watch.range] = .parameter(Watch.range)
        changed.images.append(image)
        changed.parameters.append(Parameter(hidden: Watch.range, type: .vector(2)))
        // Before the pass itself, so that it reads what that one reads.
        changed.passes.insert(pass, at: index)
        (scene.graph, scene.parameters[Watch.range]) = (try CheckedGraph(changed), [0, 1])
        return scene
    }
}

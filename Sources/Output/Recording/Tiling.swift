import Diagnostics
import Pixels
import SceneLoading
import SceneModel
import ShaderCompiler

/// Makes a scene draw one tile of its frame, while its shaders still see the whole.
struct Tiling {
    let scene: Scene

    init(_ scene: Scene) { self.scene = scene }

    /// A parameter: the tile's bottom left corner, in pixels of the frame.
    static let tileCorner = Naming.hostPrefix + "tile_corner"

    /// Why some pixel needs more than its own tile, if one does.
    var obstacle: String? {
        var sizedByFrame: Set<String> = []
        func followsFrame(_ expressions: Expression...) -> Bool {
            expressions.flatMap(\.variables).contains {
                if case .extent(let name, _) = $0 {
                    sizedByFrame.contains(name)
                } else {
                    [.host(.width), .host(.height)].contains($0)
                }
            }
        }
        for image in scene.graph.images where followsFrame(image.width, image.height) {
            sizedByFrame.insert(image.name)
        }
        if scene.graph.hasFeedback { return "each frame builds on the whole of the last" }
        for pass in scene.graph.passes {
            if let image = pass.reads.values.compactMap({ scene.graph.graph.image($0.source.name) }).first(where: {
                followsFrame($0.width, $0.height)
            }) {
                return "pass '\(pass.name)' may read any pixel of '\(image.name)', which is as large as the frame"
            }
            if let image = pass.images.values.sorted().first ?? pass.drawing?.moreTargets.first {
                return "pass '\(pass.name)' needs the whole of '\(image)'"
            }
            if pass.drawing.map({ $0.isPartial && $0.target == Graph.screen }) == true || pass.program[.geometry] != nil
            {
                return "pass '\(pass.name)' has a viewport, a scissor or a geometry shader"
            }
            if pass.program[.fragment]?.source.model.globalNames.contains("gl_FragCoord") == true {
                return "pass '\(pass.name)' redeclares gl_FragCoord"
            }
        }
        if let buffer = scene.graph.buffers.first(where: { followsFrame($0.count) }) {
            return "its buffer '\(buffer.name)' is as large as the frame"
        }
        let live = scene.graph.inputs.first { if case .scene = $0.source { true } else { false } }
        return live.map { "its input '\($0.name)' is another scene" }
    }

    func tiled(_ tile: PixelSize) throws -> Scene {
        var scene = self.scene
        var changed = scene.graph.graph
        let (width, height) = (Expression.number(Double(tile.width)), Expression.number(Double(tile.height)))
        let corner = (0..<2).map { Expression.parameter(Self.tileCorner, component: $0) }
        for index in changed.images.indices
        where changed.images[index].width == .host(.width) && changed.images[index].height == .host(.height) {
            (changed.images[index].width, changed.images[index].height) = (width, height)
        }
        for (index, pass) in changed.passes.enumerated() where pass.drawing?.target == Graph.screen {
            changed.passes[index].program = try Self.tiled(pass.program)
            changed.passes[index].uniforms = pass.uniforms.mapValues { source in
                guard case .computed(let parts) = source else { return source }
                let meanings: [(Expression, HostValue)] = [
                    (.host(.targetWidth), .width), (.host(.targetHeight), .height),
                    (.extent(Graph.screen, axis: 0), .width), (.extent(Graph.screen, axis: 1), .height),
                ]
                return .computed(parts.map { meanings.reduce($0) { $0.replacing($1.0, with: .host($1.1)) } })
            }
            changed.passes[index].uniforms[Self.tileCorner] = .parameter(Self.tileCorner)
            changed.passes[index].uniforms["ts_tile_view"] = .computed([
                .host(.width) / width, .host(.height) / height,
                (.host(.width) - .number(2) * corner[0]) / width - .number(1),
                (.host(.height) - .number(2) * corner[1]) / height - .number(1),
            ])
        }
        changed.parameters.append(Parameter(hidden: Self.tileCorner, type: .vector(2)))
        (scene.graph, scene.parameters[Self.tileCorner]) = (try CheckedGraph(changed), [0, 0])
        return scene
    }

    private static func tiled(_ program: Program) throws -> Program {
        let (vertex, fragment) = (program.lastBeforeFragments!.source, program[.fragment]!.source)
        let placing = vertex.rewritten {
            $0.declare("uniform vec4 ts_tile_view;")
            $0.wrapMain(after: "gl_Position.xy = gl_Position.xy * ts_tile_view.xy + gl_Position.w * ts_tile_view.zw;")
        }
        let shading = fragment.rewritten {
            $0.declare("uniform vec2 \(tileCorner);")
            $0.replace(variable: "gl_FragCoord", with: "(gl_FragCoord + vec4(\(tileCorner), 0, 0))")
        }
        return try Program(program.shaders.dropLast(2) + [placing, shading].map(ShaderCompiler.compile))
    }
}

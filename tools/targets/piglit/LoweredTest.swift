import Diagnostics
import Dialects
import Foundation
import Pixels
import SceneModel

/// A test as a scene of one pass, in which each frame draws one rectangle into a kept screen.
struct LoweredTest {
    private static let scene = """
        {"version": 1, "parameters": {"is_drawing": {"type": "float"}},
         "passes": [{"vertex": "main.vert", "fragment": "main.frag", "if": "is_drawing"}]}
        """
    private static let fixedFunction = """
        void main() { gl_Position = ftransform(); gl_FrontColor = gl_Color; gl_TexCoord[0] = gl_MultiTexCoord0; }
        """
    /// What the compatibility profile gives a vertex shader. The model-view matrix is never set.
    private static let vertexPrelude = """
        in vec4 a_texcoord; uniform vec4 legacy_rect;
        #define gl_Vertex vec4(legacy_rect.xy + a_texcoord.xy * legacy_rect.zw, 0.0, 1.0)
        #define piglit_vertex gl_Vertex
        #define gl_Color vec4(1.0)
        #define gl_Normal vec3(0.0, 0.0, 1.0)
        #define gl_MultiTexCoord0 vec4(0.0, 0.0, 0.0, 1.0)
        #define gl_FrontColor legacy_colour
        #define gl_FrontSecondaryColor legacy_secondary
        #define ftransform() (legacy_projection * gl_Vertex)
        """
    private static let fragmentPrelude = """
        #define gl_Color clamp(legacy_colour, 0.0, 1.0)
        #define gl_SecondaryColor clamp(legacy_secondary, 0.0, 1.0)
        """
    private static let commonPrelude = """
        uniform mat4 legacy_projection;
        #define gl_ModelViewProjectionMatrix legacy_projection
        #define gl_ProjectionMatrix legacy_projection
        #define gl_ModelViewMatrix mat4(1.0)
        #define gl_NormalMatrix mat3(1.0)
        #define gl_TexCoord legacy_coordinates
        """

    private let steps: [ShaderTest.Step]
    private let graph: CheckedGraph
    private let side: Int

    init(_ test: ShaderTest) throws {
        let vertex = (test.vertex ?? Self.fixedFunction).replacing(
            #/(in|attribute)\s+vec4\s+piglit_vertex\s*;/#, with: "")
        func wrapper(of body: String, named name: String, prelude: String) -> String {
            let both = vertex + test.fragment
            let varyings = [
                both.contains("gl_FrontColor") || both.contains("gl_Color") ? "legacy_colour" : nil,
                both.contains("SecondaryColor") ? "legacy_secondary" : nil,
                body.contains("gl_TexCoord") && !body.contains("vec4 gl_TexCoord") ? "legacy_coordinates[8]" : nil,
            ]
            let lines = ["#version \(test.version)", Self.commonPrelude, prelude]
            return (lines + varyings.compactMap { $0.map { "varying vec4 \($0);" } } + ["#include \"\(name)\""])
                .joined(separator: "\n")
        }
        let texts = [
            "scene.json": Self.scene, "vertex": vertex, "fragment": test.fragment,
            "main.vert": wrapper(of: vertex, named: "vertex", prelude: Self.vertexPrelude),
            "main.frag": wrapper(of: test.fragment, named: "fragment", prelude: Self.fragmentPrelude),
        ]
        let files = SourceFiles { texts[$0].map { Array($0.utf8) } }
        var graph = try ImportedScene(path: "scene.json", files: files).graph.graph
        graph.images[0].isKept = true
        self.graph = try CheckedGraph(graph)
        steps = test.steps

        // Where every pixel must come out the same, a few of them say as much as the whole window.
        let hasVaryings = graph.passes[0].program[.fragment]?.interface.inputs.contains(where: \.isUsed) ?? false
        let coversWindow = steps.allSatisfy {
            switch $0 {
            case .draw(let rect): rect == [-1, -1, 2, 2]
            case .ortho: false
            default: true
            }
        }
        let isFlat = coversWindow && !hasVaryings && !test.fragment.contains("gl_FragCoord")
        side = isFlat && !vertex.contains("if") ? 4 : ShaderTest.window
    }

    /// Why the test fails on this back end, or nil if it passes.
    func failure(on backend: any Backend) -> String? {
        do {
            let player = try Player(graph, on: backend, feeds: [:])
            defer { player.close() }
            let frame = FrameInput(size: PixelSize(side, side), time: 0, delta: 0, frame: 0)
            Self.set("legacy_projection", to: Self.ortho([-1, 1, -1, 1]), in: player)
            // This frame draws nothing: it makes the screen.
            try player.advance(frame)
            player.parameters["is_drawing"] = [1]
            var picture: Picture?
            for step in steps {
                switch step {
                case .uniform(let name, let values): Self.set(name, to: values, in: player)
                case .ortho(let box): Self.set("legacy_projection", to: Self.ortho(box), in: player)
                case .clear(let colour):
                    backend.clear(player.screen, to: colour)
                    picture = nil
                case .draw(let rect):
                    Self.set("legacy_rect", to: rect, in: player)
                    try player.advance(frame)
                    picture = nil
                case .probe(let probe):
                    let current = picture ?? backend.readImage(player.screen)
                    picture = current
                    if let miss = miss(of: probe, in: current) { return miss }
                }
            }
            return nil
        } catch {
            return Diagnostic(error).description
        }
    }

    private func miss(of probe: ShaderTest.Probe, in picture: Picture) -> String? {
        func scaled(_ range: Range<Int>) -> Range<Int> {
            let window = ShaderTest.window
            return (range.lowerBound * side / window..<(range.upperBound * side + window - 1) / window)
                .clamped(to: 0..<side)
        }
        var accepted: Colour?
        for y in scaled(probe.rows) {
            for x in scaled(probe.columns) {
                let found = picture[x: x, fromTop: side - 1 - y]
                if found == accepted { continue }
                guard probe.colour.indices.allSatisfy({ abs(found[$0] - probe.colour[$0]) <= probe.tolerance[$0] })
                else { return "(\(x), \(y)) is \(probe.colour.indices.map { found[$0] }), not \(probe.colour)" }
                accepted = found
            }
        }
        return nil
    }

    /// Sets a uniform or one element of it. As in GL, a name that the program lacks is ignored.
    private static func set(_ name: String, to values: [Double], in player: Player) {
        var (name, element) = (name, 0)
        if name.hasSuffix("]"), let open = name.lastIndex(of: "[") {
            element = Int(name[open...].dropFirst().dropLast()) ?? 0
            name = String(name[..<open])
        }
        guard let type = player.graph.graph.parameter(name)?.type else { return }
        let start = element * type.rows * type.columns
        for (index, value) in zip(start..<max(start, type.components), values.prefix(type.rows * type.columns)) {
            player.parameters[name]?[index] = value
        }
    }

    private static func ortho(_ box: [Double]) -> [Double] {
        let (width, height) = (box[1] - box[0], box[3] - box[2])
        let (x, y) = (-(box[0] + box[1]) / width, -(box[2] + box[3]) / height)
        return [2 / width, 0, 0, 0, 0, 2 / height, 0, 0, 0, 0, -1, 0, x, y, 0, 1]
    }
}

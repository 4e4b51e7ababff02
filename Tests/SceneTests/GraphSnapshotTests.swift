import TestSupport
import Testing

/// What each importer makes of a small file.
@Suite struct GraphSnapshotTests {
    static func dump(_ graph: Graph) -> String {
        var lines = graph.parameters.map { "parameter \($0.typeName) \($0.name) = \($0.text(of: $0.defaultValue))" }
        lines += graph.inputs.map { "input \($0.name) \($0.shape.rawValue): \($0.source)" }
        lines += graph.images.map {
            "image \($0.name) \($0.format) \($0.width) × \($0.height)\($0.isKept ? ", kept" : "")"
        }
        for pass in graph.passes {
            lines.append("pass \(pass.name), each \(pass.schedule), into \(pass.drawing?.target ?? "buffers")")
            for (name, read) in pass.reads.sorted(by: { $0.key < $1.key }) {
                lines.append("  \(name) reads \(read.source), \(read.sampling.filter), \(read.sampling.wrap)")
            }
            for (name, source) in pass.uniforms.sorted(by: { $0.key < $1.key }) {
                lines.append("  \(name) = \(source)")
            }
        }
        return lines.joined(separator: "\n") + "\n"
    }

    @Test(arguments: [
        ("plain", "release-0.1/inputs/good.frag"), ("sandbox", "release-0.1/scenes/feedback.frag"),
        ("shadertoy", "release-0.1/scenes/march.glsl"), ("isf", "release-0.1/scenes/tint.fs"),
        ("transition", "release-0.1/scenes/wipe.glsl"), ("spritekit", "release-0.1/scenes/ripple.fsh"),
        ("scene", "scene-v1"),
    ])
    func theGraphIsAsStored(dialect: String, path: String) throws {
        #expect(try matchesSnapshot(Self.dump(Scene(fixture(path)).graph.graph), named: "graph-" + dialect))
    }
}

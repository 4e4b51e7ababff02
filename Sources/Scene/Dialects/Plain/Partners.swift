import Platform
import SceneModel

/// The files of the stages before a plain fragment shader: the vertex shader that the user names, or else those that
/// share its name.
struct Partners {
    private(set) var vertex: SourceFile?
    /// Tessellation and geometry, in their order.
    private(set) var later: [(stage: ShaderStage, file: SourceFile)] = []

    init(of source: SourceFile, for importer: Importer) throws {
        let given: String? = importer.options.vertexShader
        var paths: [ShaderStage: String] =
            StageName(given ?? source.name)?.partners(where: importer.files.exists) ?? [:]
        if paths[.vertex] == nil, importer.files.exists(source.namesake("vert")) {
            paths[.vertex] = source.namesake("vert")
        }
        guard let file = try (given ?? paths[.vertex]).map(importer.files.source), file.name != source.name else {
            return
        }
        // glslViewer runs such a vertex shader only on a model.
        if given == nil, importer.options.model == nil, file.tokens.mentions("a_position") { return }
        vertex = file
        later = try ShaderStage.allCases.filter(\.takesPrimitives).compactMap { stage in
            try paths[stage].map { (stage, try importer.files.source($0)) }
        }
    }

    var files: [SourceFile] { [vertex].compactMap(\.self) + later.map(\.file) }

    /// Whether they look through a camera, and so want a model before it.
    func project(for importer: Importer) -> Bool {
        files.flatMap(\.tokens).contains { token in
            token.kind == .word
                && (["ftransform", "project_vertex"].contains(token.text)
                    || (importer.names[token.text] ?? HostNames.role(ofUniform: token.text))?.projects == true)
        }
    }

    /// Whether the vertex shader puts its mesh on the far plane, as a sky box's does.
    var drawsSky: Bool { vertex?.tokens.mentions("xyww") == true }

    /// Whether the vertex shader expects p5.js's rectangle, which runs from 0 to 1, and so doubles it.
    var expectsUnitSquare: Bool {
        guard let tokens = vertex?.tokens else { return false }
        return tokens.mentions("aPosition") && tokens.contains { $0.kind == .number && Double($0.text) == 2 }
    }
}

extension Drawing {
    /// Joins the mesh's vertices into what the program's geometry or tessellation shader takes.
    mutating func fit(to program: Program) {
        if let evaluation = program[.tessEvaluation] {
            let usual: Int = evaluation.interface.primitives.domain == .triangles ? 3 : 4
            let corners: Int = program[.tessControl]?.interface.primitives.outputVertices ?? usual
            topology = .patches(corners: corners)
            guard corners != 3 else { return }
            let side = max(1, Int(Double(corners).squareRoot()) - 1)
            let points: [Mesh.Vertex] = Mesh.grid(columns: side, rows: side).vertices
            geometry = .indexed(IndexedMesh(.points, vertices: points, indices: points.indices.map(UInt32.init)))
        } else if let corners = program[.geometry]?.interface.primitives.inputCorners, corners != drawnTopology.corners
        {
            topology = Topology.named.first { $0.value.corners == corners }?.value
        }
    }
}

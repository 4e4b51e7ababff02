import Diagnostics
import SceneModel

/// One of RetroArch's .glsl files: both stages, chosen by a macro, and parameters in pragmas.
struct RetroArchDialect {
    private static let picture = "Texture"

    let importer: Importer

    static func claims(_ source: SourceFile) -> Bool {
        let conditions = source.directiveLines.filter { ["if", "ifdef", "elif"].contains($0[text: 0]) }
        return ["VERTEX", "FRAGMENT"].allSatisfy { stage in conditions.contains { $0.mentions(stage) } }
            && source.tokens.mentions("MVPMatrix")
    }

    func read(_ source: SourceFile) throws {
        let shaders: [Shader] = try importer.compileEach(of: [ShaderStage.vertex, .fragment]) { stage in
            try importer.compile(
                source, as: stage, defines: [stage.rawValue.uppercased(): "1", "PARAMETER_UNIFORM": "1"])
        }
        for line in source.directiveLines where line[text: 0] == "pragma" && line[text: 1] == "parameter" {
            addParameter(line)
        }
        var drawing = Drawing(geometry: .quad)
        // Both run from 0 to 1, from the top left.
        drawing.attributes = [
            "VertexCoord": .mesh("a_texcoord"), "TexCoord": .mesh("a_texcoord"), "COLOR": .mesh("a_color"),
        ]
        var pass = Pass("main", program: Program(shaders), work: .draw(drawing))
        importer.bindAttributes(of: &pass)
        importer.bindInputs(of: &pass, sampling: Sampling(filter: .nearest))
        for index in importer.graph.inputs.indices { importer.graph.inputs[index].isUpright = false }
        let size: UniformSource =
            pass.reads[Self.picture] == nil ? .resolution : .computed((0..<2).map { .extent(Self.picture, axis: $0) })
        let supplied: [String: UniformSource] = [
            "MVPMatrix": .computed(Matrix(scaling: [2, -2, -1], moving: [-1, 1, 0]).components), "InputSize": size,
            "TextureSize": size,
            "OutputSize": .resolution, "FrameCount": .host(.frame), "FrameDirection": .computed([1]),
        ]
        try importer.add(pass) { supplied[$0.name] }
        importer.warn(
            .inferred, "this is a RetroArch shader; it is drawn as one pass, and no preset is read",
            at: SourcePlace(source.name), severity: .note)
    }

    /// `#pragma parameter NAME "Summary" DEFAULT LEAST GREATEST STEP`
    private func addParameter(_ line: [Token]) {
        let parts: [Substring] = line.dropFirst(3).spelled.split(separator: "\"", omittingEmptySubsequences: false)
        let numbers: [Double] = parts.last?.split(separator: " ").compactMap { Double($0) } ?? []
        guard parts.count == 3, numbers.count >= 3, numbers[1] <= numbers[2],
            importer.graph.parameter(line[text: 2]) == nil
        else { return }
        var parameter = Parameter(line[text: 2], type: .float, default: [numbers[0]])
        parameter.range = numbers[1]...numbers[2]
        parameter.summary = String(parts[1])
        importer.graph.parameters.append(parameter)
    }
}

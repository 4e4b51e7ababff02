import Diagnostics
import Platform
import SceneModel

/// The inputs that mean more than a picture to glslViewer.
extension PlainDialect {
    func addEnvironment() {
        let name = ImportOptions.environmentInput
        if hasEnvironment, importer.graph.input(name) == nil {
            var input = Input(name, source: .blank, shape: .cube)
            input.isUpright = false
            importer.graph.inputs.append(input)
        }
        guard let index = importer.graph.inputs.firstIndex(where: { $0.name == name }) else { return }
        importer.graph.inputs[index].centresOnPositiveZ = true
        if let path = importer.environment { importer.graph.inputs[index].source = .file(path) }
        if hasEnvironment, importer.graph.parameter("u_SH")?.type.components == 27 {
            importer.graph.inputs[index].harmonicsParameter = "u_SH"
        }
    }

    /// `u_tex0Depth` is the depth map that an iPhone stores after the JPEG photograph `u_tex0`, as a JPEG of its own.
    func addDepthMaps() throws {
        for (name, path) in importer.options.inputs where ["jpg", "jpeg"].contains(Path.fileExtension(of: path)) {
            guard let index = importer.graph.inputs.firstIndex(where: { $0.name == name + "Depth" }) else { continue }
            let bytes = try importer.files.bytes(path, limit: Limits.imageFileBytes)
            let starts = bytes.ranges(of: [0xFF, 0xD9, 0xFF, 0xD8, 0xFF]).map { $0.lowerBound + 2 }
            let pictures = zip(starts, starts.dropFirst() + [bytes.count]).map { bytes[$0..<$1] }
            guard let depths = pictures.first(where: { $0.contains("depthData".utf8) }) else { continue }
            importer.graph.inputs[index].source = .embedded(path + "#depth", bytes: Array(depths))
        }
    }
}

import Diagnostics
import JSON
import Models
import SceneModel

/// The keys that stand for options of the command line, which goes over them, and the passes that draw models.
extension SceneFile {
    func readOptions(_ root: JSON) throws {
        importer.options.defines.merge(try root["defines"].map(ImportOptions.defines) ?? [:]) { users, _ in users }
        importer.files.includeFolders += try root["include"]?.asList().map(path) ?? []
        _ = try root["size"]?.asSize()
        let isMirrored: Bool = root["multisample"]?.string == "mirrored"
        if try isMirrored || root["multisample"]?.asBool() == true { importer.options.isMultisampled = true }
        importer.graph.images[0].hasMirroredSamples = isMirrored
        for (name, role) in try members(root["names"]) { importer.names[name] = try role.asCase(.unknownName) }
        importer.viewpoints.camera = try root["view_from"].map(point) ?? importer.viewpoints.camera
        importer.viewpoints.light = try root["light_from"].map(point) ?? importer.viewpoints.light
    }

    /// For a scene that is one shader.
    func readModel(_ root: JSON) throws {
        importer.options.model = try importer.options.model ?? root["model"].map(modelName)
        importer.options.vertexShader = try importer.options.vertexShader ?? root["vertex"].map(path)
        importer.environment = try root["environment"].map(path)
    }

    /// Nil if the pass draws none. The user's takes the place of the first.
    func model(of pass: JSON) throws -> Model? {
        guard let mesh = pass["mesh"], let written = mesh.string,
            Model.isFile(written) || Shape(rawValue: written) != nil
        else { return nil }
        let name = try modelName(mesh)
        importer.firstModelName = importer.firstModelName ?? name
        return try placing(at: mesh.place) {
            try importer.loadModel(name == importer.firstModelName ? importer.options.model ?? name : name)
        }
    }

    /// A target's models share a depth image, unless a pass names its own.
    func depthImage(for target: String) -> String? {
        guard var image = importer.graph.image(target) else { return nil }
        image.name = Naming.hostPrefix + target + "_depth"
        (image.format, image.shape, image.isKept) = (
            .depth, image.shape == .cube || image.shape == .volume ? .flat : image.shape, false
        )
        if importer.graph.image(image.name) == nil { importer.graph.images.append(image) }
        return image.name
    }

    private func modelName(_ json: JSON) throws -> String {
        try Model.isFile(json.asString()) ? path(named: json) : json.asString()
    }

    private func point(_ json: JSON) throws -> SIMD3<Double> {
        guard case let numbers = try json.asArray().map({ try $0.asNumber() }), numbers.count == 3 else {
            throw json.mistake("a point is [x, y, z]")
        }
        return SIMD3(numbers)
    }
}

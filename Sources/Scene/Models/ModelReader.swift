import CWorker
import Diagnostics
import Platform
import SceneModel
import Synchronization

/// Reads a model's files, and hands them to the reader of their format.
final class ModelReader {
    /// The latest model, with a digest of each file that was asked for, so that saving a shader does not import it again.
    private static let latest = Mutex<(model: Model, digests: [String: Int?])?>(nil)
    /// In widths of the model. Farther from the origin, as a survey is, a float has under 16 bits left for its shape.
    private static let farthestMiddle: Double = 256

    let path: String
    let files: SourceFiles
    /// By the names of their materials.
    private(set) var definitions: [String: WavefrontDefinition] = [:]
    /// Whether a face that has no normals is flat, and does not blend into its neighbours.
    private(set) var hasFlatFaces: Bool = false
    /// Nil for a file that is missing.
    private var digests: [String: Int?] = [:]
    private var missing: [String] = []

    private init(_ path: String, files: SourceFiles) {
        self.path = path
        self.files = files
    }

    /// The extension of its file.
    var format: String { Path.fileExtension(of: path) }

    static func read(_ path: String, files: SourceFiles) throws -> Model {
        let reader = ModelReader(path, files: files)
        if let (model, digests) = latest.withLock({ $0 }), model.name == path,
            digests.allSatisfy({ (try? reader.bytes(of: $0))?.digest == $1 })
        {
            return model
        }
        var model: Model = try reader.imported(origin: .zero)
        if max(model.middle.max(), -model.middle.min()) > farthestMiddle * (model.greatest - model.least).max() {
            model = try reader.imported(origin: model.middle)
        }
        latest.withLock { $0 = (model, reader.digests) }
        return model
    }

    /// Nil for a companion file that is not there.
    private func bytes(of file: String) throws -> [UInt8]? {
        guard file == path || files.exists(file) else { return nil }
        return try files.bytes(file, limit: Limits.modelFileBytes)
    }

    /// As `bytes(of:)`, for a file that the model is made from.
    func use(_ file: String) throws -> [UInt8]? {
        let bytes: [UInt8]? = try bytes(of: file)
        digests[file] = .some(bytes?.digest)
        if bytes == nil { missing.append(file) }
        return bytes
    }

    /// `origin` is taken from each position before that is rounded to a float.
    private func imported(origin: SIMD3<Double>) throws -> Model {
        if ["gltf", "glb"].contains(format) { return try GLTFScene.model(readBy: self, origin: origin) }
        var model: Model = try Worker.run(CWORKER_MODEL, on: Path.name(of: path)) {
            try self.fileForAssimp(named: $0, origin: origin)
        } decoding: {
            try ModelDecoder(answer: $0, reader: self).model()
        }
        // For a library that is missing, assimp also tries one named after the model.
        if let library = missing.first(where: { Path.fileExtension(of: $0) == "mtl" }) {
            let message: String = "cannot find its materials, \(library)"
            model.warnings.append(Diagnostic(.missingTexture, message, at: SourcePlace(path), severity: .warning))
        }
        return model
    }

    /// assimp is told only the model's name, so what it asks for is as the model spells it.
    private func fileForAssimp(named name: String, origin: SIMD3<Double>) throws -> [UInt8]? {
        let file: String = name == Path.name(of: path) ? path : files.resolve(name.trimmed, from: path)
        guard let saved = try use(file) else { return nil }
        let bytes: [UInt8] = try placing(at: SourcePlace(file)) {
            try ModelFile.prepared(saved, from: file, origin: origin)
        }
        if file == path {
            hasFlatFaces = format == "stl" || (format == "obj" && ModelFile.asksForFlatFaces(bytes))
        } else {
            definitions.merge(WavefrontDefinition.all(in: String(decoding: bytes, as: UTF8.self), from: file)) { $1 }
        }
        return bytes
    }
}

extension Diagnostic {
    static func damagedModel(_ reason: String, at place: SourcePlace? = nil) -> Diagnostic {
        Diagnostic(.badModel, "this model is damaged or cut off: \(reason)", at: place)
    }

    static func largeModel(_ count: Int) -> Diagnostic {
        Diagnostic(.tooLarge, "this model has \(count) faces, lines or points; the limit is \(Limits.modelPrimitives)")
    }

    static let emptyModel: Diagnostic = Diagnostic(.badModel, "there is nothing to draw in this model")
    static let infinitePosition: Diagnostic = damagedModel("a position is not a finite number")
}

extension [UInt8] {
    fileprivate var digest: Int {
        var hasher = Hasher()
        withUnsafeBytes { hasher.combine(bytes: $0) }
        return hasher.finalize()
    }
}

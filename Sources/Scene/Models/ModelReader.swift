import CWorker
import Diagnostics
import Glibc
import Platform
import SceneModel
import Synchronization

/// Has the worker run assimp on a model's files, which it reads for it.
final class ModelReader {
    /// The latest model, with a digest of each file that was asked for, so that saving a shader does not import it again.
    private static let latest = Mutex<(model: Model, digests: [String: Int?])?>(nil)

    private let path: String
    private let files: SourceFiles
    /// Nil for a file that is missing.
    private var digests: [String: Int?] = [:]
    private var missing: [String] = []
    private var failure: (any Error)?
    private var handedOver: UnsafeMutableRawBufferPointer?

    private init(_ path: String, files: SourceFiles) {
        self.path = path
        self.files = files
    }

    deinit { handedOver?.deallocate() }

    static func read(_ path: String, files: SourceFiles) throws -> Model {
        let reader = ModelReader(path, files: files)
        if let (model, digests) = latest.withLock({ $0 }), model.name == path,
            digests.allSatisfy({ (try? reader.bytes(of: $0))?.digest == $1 })
        {
            return model
        }
        let model = try reader.imported()
        latest.withLock { $0 = (model, reader.digests) }
        return model
    }

    /// Nil for a companion file that is not there.
    private func bytes(of file: String) throws -> [UInt8]? {
        guard file == path || files.exists(file) else { return nil }
        return try files.bytes(file, limit: Limits.modelFileBytes)
    }

    /// assimp is told only the model's name, so what it asks for is as the model spells it.
    private func file(named name: String) throws -> [UInt8]? {
        let file = name == Path.name(of: path) ? path : files.resolve(name.trimmed, inModel: path)
        let bytes = try bytes(of: file)
        digests[file] = .some(bytes?.digest)
        guard let bytes else {
            missing.append(file)
            return nil
        }
        return try placing(at: SourcePlace(file)) { try ModelFile.prepared(bytes, from: file) }
    }

    private func imported() throws -> Model {
        let read: cworker_reader = { context, name, count in
            let reader = Unmanaged<ModelReader>.fromOpaque(context!).takeUnretainedValue()
            do {
                guard
                    let bytes = try reader.file(
                        named: String(systemBytes: Array(UnsafeRawBufferPointer(start: name, count: strlen(name!)))))
                else { return nil }
                reader.handedOver?.deallocate()
                reader.handedOver = .allocate(byteCount: bytes.count, alignment: 1)
                reader.handedOver!.copyBytes(from: bytes)
                count!.pointee = bytes.count
                return UnsafeRawPointer(reader.handedOver!.baseAddress)
            } catch {
                reader.failure = reader.failure ?? error
                return nil
            }
        }
        let result = cworker_run(
            CWORKER_MODEL, Path.name(of: path).systemText, Limits.modelSeconds, read,
            Unmanaged.passUnretained(self).toOpaque())
        defer { free(result.bytes) }
        if let failure { throw failure }
        let bytes = UnsafeRawBufferPointer(start: result.bytes, count: result.count)
        switch result.status {
        case CWORKER_DONE:
            var model = try ModelDecoder(bytes, path: path, files: files).model()
            // For a library that is missing, assimp also tries one named after the model.
            if let library = missing.first(where: { Path.fileExtension(of: $0) == "mtl" }) {
                let message = "cannot find its materials, \(library)"
                model.warnings.append(Diagnostic(.missingTexture, message, at: SourcePlace(path), severity: .warning))
            }
            return model
        case CWORKER_REJECTED:
            if let file = missing.first(where: { Path.fileExtension(of: $0) != "mtl" }) {
                throw Diagnostic(.missingFile, "cannot find \(file), which this model needs")
            }
            throw Diagnostic.damagedModel(String(decoding: bytes.prefix(300), as: UTF8.self).trimmed)
        case CWORKER_TIMED_OUT: throw Diagnostic(.badModel, "this model was not read after \(Limits.modelSeconds) s")
        case CWORKER_CRASHED: throw Diagnostic.damagedModel("assimp crashed on it")
        default: throw Diagnostic(.badModel, "cannot start a process to read this model")
        }
    }
}

extension Diagnostic {
    static func damagedModel(_ reason: String) -> Diagnostic {
        Diagnostic(.badModel, "this model is damaged or cut off: \(reason)")
    }

    static func largeModel(_ count: Int) -> Diagnostic {
        Diagnostic(.tooLarge, "this model has \(count) faces, lines or points; the limit is \(Limits.modelPrimitives)")
    }
}

extension [UInt8] {
    fileprivate var digest: Int {
        var hasher = Hasher()
        withUnsafeBytes { hasher.combine(bytes: $0) }
        return hasher.finalize()
    }
}

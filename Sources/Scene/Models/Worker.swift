import CWorker
import Diagnostics
import Glibc

/// Runs a library on a model's bytes in another process, where a crash or an endless loop does no harm.
final class Worker {
    private let file: (String) throws -> [UInt8]?
    private var failure: (any Error)?
    private var handedOver: UnsafeMutableRawBufferPointer?

    private init(file: @escaping (String) throws -> [UInt8]?) { self.file = file }

    deinit { handedOver?.deallocate() }

    /// The job starts with the file `name`. `file` gives each that it asks for, or nil for one that is missing.
    static func run<Result>(
        _ job: cworker_job, on name: String, file: @escaping (String) throws -> [UInt8]?,
        decoding decode: (WorkerAnswer) throws -> Result
    ) throws -> Result {
        let worker = Worker(file: file)
        let read: cworker_reader = { context, name, count in
            let spelling = Array(UnsafeRawBufferPointer(start: name, count: strlen(name!)))
            let bytes = Unmanaged<Worker>.fromOpaque(context!).takeUnretainedValue().handOver(
                String(systemBytes: spelling))
            count!.pointee = bytes?.count ?? 0
            return UnsafeRawPointer(bytes?.baseAddress)
        }
        let result = cworker_run(
            job, name.systemText, Limits.modelSeconds, read, Unmanaged.passUnretained(worker).toOpaque())
        defer { free(result.bytes) }
        if let failure = worker.failure { throw failure }
        let bytes = UnsafeRawBufferPointer(start: result.bytes, count: result.count)
        switch result.status {
        case CWORKER_DONE: return try decode(WorkerAnswer(bytes))
        case CWORKER_REJECTED:
            let reason: String = String(decoding: bytes.prefix(300), as: UTF8.self).trimmed
            guard reason.contains("bad_alloc") else { throw Diagnostic.damagedModel(reason) }
            throw Diagnostic(.tooLarge, "there is not enough memory to read this model")
        case CWORKER_TIMED_OUT: throw Diagnostic(.badModel, "this model was not read after \(Limits.modelSeconds) s")
        case CWORKER_CRASHED:
            throw Diagnostic.damagedModel("\(job == CWORKER_DRACO ? "Draco" : "assimp") crashed on it")
        default: throw Diagnostic(.badModel, "cannot start a process to read this model")
        }
    }

    /// The bytes last until the next call.
    private func handOver(_ name: String) -> UnsafeMutableRawBufferPointer? {
        do {
            guard let bytes = try file(name) else { return nil }
            handedOver?.deallocate()
            handedOver = .allocate(byteCount: bytes.count, alignment: 1)
            handedOver?.copyBytes(from: bytes)
            return handedOver
        } catch {
            failure = failure ?? error
            return nil
        }
    }
}

/// Takes counts and blobs, as blobs.h describes them, from the front of a job's answer.
final class WorkerAnswer {
    private var rest: UnsafeRawBufferPointer

    fileprivate init(_ bytes: UnsafeRawBufferPointer) { rest = bytes }

    func count() -> Int { Int(take(4).load(as: UInt32.self)) }

    func blob() -> UnsafeRawBufferPointer {
        let length: Int = count()
        return UnsafeRawBufferPointer(rebasing: take((length + 3) & ~3).prefix(length))
    }

    func text() -> String { String(systemBytes: Array(blob())) }

    private func take(_ count: Int) -> UnsafeRawBufferPointer {
        defer { rest = UnsafeRawBufferPointer(rebasing: rest[count...]) }
        return UnsafeRawBufferPointer(rebasing: rest[..<count])
    }
}

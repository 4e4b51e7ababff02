import LaneCode
import Pixels
import SceneModel
import ShaderIR

/// What one thread's machines have in common, in one draw or dispatch: shared variables, and the record of accesses.
package final class MemoryWorker {
    /// One entry of `Metadata.buffers`.
    struct Memory {
        var words: UnsafeMutablePointer<UInt32>
        /// Of a shared variable, one work group's.
        var count = 0
        var taints: UnsafeMutablePointer<UInt32>?
        var isShared = false
        /// Whether the order of its atomic functions can show.
        var isOrdered = false
        /// Of an image.
        var rounding: TexelRounding?
        unowned(unsafe) var storage: Storage?
        unowned(unsafe) var footprint: Footprint?
    }

    let order: InvocationOrder
    let races: RaceDetector?
    /// Nil unless other threads run the same dispatch.
    let turns: JobTurns?
    private(set) var memories: [Memory] = []
    private(set) var footprints: [ObjectIdentifier: Footprint] = [:]
    /// The taint of all that has been written to buffers and images.
    var storedTaint: UInt32 = 0
    /// Those that run its work groups or fragments. They own it.
    var machines: [Unmanaged<LaneMachine>] = []
    /// Called now and then in a long loop. It may throw to end the run.
    package var pause: @Sendable () throws -> Void = {}
    private var job = 0
    private var hasTurn = false
    private var shared: [(storage: Storage, words: Zeroed<UInt32>, taints: Zeroed<UInt32>?)] = []
    private let nothing = Zeroed<UInt32>(count: 0)
    private let bindings: Bindings

    /// For one stage of a draw. Nil if it touches no memory that may change. `describe` names an invocation by its number.
    package convenience init?(_ executable: Executable, bindings: Bindings, describe: @escaping (Int) -> String) {
        guard executable.memoryUse != nil else { return nil }
        self.init(executable, bindings: bindings, groups: 0, turns: nil, describe: describe)
    }

    /// `groups` run at once.
    init(
        _ executable: Executable, bindings: Bindings, groups: Int, turns: JobTurns?, describe: @escaping (Int) -> String
    ) {
        self.bindings = bindings
        self.turns = turns
        order = bindings.order
        let log = executable.purpose.checksHazards ? bindings.log : nil
        let isWriting = bindings.writesMemory || groups > 0
        races = (bindings.pairsLanes || !isWriting ? nil : log).map {
            RaceDetector(MemoryReport(executable, bindings: bindings, log: $0, describe: describe))
        }
        for (entry, declared) in executable.metadata.buffers.enumerated() {
            let storage =
                declared.sharedWords.map { share(words: $0 * groups, tracksTaint: log != nil) }
                ?? bindings.storage[declared.name]
            var memory = Memory(words: storage?.words.baseAddress ?? nothing.start)
            memory.count = declared.sharedWords ?? storage?.words.count ?? 0
            memory.taints = log == nil ? nil : storage?.taints
            memory.isShared = declared.sharedWords != nil
            memory.isOrdered = executable.memoryUse?.ordered.contains(entry) == true
            memory.rounding = storage?.image?.format.rounding
            memory.storage = storage
            if let storage, storage.isWritten {
                if races != nil { storage.history = AccessHistory(words: storage.words.count) }
                if turns != nil, !memory.isShared {
                    let footprint = footprints[ObjectIdentifier(storage)] ?? Footprint(words: storage.words.count)
                    footprints[ObjectIdentifier(storage)] = footprint
                    memory.footprint = footprint
                }
            }
            memories.append(memory)
        }
    }

    deinit { if races != nil { bindings.log?.noteStored(storedTaint) } }

    private func share(words count: Int, tracksTaint: Bool) -> Storage {
        let words = Zeroed<UInt32>(count: count)
        let taints = tracksTaint ? Zeroed<UInt32>(count: count) : nil
        let storage = Storage(words: .init(start: words.start, count: count), taints: taints?.start, isWritten: true)
        shared.append((storage, words, taints))
        return storage
    }

    /// The work groups of a job find their shared variables unset.
    func start(job: Int) {
        self.job = job
        hasTurn = false
        for (_, words, taints) in shared {
            words.start.update(repeating: 0, count: words.count)
            taints?.start.update(repeating: races == nil ? 0 : Taint.unset, count: words.count)
        }
    }

    /// Runs atomic functions on a memory, as one thread that ran the jobs in order would.
    @inline(__always) func atomically(on memory: Memory, _ body: () -> Void) {
        guard let turns, !memory.isShared else { return body() }
        guard memory.isOrdered else { return turns.locked(body) }
        if !exchange(&hasTurn, with: true) { turns.waitForJobs(before: job) }
        body()
    }

    /// Who last changed a word, if races were looked for.
    package func lastWrite(toWord word: Int, of storage: Storage) -> (node: SyntaxNode?, invocation: Int)? {
        let accesses = [AccessKind.write, .atomic].compactMap { storage.history?.recorded($0)?[word].latest }
        guard let races, let access = accesses.first(where: { $0.invocation != 0 }) else { return nil }
        return (races.report.node(at: Int(access.instruction)), Int(access.invocation) - 1)
    }
}

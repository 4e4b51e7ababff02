import Diagnostics
import Platform
import SceneModel
import ShaderVM

struct CPUBuffer {
    var bytes: [UInt8]
    /// For each word. Empty if nothing in it is undefined.
    var taints: [UInt32] = []
}

/// The buffers and storage images of one command.
struct BoundMemory {
    /// The search for races in less than this is not worth a check for room.
    private static let smallBytes = 64 << 20

    fileprivate(set) var buffers: [ResourceID: CPUBuffer] = [:]
    fileprivate(set) var images: [ResourceID: CPUImage] = [:]
    private(set) var written: Set<ResourceID> = []
    /// By the names of blocks and image uniforms.
    fileprivate var ids: [String: ResourceID] = [:]

    init(
        of command: Command, program: Program, buffers all: [ResourceID: CPUBuffer],
        images others: [ResourceID: CPUImage]
    ) throws {
        for block in program.blocks {
            let id = command.buffers[block.name]!
            ids[block.name] = id
            buffers[id] = all[id]!
            if block.isWritten { written.insert(id) }
            let bytes = all[id]!.bytes.count
            // As on a GPU, where the block's size is known only to 16 bytes.
            guard (bytes + 15) / 16 >= (block.shape.leastBytes + 15) / 16 else {
                throw Diagnostic.smallBuffer(bytes, for: block.name, needing: block.shape.leastBytes)
            }
        }
        for image in program.images {
            let id = command.images[image.name]!
            ids[image.name] = id
            images[id] = others[id]!
            if image.isWritten { written.insert(id) }
        }
    }

    var isEmpty: Bool { ids.isEmpty }
    /// The record of accesses takes 6 bytes for each byte that is written, and as much again for each that is read.
    func requireRoomForRaces() throws {
        let bytes = written.reduce(0) { $0 + (buffers[$1]?.bytes.count ?? 16 * images[$1]!.texels.count) }
        if bytes > Self.smallBytes { try Memory.require(8 * bytes, for: "the search for races") }
    }

    var writtenNames: Set<String> { Set(ids.filter { written.contains($1) }.keys) }
}

/// A copy of a command's memory, for one run to change.
final class OpenMemory {
    private(set) var storage: [ResourceID: Storage] = [:]
    private(set) var bindings: Bindings
    /// `storage` points into its arrays, which cannot move while this holds them.
    private var memory: BoundMemory

    init(_ source: BoundMemory, bindings: Bindings) {
        memory = source
        self.bindings = bindings
        let tracksTaint = bindings.log != nil
        func pointer<T>(into array: inout [T], isWritten: Bool) -> UnsafeMutablePointer<UInt32>? {
            guard !array.isEmpty else { return nil }
            let start =
                isWritten
                ? array.withUnsafeMutableBytes(\.baseAddress)
                : array.withUnsafeBytes { .init(mutating: $0.baseAddress) }
            return start?.assumingMemoryBound(to: UInt32.self)
        }
        func open<T, U>(_ id: ResourceID, _ values: inout [T], _ taints: inout [U], clean: U, image: ImageLayout?) {
            let isWritten = source.written.contains(id)
            let words = values.count * MemoryLayout<T>.stride / 4
            if !tracksTaint || bindings.pairsLanes { taints = [] }
            if tracksTaint, isWritten, taints.isEmpty {
                taints = Array(repeating: clean, count: 4 * words / MemoryLayout<U>.stride)
            }
            storage[id] = Storage(
                words: .init(start: pointer(into: &values, isWritten: isWritten), count: words),
                taints: pointer(into: &taints, isWritten: isWritten), isWritten: isWritten, image: image)
        }
        for (id, var buffer) in source.buffers {
            open(id, &buffer.bytes, &buffer.taints, clean: 0, image: nil)
            memory.buffers[id] = buffer
        }
        for (id, var image) in source.images {
            open(id, &image.texels, &image.taints, clean: .zero, image: image.layout)
            image.noteChange()
            memory.images[id] = image
        }
        for (name, id) in source.ids {
            self.bindings.storage[name] = storage[id]
            guard let layout = source.images[id]?.layout else { continue }
            self.bindings.uniforms[Bindings.size(of: name)] = [layout.size.width, layout.size.height, layout.layers]
                .map(Double.init)
        }
    }

    /// Once the run has ended.
    func save(buffers: inout [ResourceID: CPUBuffer], images: inout [ResourceID: CPUImage]) {
        for id in memory.written {
            if var buffer = memory.buffers[id] {
                if buffer.taints.reduce(0, |) == 0 { buffer.taints = [] }
                buffers[id] = buffer
            } else if var image = memory.images[id] {
                if image.taints.reduce(.zero, |) == .zero { image.taints = [] }
                images[id] = image
            }
        }
    }

    var writtenWords: [ResourceID: [UInt32]] { storage.filter(\.value.isWritten).mapValues { Array($0.words) } }
}

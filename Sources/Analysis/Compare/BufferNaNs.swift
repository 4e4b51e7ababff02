import CPUBackend
import SceneModel

/// The NaNs that passes have left in buffers. A buffer is a result in its own right, so these are findings even if no
/// pixel shows them.
struct BufferNaNs {
    /// By name, with the latest job that wrote each.
    private var written: [String: (resource: ResourceID, elements: Elements)] = [:]
    /// Of each NaN, in an order that is the same whenever the frame is played.
    private(set) var taints: [UInt32] = []
    /// The buffer that each lies in.
    private(set) var names: [String] = []

    mutating func note(_ job: any Job) {
        for block in job.shaders.blocks where block.isWritten {
            guard let resource = job.command.buffers[block.name] else { continue }
            let elements = Elements(resource, of: job, image: nil)
            written[elements.name] = (resource, elements)
        }
    }

    /// Looks at the buffers as they stand. One that has been resized or released since is gone.
    func found(on cpu: CPUBackend) -> BufferNaNs {
        var found = BufferNaNs()
        for (name, buffer) in written.sorted(by: { $0.key < $1.key }) where cpu.hasBuffer(buffer.resource) {
            let nans = buffer.elements.nans(in: cpu.readBuffer(buffer.resource).words)
            guard !nans.isEmpty else { continue }
            let taints = cpu[wordTaints: buffer.resource]
            found.taints += nans.map { taints[$0.word] }
            found.names += Array(repeating: name, count: nans.count)
        }
        return found
    }
}

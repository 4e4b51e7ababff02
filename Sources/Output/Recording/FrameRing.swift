import GLBackend
import Pixels
import SceneModel

/// Brings frames into numbered slots of memory. A slot holds still from `finish` until it is started again.
protocol FrameRing {
    func start(copying image: ResourceID, into slot: Int)
    func finish(_ slot: Int) throws -> UnsafeRawBufferPointer
    func close()
}

extension ReadbackRing: FrameRing {}

/// For a back end whose images are in memory already.
struct PictureRing: FrameRing {
    private let backend: any Backend
    private let slots: PictureSlots

    init(backend: any Backend, size: PixelSize, samples: SampleType, slots: Int) {
        self.backend = backend
        self.slots = PictureSlots(count: slots, size: size, samples: samples)
    }

    func start(copying image: ResourceID, into slot: Int) { slots.store(backend.readImage(image), in: slot) }
    func finish(_ slot: Int) -> UnsafeRawBufferPointer { slots[slot] }
    func close() {}
}

/// Memory that holds still while encoders read it.
final class PictureSlots {
    private let samples: SampleType
    private let memory: [UnsafeMutableRawBufferPointer]

    init(count: Int, size: PixelSize, samples: SampleType) {
        self.samples = samples
        memory = (0..<count).map { _ in .allocate(byteCount: size.count * samples.bytesPerPixel, alignment: 16) }
    }

    deinit { for slot in memory { slot.deallocate() } }

    var count: Int { memory.count }
    subscript(slot: Int) -> UnsafeRawBufferPointer { UnsafeRawBufferPointer(memory[slot]) }

    func store(_ picture: Picture, in slot: Int) { picture.samples(samples).withUnsafeBytes(memory[slot].copyMemory) }
}

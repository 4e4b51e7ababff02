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
final class PictureRing: FrameRing {
    private let backend: any Backend
    private let samples: SampleType
    private let memory: [UnsafeMutableRawBufferPointer]

    init(backend: any Backend, size: PixelSize, samples: SampleType, slots: Int) {
        (self.backend, self.samples) = (backend, samples)
        memory = (0..<slots).map { _ in .allocate(byteCount: size.count * samples.bytesPerPixel, alignment: 16) }
    }

    func start(copying image: ResourceID, into slot: Int) {
        memory[slot].copyBytes(from: backend.readImage(image).samples(samples))
    }
    func finish(_ slot: Int) -> UnsafeRawBufferPointer { UnsafeRawBufferPointer(memory[slot]) }
    func close() { for slot in memory { slot.deallocate() } }
}

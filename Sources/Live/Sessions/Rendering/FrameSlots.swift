import GLBackend
import Pixels
import SceneModel

/// Copies finished frames to where the client can have them while the next is drawn.
struct FrameSlots {
    /// One on show, one ready, and one being filled.
    static let count = 3

    private let backend: any Backend
    /// Nil if frames are read back.
    private let sharing: GLBackend?
    private var images = [(id: ResourceID, size: PixelSize)?](repeating: nil, count: count)

    init(on backend: any Backend, sharesTextures: Bool) {
        self.backend = backend
        sharing = sharesTextures ? backend as? GLBackend : nil
    }

    /// Nil if the driver has no room for it.
    mutating func copy(_ source: ResourceID, size: PixelSize, into slot: Int) -> FrameImage? {
        guard let gpu = sharing else { return .pixels(backend.readImage(source).layer(0)) }
        if images[slot]?.size != size {
            if let old = exchange(&images[slot], with: nil) { gpu.release(old.id) }
            let id = ResourceID()
            guard (try? gpu.createImage(id, layout: ImageLayout(size: size))) != nil else { return nil }
            images[slot] = (id, size)
        }
        gpu.convert(source, into: images[slot]!.id)
        // The client's context may read the image only once this one has finished with it.
        gpu.finish()
        return .texture(gpu.shared(images[slot]!.id))
    }
}

import GLBackend
import Pixels
import SceneModel

/// Pictures that the panel shows, kept on the GPU for as long as they are the same.
final class Textures {
    private let backend: GLBackend
    private var held: [String: (id: ResourceID, version: String, size: PixelSize)] = [:]

    init(on backend: GLBackend) { self.backend = backend }

    /// Zero if the driver has no room for it.
    func texture(_ name: String, version: String, _ picture: () -> Picture) -> UInt32 {
        image(name, version: version, picture)?.texture ?? 0
    }

    func image(_ name: String, version: String, _ picture: () -> Picture) -> SharedImage? {
        if held[name]?.version != version {
            let picture = picture()
            if held[name]?.size != picture.size {
                if let old = held.removeValue(forKey: name) { backend.release(old.id) }
                let id = ResourceID()
                guard (try? backend.createImage(id, layout: ImageLayout(size: picture.size))) != nil else { return nil }
                held[name] = (id, version, picture.size)
            }
            held[name]!.version = version
            backend.write(picture, to: held[name]!.id)
        }
        return backend.shared(held[name]!.id)
    }
}

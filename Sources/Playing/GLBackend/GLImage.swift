import CGL
import Pixels
import SceneModel

struct GLImage {
    private(set) var name: GLuint = 0
    let layout: ImageLayout
    let format: GLenum
    /// Since the mipmaps were last made.
    var hasChanged = true
    /// The multisampled texture, once one has been needed.
    private(set) var samples: GLuint = 0
    /// Whether that holds the image, rather than something older.
    var hasLiveSamples = false

    /// GL_FLOAT_32_UNSIGNED_INT_24_8_REV.
    private struct DepthStencil {
        var depth: Float
        var stencil: UInt32
    }

    init(_ layout: ImageLayout) throws {
        self.layout = layout
        format = GLenum(layout.format.internalFormat)
        glCreateTextures(target, 1, &name)
        if layout.shape == .volume {
            glTextureStorage3D(name, GLsizei(layout.levels), format, width, height, layers)
        } else {
            glTextureStorage2D(name, GLsizei(layout.levels), format, width, height)
        }
        do { try checkGL("make an image of \(layout.size)") } catch {
            glDeleteTextures(1, [name])
            throw error
        }
        clear(to: .zero)
        // Passes sample through sampler objects. This is for the panel, which has none.
        glTextureParameteri(
            name, GLenum(GL_TEXTURE_MIN_FILTER), layout.hasMipmaps ? GL_LINEAR_MIPMAP_LINEAR : GL_LINEAR)
    }

    /// How a `Colour` passes to and from GL.
    private var transfer: (format: Int32, type: Int32) {
        let scalar = layout.format.scalar
        return scalar == .float ? (GL_RGBA, GL_FLOAT) : (GL_RGBA_INTEGER, scalar == .int ? GL_INT : GL_UNSIGNED_INT)
    }

    private var width: GLsizei { GLsizei(layout.size.width) }
    private var height: GLsizei { GLsizei(layout.size.height) }
    private var layers: GLsizei { GLsizei(layout.layers) }
    private var target: GLenum {
        GLenum(layout.shape == .flat ? GL_TEXTURE_2D : layout.shape == .cube ? GL_TEXTURE_CUBE_MAP : GL_TEXTURE_3D)
    }

    func delete() { glDeleteTextures(2, [name, samples]) }

    mutating func noteChange() {
        hasChanged = true
        hasLiveSamples = false
    }

    mutating func makeSamples() throws {
        guard samples == 0 else { return }
        glCreateTextures(GLenum(GL_TEXTURE_2D_MULTISAMPLE), 1, &samples)
        glTextureStorage2DMultisample(samples, GLsizei(ImageLayout.samples), format, width, height, GLboolean(GL_TRUE))
        try checkGL("make a multisampled image of \(layout.size)")
    }

    mutating func clear(to colour: Colour) {
        noteChange()
        if layout.format == .depth {
            let far = [DepthStencil(depth: 1, stencil: 0)]
            glClearTexImage(name, 0, GLenum(GL_DEPTH_STENCIL), GLenum(GL_FLOAT_32_UNSIGNED_INT_24_8_REV), far)
        } else {
            glClearTexImage(name, 0, GLenum(transfer.format), GLenum(transfer.type), [colour])
        }
    }

    mutating func copy(from source: GLImage) {
        noteChange()
        glCopyImageSubData(source.name, target, 0, 0, 0, 0, name, target, 0, 0, 0, 0, width, height, layers)
    }

    mutating func refreshMipmaps(by exact: ExactMipmaps?) throws {
        guard hasChanged else { return }
        if let exact { try exact.make(for: self) } else { glGenerateTextureMipmap(name) }
        hasChanged = false
    }

    mutating func write(_ picture: Picture) {
        noteChange()
        func upload(_ format: Int32, _ type: Int32, _ texels: UnsafeRawPointer) {
            if layout.shape == .flat {
                glTextureSubImage2D(name, 0, 0, 0, width, height, GLenum(format), GLenum(type), texels)
            } else {
                glTextureSubImage3D(name, 0, 0, 0, 0, width, height, layers, GLenum(format), GLenum(type), texels)
            }
        }
        if layout.format == .depth {
            let texels = picture.colours.map { DepthStencil(depth: $0.x, stencil: UInt32($0.y)) }
            return upload(GL_DEPTH_STENCIL, GL_FLOAT_32_UNSIGNED_INT_24_8_REV, texels)
        }
        switch picture.texels {
        case .bytes(let bytes): upload(GL_RGBA, GL_UNSIGNED_BYTE, bytes)
        case .floats(let colours): upload(transfer.format, transfer.type, colours)
        }
    }

    /// `address` is in memory, or in the bound pixel buffer. GL counts bytes in 32 bits, so it goes band by band.
    func read(_ format: GLenum, _ type: GLenum, texelBytes: Int, to address: Int) {
        let rowBytes = texelBytes * layout.size.width
        let bandRows = (256 << 20) / rowBytes
        for layer in 0..<layout.layers {
            for bottom in stride(from: 0, to: layout.size.height, by: bandRows) {
                let rows = min(bandRows, layout.size.height - bottom)
                let start = address + (layer * layout.size.height + bottom) * rowBytes
                glGetTextureSubImage(
                    name, 0, 0, GLint(bottom), GLint(layer), width, GLsizei(rows), 1, format, type,
                    GLsizei(rows * rowBytes), UnsafeMutableRawPointer(bitPattern: start))
            }
        }
    }

    func read() -> Picture {
        func download<T>(_ format: Int32, _ type: Int32, perTexel: Int = 1) -> [T] {
            let count = perTexel * layout.size.count * layout.layers
            return [T](unsafeUninitializedCapacity: count) { buffer, initialized in
                read(
                    GLenum(format), GLenum(type), texelBytes: perTexel * MemoryLayout<T>.stride,
                    to: Int(bitPattern: buffer.baseAddress))
                initialized = count
            }
        }
        switch layout.format {
        case .rgba8, .srgba8:
            return Picture(
                size: layout.size, layers: layout.layers, bytes: download(GL_RGBA, GL_UNSIGNED_BYTE, perTexel: 4))

        case .depth:
            let texels: [DepthStencil] = download(GL_DEPTH_STENCIL, GL_FLOAT_32_UNSIGNED_INT_24_8_REV)
            return Picture(size: layout.size, colours: texels.map { Colour($0.depth, Float($0.stencil & 255), 0, 0) })
        default:
            return Picture(size: layout.size, layers: layout.layers, colours: download(transfer.format, transfer.type))
        }
    }
}

extension TexelFormat {
    fileprivate var internalFormat: Int32 {
        switch self {
        case .srgba8: GL_SRGB8_ALPHA8
        case .depth: GL_DEPTH32F_STENCIL8
        case .r8: GL_R8
        case .rg8: GL_RG8
        case .rgba8: GL_RGBA8
        case .r16f: GL_R16F
        case .rg16f: GL_RG16F
        case .rgba16f: GL_RGBA16F
        case .r32f: GL_R32F
        case .rg32f: GL_RG32F
        case .rgba32f: GL_RGBA32F
        case .r8i: GL_R8I
        case .rg8i: GL_RG8I
        case .rgba8i: GL_RGBA8I
        case .r16i: GL_R16I
        case .rg16i: GL_RG16I
        case .rgba16i: GL_RGBA16I
        case .r32i: GL_R32I
        case .rg32i: GL_RG32I
        case .rgba32i: GL_RGBA32I
        case .r8ui: GL_R8UI
        case .rg8ui: GL_RG8UI
        case .rgba8ui: GL_RGBA8UI
        case .r16ui: GL_R16UI
        case .rg16ui: GL_RG16UI
        case .rgba16ui: GL_RGBA16UI
        case .r32ui: GL_R32UI
        case .rg32ui: GL_RG32UI
        case .rgba32ui: GL_RGBA32UI
        }
    }
}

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
    /// Whether its rows run from the top, as a window's do.
    var hasFlippedSamples = false

    /// By swizzle and range of levels, which in GL belong to a texture and not to a sampler.
    private var views: [Sampling: GLuint] = [:]

    /// GL_FLOAT_32_UNSIGNED_INT_24_8_REV.
    private struct DepthStencil {
        var depth: Float
        var stencil: UInt32
    }

    init(_ layout: ImageLayout) throws {
        self.layout = layout
        format = GLenum(layout.format.internalFormat)
        glCreateTextures(target, 1, &name)
        let (levels, whole) = (GLsizei(layout.levels), region(of: ImagePart()).size)
        switch layout.shape {
        case .line: glTextureStorage1D(name, levels, format, whole.x)
        case .volume, .array, .cubeArray: glTextureStorage3D(name, levels, format, whole.x, whole.y, whole.z)
        default: glTextureStorage2D(name, levels, format, whole.x, whole.y)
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
    private var target: GLenum { GLenum(layout.shape.target) }
    /// Those that are not made from the first.
    private var ownLevels: Range<Int> { 0..<(layout.ownLevels == nil ? 1 : layout.levels) }

    /// As GL counts: the layers of a 1d array are its rows.
    private func region(of part: ImagePart) -> (corner: SIMD3<GLint>, size: SIMD3<GLsizei>) {
        let level: ImageLayout = layout.level(part.level)
        let axis: Int = layout.shape == .lineArray ? 1 : 2
        var (corner, size) = (SIMD3<GLint>.zero, SIMD3(GLsizei(level.size.width), GLsizei(level.size.height), 1))
        corner[axis] = GLint(part.layer ?? 0)
        size[axis] = GLsizei(part.layer == nil ? level.layers : 1)
        return (corner, size)
    }

    func delete() { glDeleteTextures(GLsizei(2 + views.count), [name, samples] + views.values) }

    /// The texture to bind for a sampler.
    mutating func texture(for sampling: Sampling) -> GLuint {
        let whole: GLuint = sampling.readsSamples ? samples : name
        guard sampling.swizzle != Sampling.unswizzled || sampling.levels != Sampling.allLevels else { return whole }
        if let known = views[sampling] { return known }
        let levels: ClosedRange<Int> = sampling.levels(among: layout.levels)
        var view: GLuint = 0
        glGenTextures(1, &view)
        glTextureView(
            view, sampling.readsSamples ? GLenum(GL_TEXTURE_2D_MULTISAMPLE) : target, whole, format,
            GLuint(levels.lowerBound), GLuint(levels.count), 0, GLuint(layout.shape == .volume ? 1 : layout.layers))
        glTextureParameteriv(view, GLenum(GL_TEXTURE_SWIZZLE_RGBA), sampling.swizzle.map(\.name))
        views[sampling] = view
        return view
    }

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
        for level in ownLevels {
            fill(ImagePart(level: level), with: layout.format == .depth ? Colour(1, 0, 0, 0) : colour)
        }
    }

    mutating func fill(_ part: ImagePart, with texel: Colour) {
        noteChange()
        let (corner, size) = region(of: part)
        func fill(_ format: Int32, _ type: Int32, _ data: UnsafeRawPointer) {
            glClearTexSubImage(
                name, GLint(part.level), corner.x, corner.y, corner.z, size.x, size.y, size.z, GLenum(format),
                GLenum(type), data)
        }
        switch layout.format {
        case .depth:
            fill(
                GL_DEPTH_STENCIL, GL_FLOAT_32_UNSIGNED_INT_24_8_REV,
                [DepthStencil(depth: texel.x, stencil: UInt32(texel.y))])
        case .srgba8: fill(GL_RGBA, GL_UNSIGNED_BYTE, [texel.encodedAsSRGB.bytes])
        default: fill(transfer.format, transfer.type, [texel])
        }
    }

    mutating func copy(from source: GLImage) {
        noteChange()
        for level in ownLevels.map(GLint.init) {
            // Here alone GL counts the layers of a 1d array as slices.
            let one: ImageLayout = layout.level(Int(level))
            glCopyImageSubData(
                source.name, target, level, 0, 0, 0, name, target, level, 0, 0, 0, GLsizei(one.size.width),
                GLsizei(one.size.height), GLsizei(one.layers))
        }
    }

    mutating func refreshMipmaps(by exact: ExactMipmaps?) throws {
        guard hasChanged, layout.hasMipmaps else { return }
        if let exact { try exact.make(for: self) } else { glGenerateTextureMipmap(name) }
        hasChanged = false
    }

    mutating func write(_ picture: Picture) {
        noteChange()
        for (level, own) in zip(ownLevels, [picture] + picture.smallerLevels) { write(own, level: level) }
    }

    private func write(_ picture: Picture, level: Int) {
        let (number, size) = (GLint(level), region(of: ImagePart(level: level)).size)
        func upload(_ format: Int32, _ type: Int32, _ texels: UnsafeRawPointer) {
            let (format, type) = (GLenum(format), GLenum(type))
            switch layout.shape {
            case .line: glTextureSubImage1D(name, number, 0, size.x, format, type, texels)
            case .flat, .rectangle, .lineArray:
                glTextureSubImage2D(name, number, 0, 0, size.x, size.y, format, type, texels)
            default: glTextureSubImage3D(name, number, 0, 0, 0, size.x, size.y, size.z, format, type, texels)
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
    func read(_ format: GLenum, _ type: GLenum, texelBytes: Int, level: Int = 0, to address: Int) {
        let layout: ImageLayout = layout.level(level)
        let rowBytes = texelBytes * layout.size.width
        let bandRows = (256 << 20) / rowBytes
        for layer in 0..<layout.layers {
            for bottom in stride(from: 0, to: layout.size.height, by: bandRows) {
                let rows = min(bandRows, layout.size.height - bottom)
                let start = address + (layer * layout.size.height + bottom) * rowBytes
                let (corner, size) = region(of: ImagePart(level: level, layer: layer))
                glGetTextureSubImage(
                    name, GLint(level), 0, corner.y + GLint(bottom), corner.z, size.x, GLsizei(rows), 1, format, type,
                    GLsizei(rows * rowBytes), UnsafeMutableRawPointer(bitPattern: start))
            }
        }
    }

    func read() -> Picture {
        var picture: Picture = read(level: 0)
        picture.smallerLevels = ownLevels.dropFirst().map { read(level: $0) }
        return picture
    }

    private func read(level: Int) -> Picture {
        let layout: ImageLayout = layout.level(level)
        func download<T>(_ format: Int32, _ type: Int32, perTexel: Int = 1) -> [T] {
            let count = perTexel * layout.size.count * layout.layers
            return [T](unsafeUninitializedCapacity: count) { buffer, initialized in
                read(
                    GLenum(format), GLenum(type), texelBytes: perTexel * MemoryLayout<T>.stride, level: level,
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
            return Picture(
                size: layout.size, layers: layout.layers,
                colours: texels.map { Colour($0.depth, Float($0.stencil & 255), 0, 0) })
        default:
            return Picture(size: layout.size, layers: layout.layers, colours: download(transfer.format, transfer.type))
        }
    }
}

extension ImageShape {
    fileprivate var target: Int32 {
        switch self {
        case .flat: GL_TEXTURE_2D
        case .cube: GL_TEXTURE_CUBE_MAP
        case .volume: GL_TEXTURE_3D
        case .line: GL_TEXTURE_1D
        case .rectangle: GL_TEXTURE_RECTANGLE
        case .array: GL_TEXTURE_2D_ARRAY
        case .lineArray: GL_TEXTURE_1D_ARRAY
        case .cubeArray: GL_TEXTURE_CUBE_MAP_ARRAY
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
        case .r16: GL_R16
        case .rg16: GL_RG16
        case .rgba16: GL_RGBA16
        case .rgb10a2: GL_RGB10_A2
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

// Runs commands on OpenGL 4.5. GL names and pointers stay inside this target, which knows no scene and no dialect.
import CGL
import Diagnostics
import Pixels
import SceneModel
import Synchronization

/// Every method must be called on the thread whose current context made it.
package final class GLBackend: Backend {
    /// GLEW keeps its findings in globals.
    private static let glew = Mutex(())
    /// A draw of no more than this takes too little time to be mistaken for compiling.
    private static let fewPrimitives = 1024

    package let renderer: Renderer
    package private(set) lazy var capabilities: Capabilities = {
        var capabilities = Capabilities(seesSplitQuads: intrinsics.hasBallot)
        capabilities.habits.mirrorsSamples = mirrorsSamples
        capabilities.habits.hasOneSamplePattern = !canFlipFramebuffers
        return capabilities
    }()
    package let version: String
    let canFlipFramebuffers: Bool
    /// For a window that reloads often: a sooner first frame matters more there than slightly cheaper later ones.
    package var favoursCompileTime = false

    package var slicer: DrawSlicer?
    package var timer: PassTimer?
    /// Called before each command. It may throw to give the job up.
    package var willExecute: () throws -> Void = {}
    let prefersCompute: Bool
    let hasComputeDerivatives: Bool
    let intrinsics: GLIntrinsics
    private let exactMipmaps = ExactMipmaps()
    var kernels: [KernelKey: Result<GLProgram, FullScreenKernel.Obstacle>] = [:]
    private(set) var programs: [ResourceID: GLProgram] = [:]
    var images: [ResourceID: GLImage] = [:]
    private var buffers: [ResourceID: (name: GLuint, bytes: Int)] = [:]
    private var samplers: [Sampling: GLuint] = [:]
    private lazy var vertices = GLVertices()
    private var loopWatch: LoopWatch?
    /// A driver reports a reset only while it is under way.
    private var wasReset = false
    /// The programs that have not run yet. Drivers finish compiling one at its first use.
    private var unused: Set<ResourceID> = []
    private(set) var framebuffer: GLuint = 0
    private var attachedCount = 1

    /// Adopts the current context.
    package init(shading: Shading = .auto) throws {
        try Self.glew.withLock { _ in
            if let reason = cgl_start() { throw Diagnostic(.noGL, "GLEW cannot start: \(String(cString: reason))") }
            guard cgl_supports("GL_VERSION_4_5") else { throw Diagnostic.noOpenGL("the driver lacks OpenGL 4.5") }
        }
        renderer = Renderer(named: String(cString: glGetString(GLenum(GL_RENDERER))))
        version = String(cString: glGetString(GLenum(GL_VERSION)))
        prefersCompute = shading.prefersCompute(on: renderer)
        var extensions: GLint = 0
        glGetIntegerv(GLenum(GL_NUM_EXTENSIONS), &extensions)
        let names = Set((0..<GLuint(extensions)).map { String(cString: glGetStringi(GLenum(GL_EXTENSIONS), $0)) })
        hasComputeDerivatives = names.contains("GL_NV_compute_shader_derivatives")
        intrinsics = GLIntrinsics(
            hasBallot: names.isSuperset(of: GLIntrinsics.extensions), sharesLevels: renderer.isLLVMpipe)
        canFlipFramebuffers = names.contains("GL_MESA_framebuffer_flip_y")
        glCreateFramebuffers(1, &framebuffer)
        glEnable(GLenum(GL_TEXTURE_CUBE_MAP_SEAMLESS))
        glDisable(GLenum(GL_DITHER))
        glEnable(GLenum(GL_PROGRAM_POINT_SIZE))
    }

    /// Programs, images and buffers that have not been released.
    package var resourceCount: Int { programs.count + images.count + buffers.count }

    /// Makes `confirmResults` fail if the driver cuts a loop short, in the programs that are loaded from now on.
    package func watchLoops() {
        if renderer.isLLVMpipe { loopWatch = loopWatch ?? LoopWatch() }
    }

    package func load(_ program: Program, as id: ResourceID) throws {
        try DriverCompile.checkLimits(of: program, on: renderer)
        programs[id] = try GLProgram(program, replacedBy: program.shaders.map { prepared($0.source, of: id) })
        unused.insert(id)
    }

    /// A shader as this driver is to be given it.
    func prepared(_ source: ShaderSource, of program: ResourceID) -> ShaderSource {
        intrinsics.applied(to: sliceable(loopWatch?.watching(source, of: program) ?? source))
    }

    package func confirmResults() throws {
        try confirmNoReset()
        try loopWatch?.check()
    }

    package func confirmNoReset() throws {
        wasReset = wasReset || glGetGraphicsResetStatus() != GL_NO_ERROR
        if wasReset { throw Diagnostic.gpuReset }
        try checkGL("read a result back")
    }

    package func createImage(_ id: ResourceID, layout: ImageLayout) throws { images[id] = try GLImage(layout) }

    var largestBuffer: Int {
        var most: GLint64 = 0
        glGetInteger64v(GLenum(GL_MAX_SHADER_STORAGE_BLOCK_SIZE), &most)
        return Int(most)
    }

    package func createBuffer(_ id: ResourceID, bytes: [UInt8]) throws {
        let most = largestBuffer
        guard bytes.count <= most else {
            throw Diagnostic(
                .tooLarge, "a buffer needs \(bytes.count >> 20) MiB, and this driver's limit is \(most >> 20)")
        }
        var name: GLuint = 0
        glCreateBuffers(1, &name)
        glNamedBufferStorage(name, bytes.count, bytes, GLbitfield(GL_DYNAMIC_STORAGE_BIT))
        buffers[id] = (name, bytes.count)
        try checkGL("make a buffer of \(bytes.count) bytes")
    }

    package func write(_ bytes: [UInt8], toBuffer buffer: ResourceID) {
        glNamedBufferSubData(buffers[buffer]!.name, 0, bytes.count, bytes)
    }

    package func release(_ id: ResourceID) {
        programs.removeValue(forKey: id)?.delete()
        for usesMipmaps in [false, true] {
            if case .success(let kernel) = kernels.removeValue(forKey: KernelKey(program: id, usesMipmaps: usesMipmaps))
            {
                kernel.delete()
            }
        }
        slicer?.forget(id)
        loopWatch?.release(id)
        unused.remove(id)
        images.removeValue(forKey: id)?.delete()
        vertices.deleteUnused()
        if let buffer = buffers.removeValue(forKey: id) { glDeleteBuffers(1, [buffer.name]) }
    }

    package func clear(_ image: ResourceID, to colour: Colour) {
        guard images[image]!.layout.format == .depth, images[image]!.layout.shape == .flat,
            images[image]!.layout.ownLevels == nil
        else {
            return images[image]!.clear(to: colour)
        }
        // NVIDIA's driver clears depth faster as an attachment.
        images[image]!.noteChange()
        useTargets(count: 1)
        glNamedFramebufferTexture(framebuffer, GLenum(GL_COLOR_ATTACHMENT0), 0, 0)
        glNamedFramebufferTexture(framebuffer, GLenum(GL_DEPTH_STENCIL_ATTACHMENT), images[image]!.name, 0)
        glBindFramebuffer(GLenum(GL_FRAMEBUFFER), framebuffer)
        glDepthMask(1)
        glStencilMask(.max)
        glClearBufferfi(GLenum(GL_DEPTH_STENCIL), 0, 1, 0)
    }

    package func fill(_ part: ImagePart, of image: ResourceID, with texel: Colour) {
        images[image]!.fill(part, with: texel)
    }

    package func copy(_ source: ResourceID, to destination: ResourceID) {
        images[destination]!.copy(from: images[source]!)
    }

    package func write(_ picture: Picture, to image: ResourceID) { images[image]!.write(picture) }

    package func readImage(_ image: ResourceID) -> Picture { images[image]!.read() }

    package func readBuffer(_ buffer: ResourceID) -> [UInt8] {
        let (name, count) = buffers[buffer]!
        var bytes = [UInt8](repeating: 0, count: count)
        glGetNamedBufferSubData(name, 0, count, &bytes)
        return bytes
    }

    /// Waits until all that has been asked for is done.
    package func finish() { glFinish() }

    package func execute(_ command: Command) throws {
        try willExecute()
        guard let timer else { return try run(command) }
        try timer.time(command.pass, isSoftware: renderer.isSoftware) { try run(command) }
    }

    private func run(_ command: Command) throws {
        let program = programs[command.program]!
        switch command.work {
        case .compute(let groups):
            try bind(command, to: program)
            try dispatchInSlices(program, as: command.program, groups: groups.x * groups.y * groups.z) {
                glDispatchCompute(GLuint(groups.x), GLuint(groups.y), GLuint(groups.z))
            }
        case .indirect(let buffer, let offset):
            try bind(command, to: program)
            glBindBuffer(GLenum(GL_DISPATCH_INDIRECT_BUFFER), buffers[buffer]!.name)
            try dispatchInSlices(program, as: command.program, groups: 1) { glDispatchComputeIndirect(offset) }
        case .draw(let draw):
            try run(draw, of: command)
        }
        try checkGL("run pass '\(command.pass)'")
    }

    /// The first draw of a few triangles takes no time of its own on this thread, so all that it takes is compiling.
    private func watchingFirstUse(of program: ResourceID, in draw: Command.Draw, _ issue: () -> Void) {
        guard unused.remove(program) != nil, draw.mesh.primitiveCount * draw.instances <= Self.fewPrimitives else {
            return issue()
        }
        if renderer.isSoftware { glFinish() }
        DriverCompile.watching(programs[program]!.source, issue)
    }

    private func run(_ draw: Command.Draw, of command: Command) throws {
        let program = programs[command.program]!
        let layout = images[draw.target]!.layout
        for target in draw.targets { images[target]!.hasChanged = true }
        let usesSamples = draw.usesSamples(of: layout, whichDiffer: images[draw.target]!.hasLiveSamples)
        if !usesSamples, case .success(let kernel) = kernel(for: command) {
            return try dispatch(kernel, for: command, target: images[draw.target]!)
        }
        if usesSamples { try prepareSamples(of: draw.attachments, mirrored: layout.hasMirroredSamples) }
        try bind(command, to: program)
        attachTargets(of: draw, samples: usesSamples)
        let isFlipped: Bool = usesSamples && images[draw.target]!.hasFlippedSamples
        if isFlipped { flip(framebuffer, true) }
        defer { if isFlipped { flip(framebuffer, false) } }
        let clipDistances: Int = program.source.lastBeforeFragments?.interface.clipDistances ?? 0
        draw.state.apply(hasDepth: draw.depthTarget != nil, targets: draw.targets.count, clipDistances: clipDistances)
        setGL(GL_FRAMEBUFFER_SRGB, true)
        // A blit or a panel that follows sets no state of its own.
        defer { restoreState(after: draw, clipDistances: clipDistances) }
        if favoursCompileTime, renderer.isSoftware, draw.state.blend == .replace, !layout.format.isInteger {
            // llvmpipe compiles an opaque draw's shader twice, once more for whole tiles. This blend changes nothing else.
            glEnablei(GLenum(GL_BLEND), 0)
        }
        var issued: Command.Draw = draw
        issued.mesh = keepingQuadsWhole(draw, of: program.source)
        vertices.bind(issued, to: program) { buffers[$0]!.name }
        try drawInSlices(draw, of: command.program) {
            watchingFirstUse(of: command.program, in: draw) { vertices.draw(issued.range, instances: draw.instances) }
        }
        if usesSamples { resolveSamples(after: draw) }
        if !command.buffers.isEmpty || !command.images.isEmpty { glMemoryBarrier(GL_ALL_BARRIER_BITS) }
    }

    private func restoreState(after draw: Command.Draw, clipDistances: Int) {
        setGL(GL_FRAMEBUFFER_SRGB, false)
        if !draw.state.isBasic || clipDistances > 0 { DrawState().apply(hasDepth: false) }
    }

    /// llvmpipe clips the full-screen triangle into two, and hides the helper pixels on their edge from a ballot. An
    /// exact shader with no varyings can be drawn as the lower right quarter of a larger square, which has no edge in it.
    private func keepingQuadsWhole(_ draw: Command.Draw, of program: Program) -> Mesh {
        let size = images[draw.target]!.layout.size
        guard intrinsics.sharesLevels, draw.coversTarget, draw.level == 0, program.passThrough?.values.isEmpty == true,
            2 * max(size.width, size.height) <= Limits.imageSide, program.isExact
        else { return draw.mesh }
        let (width, height) = (GLsizei(size.width + size.width % 2), GLsizei(size.height + size.height % 2))
        glViewport(-width, 0, 2 * width, 2 * height)
        return .grid(columns: 1, rows: 1)
    }

    /// What the vertex shader of a draw writes to `gl_Position` for each vertex of one instance, by transform feedback.
    package func clipPositions(of command: Command) throws -> [SIMD4<Float>] {
        guard let draw = command.draw else { return [] }
        let program = try GLProgram(programs[command.program]!.source, capturesPositions: true)
        defer { program.delete() }
        let count: Int = draw.mesh.vertices.count
        vertices.bind(draw, to: program) { buffers[$0]!.name }
        let capture = ResourceID()
        defer { release(capture) }
        try createBuffer(capture, bytes: [UInt8](repeating: 0, count: 16 * count))
        try bind(command, to: program)
        attachTargets(of: draw)
        glBindBufferBase(GLenum(GL_TRANSFORM_FEEDBACK_BUFFER), 0, buffers[capture]!.name)
        glEnable(GLenum(GL_RASTERIZER_DISCARD))
        glBeginTransformFeedback(GLenum(GL_POINTS))
        vertices.draw(VertexRange(.points, count: count), instances: 1)
        glEndTransformFeedback()
        glDisable(GLenum(GL_RASTERIZER_DISCARD))
        try checkGL("capture the vertices of pass '\(command.pass)'")
        let bytes = readBuffer(capture)
        return bytes.withUnsafeBytes { raw in
            (0..<count).map { raw.loadUnaligned(fromByteOffset: 16 * $0, as: SIMD4<Float>.self) }
        }
    }

    func bind(_ command: Command, to program: GLProgram) throws {
        for (id, sampling) in program.samplers.compactMap({ command.textures[$0] }) where sampling.filter == .mipmap {
            try images[id]!.refreshMipmaps(by: sampling.isExact ? exactMipmaps : nil)
        }
        try prepareSamples(of: command.textures.values.filter(\.sampling.readsSamples).map(\.image))
        glUseProgram(program.name)
        loopWatch?.bind(command.program)
        program.set(command.uniforms)
        for (unit, name) in program.samplers.enumerated() {
            guard let (id, sampling) = command.textures[name] else { continue }
            if samplers[sampling] == nil { samplers[sampling] = sampling.makeSampler() }
            glBindTextureUnit(GLuint(unit), images[id]!.texture(for: sampling))
            glBindSampler(GLuint(unit), samplers[sampling]!)
        }
        for (unit, name) in program.storageImages.enumerated() {
            let id = command.images[name]!
            images[id]!.noteChange()
            glBindImageTexture(GLuint(unit), images[id]!.name, 0, 1, 0, GLenum(GL_READ_WRITE), images[id]!.format)
        }
        for block in program.blocks {
            let buffer = buffers[command.buffers[block.name]!]!
            // GL may end the process over a buffer that is smaller than its block. Drivers round that size up to 16.
            guard buffer.bytes + 15 >= block.leastBytes else {
                throw Diagnostic.smallBuffer(buffer.bytes, for: block.name, needing: block.leastBytes)
            }
            glBindBufferBase(block.target, block.binding, buffer.name)
        }
    }

    /// Detaches the others, which would limit the framebuffer to their size.
    func useTargets(count: Int) {
        guard count != attachedCount else { return }
        let attachments = (0..<max(count, attachedCount)).map { GLenum(GL_COLOR_ATTACHMENT0) + GLenum($0) }
        for attachment in attachments.dropFirst(count) { glNamedFramebufferTexture(framebuffer, attachment, 0, 0) }
        glNamedFramebufferDrawBuffers(framebuffer, GLsizei(count), attachments)
        attachedCount = count
    }

    private func attachTargets(of draw: Command.Draw, samples: Bool = false) {
        func attach(_ id: ResourceID?, at attachment: Int32) {
            let image: GLImage? = id.flatMap { images[$0] }
            let name: GLuint = image.map { samples ? $0.samples : $0.name } ?? 0
            guard let layout = image?.layout, layout.shape.hasDepth || layout.shape.isCube, !draw.isLayered else {
                return glNamedFramebufferTexture(
                    framebuffer, GLenum(attachment), name, GLint(id == nil ? 0 : draw.level))
            }
            let layer = GLint(layout.layers > 1 ? draw.face : 0)
            glNamedFramebufferTextureLayer(framebuffer, GLenum(attachment), name, GLint(draw.level), layer)
        }
        useTargets(count: draw.targets.count)
        for (target, attachment) in zip(draw.targets, GL_COLOR_ATTACHMENT0...) {
            attach(draw.isDepthOnly ? nil : target, at: attachment)
        }
        attach(draw.depthTarget, at: GL_DEPTH_STENCIL_ATTACHMENT)
        glBindFramebuffer(GLenum(GL_FRAMEBUFFER), framebuffer)
        (draw.viewport ?? PixelBox(images[draw.target]!.layout.level(draw.level).size)).pass(to: glViewport)
    }
}

extension PixelBox {
    func pass(to function: (GLint, GLint, GLsizei, GLsizei) -> Void) {
        function(GLint(columns.lowerBound), GLint(rows.lowerBound), GLsizei(columns.count), GLsizei(rows.count))
    }
}

func checkGL(_ action: @autoclosure () -> String) throws {
    let error = glGetError()
    if error == GL_NO_ERROR { return }
    if error == GL_CONTEXT_LOST { throw Diagnostic.gpuReset }
    let reason = error == GL_OUT_OF_MEMORY ? "it is out of memory" : "GL error 0x\(String(error, radix: 16))"
    throw Diagnostic(.driver, "the driver could not \(action()): \(reason)")
}

extension Diagnostic {
    static let gpuReset = Diagnostic(
        .driver, "the GPU was reset or lost while it drew a frame; a slow shader can cause that")
}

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
        return capabilities
    }()
    package let version: String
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
    private var meshes = GLMeshes()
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
        if let program = programs.removeValue(forKey: id) { glDeleteProgram(program.name) }
        for usesMipmaps in [false, true] {
            if case .success(let kernel) = kernels.removeValue(forKey: KernelKey(program: id, usesMipmaps: usesMipmaps))
            {
                glDeleteProgram(kernel.name)
            }
        }
        slicer?.forget(id)
        loopWatch?.release(id)
        unused.remove(id)
        images.removeValue(forKey: id)?.delete()
        meshes.deleteUnused()
        if let buffer = buffers.removeValue(forKey: id) { glDeleteBuffers(1, [buffer.name]) }
    }

    package func clear(_ image: ResourceID, to colour: Colour) {
        guard images[image]!.layout.format == .depth, images[image]!.layout.shape == .flat else {
            return images[image]!.clear(to: colour)
        }
        // NVIDIA's driver clears depth faster as an attachment.
        images[image]!.noteChange()
        useTargets(count: 1)
        glNamedFramebufferTexture(framebuffer, GLenum(GL_COLOR_ATTACHMENT0), 0, 0)
        glNamedFramebufferTexture(framebuffer, GLenum(GL_DEPTH_STENCIL_ATTACHMENT), images[image]!.name, 0)
        glBindFramebuffer(GLenum(GL_FRAMEBUFFER), framebuffer)
        glDepthMask(1)
        glClearBufferfi(GLenum(GL_DEPTH_STENCIL), 0, 1, 0)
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
        if usesSamples { try prepareSamples(for: draw) }
        try bind(command, to: program)
        attachTargets(of: draw, samples: usesSamples)
        draw.state.apply(hasDepth: draw.depthTarget != nil)
        if favoursCompileTime, renderer.isSoftware, draw.state.blend == .replace, !layout.format.isInteger {
            // llvmpipe compiles an opaque draw's shader twice, once more for whole tiles. This blend changes nothing else.
            glEnable(GLenum(GL_BLEND))
            glBlendFunc(GLenum(GL_ONE), GLenum(GL_ZERO))
        }
        let mesh = meshes.uploaded(keepingQuadsWhole(draw, of: program.source))
        try drawInSlices(draw, of: command.program) {
            watchingFirstUse(of: command.program, in: draw) { mesh.draw(instances: draw.instances) }
        }
        if usesSamples { resolveSamples(after: draw) }
        if !command.buffers.isEmpty || !command.images.isEmpty { glMemoryBarrier(GL_ALL_BARRIER_BITS) }
    }

    /// llvmpipe clips the full-screen triangle into two, and hides the helper pixels on their edge from a ballot. An
    /// exact shader with no varyings can be drawn as the lower right quarter of a larger square, which has no edge in it.
    private func keepingQuadsWhole(_ draw: Command.Draw, of program: Program) -> Mesh {
        let size = images[draw.target]!.layout.size
        guard intrinsics.sharesLevels, draw.mesh == .fullScreen, program.passThrough?.values.isEmpty == true,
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
        defer { glDeleteProgram(program.name) }
        let mesh = meshes.uploaded(draw.mesh)
        let capture = ResourceID()
        defer { release(capture) }
        try createBuffer(capture, bytes: [UInt8](repeating: 0, count: 16 * mesh.vertexCount))
        try bind(command, to: program)
        attachTargets(of: draw)
        glBindBufferBase(GLenum(GL_TRANSFORM_FEEDBACK_BUFFER), 0, buffers[capture]!.name)
        glEnable(GLenum(GL_RASTERIZER_DISCARD))
        glBeginTransformFeedback(GLenum(GL_POINTS))
        mesh.drawPoints()
        glEndTransformFeedback()
        glDisable(GLenum(GL_RASTERIZER_DISCARD))
        try checkGL("capture the vertices of pass '\(command.pass)'")
        let bytes = readBuffer(capture)
        return bytes.withUnsafeBytes { raw in
            (0..<mesh.vertexCount).map { raw.loadUnaligned(fromByteOffset: 16 * $0, as: SIMD4<Float>.self) }
        }
    }

    func bind(_ command: Command, to program: GLProgram) throws {
        for (id, sampling) in program.samplers.compactMap({ command.textures[$0] }) where sampling.filter == .mipmap {
            try images[id]!.refreshMipmaps(by: sampling.isExact ? exactMipmaps : nil)
        }
        glUseProgram(program.name)
        loopWatch?.bind(command.program)
        program.set(command.uniforms)
        for (unit, name) in program.samplers.enumerated() {
            guard let (id, sampling) = command.textures[name] else { continue }

            glBindTextureUnit(GLuint(unit), images[id]!.name)
            glBindSampler(GLuint(unit), sampler(sampling))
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
        let targets = draw.targets.map { images[$0]! }
        useTargets(count: targets.count)
        for (target, attachment) in zip(targets, GLenum(GL_COLOR_ATTACHMENT0)...) {
            if target.layout.shape == .cube {
                glNamedFramebufferTextureLayer(framebuffer, attachment, target.name, 0, GLint(draw.face))
            } else {
                glNamedFramebufferTexture(framebuffer, attachment, samples ? target.samples : target.name, 0)
            }
        }
        let depth = draw.depthTarget.map { samples ? images[$0]!.samples : images[$0]!.name } ?? 0
        glNamedFramebufferTexture(framebuffer, GLenum(GL_DEPTH_STENCIL_ATTACHMENT), depth, 0)
        glBindFramebuffer(GLenum(GL_FRAMEBUFFER), framebuffer)
        glViewport(0, 0, GLsizei(targets[0].layout.size.width), GLsizei(targets[0].layout.size.height))
    }

    private func sampler(_ sampling: Sampling) -> GLuint {
        if let name = samplers[sampling] { return name }
        var name: GLuint = 0
        glCreateSamplers(1, &name)
        let magnify = sampling.isNearest || sampling.isExact ? GL_NEAREST : GL_LINEAR
        let blended = sampling.isNearest ? GL_NEAREST_MIPMAP_LINEAR : GL_LINEAR_MIPMAP_LINEAR
        let byLevels = sampling.isExact ? GL_NEAREST_MIPMAP_NEAREST : blended
        glSamplerParameteri(name, GLenum(GL_TEXTURE_MAG_FILTER), magnify)
        glSamplerParameteri(name, GLenum(GL_TEXTURE_MIN_FILTER), sampling.filter == .mipmap ? byLevels : magnify)
        for (axis, wrap) in zip([GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T, GL_TEXTURE_WRAP_R], sampling.wraps) {
            let mode = wrap == .clamp ? GL_CLAMP_TO_EDGE : wrap == .repeat ? GL_REPEAT : GL_MIRRORED_REPEAT
            glSamplerParameteri(name, GLenum(axis), mode)
        }
        samplers[sampling] = name
        return name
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

import CGL
import SceneModel

/// Running full-screen draws as compute shaders.
extension GLBackend {
    struct KernelKey: Hashable {
        let program: ResourceID
        let usesMipmaps: Bool
    }

    /// "compute", or "fragment" with the reason if compute was wanted.
    package func path(of command: Command) -> String {
        guard command.draw != nil else { return "compute" }
        switch kernel(for: command) {
        case .success: return "compute"
        case .failure(let obstacle): return "fragment, because \(obstacle.reason)"
        case nil: return "fragment"
        }
    }

    /// Nil where the fragment path is preferred.
    func kernel(for command: Command) -> Result<GLProgram, FullScreenKernel.Obstacle>? {
        guard prefersCompute, let draw = command.draw else { return nil }
        if let reason = FullScreenKernel.obstacle(to: draw, target: images[draw.target]!.layout) {
            return .failure(.init(reason: reason))
        }
        let key = KernelKey(
            program: command.program, usesMipmaps: command.textures.values.contains { $0.sampling.filter == .mipmap })
        if let known = kernels[key] { return known }
        let program = programs[command.program]!.source
        do {
            let source = try FullScreenKernel.source(
                of: program, usesMipmaps: key.usesMipmaps, hasDerivatives: hasComputeDerivatives)
            kernels[key] = .success(try GLProgram(program, replacedBy: [prepared(source, of: command.program)]))
        } catch {
            kernels[key] = .failure(
                error as? FullScreenKernel.Obstacle ?? .init(reason: "it uses what only a fragment shader has"))
        }
        return kernels[key]
    }

    func dispatch(_ kernel: GLProgram, for command: Command, target: GLImage) throws {
        try bind(command, to: kernel)
        // An earlier draw may still be reading the image that this one stores into.
        glMemoryBarrier(GLbitfield(GL_SHADER_IMAGE_ACCESS_BARRIER_BIT))
        glBindImageTexture(0, target.name, 0, 0, 0, GLenum(GL_WRITE_ONLY), target.format)
        let (size, side) = (target.layout.size, FullScreenKernel.side)
        let columns = (size.width + side - 1) / side
        let rows = (size.height + side - 1) / side
        try dispatchInSlices(kernel, as: command.program, groups: columns * rows) {
            glDispatchCompute(GLuint(columns), GLuint(rows), 1)
        }
    }
}

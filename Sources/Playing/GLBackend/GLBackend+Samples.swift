import CGL
import SceneModel

/// Multisampling. Such an image is an ordinary texture with a multisampled one beside it, which draws resolve into it.
extension GLBackend {
    var mirrorsSamples: Bool {
        var (framebuffer, samples): (GLuint, GLuint) = (0, 0)
        glCreateFramebuffers(1, &framebuffer)
        glCreateRenderbuffers(1, &samples)
        defer {
            glDeleteFramebuffers(1, &framebuffer)
            glDeleteRenderbuffers(1, &samples)
        }
        glNamedRenderbufferStorageMultisample(samples, GLsizei(ImageLayout.samples), GLenum(GL_RGBA8), 1, 1)
        glNamedFramebufferRenderbuffer(framebuffer, GLenum(GL_COLOR_ATTACHMENT0), GLenum(GL_RENDERBUFFER), samples)
        glBindFramebuffer(GLenum(GL_DRAW_FRAMEBUFFER), framebuffer)
        let positions = (0..<GLuint(ImageLayout.samples)).map { index in
            var position: [Float] = [0, 0]
            glGetMultisamplefv(GLenum(GL_SAMPLE_POSITION), index, &position)
            return position
        }
        // A driver with no multisampling may still compare everything else.
        return glGetError() == GL_NO_ERROR && positions.min { $0[1] < $1[1] }![0] > 0.5
    }

    /// A pattern is mirrored by storing the samples upside down, which only Mesa offers.
    func flip(_ framebuffer: GLuint, _ isFlipped: Bool) {
        glNamedFramebufferParameteri(framebuffer, GLenum(GL_FRAMEBUFFER_FLIP_Y_MESA), isFlipped ? 1 : 0)
    }

    func prepareSamples(of ids: [ResourceID], mirrored: Bool = false) throws {
        let flips: Bool = mirrored && canFlipFramebuffers
        for id in ids where !images[id]!.hasLiveSamples || images[id]!.hasFlippedSamples != flips {
            if images[id]!.hasLiveSamples { blit(images[id]!, from: \.samples, to: \.name) }
            images[id]!.hasFlippedSamples = flips
            try images[id]!.makeSamples()
            blit(images[id]!, from: \.name, to: \.samples)
            images[id]!.hasLiveSamples = true
        }
    }

    func resolveSamples(after draw: Command.Draw) {
        for id in draw.isDepthSampled ? draw.attachments : draw.targets {
            blit(images[id]!, from: \.samples, to: \.name)
        }
    }

    private func blit(_ image: GLImage, from source: KeyPath<GLImage, GLuint>, to destination: KeyPath<GLImage, GLuint>)
    {
        let isDepth = image.layout.format == .depth
        var framebuffers: [GLuint] = [0, 0]
        glCreateFramebuffers(2, &framebuffers)
        defer { glDeleteFramebuffers(2, framebuffers) }
        for (framebuffer, texture) in zip(framebuffers, [source, destination]) {
            let attachment = isDepth ? GL_DEPTH_STENCIL_ATTACHMENT : GL_COLOR_ATTACHMENT0
            glNamedFramebufferTexture(framebuffer, GLenum(attachment), image[keyPath: texture], 0)
            if texture == \.samples, image.hasFlippedSamples { flip(framebuffer, true) }
        }
        DrawState().apply(hasDepth: false)
        let (width, height) = (GLint(image.layout.size.width), GLint(image.layout.size.height))
        let buffers = isDepth ? GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT : GL_COLOR_BUFFER_BIT
        glBlitNamedFramebuffer(
            framebuffers[0], framebuffers[1], 0, 0, width, height, 0, 0, width, height, GLbitfield(buffers),
            GLenum(GL_NEAREST))
    }
}

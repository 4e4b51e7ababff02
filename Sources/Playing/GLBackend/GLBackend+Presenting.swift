import CGL
import Pixels
import SceneModel

/// An image as the contexts that share objects with its back end know it.
package struct SharedImage: Sendable {
    package let texture: UInt32
    package let size: PixelSize
}

/// Showing images in a window. Alpha is not shown: on a software renderer, blending with a backdrop would cost more
/// than most shaders do.
extension GLBackend {
    package func shared(_ image: ResourceID) -> SharedImage {
        SharedImage(texture: images[image]!.name, size: images[image]!.layout.size)
    }

    /// Copies any colour image, or its first layer, into a flat one of the same size. The greatest integer becomes 1.
    package func convert(_ source: ResourceID, into destination: ResourceID) {
        let (from, to) = (images[source]!, images[destination]!)
        if from.layout.format == to.layout.format, from.layout.shape == .flat { return copy(source, to: destination) }
        if from.layout.format.isInteger {
            let numbers = from.layout.format.numbers(in: from.read().layer(0)).colours
            let greatest = numbers.reduce(1) { max($0, $1.x, $1.y, $1.z) }
            return write(Picture(size: from.layout.size, colours: numbers.map { $0 / greatest }), to: destination)
        }
        var target: GLuint = 0
        glCreateFramebuffers(1, &target)
        defer { glDeleteFramebuffers(1, &target) }
        glNamedFramebufferTexture(target, GLenum(GL_COLOR_ATTACHMENT0), to.name, 0)
        blit(shared(source), hasLayers: from.layout.shape != .flat, to: target, corner: .zero, size: to.layout.size)
    }

    /// Makes the window's framebuffer the one that is drawn into.
    package func beginWindowFrame() {
        DrawState().apply(hasDepth: false)
        glBindFramebuffer(GLenum(GL_FRAMEBUFFER), 0)
    }

    package func clearWindow(corner: SIMD2<Int>, size: PixelSize, to colour: Colour) {
        glEnable(GLenum(GL_SCISSOR_TEST))
        glScissor(GLint(corner.x), GLint(corner.y), GLsizei(size.width), GLsizei(size.height))
        glClearNamedFramebufferfv(0, GLenum(GL_COLOR), 0, [colour.x, colour.y, colour.z, 1])
        glDisable(GLenum(GL_SCISSOR_TEST))
    }

    /// `corner` is the bottom left of a rectangle in the window's framebuffer.
    package func present(_ image: SharedImage, corner: SIMD2<Int>, size: PixelSize) {
        blit(image, hasLayers: false, to: 0, corner: corner, size: size)
    }

    /// Asks the driver about every name that could be in use, so it finds objects that this back end has lost track of.
    package func countLiveObjects(namedUpTo last: Int) -> Int {
        let kinds = [
            glIsTexture, glIsBuffer, glIsProgram, glIsShader, glIsSampler, glIsFramebuffer, glIsVertexArray, glIsQuery,
        ]
        return kinds.reduce(0) { sum, isLive in sum + (1...GLuint(last)).count { isLive($0) != 0 } }
    }

    private func blit(_ image: SharedImage, hasLayers: Bool, to target: GLuint, corner: SIMD2<Int>, size: PixelSize) {
        DrawState().apply(hasDepth: false)
        let colour = GLenum(GL_COLOR_ATTACHMENT0)
        useTargets(count: 1)
        if hasLayers {
            glNamedFramebufferTextureLayer(framebuffer, colour, image.texture, 0, 0)
        } else {
            glNamedFramebufferTexture(framebuffer, colour, image.texture, 0)
        }
        glNamedFramebufferTexture(framebuffer, GLenum(GL_DEPTH_STENCIL_ATTACHMENT), 0, 0)
        glBlitNamedFramebuffer(
            framebuffer, target, 0, 0, GLint(image.size.width), GLint(image.size.height), GLint(corner.x),
            GLint(corner.y),
            GLint(corner.x + size.width), GLint(corner.y + size.height), GLbitfield(GL_COLOR_BUFFER_BIT),
            GLenum(GL_NEAREST))
        // Another context's change to a texture is seen only once it is attached anew.
        glNamedFramebufferTexture(framebuffer, colour, 0, 0)
    }
}

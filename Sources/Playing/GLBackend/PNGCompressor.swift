import CGL
import Diagnostics
import Pixels
import SceneModel

/// Compresses images of one size on the GPU, so that only a PNG file's data crosses to the host.
///
/// What it delivers is two little-endian words, the stream's bytes and the channels of a pixel, and then the stream.
package final class PNGCompressor {
    private let size: PixelSize
    private let program: GLuint
    /// The kernel's state, filtered words and stream, in the order of their bindings.
    private var buffers = [GLuint](repeating: 0, count: 3)

    private static func groups(for size: PixelSize) -> Int {
        ((4 * size.width + 1) * size.height + PNGKernel.groupBytes - 1) / PNGKernel.groupBytes
    }

    /// The room that a delivery may need.
    static func bound(for size: PixelSize) -> Int {
        groups(for: size) * PNGKernel.groupBytes * PNGKernel.longestCode / 8 + 1024
    }

    /// Whether this back end would rather compute, and an image fits in one dispatch and one buffer.
    package static func suits(_ size: PixelSize, on backend: GLBackend) -> Bool {
        backend.prefersCompute && groups(for: size) <= Limits.workGroups && bound(for: size) <= backend.largestBuffer
    }

    init(size: PixelSize) throws {
        self.size = size
        program = try GLProgram.link([ShaderSource(hostText: PNGKernel.source, stage: .compute)]) { _ in }
        let groups = Self.groups(for: size)
        let lengths = [
            4 * (PNGKernel.stateWords + size.height + groups), groups * PNGKernel.groupBytes, Self.bound(for: size),
        ]
        glCreateBuffers(GLsizei(buffers.count), &buffers)
        for (buffer, bytes) in zip(buffers, lengths) {
            glNamedBufferStorage(buffer, bytes, nil, 0)
            glClearNamedBufferData(buffer, GLenum(GL_R32UI), GLenum(GL_RED_INTEGER), GLenum(GL_UNSIGNED_INT), nil)
        }
    }

    /// Queues the work, and returns at once.
    func compress(_ image: GLImage, into delivery: GLuint) {
        glUseProgram(program)
        glBindTextureUnit(0, image.name)
        glBindSampler(0, 0)
        glBindBuffersBase(GLenum(GL_SHADER_STORAGE_BUFFER), 0, GLsizei(buffers.count + 1), buffers + [delivery])
        for step in PNGKernel.Step.allCases {
            let groups =
                switch step {
                case .chooseFilters: size.height
                case .makeCodes, .place: 1
                case .deliver: min(Self.groups(for: size), 1024)
                case .filter, .count, .measure, .emit: Self.groups(for: size)
                }
            glUniform1i(0, GLint(step.rawValue))
            glDispatchCompute(GLuint(groups), 1, 1)
            glMemoryBarrier(GLbitfield(GL_SHADER_STORAGE_BARRIER_BIT))
        }
        glMemoryBarrier(GLbitfield(GL_CLIENT_MAPPED_BUFFER_BARRIER_BIT))
    }

    func close() {
        glDeleteProgram(program)
        glDeleteBuffers(GLsizei(buffers.count), buffers)
    }
}

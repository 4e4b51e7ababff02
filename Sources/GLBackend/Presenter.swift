import CGL
import Diagnostics
import Pixels
import SceneModel

/// Draws an image into the window's framebuffer, over a chequerboard where it is not opaque.
package final class Presenter {
    private static let vertex = """
        #version 450
        layout(location = 0) in vec4 position;
        void main() { gl_Position = position; }
        """
    private static let fragment = """
        #version 450
        layout(binding = 0) uniform sampler2D frame;
        layout(location = 0) uniform float square;
        out vec4 colour;
        void main() {
            vec4 texel = texelFetch(frame, min(ivec2(gl_FragCoord.xy), textureSize(frame, 0) - 1), 0);
            ivec2 cell = ivec2(gl_FragCoord.xy / square);
            vec3 board = vec3(((cell.x + cell.y) & 1) == 0 ? 0.09 : 0.12);
            colour = vec4(mix(board, texel.rgb, clamp(texel.a, 0.0, 1.0)), 1.0);
        }
        """

    private let backend: GLBackend
    private let program: GLuint

    package init(backend: GLBackend) throws {
        self.backend = backend
        program = try GLProgram.link([
            ShaderSource(stage: .vertex, text: Self.vertex, origins: []),
            ShaderSource(stage: .fragment, text: Self.fragment, origins: []),
        ])
    }

    /// With no image the window is cleared. `scale` is the pixels to a point.
    package func present(_ image: ResourceID?, size: PixelSize, scale: Double) {
        glBindFramebuffer(GLenum(GL_FRAMEBUFFER), 0)
        glViewport(0, 0, GLsizei(size.width), GLsizei(size.height))
        DrawState().apply(hasDepth: false)
        guard let image else {
            glClearColor(0.09, 0.09, 0.09, 1)
            return glClear(GLbitfield(GL_COLOR_BUFFER_BIT))
        }
        glUseProgram(program)
        glUniform1f(0, Float(12 * scale))
        glBindTextureUnit(0, backend.images[image]!.name)
        glBindSampler(0, 0)
        backend.mesh(.fullScreen).drawTriangles(instances: 1)
    }
}

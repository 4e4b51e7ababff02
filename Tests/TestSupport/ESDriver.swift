import CGL
import Diagnostics
import Pixels

/// Draws a fragment shader, just as it is written, in an OpenGL ES context. There llvmpipe computes `mediump` in 16 bits.
package enum ESDriver {
    /// Nil on any other driver, or if llvmpipe gives `mediump` more bits.
    package static func draw(_ fragment: String, size: PixelSize, uniforms: [String: Float] = [:]) throws -> Picture? {
        let display = eglGetPlatformDisplay(EGLenum(EGL_PLATFORM_SURFACELESS_MESA), nil, nil)
        eglInitialize(display, nil, nil)
        eglBindAPI(EGLenum(EGL_OPENGL_ES_API))
        defer { eglBindAPI(EGLenum(EGL_OPENGL_API)) }
        guard let context = eglCreateContext(display, nil, nil, [EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE]) else {
            return nil
        }
        eglMakeCurrent(display, nil, nil, context)
        defer {
            eglMakeCurrent(display, nil, nil, nil)
            eglDestroyContext(display, context)
        }
        var range: [GLint] = [0, 0]
        var bits: GLint = 0
        glGetShaderPrecisionFormat(GLenum(GL_FRAGMENT_SHADER), GLenum(GL_MEDIUM_FLOAT), &range, &bits)
        // NVIDIA's driver says 10 too, but keeps more wherever it likes.
        guard bits == 10, String(cString: glGetString(GLenum(GL_RENDERER))).contains("llvmpipe") else { return nil }
        let program = try link(fragment)
        glUseProgram(program)
        for (name, value) in uniforms { glUniform1f(glGetUniformLocation(program, name), value) }
        var (framebuffer, image) = (GLuint(0), GLuint(0))
        let (width, height) = (GLsizei(size.width), GLsizei(size.height))
        glGenRenderbuffers(1, &image)
        glBindRenderbuffer(GLenum(GL_RENDERBUFFER), image)
        glRenderbufferStorage(GLenum(GL_RENDERBUFFER), GLenum(GL_RGBA8), width, height)
        glGenFramebuffers(1, &framebuffer)
        glBindFramebuffer(GLenum(GL_FRAMEBUFFER), framebuffer)
        glFramebufferRenderbuffer(GLenum(GL_FRAMEBUFFER), GLenum(GL_COLOR_ATTACHMENT0), GLenum(GL_RENDERBUFFER), image)
        glViewport(0, 0, width, height)
        glDrawArrays(GLenum(GL_TRIANGLES), 0, 3)
        var bytes = [UInt8](repeating: 0, count: 4 * size.count)
        glReadPixels(0, 0, width, height, GLenum(GL_RGBA), GLenum(GL_UNSIGNED_BYTE), &bytes)
        return Picture(size: size, bytes: bytes)
    }

    private static func link(_ fragment: String) throws -> GLuint {
        let vertex =
            "#version 300 es\nvoid main() { gl_Position = vec4(gl_VertexID == 1 ? 3. : -1., gl_VertexID == 2 ? 3. : -1., 0, 1); }"
        let program = glCreateProgram()
        for (stage, text) in [(GL_VERTEX_SHADER, vertex), (GL_FRAGMENT_SHADER, fragment)] {
            let shader = glCreateShader(GLenum(stage))
            text.withCString { glShaderSource(shader, 1, [$0], nil) }
            glCompileShader(shader)
            glAttachShader(program, shader)
        }
        glLinkProgram(program)
        var isLinked: GLint = 0
        glGetProgramiv(program, GLenum(GL_LINK_STATUS), &isLinked)
        guard isLinked != 0 else { throw Diagnostic(.driverCompile, "the ES driver refuses this shader") }
        return program
    }
}

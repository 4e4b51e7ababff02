import CGL
import Diagnostics
import Glibc

extension Diagnostic {
    /// `cause`, and the way to a driver that works on any machine.
    ///
    /// Only Mesa reads LIBGL_ALWAYS_SOFTWARE. Where NVIDIA's library is installed too, libglvnd must be told to choose
    /// Mesa, once for GLX and once for EGL.
    package static func noOpenGL(_ cause: String) -> Diagnostic {
        Diagnostic(
            .noGL,
            "\(cause); update the GPU's driver, or draw with llvmpipe: install libegl-mesa0, libglx-mesa0 and "
                + "libgl1-mesa-dri, and set LIBGL_ALWAYS_SOFTWARE=1 (with NVIDIA's driver, also "
                + "__GLX_VENDOR_LIBRARY_NAME=mesa and "
                + "__EGL_VENDOR_LIBRARY_FILENAMES=/usr/share/glvnd/egl_vendor.d/50_mesa.json)")
    }
}

/// An OpenGL 4.5 context with no window and no display, through EGL. It belongs to the thread that made it.
package final class HeadlessContext {
    private let display: EGLDisplay
    private let context: EGLContext

    /// Takes the GPU at `index`, or with none the first that works, or else a software renderer.
    package init(index: Int? = nil) throws {
        var passedOver = 0
        for (display, isSoftware) in Self.displays {
            // A software renderer counts as GPU 0 only where there is no other.
            if isSoftware, passedOver > 0 { break }
            guard let display = display(), eglInitialize(display, nil, nil) != 0,
                eglBindAPI(EGLenum(EGL_OPENGL_API)) != 0
            else { continue }
            let attributes = [
                EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5, EGL_CONTEXT_OPENGL_PROFILE_MASK,
                EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, EGL_NONE,
            ]
            // A context with no configuration is an extension, which not every driver has.
            var (config, count): (EGLConfig?, EGLint) = (nil, 0)
            eglChooseConfig(
                display, [EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_SURFACE_TYPE, 0, EGL_NONE], &config, 1, &count)
            // Without this, a driver need not say that the GPU was reset.
            let notifying = [EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY, EGL_LOSE_CONTEXT_ON_RESET] + attributes
            guard
                let context = eglCreateContext(display, nil, nil, notifying)
                    ?? eglCreateContext(display, nil, nil, attributes)
                    ?? eglCreateContext(display, config, nil, attributes)
            else { continue }
            if passedOver < index ?? 0 {
                passedOver += 1
            } else if eglMakeCurrent(display, nil, nil, context) != 0 {
                self.display = display
                self.context = context
                return
            }
            eglDestroyContext(display, context)
        }
        if let index, passedOver > 0 {
            throw Diagnostic(.noSuchGPU, "there is no GPU \(index); this machine has \(passedOver), counted from 0")
        }
        throw Diagnostic.noOpenGL("no OpenGL 4.5 driver was found through EGL")
    }

    package func close() {
        eglMakeCurrent(display, nil, nil, nil)
        // The display stays initialised: other threads may have contexts on it.
        eglDestroyContext(display, context)
    }

    /// Ways to get a display, best first.
    private static var displays: [(open: () -> EGLDisplay?, isSoftware: Bool)] {
        let wantsSoftware =
            getenv("LIBGL_ALWAYS_SOFTWARE").map { !["", "0", "false"].contains(String(cString: $0)) } ?? false
        let found = devices
        let ordered = found.filter { !$0.isSoftware && !wantsSoftware } + found.filter(\.isSoftware)
        return ordered.map { device in
            ({ eglGetPlatformDisplay(EGLenum(EGL_PLATFORM_DEVICE_EXT), device.handle, nil) }, device.isSoftware)
        }
            + [({ eglGetPlatformDisplay(EGLenum(EGL_PLATFORM_SURFACELESS_MESA), nil, nil) }, true)]
    }

    /// Listed once: Mesa builds its list on the first call, and not safely from two threads.
    private nonisolated(unsafe) static let devices: [(handle: EGLDeviceEXT?, isSoftware: Bool)] = {
        guard let list = eglGetProcAddress("eglQueryDevicesEXT"),
            let query = eglGetProcAddress("eglQueryDeviceStringEXT")
        else { return [] }
        var handles = [EGLDeviceEXT?](repeating: nil, count: 32)
        var count: EGLint = 0
        guard unsafeBitCast(list, to: PFNEGLQUERYDEVICESEXTPROC.self)(32, &handles, &count) != 0 else { return [] }
        return handles.prefix(Int(count)).map { handle in
            let extensions = unsafeBitCast(query, to: PFNEGLQUERYDEVICESTRINGEXTPROC.self)(handle, EGL_EXTENSIONS)
            return (handle, extensions.map { String(cString: $0).contains("EGL_MESA_device_software") } ?? false)
        }
    }()
}

import CGLFW
import SceneLoading
import Sessions

/// Gives a session's threads contexts on the window's GPU. EGL's first GPU may be another.
struct WindowBackends: BackendFactory {
    let window: NativeWindow
    let device: Device

    var sharesTextures: Bool { device == .gpu }

    func makeRenderContext() throws -> ThreadContext { try context(sharingWith: window.handle) }

    /// It shares nothing, so whatever a job leaves on the GPU goes with its context.
    func makeJobContext() throws -> ThreadContext { try context(sharingWith: nil) }

    private func context(sharingWith other: OpaquePointer?) throws -> ThreadContext {
        nonisolated(unsafe) let hidden = try GLFW.hiddenWindow(sharingWith: other)
        return ThreadContext { work in
            glfwMakeContextCurrent(hidden)
            defer { glfwMakeContextCurrent(nil) }
            try HostContext.use(work)
        } release: {
            glfwDestroyWindow(hidden)
        }
    }
}

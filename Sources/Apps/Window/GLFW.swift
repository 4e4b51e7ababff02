import CGLFW
import Diagnostics
import Glibc

/// Questions for GLFW that concern no one window. All belong to the window's thread, after `glfwInit`.
enum GLFW {
    /// Its last error in brackets, to follow a message, or nothing.
    static var reason: String {
        var text: UnsafePointer<CChar>?
        glfwGetError(&text)
        return text.map { " (\(String(cString: $0)))" } ?? ""
    }

    /// GLFW 3.3 is built for one platform, and 3.4 chooses when it starts. A binary may meet either.
    static var isWayland: Bool {
        typealias GetPlatform = @convention(c) () -> Int32
        let platformWayland: Int32 = 0x0006_0003
        guard let symbol = dlsym(nil, "glfwGetPlatform") else {
            return String(cString: glfwGetVersionString()).contains("Wayland")
        }
        return unsafeBitCast(symbol, to: GetPlatform.self)() == platformWayland
    }

    /// Pixels to a point. On X11 every monitor has the same.
    static var lowestMonitorScale: Float {
        var count: Int32 = 0
        let monitors = glfwGetMonitors(&count)
        let scales = UnsafeBufferPointer(start: monitors, count: Int(count)).map { monitor in
            var scale: Float = 1
            glfwGetMonitorContentScale(monitor, &scale, nil)
            return scale
        }
        return scales.filter { $0 > 0 }.min() ?? 1
    }

    /// It is never shown, and serves only to hold a context like the window's, on the same GPU.
    static func hiddenWindow(sharingWith other: OpaquePointer? = nil) throws -> OpaquePointer {
        glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE)
        // A job writes or judges pictures, so it must hear of a reset. Contexts that share must agree on this.
        glfwWindowHint(GLFW_CONTEXT_ROBUSTNESS, other == nil ? GLFW_LOSE_CONTEXT_ON_RESET : GLFW_NO_ROBUSTNESS)
        guard let hidden = glfwCreateWindow(16, 16, "", nil, other) else {
            throw Diagnostic(.noGL, "cannot make another OpenGL context" + reason)
        }
        return hidden
    }
}

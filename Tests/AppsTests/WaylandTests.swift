import Glibc
import TestSupport
import Testing

/// The window under weston. Weston itself is a window on the X display, which gives it input and lets it be seen.
extension WindowTests {
    final class Weston {
        /// tools/test names a build of GLFW for Wayland, where the installed one is for X11 alone.
        private static let library = Machine.variable("TWINSHADE_WAYLAND_GLFW")

        static func isUsable() throws -> Bool {
            let hasBoth = dlopen("libglfw.so.3", RTLD_LAZY).flatMap { dlsym($0, "glfwGetPlatform") } != nil
            return try (library != nil || hasBoth) && Child(["weston", "--version"]).wait().status == 0
        }

        static let size = PixelSize(1600, 1000)
        private let folder: Folder
        private let child: Child

        init(scale: Int) throws {
            let folder = try Folder(["weston.ini": "[shell]\npanel-position=none\nstartup-animation=none\n"])
            chmod(folder.path, 0o700)
            self.folder = folder
            child = try Child(
                [
                    "weston", "--backend=x11-backend.so", "--use-pixman", "--config=\(folder["weston.ini"])",
                    "--socket=weston", "--scale=\(scale)", "--width=\(Self.size.width / scale)",
                    "--height=\(Self.size.height / scale)",
                ], environment: ["XDG_RUNTIME_DIR": folder.path])
            try #require(eventually { Files.exists(folder["weston"]) }, "\(child.errorsSoFar)")
        }

        /// With no X display to fall back on.
        var environment: [String: String] {
            var variables = [
                "XDG_RUNTIME_DIR": folder.path, "WAYLAND_DISPLAY": "weston", "XDG_SESSION_TYPE": "wayland",
                "DISPLAY": "",
            ]
            variables["LD_LIBRARY_PATH"] = Self.library
            return variables
        }
    }

    @Test(.enabled("this needs weston, and GLFW for Wayland") { try Weston.isUsable() }, arguments: [1, 2])
    func sizePointerJobsAndFullScreenOnWayland(scale: Int) throws {
        let weston = try Weston(scale: scale)
        defer { withExtendedLifetime(weston) {} }
        // Green at the opening size, with a red square under the pointer; blue on the whole screen. Alpha is ignored.
        let shader = """
            uniform vec2 u_resolution, u_mouse;
            void main() {
                gl_FragColor = vec4(0, u_resolution == vec2(321, 241), u_resolution == vec2(1600, 1000), 0);
                if (all(lessThan(abs(gl_FragCoord.xy - u_mouse), vec2(9)))) gl_FragColor = vec4(1, 0, 0, 1);
            }
            """
        let folder = try Folder(["a.frag": shader])
        let session = try RunningWindow(folder, "a.frag --size 321x241", environment: weston.environment)
        // Weston puts a new window anywhere.
        func pointInPicture() -> SIMD2<Int>? {
            let grid = stride(from: 0, to: 1000, by: 50).flatMap { y in
                stride(from: 0, to: 1600, by: 50).map { SIMD2($0, y) }
            }
            return grid.first { point in
                [0, 100].allSatisfy { session.screen.rgb(x: point.x + $0, y: min(point.y + $0, 999)) == [0, 255, 0] }
            }.map { $0 &+ 50 }
        }
        var found: SIMD2<Int>?
        // Until weston has told the window its scale, the pointer may miss.
        try #require(
            try eventually {
                found = pointInPicture()
                guard let point = found else { return false }
                // Weston follows the X pointer by its movements, so the two are first brought together in a corner.
                try session.send("mousemove 1599 999 mousemove 0 0 mousemove \(point.x + 20) \(point.y + 20)")
                // A jump into the window may be told as an entry alone, and GLFW takes positions only from motion.
                try session.send("mousemove \(point.x) \(point.y)")
                return eventually(within: 2) { session.screen.rgb(x: point.x - 6, y: point.y - 6) == [255, 0, 0] }
            })
        let point = try #require(found)
        #expect(session.screen.rgb(x: point.x - 12, y: point.y - 6) == [0, 255, 0])
        #expect(session.screen.rgb(x: point.x - 6, y: point.y - 12) == [0, 255, 0])

        try session.send("click 1 key s")
        try #require(session.says("Saved a-1.png"), "\(session.child.errorsSoFar)")
        #expect(try folder.picture("a-1.png").size == PixelSize(321, 241))
        try session.send("key f")
        #expect(session.shows(blue))
        try session.send("key f")
        #expect(eventually { pointInPicture() != nil })
        try session.send("key Escape")
        #expect(try session.child.wait().status == 0)
    }
}

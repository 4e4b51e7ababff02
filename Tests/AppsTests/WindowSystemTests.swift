import Glibc
import TestSupport
import Testing

/// The window on machines that differ: in their screens, their drivers and their kernel's limits.
extension WindowTests {
    /// Green where the frame is of this size, and otherwise red.
    static func greenAt(_ size: PixelSize) -> String {
        paint(
            "u_resolution == vec2(\(size.width), \(size.height)) ? vec3(0, 1, 0) : vec3(1, 0, 0)",
            after: "uniform vec2 u_resolution;")
    }

    @Test(arguments: [96, 144, 192], [false, true]) func sizeIsInPixels(dotsPerInch: Int, panel: Bool) throws {
        let screen = try Screen()
        screen.setDotsPerInch(dotsPerInch)
        defer { screen.setDotsPerInch(96) }
        let size = PixelSize(320, 240)
        let folder = try Folder(["a.frag": Self.greenAt(size)])
        let session = try RunningWindow(folder, "a.frag --size 320x240", panel: panel)
        // Beside the panel, the picture is in the middle of a room of 480 by 432 points.
        let room = panel ? PixelSize(480 * dotsPerInch / 96, 432 * dotsPerInch / 96) : size
        let (left, top) = ((room.width - 320) / 2, (room.height - 240) / 2)
        #expect(eventually { screen.rgb(x: left, y: top) == [0, 255, 0] })
        #expect(screen.rgb(x: left + 319, y: top + 239) == [0, 255, 0])
        #expect(screen.rgb(x: left + 320, y: top + 239) != [0, 255, 0])
        #expect(screen.rgb(x: left + 319, y: top + 240) != [0, 255, 0])
        if panel {
            let bottom = 480 * dotsPerInch / 96
            #expect(screen.rgb(x: 2, y: bottom - 1) == [23, 26, 32], "the timeline is 48 points high")
            #expect(screen.rgb(x: 2, y: bottom) != [23, 26, 32])
        }
        try session.send("mousemove \(left + 9) \(top + 9) key s")
        try #require(session.says("Saved a-1.png"))
        #expect(try folder.picture("a-1.png").size == size)
        #expect(try Set(folder.picture("a-1.png").colours) == [Colour(bytes: [0, 255, 0, 255])])
    }

    @Test func thePictureFillsAWindowThatIsResized() throws {
        let folder = try Folder(["a.frag": Self.greenAt(PixelSize(660, 452))])
        let session = try RunningWindow(folder, "a.frag --size 320x240", panel: true)
        try session.send("search --name Twinshade$ windowsize 1000 500")
        #expect(session.shows(green))
    }

    /// The window draws through GLX. With no EGL at all, whatever else draws must be using the window's GPU.
    static let noEGL = ["__EGL_VENDOR_LIBRARY_FILENAMES": "/absent.json"]

    @Test func comparingAndExportingUseTheWindowsGPU() throws {
        let folder = try Folder(["a.frag": Self.paint("0, 0, 1")])
        let session = try RunningWindow(folder, "a.frag --size 640x432", panel: true, environment: Self.noEGL)
        try session.send("mousemove 315 456 click 1 type 0.1\r")
        try session.send("mousemove 300 90 key s")
        try #require(session.says("Saved a-1.png"), "\(session.child.errorsSoFar)")
        #expect(try folder.picture("a-1.png").rgba(0, 0) == blue)
        try session.send("key v")
        #expect(session.says("Saved 6 frames as a-1.mp4"))
        try session.send("key c key c key c")
        #expect(session.shows([41, 41, 41]), "the map's grey where blue matches: 0.06 + 0.1")
        try session.send("key i mousemove 300 100")
        #expect(eventually { session.screen.rgb(x: 665, y: 240) == [0, 0, 255] }, "the GPU's magnifier")
        session.child.send(SIGTERM)
        #expect(try !session.child.wait().errors.contains("[no-gl]"))
    }

    @Test func thumbnailsUseTheWindowsGPUAndQuittingAmongThemIsClean() throws {
        let session = try RunningWindow(Folder(), "--size 640x432", panel: true, environment: Self.noEGL)
        #expect(eventually { Set(session.screen.picture(x: 60, y: 120, size: PixelSize(200, 100)).colours).count > 2 })
        try session.send("mousemove 10 10 key Escape")
        #expect(try session.child.wait().status == 0)
    }

    @Test(arguments: ["run julia", "render julia -o a.png", "compare julia", "info"])
    func anOldDriverIsShownTheWayToLLVMpipe(line: String) throws {
        let outcome = try Folder().twinshade(line, environment: ["MESA_GL_VERSION_OVERRIDE": "3.3"])
        #expect(outcome.status == 2)
        for advice in ["[no-gl]", "OpenGL 4.5", "LIBGL_ALWAYS_SOFTWARE=1", "__GLX_VENDOR_LIBRARY_NAME=mesa"] {
            #expect(outcome.errors.contains(advice))
        }
    }

    @Test func theWayToLLVMpipeLeadsThere() throws {
        let advice = try Folder().twinshade("info", environment: Self.noEGL).errors
        var environment = Self.noEGL
        for word in advice.split(whereSeparator: { " ()".contains($0) }) where word.contains("=") {
            let parts = word.split(separator: "=")
            environment[String(parts[0])] = String(parts[1])
        }
        #expect(try Folder().twinshade("info", environment: environment).output.contains("llvmpipe"))
        #expect(try RunningWindow(Folder(), "julia --size 64x64", environment: environment).says("llvmpipe"))
    }

    /// A user namespace has inotify limits of its own, so the machine's stay as they are.
    static func launcher(withNoInotify resource: String) -> [String] {
        let script = "echo 0 >/proc/sys/user/max_inotify_\(resource) && exec \"$@\""
        return ["unshare", "--user", "--map-root-user", "sh", "-c", script, "sh"]
    }

    @Test(
        .enabled("this needs user namespaces") {
            try Child(WindowTests.launcher(withNoInotify: "watches") + ["true"]).wait().status == 0
        },
        arguments: ["instances", "watches"])
    func withoutInotifyTheWindowSaysSoAndPolls(resource: String) throws {
        let folder = try Folder(["a.frag": Self.paint("1, 0, 0")])
        let session = try RunningWindow(
            folder, "a.frag --size 640x432", launcher: Self.launcher(withNoInotify: resource))
        #expect(session.says("fs.inotify.max_user_\(resource) [cannot-watch]") && session.shows(red))
        try folder.overwrite("a.frag", with: Self.paint("0, 1, 0"))
        #expect(session.shows(green))
        try folder.replace("a.frag", with: Self.paint("C", after: "#include \"new/c.glsl\""))
        #expect(session.says("a.frag:1: error: cannot find"))
        try folder.replace("new/c.glsl", with: "const vec3 C = vec3(0, 0, 1);")
        #expect(session.shows(blue))
        try session.send("mousemove 30 30 key Escape")
        let outcome = try session.child.wait()
        #expect(outcome.status == 0 && outcome.errors.ranges(of: "[cannot-watch]").count == 1)
    }
}

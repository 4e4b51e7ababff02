import Glibc
import TestSupport
import Testing

/// These drive the real window, on the one X display that tools/test provides.
@Suite(.serialized) struct WindowTests {
    final class RunningWindow {
        let folder: Folder
        let screen: Screen
        let child: Child

        /// `launcher` is a command that runs the words after it.
        init(
            _ folder: Folder, _ line: String, panel: Bool = false, environment: [String: String] = [:],
            launcher: [String] = []
        ) throws {
            self.folder = folder
            screen = try Screen()
            let arguments = (panel ? [] : ["--no-panel"]) + line.split(separator: " ").map(String.init)
            child = try Child(launcher + [Child.twinshade, "run"] + arguments, in: folder, environment: environment)
            try #require(
                eventually { child.errorsSoFar.contains(line.hasPrefix("-") ? "[renderer]" : "[loaded]") },
                "\(child.errorsSoFar)")
        }

        func shows(_ rgba: [UInt8]) -> Bool { eventually { screen.rgb(x: 4, y: 4) == Array(rgba.prefix(3)) } }
        func says(_ text: String) -> Bool { eventually { child.errorsSoFar.contains(text) } }

        func send(_ actions: String) throws {
            try #require(try Child(["xdotool"] + actions.split(separator: " ").map(String.init)).wait().status == 0)
        }

        /// Whether the window comes to show what `render` draws with these settings.
        func shows(_ name: String, _ settings: KeyValuePairs<String, String>, size: PixelSize) throws -> Bool {
            let expected = try scene(name, set: settings).render(Timeline(size: size)).picture.colours
            // The window's values come from arithmetic and the test's from text: a few boundary pixels may differ.
            return eventually {
                zip(screen.picture(size: size).colours, expected).count { $0 != $1 } < size.count / 100
            }
        }
    }

    static func paint(_ value: String, after head: String = "") -> String {
        "\(head)\nvoid main() { gl_FragColor = vec4(\(value), 1); }"
    }

    @Test func everyKindOfSaveIsSeen() throws {
        let folder = try Folder(["a.frag": Self.paint("1, 0, 0")])
        let session = try RunningWindow(folder, "a.frag --size 64x64")
        #expect(session.shows(red))
        try folder.overwrite("a.frag", with: Self.paint("0, 1, 0"))
        #expect(session.shows(green))
        try folder.replace("a.frag", with: Self.paint("0, 0, 1"))
        #expect(session.shows(blue))
        for value in ["1, 0, 0", "0, 1, 0", "1, 1, 1"] { try folder.overwrite("a.frag", with: Self.paint(value)) }
        #expect(session.shows(white))

        try folder.replace("a.frag", with: Self.paint("C", after: "#include \"new/deep/c.glsl\""))
        #expect(session.says("a.frag:1: error: cannot find") && session.shows(white))
        try folder.replace("new/deep/c.glsl", with: "const vec3 C = vec3(1, 0, 0);")
        #expect(session.shows(red))
        try folder.overwrite("new/deep/c.glsl", with: "\n\nconst vec3 C = oops;")
        #expect(session.says("new/deep/c.glsl:3: error:") && session.shows(red))
        try folder.overwrite("new/deep/c.glsl", with: "const vec3 C = vec3(0, 1, 0);")
        #expect(session.shows(green))
        try session.send("mousemove 30 30 key Escape")
        #expect(try session.child.wait().status == 0)
    }

    @Test func texturesAndSceneFilesReload() throws {
        func json(gain: Int) -> String {
            """
            {"version": 1, "parameters": {"gain": {"type": "float", "default": \(gain)}},
             "inputs": {"image": {"file": "a.png"}}, "passes": [{"fragment": "a.frag"}]}
            """
        }
        let shader = Self.paint(
            "gain * texture2D(image, vec2(0)).rgb", after: "uniform sampler2D image; uniform float gain;")
        let folder = try Folder(["scene.json": json(gain: 1), "a.frag": shader])
        try Files.write(Picture(size: PixelSize(1, 1), bytes: red).png(), to: folder["a.png"])
        let session = try RunningWindow(folder, ". --size 64x64")
        #expect(session.shows(red))
        try Files.write(Picture(size: PixelSize(1, 1), bytes: blue).png(), to: folder["a.png"])
        #expect(session.shows(blue))
        try folder.replace("scene.json", with: json(gain: 0))
        #expect(session.shows(black))
    }

    @Test func timeAndTunedValuesSurviveAReload() throws {
        let head = "uniform float u_time; uniform vec2 c;"
        let folder = try Folder(["a.frag": Self.paint("c.x > .4, u_time > 101., 0", after: head)])
        let session = try RunningWindow(folder, "a.frag --size 64x64 --time 100")
        #expect(session.shows(green))
        try session.send("mousemove 10 40 mousedown 3 mousemove 42 40 mouseup 3 key space")
        #expect(session.shows([255, 255, 0]))
        try folder.replace("a.frag", with: Self.paint("c.x > .4, u_time > 101., 1", after: head))
        #expect(session.shows(white))
    }

    /// At 192 dots an inch a window of twice the pixels has the same points, and the same gestures must give the same view.
    @Test(arguments: [1, 2]) func panZoomAndDrag(scale: Int) throws {
        let screen = try Screen()
        screen.setDotsPerInch(96 * scale)
        defer { screen.setDotsPerInch(96) }
        let size = PixelSize(200 * scale, 100 * scale)
        let session = try RunningWindow(Folder(), "julia --size \(size.width)x\(size.height)")
        func move(_ x: Int, _ y: Int) -> String { "mousemove \(x * scale) \(y * scale)" }
        #expect(try session.shows("julia", [:], size: size))
        try session.send("\(move(50, 50)) click 4")
        #expect(try session.shows("julia", ["zoom": "1.25", "offset": "0.05,0.1"], size: size))
        try session.send("mousedown 1 \(move(100, 75)) mouseup 1")
        #expect(try session.shows("julia", ["zoom": "1.25", "offset": "-0.15,-0.1"], size: size))
        try session.send("mousedown 3 \(move(150, 50)) mouseup 3")
        #expect(try session.shows("julia", ["zoom": "1.25", "offset": "-0.15,-0.1", "c": "-0.51,-0.1"], size: size))
    }
}

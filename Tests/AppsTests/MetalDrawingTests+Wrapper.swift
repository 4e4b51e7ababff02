import TestSupport
import Testing

/// Calls a package as an app would, in the stand-in's window. The last frame is also drawn, and held to the CPU engine.
/// A shader's arguments are its size, its scale, what the view measures, and then its parameters.
extension MetalDrawingTests {
    private static let clock: String = """
        uniform sampler2D picture; uniform vec2 u_resolution; uniform float u_time;
        void main() { gl_FragColor = vec4(texture2D(picture, gl_FragCoord.xy / u_resolution).rg, 0.1 * u_time, 1); }
        """

    /// The verdict, or the first expectation that fails. The engine draws `scene` at 2 s, unless `words` say otherwise.
    private func check(calls: String, on scene: String, _ words: [String] = [], in folder: Folder) throws -> [String] {
        try folder.replace("calls.swift", with: calls)
        return try check([scene, "--to", "swiftui", "--calls", "calls.swift"] + words, in: folder)
    }

    @Test func aCallThatDoesNotHoldFailsTheCheck() throws {
        let calls: String = "Window.show(AShaderView(time: 2))\nexpect(Window.frame.redraws)"
        let verdicts: [String] = try check(calls: calls, on: "a.frag", in: Folder(["a.frag": Self.clock]))
        #expect(verdicts == ["error: line 2 of the calls does not hold"])
    }

    @Test func aLoopStartsAgain() throws {
        let calls: String =
            "Window.show(AShaderView())\nWindow.wait(8)\nexpect(Window.frame[2] == [2] && Window.frame.redraws)"
        let folder = try Folder([
            "a/a.frag": Self.clock, "a/scene.json": #"{"version": 1, "shader": "a.frag", "loop": 3}"#,
        ])
        #expect(try check(calls: calls, on: "a", in: folder) == ["ok"])
    }

    @Test func aTriggerPlaysFromTheStartAndThenRests() throws {
        let calls: String = """
            @MainActor func show(_ taps: Int?, drawsWhenIdle: Bool = true) {
                Window.show(Rectangle().aShader(trigger: taps, stopsAfter: 2, drawsWhenIdle: drawsWhenIdle))
            }
            show(nil)
            Window.wait(5)
            expect(Window.frame[2] == [0] && !Window.frame.redraws)
            show(1)
            Window.wait(0.5)
            show(1)
            expect(Window.frame[2] == [0.5] && Window.frame.redraws)
            show(2)
            Window.wait(0.25)
            expect(Window.frame[2], are: [0.25])
            Window.wait(9)
            expect(Window.frame[2] == [2] && !Window.frame.redraws)
            show(2, drawsWhenIdle: false)
            expect(Window.frame.shader == nil)
            show(nil, drawsWhenIdle: false)
            expect(Window.frame[2] == [0] && Window.frame.redraws)
            Window.wait(2)
            expect(Window.frame.shader == nil && !Window.frame.redraws)
            show(nil)
            """
        #expect(try check(calls: calls, on: "a.frag", in: Folder(["a.frag": Self.clock])) == ["ok"])
    }

    @Test func aDisabledShaderIsNotAppliedAndStartsAgain() throws {
        let calls: String = """
            Window.show(AShaderView(isEnabled: false))
            expect(Window.frame.shader == nil && Window.frame.opacity == 0 && !Window.frame.redraws)
            Window.show(Rectangle().aShader())
            Window.wait(7)
            expect(Window.frame[2] == [7] && Window.frame.redraws)
            Window.show(Rectangle().aShader(isEnabled: false))
            expect(Window.frame.shader == nil && Window.frame.opacity == 1 && !Window.frame.redraws)
            Window.wait(1)
            Window.show(Rectangle().aShader(isEnabled: true))
            Window.wait(2)
            """
        #expect(try check(calls: calls, on: "a.frag", in: Folder(["a.frag": Self.clock])) == ["ok"])
    }

    @Test func aTransitionAndItsKeyframesStopAtTheirEnd() throws {
        let calls: String = """
            Window.show(Rectangle().wipeShader(.init(duration: 0.5)))
            Window.wait(1)
            expect(Window.frame.redraws)
            Window.wait(1)
            expect(Window.frame[2] == [1.5] && !Window.frame.redraws)
            Window.clear()
            Window.show(Rectangle().wipeShader(.init(duration: 3)))
            Window.wait(2.5)
            expect(Window.frame.redraws)
            Window.wait(1)
            expect(Window.frame[2] == [3] && !Window.frame.redraws)
            Window.show(Rectangle().wipeShader(time: 2))
            """
        let keys: String = "--options=--key softness@0=0.1 --key softness@1.5=0.4"
        #expect(try check(calls: calls, on: fixture("release-0.1/scenes/wipe.glsl"), [keys], in: Folder()) == ["ok"])
    }

    /// The shader reads the clock itself, so it may go on moving after its `duration`.
    @Test func aDurationParameterEndsOnlyATriggeredPlay() throws {
        let calls: String = """
            Window.show(BounceShaderView())
            Window.wait(5)
            expect(Window.frame[2] == [5] && Window.frame.redraws)
            Window.clear()
            Window.show(BounceShaderView(trigger: false))
            Window.show(BounceShaderView(trigger: true))
            Window.wait(5)
            expect(Window.frame[2] == [1] && !Window.frame.redraws)
            """
        #expect(try check(calls: calls, on: "bounce", ["--time", "1"], in: Folder()) == ["ok"])
    }

    @Test func thePointerIsInPointsAndRedrawsOnlyForAPress() throws {
        let folder = try Folder([
            "a.glsl":
                "void mainImage(out vec4 c, vec2 p) { c = vec4(abs(p.x < 32.0 ? iMouse.xy : iMouse.zw), 0, 64) / 64.0; }"
        ])
        try folder.twinshade("export a.glsl --to swiftui -o out")
        let calls: String = """
            let spot = CGPoint(x: 5, y: 2)
            Window.show(AShaderView())
            expect(Window.frame.takesTouches && !Window.frame.redraws)
            Window.wait(3)
            Window.drag(from: spot, to: spot)
            expect(Window.frame[4] == [1, 1] && Window.frame.redraws)
            Window.wait(0.125)
            expect(Window.frame[4] == [1, 0] && !Window.frame.redraws)
            Window.release(at: spot)
            expect(Window.frame[4], are: [0, 0])
            Window.show(AShaderView(isEnabled: false))
            expect(!Window.frame.takesTouches)
            Window.show(AShaderView(pointer: CGPoint(x: 7, y: 4)), progress: 0.25)
            expect(!Window.frame.takesTouches)
            """
        let words: [String] = ["--export", "out", "--options=--set iMouse=21,24,21,24"]
        #expect(try check(calls: calls, on: "a.glsl", words, in: folder) == ["ok"])
    }

    @Test func floatsColoursAndTheTimeAreAnimated() throws {
        let folder = try Folder([
            "a/a.frag": """
            uniform float u_time, zoom, level; uniform int count; uniform vec4 tint;
            void main() { gl_FragColor = vec4(0.05 * zoom, level * tint.g, 0.1 * (u_time + float(count)), 1); }
            """,
            "a/scene.json": """
            {"version": 1, "passes": [{"fragment": "a.frag"}], "parameters": {
              "zoom": {"type": "float", "default": 1, "range": [0.1, 100]},
              "level": {"type": "float", "default": 0, "range": [0, 1]},
              "count": {"type": "int", "default": 1, "range": [0, 9]},
              "tint": {"type": "vec4", "default": [0, 0, 0, 1]}}}
            """,
        ])
        try folder.twinshade("export a --to swiftui -o out")
        let calls: String = """
            let goal = AShaderParameters(zoom: 100, level: 1, count: 5, tint: Color(red: 0, green: 1, blue: 0))
            Window.show(AShaderView(time: 0))
            // A spring overshoots.
            Window.show(AShaderView(goal, time: 4), progress: 1.25)
            expect(Window.frame[2] + Window.frame[3] + Window.frame[4], are: [5, 100, 1])
            Window.show(AShaderView(goal, time: 4), progress: 0.5)
            """
        let halfway: String = "--options=--set zoom=10 --set level=0.5 --set count=5 --set tint=0,0.5,0,1"
        #expect(try check(calls: calls, on: "a", ["--export", "out", halfway], in: folder) == ["ok"])
    }

    /// The view is 60×30 pixels, which is 20×10 points.
    @Test func aVec2MayBeAPlaceInPoints() throws {
        let folder = try Folder(["a.frag": "uniform vec2 spot;\nvoid main() { gl_FragColor = vec4(spot, 0, 1); }"])
        try folder.twinshade("export a.frag --to swiftui -o out")
        let calls: String = """
            let point = CGPoint(x: 5, y: 2)
            let places: [(AShaderParameters.Place, [Float])] = [
                (.pixels(point), [15, 24]), (.uv(point), [0.25, 0.8]), (.clip(point), [-0.5, 0.6]),
                (.pixelsFromTop(point), [15, 6]), (.uvFromTop(point), [0.25, 0.2]),
            ]
            for (place, expected) in places {
                Window.show(AShaderView(.init(spotPlace: place)))
                expect(Window.frame[2], are: expected)
            }
            Window.show(AShaderView(.init(spot: [0.75, 0])))
            Window.show(AShaderView(.init(spotPlace: .uv(point))), progress: 0.5)
            """
        let words: [String] = ["--size", "60x30", "--export", "out", "--options=--set spot=0.5,0.4"]
        #expect(try check(calls: calls, on: "a.frag", words, in: folder) == ["ok"])
    }

    /// A scene that shows its picture at `uv`, which is GLSL. `alpha` scales the result.
    private static func shifted(to uv: String, wrap: String, alpha: String = "1.0") -> [String: String] {
        let shader: String = """
            uniform sampler2D picture; uniform vec2 u_resolution;
            void main() {
                vec2 pixel = gl_FragCoord.xy;
                gl_FragColor = texture2D(picture, \(uv) / u_resolution) * \(alpha);
            }
            """
        let scene: String = """
            {"version": 1, "inputs": {"picture": {"file": "picture.png"}},
             "passes": [{"fragment": "a.frag", "reads": {"picture": {"from": "picture", "wrap": "\(wrap)"}}}]}
            """
        return ["a.frag": shader, "scene.json": scene]
    }

    /// The exported scene reads 12 pixels to the right and 9 above, and repeats. Each row has a call, and the scene that
    /// the engine must draw to match it.
    @Test(arguments: [
        ("Rectangle().aShader()", "vec2(12, 9)", "clamp", "1.0"),
        ("Rectangle().aShader(edges: .scene)", "vec2(12, 9)", "repeat", "1.0"),
        ("Rectangle().aShader(edges: .transparent)", "vec2(12, 9)", "clamp", "float(pixel.x < 52.0 && pixel.y < 27.0)"),
        ("Rectangle().aShader(maxSampleOffset: CGSize(width: 2, height: 5))", "vec2(6, 9)", "clamp", "1.0"),
        (
            """
            Rectangle().visualEffect { effect, geometry in
                let function = ShaderFunction(library: .bundle(.module), name: "aLayerEffect")
                let shader = Shader(function: function, arguments: [.float2(geometry.size), .float(3.0)])
                return effect.layerEffect(shader, maxSampleOffset: geometry.size)
            }
            """, "vec2(12, 9)", "repeat", "1.0"
        ),
    ])
    func aLayerIsReadWithinItsEdgesAndItsBound(view: String, shift: String, wrap: String, alpha: String) throws {
        var files: [String: String] = [:]
        for (name, text) in Self.shifted(to: "(pixel + vec2(12, 9))", wrap: "repeat") { files["a/" + name] = text }
        for (name, text) in Self.shifted(to: "(pixel + \(shift))", wrap: wrap, alpha: alpha) {
            files["b/" + name] = text
        }
        let folder = try Folder(files)
        for scene in ["a", "b"] {
            try folder.twinshade("render julia --backend cpu --size 64x36 -o \(scene)/picture.png")
        }
        try folder.twinshade("export a --to swiftui -o out")
        #expect(try check(calls: "Window.show(\(view))", on: "b", ["--export", "out"], in: folder) == ["ok"])
    }

    @Test func theBoundReachesSwiftUI() throws {
        let calls: String = """
            Window.show(Rectangle().aShader(time: 2))
            expect(Window.frame.maxSampleOffset == Window.size)
            Window.show(Rectangle().aShader(time: 2, maxSampleOffset: CGSize(width: 4, height: CGFloat.infinity)))
            expect(Window.frame.maxSampleOffset == CGSize(width: 4, height: Window.size.height))
            Window.show(Rectangle().modifier(AShaderModifier(.init(), time: 2, maxSampleOffset: .zero)))
            expect(Window.frame.maxSampleOffset == .zero)
            """
        #expect(try check(calls: calls, on: "a.frag", in: Folder(["a.frag": Self.clock])) == ["ok"])
    }

    @Test(arguments: [
        "--time 0.15", "--time 0.4 --options=--set=columns=10", "--time 0.3 --options=--set=gather=-1,0.3",
    ])
    func theGenieMatchesInSwiftUI(words: String) throws {
        let line: [String] = ["genie", "--to", "swiftui"] + words.split(separator: " ").map(String.init)
        // A few pixels move with the snapping of its vertices, which the verdict allows for.
        #expect(try check(line, in: Folder()).map { $0.prefix(2) } == ["ok"])
    }

    /// The last grid folds too late for the export to see it, and shows that the check can fail.
    @Test(arguments: [
        ("wave", "ok"), ("swirl", "ok"), ("tilt", "ok"), ("spin", "ok"), ("arch", "ok"), ("late-fold", "mismatch"),
    ])
    func aWarpedGridMatchesInSwiftUI(shape: String, verdict: String) throws {
        let line = [fixture("export/warp"), "--to", "swiftui", "--time", "60", "--options=--set shape=\(shape)"]
        #expect(try check(line, in: Folder()).map { $0.prefix(verdict.count) } == [verdict[...]])
    }

    @Test func aTightSwirlHasNoHolesInSwiftUI() throws {
        let options = "--options=--set shape=whirl --set amount=4 --set columns=64 --set rows=64"
        #expect(
            try check([fixture("export/warp"), "--to", "swiftui", options], in: Folder()).map { $0.prefix(2) } == ["ok"]
        )
    }

    @Test func aGridThatFoldsIsRefused() throws {
        let folder = try Folder()
        let outcome = try folder.twinshade("export --to swiftui -o out --set shape=fold", fixture("export/warp"))
        #expect(outcome.status == 2 && outcome.errors.contains("a grid that folds over itself, as at 0 s"))
        #expect(folder.names() == [])
    }
}

import TestSupport
import Testing

@Suite struct ShadertoyTests {
    static func image(_ body: String, before: String = "") -> String {
        "\(before)\nvoid mainImage(out vec4 o, in vec2 p) { \(body) }"
    }

    /// A shader in the API's spelling or the export's. Each pass is its type, its code, and the buffers on its channels.
    static func json(isAPI: Bool, _ passes: [(type: String, code: String, reads: [Int])]) -> String {
        let ids = isAPI ? [257, 258, 259, 41].map(\.json) : ["4dXGR8", "XsXGR8", "4sXGR8", "4dX3Rr"].map(\.json)
        var buffers = 0
        let list = passes.map { type, code, reads -> JSON in
            let inputs = reads.enumerated().map { channel, id -> JSON in
                [
                    "channel": channel, "id": ids[id], isAPI ? "ctype" : "type": id == 3 ? "cubemap" : "buffer",
                    "sampler": ["filter": "nearest", "wrap": "clamp", "vflip": "true"] as JSON,
                ]
            }
            if type == "buffer" { buffers += 1 }
            let outputs: [JSON] =
                type == "buffer" ? [["id": ids[buffers - 1]]] : type == "cubemap" ? [["id": ids[3]]] : []
            return ["type": type, "name": "", "code": code, "inputs": inputs, "outputs": outputs]
        }
        let shader: JSON = ["ver": "0.1", "renderpass": list]
        return (isAPI ? ["Shader": shader] : shader).text()
    }

    static let counters = [
        ("image", image("o = vec4(R(iChannel0).xy, R(iChannel1).x, 0) / 255.;"), [0, 1]),
        ("common", "#define R(c) texelFetch(c, ivec2(p), 0)", []),
        ("sound", "vec2 mainSound(int n, float t) { return vec2(0); }", []),
        ("buffer", image("o = vec4(R(iChannel0).x + 1., R(iChannel1).x, 0, 0);"), [0, 1]),
        ("buffer", image("o = 10. * R(iChannel0);"), [0]),
    ]

    /// At frame 2, A has counted to 3 and saw last frame's B, which is ten times this frame's A.
    @Test(arguments: [true, false]) func buffersRunInOrderAndFeedBack(isAPI: Bool) throws {
        try withScene(["a.json": Self.json(isAPI: isAPI, Self.counters)]) { scene throws in
            for device in [Device.gpu, .cpu] {
                #expect(try scene.render(at(2.0 / 60), on: device).picture.rgba(0, 0) == [3, 20, 30, 255])
            }
            #expect(scene.warnings.isEmpty && scene.imported.hasSoundPass)
        }
    }

    @Test func anExportUnpacksIntoFilesThatDrawTheSame() throws {
        let folder = try Folder(["a.json": Self.json(isAPI: false, Self.counters)])
        try folder.twinshade("new mine --from a.json")
        #expect(
            folder.names(in: "mine") == [
                "bufferA.glsl", "bufferB.glsl", "common.glsl", "image.glsl", "scene.json", "shadertoy.json",
                "sound.glsl",
            ])
        #expect(try Scene(folder["mine"]).render(at(2.0 / 60)).picture.rgba(0, 0) == [3, 20, 30, 255])
        try folder.replace("mine/bufferB.glsl", with: "\n\noops")
        #expect(
            failure { try Scene(folder["mine"]) }?.place?.wholeLine == SourcePlace(folder["mine/bufferB.glsl"], line: 3)
        )
    }

    @Test func errorsNameThePassAndItsLine() {
        let text = Self.json(
            isAPI: true, [("image", Self.image("o = f();"), []), ("common", "\n\nvec4 f() { return oops; }", [])])
        #expect(refusal(["a.json": text]) == "a.json#common:3 undeclared")
    }

    @Test func theCubemapPassIsLookedUpByItsOwnDirection() throws {
        let cube = "void mainCubemap(out vec4 o, vec2 p, vec3 origin, vec3 ray) { o = vec4(ray + origin, 1); }"
        let body =
            "vec3 d = normalize(vec3(p - 4.2, 2. * sin(p.x * p.y))); o = vec4(distance(texture(iChannel0, d).xyz, d) < .01);"
        try withScene(["a.json": Self.json(isAPI: true, [("image", Self.image(body), [3]), ("cubemap", cube, [])])]) {
            scene in
            let colours = Set(try scene.render(at()).picture.colours)
            #expect(colours == [.one])
        }
    }

    @Test func mouseSignsAndKeys() throws {
        let body =
            "o = p.x < 1. ? (iMouse.xzww + 100.) / 255. : vec4(isKeyDown(Key_A), isKeyPressed(Key_A), isKeyToggled(Key_UpArrow), 1);"
        try withScene(["a.glsl": Self.image(body, before: "#iKeyboard")]) { scene in
            try withGPU { gpu in
                let player = try scene.player(on: gpu)
                var frame = at()[0]
                func look(_ change: (inout FrameInput) -> Void) throws -> [[UInt8]] {
                    change(&frame)
                    try player.advance(frame)
                    return [0, 1].map { Array(gpu.readImage(player.screen).rgba($0, 0).prefix(3)) }
                }
                let seen = [
                    try look { _ in },
                    try look {
                        ($0.pointer.drag, $0.pointer.press, $0.pointer.isHeld, $0.pointer.wasPressed) = (
                            [3.7, 5], [3.7, 5], true, true
                        )
                        ($0.keyboard.held, $0.keyboard.pressed) = ([65], [65])
                    },
                    try look {
                        ($0.pointer.drag, $0.pointer.wasPressed, $0.keyboard.pressed, $0.keyboard.toggled) = (
                            [6, 6], false, [], [38]
                        )
                    },
                    try look { ($0.pointer.isHeld, $0.pointer.position) = (false, [1, 1]) },
                ]
                #expect(seen.map { $0[0] } == [[100, 100, 100], [103, 103, 105], [106, 103, 95], [106, 97, 95]])
                #expect(seen.prefix(3).map { $0[1] } == [[0, 0, 0], [255, 255, 0], [255, 0, 255]])
            }
        }
    }

    @Test func unsetVariablesAreZeroAndStillUndefined() throws {
        let text = """
            struct S { float a[2]; vec2 b; }; S g; float big[40];
            void f(out float x) {}
            void mainImage(out vec4 o, vec2 p) { float a, b = a + 1., c = 5.; S s; f(c);
                for (int i; i < 3; i++) { float sum; sum += .2; o.r = sum; }
                o.gb += vec2(b + c + s.a[1] + g.b.y, big[int(p.x)]); }
            """
        try withScene(["a.glsl": text]) { scene throws in
            for device in [Device.gpu, .cpu] {
                #expect(try scene.render(at(), on: device).picture.rgba(0, 0) == [51, 255, 0, 255])
            }
            #expect(
                try scene.lint(at()).findings.contains {
                    $0.code.rawValue == "unset-variable" && $0.message.contains("'sum'")
                })
        }
    }

    @Test(arguments: [
        "#define mainImage(o, p) o = vec4(0, HW_PERFORMANCE, 0, 0)",
        image(
            "float sample = round(iResolution.z), buffer = 0.; o = vec4(buffer, sample, 0, 0);",
            before: "float round(float x) { return x; }"),
        image("o = vec4(0, texture(iChannel2, vec3(0, 1, 0)).b > .5, 0, 0);"),
        image(
            "o = vec4(tint, 0) * gain;",
            before: "#iUniform color3 tint = color3(0, .5, 0)\n#iUniform float gain = 2. in { 0, 4 } step 1"),
        "void main() { gl_FragColor = vec4(0, iGlobalTime + 1., 0, 0); }",
        image("o = vec4(0, iTime + 1., 0, 0);", before: "uniform float iTime;"),
    ])
    func looseFilesRun(text: String) throws { #expect(try pixel(["a.glsl": text]) == green) }

    @Test func channelsMayBeOtherShadersOrTheFileItself() throws {
        let main = Self.image(
            "o = texture(iChannel0, p) + texture(iChannel1, p);",
            before: "#iChannel0 \"self\"\n#iChannel1 \"file://b.glsl\"")
        #expect(
            try pixel(["a.glsl": main, "b.glsl": Self.image("o = vec4(.2, 0, 0, 0);")], time: 2.0 / 60) == [
                153, 0, 0, 255,
            ])
    }

    @Test func mediaIsAStandInUntilSupplied() throws {
        func shader(flip: Bool) -> String {
            let input: JSON = [
                "channel": 0, "id": 5, "ctype": "texture", "src": "/media/a/../../abc.png",
                "sampler": ["filter": "nearest", "vflip": "\(flip)"] as JSON,
            ]
            return
                ([
                    "renderpass": [
                        ["type": "image", "code": Self.image("o = texture(iChannel0, p / 8.);"), "inputs": [input]]
                            as JSON
                    ]
                ] as JSON).text()
        }
        let remote = Self.image("o = texture(iChannel0, p);", before: "#iChannel0 \"https://example.invalid/a.png\"")
        let folder = try Folder(["a.json": shader(flip: true), "b.json": shader(flip: false), "c.glsl": remote])
        for name in ["a.json", "c.glsl"] {
            #expect(try Scene(folder[name]).warnings.map(\.code.rawValue) == ["stand-in"])
        }
        try Files.write(Picture.quadrants.png(), to: folder["media/abc.png"])
        #expect(try Scene(folder["a.json"]).warnings.isEmpty)
        #expect(try ["a.json", "b.json"].map { try Scene(folder[$0]).render(at()).picture.rgba(0, 0) } == [red, blue])
    }
}

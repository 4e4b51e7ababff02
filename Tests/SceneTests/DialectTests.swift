import TestSupport
import Testing

@Suite struct DialectTests {
    @Test(arguments: [
        (
            "a.fsh", "// mainImage v_tex_coord\nuniform float u_time; void main() { gl_FragColor = vec4(u_time); }",
            "plain"
        ),
        ("a.txt", "uniform float time; void main() { gl_FragColor = vec4(time); }", "sandbox"),
        ("a.FRAG", "void mainImage(out vec4 o, vec2 p) { o = p.xyxy; }", "shadertoy"),
        (
            "a.glsl",
            "/*{\"INPUTS\": []}*/ void mainImage(out vec4 o) { o = vec4(TIME); } void main() { mainImage(gl_FragColor); }",
            "isf"
        ),
        ("a.glsl", "vec4 transition (vec2 uv) { return getToColor(uv); }", "gl-transitions"),
        ("a.glsl", "void main() { gl_FragColor = SKDefaultShading(); }", "spritekit"),
        ("a.FSH", "void main() { gl_FragColor = tint; }", "spritekit"),
    ])
    func dialectsAreRecognised(name: String, text: String, expected: String) throws {
        let folder = try Folder([name: text])
        #expect(try folder.twinshade("info \(name) --json").json["dialect"]?.string == expected)
    }

    @Test(arguments: [
        "#ifdef MODEL_VERTEX_NORMAL\nvarying vec3 v_normal;\n#endif\nvoid main() { gl_FragColor = v_normal.zzzz; }",
        "#include \"white.glsl\";\nvoid main() { gl_FragColor = white; }",
        "const float a = uintBitsToFloat(0x3F800000u), b = a;\nconst vec4 c = vec4(b);\nvoid main() { gl_FragColor = c; }",
        "vec4 mainImage(vec2 uv) { return vec4(ratio); }\nvec4 transition(vec2 uv) { return mainImage(uv); }",
    ]) func whatOtherHostsAcceptIsAccepted(text: String) throws {
        #expect(try pixel(["a.glsl": text, "white.glsl": "vec4 white = vec4(1);"]) == white)
    }

    @Test(arguments: [
        "float day() { return iDate.z + iTime; }", "vec2 mainSound(int n, float t) { return vec2(0); }",
        "void main() { gl_Position = vec4(0); }",
    ]) func aPartOfAShaderSaysThatItIsOne(text: String) {
        #expect(failure { try pixel(["a.glsl": text]) }?.code.rawValue == "no-entry-point")
    }

    @Test func aNameThatOnlyNVIDIAReservesIsRenamed() throws {
        let text = try withScene(["a.frag": "void main() { float char = 1.; gl_FragColor = vec4(char); }"]) {
            $0.graph.passes[0].program[.fragment]!.source.text
        }
        #expect(text.contains("char_ts") && !text.contains(" char "))
    }

    @Test func theDialectCanBeOverridden() throws {
        let folder = try Folder([
            "a.frag":
                "uniform vec2 surfaceSize; uniform float time; void main() { gl_FragColor = vec4(surfaceSize, time, 1); }"
        ])
        #expect(try !folder.twinshade("info a.frag").output.contains("vec2 surfaceSize"))
        #expect(try folder.twinshade("info a.frag --dialect plain").output.contains("vec2 surfaceSize = 0"))
    }

    @Test func sandboxHasItsOwnNamesAndABackbuffer() throws {
        let text = """
            uniform float time; uniform vec2 resolution; uniform sampler2D backbuffer; varying vec2 surfacePosition;
            void main() { gl_FragColor = vec4(texture2D(backbuffer, gl_FragCoord.xy / resolution).r + .2, abs(surfacePosition), 1); }
            """
        let picture = try withScene(["a.frag": text]) { try $0.render(at(2.0 / 60, 8, 4)).picture }
        #expect(picture.rgba(0, 0) == [153, 223, 96, 255])
    }

    @Test func glslViewerBuffersRunBeforeDoubleBuffers() throws {
        let text = """
            uniform sampler2D u_buffer0; // 3x2
            uniform sampler2D u_doubleBuffer0; // 0.5
            uniform vec2 u_resolution;
            #define AT(image) texture2D(image, vec2(.5))
            void main() {
            #if defined(DOUBLE_BUFFER_0)
                gl_FragColor = vec4(AT(u_doubleBuffer0).x + AT(u_buffer0).x, u_resolution.x, 0, 1);
            #elif defined(BUFFER_0)
                gl_FragColor = vec4(u_resolution.x);
            #else
                gl_FragColor = AT(u_doubleBuffer0) / vec4(255, 255, 255, 1);
            #endif
            }
            """
        #expect(try pixel(["a.frag": text], time: 2.0 / 60) == [9, 4, 0, 255])
    }

    @Test func aFileThatNeedsToBeESIsTriedAsES() throws {
        #expect(
            try pixel([
                "a.frag": "#ifdef GL_ES\n#define ONE 1.\n#endif\nvoid main() { gl_FragColor = vec4(0, ONE, 0, 1); }"
            ]) == green)
    }

    @Test func isfPassesPersistAndHaveTheirOwnSizes() throws {
        let text = """
            // A title.
            /*{ "INPUTS": [{"NAME": "gain", "TYPE": "float", "DEFAULT": "2"}, {"NAME": "isOn", "TYPE": "bool", "DEFAULT": 1},
                  {"NAME": "mode", "TYPE": "long", "VALUES": [4, 7], "LABELS": ["low", "high"]},],
                "PASSES": [{"TARGET": "sum", "persistent": true, "FLOAT": true, "WIDTH": "floor($WIDTH / $gain)", "HEIGHT": 1}, {"TARGET": "last"}] }*/
            void main() {
                if (PASSINDEX == 0) gl_FragColor = IMG_THIS_PIXEL(sum) + RENDERSIZE.x;
                else gl_FragColor = vec4(IMG_PIXEL(sum, vec2(.5)).x / 255., float(mode) / 255., isf_FragNormCoord.y, isOn);
            }
            """
        #expect(try pixel(["a.fs": text], set: ["mode": "high"], time: 2.0 / 60) == [12, 7, 239, 255])
    }

    @Test func isfVersionOneWithAVertexShader() throws {
        let files: KeyValuePairs = [
            "a.fs":
                "/*{\"PERSISTENT_BUFFERS\": [\"b\"], \"PASSES\": [{\"TARGET\": \"b\"}]}*/ varying float v;\nvoid main() { gl_FragColor = IMG_NORM_PIXEL(b, vv_FragNormCoord) + v; }",
            "a.vs": "varying float v; void main() { vv_vertShaderInit(); v = .2; }",
        ]
        #expect(try pixel(files, time: 1.0 / 60) == [102, 102, 102, 102])
    }

    @Test func aFilterWithNoInputGetsAPicture() throws {
        let text =
            #"/*{"INPUTS": [{"NAME": "inputImage", "TYPE": "image"}]}*/ void main() { gl_FragColor = IMG_THIS_PIXEL(inputImage); }"#
        let colours = try withScene(["a.fs": text]) { Set(try $0.render(at()).picture.colours) }
        #expect(colours.count > 20)
    }

    @Test func aTransitionRunsFromEndToEnd() throws {
        let text = """
            uniform vec2 a /* = vec2(1) */, b /* = vec2(0, 1) */;
            uniform float c, d; // = 0.5; // both
            vec4 transition(vec2 uv) { return mix(getFromColor(uv), getToColor(uv), progress * a.x * b.y * (c + d) * ratio); }
            """
        let folder = try Folder(["a.glsl": text])
        // Covering a square frame crops the wide picture to its middle.
        try Files.write(
            Picture(
                size: PixelSize(6, 2),
                bytes: Array([black, red, red, red, red, black].joined()) + [black, red, red, red, red, black].joined()
            ).png(), to: folder["from.png"])
        try Files.write(Picture.quadrants.png(), to: folder["to.png"])
        try folder.twinshade("record a.glsl --input from=from.png --input to=to.png --size 2x2 --frames 6 -o %d.png")
        #expect(try folder.picture("0.png").bytes == red + red + red + red)
        #expect(try folder.picture("1.png").rgba(1, 0) == [204, 51, 0, 255])
        #expect(try folder.picture("5.png") == .quadrants)
    }

    @Test func spriteKitTypesAreInferred() throws {
        let text = """
            void main() {
                float2 z = offset + v_tex_coord / zoom, k = 1.0 / spread;
                float4 caught = texture2D(image, z + c + k);
                for (int i = 0; i < iterations; i++) caught.rgb *= glow.rgb;
                gl_FragColor = flip ? caught : mix(caught, shade, u_time) * v_color_mix.a;
            }
            """
        try withScene(["a.fsh": text]) { scene in
            let found = scene.graph.parameters.map { "\($0.type) \($0.name)" }
            #expect(
                Set(found).isSuperset(of: [
                    "vec2 offset", "float zoom", "vec2 c", "vec2 spread", "vec3 glow", "vec4 shade", "bool flip",
                ]), "\(found)")
            #expect(
                scene.warnings.first?.message.contains("sampler2D image") == true && scene.graph.gestures.count == 2)
        }
        #expect(
            try pixel(["a.fsh": "void main() { gl_FragColor = vec4(k * vec3(1), 1); }"], set: ["k": "0,1,0"]) == green)
        #expect(refusal(["a.fsh": "void main() {\ngl_FragColor = nothing(u_time); }"]) == "a.fsh:2 compile")
    }

    @Test func spriteKitIsUprightAndPremultiplied() throws {
        let folder = try Folder(["a.fsh": "void main() { gl_FragColor = SKDefaultShading() * .4; }"])
        try Files.write(Picture.quadrants.png(), to: folder["a.png"])
        #expect(
            try scene(folder["a.fsh"], inputs: ["u_texture": folder["a.png"]]).render(at(0, 2, 2)).picture.rgba(0, 0)
                == [255, 0, 0, 102])
    }

    @Test func filesAsPeopleSaveThem() throws {
        let clean = "#version 330\n// café\nout vec4 o;\n#define G \\\n 1\nvoid main() { o = vec4(0, G, 0, 1); }\n"
        let little = clean.utf16.flatMap { [UInt8($0 & 255), UInt8($0 >> 8)] }
        let forms: [[UInt8]] = [
            [0xEF, 0xBB, 0xBF] + clean.utf8, [0xFF, 0xFE] + little, little,
            [0xFE, 0xFF] + clean.utf16.flatMap { [UInt8($0 >> 8), UInt8($0 & 255)] },
            clean.unicodeScalars.map { UInt8($0.value) }, Array(clean.replacing("\n", with: "\r\n").utf8),
            Array(clean.replacing("\n", with: "\r").utf8),
            Array(clean.replacing(" ", with: "\u{A0}").utf8), Array(("\n\n  " + clean).utf8),
        ]
        let folder = try Folder()
        for bytes in forms {
            try Files.write(bytes, to: folder["mes créations/a b.FRAG"])
            #expect(try Scene(folder["mes créations/a b.FRAG"]).render(at()).picture.rgba(0, 0) == green)
        }
    }

    @Test func optionsAsPeopleTypeThem() throws {
        let folder = try Folder(["a.frag": "uniform vec4 k; uniform vec2 v; void main() { gl_FragColor = k * v.x; }"])
        for size in ["640X360", "640×360", "640 x 360", "360p"] {
            try folder.twinshade("render a.frag -o a.PNG --set k=#ff8800 --size", size, "--set", "v=vec2(1, 2)")
            let picture = try folder.picture("a.PNG")
            #expect(picture.size == PixelSize(640, 360) && picture.rgba(0, 0) == [255, 136, 0, 255])
        }
        #expect(
            try folder.twinshade("render a.frag -o a.png --set v=0,5,0,5").errors.contains(
                "the decimal mark is a point"))
    }
}

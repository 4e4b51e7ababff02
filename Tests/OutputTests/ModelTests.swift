import TestSupport
import Testing

/// Plain shaders and scenes on models.
@Suite struct ModelTests {
    static let frame = at(0, 64, 64)
    static let facing: [UInt8] = [128, 128, 255, 255]

    static func folder(_ shader: String, _ others: [String: String] = [:]) throws -> Folder {
        try Folder(others.merging(["a.frag": shader, "a.obj": ModelFiles.square]) { own, _ in own })
    }

    static func covered(_ picture: Picture) -> Int { picture.colours.count { $0 != [0, 0, 0, 1] } }

    /// Radius √2, so it is seen from 2√2, and tan(22.5) is 0.5579: the square spans 0.634 of the frame.
    @Test(arguments: [Device.gpu, .cpu]) func theCameraFramesAModelWhereverItLies(device: Device) throws {
        let far = "v 9000 50 7\nv 9002 50 7\nv 9002 52 7\nv 9000 52 7\nf 1 2 3 4\n"
        let tiny = ModelFiles.square.replacing("1 ", with: "0.001 ").replacing("f 0.001", with: "f 1")
        for text in [ModelFiles.square, far, tiny] {
            let picture = try Self.folder(ModelFiles.normalsShader, ["a.obj": text]).scene(on: "a.obj").render(
                Self.frame, on: device
            ).picture
            #expect(picture.rgba(32, 32) == Self.facing && (1600...1680).contains(Self.covered(picture)))
        }
    }

    @Test func theCameraIsSetKeyedAndCopiedAsAnyParameter() throws {
        let folder = try Self.folder("uniform vec3 u_camera; void main() { gl_FragColor = vec4(u_camera / 5., 1); }")
        let line = "render a.frag --model sphere --size 16x16 -o a.png --camera 0,3,4"
        try folder.twinshade(line)
        #expect(try folder.picture("a.png").rgba(8, 8) == [0, 153, 204, 255])
        try folder.twinshade(line + " --key camera_turn@0=0 --key camera_turn@4=360 --time 1")
        #expect(try folder.picture("a.png").rgba(8, 8) == [204, 153, 0, 255])
        let scene = try folder.scene(on: "torus") {
            $0.options.settings = [("u_camera", "1,2,3")]
            $0.options.defines = ["A": "b c"]
            $0.options.isMultisampled = true
        }
        #expect(
            SceneCommand(scene).line("render", at: at()).hasSuffix(
                "--set u_camera=1,2,3 --model torus -D 'A=b c' --msaa"))
    }

    @Test func theMatricesAgreeWithEachOther() throws {
        let folder = try Self.folder(
            """
            uniform mat4 u_viewMatrix, u_inverseViewMatrix, u_projectionMatrix, u_inverseProjectionMatrix, u_modelMatrix;
            uniform mat3 u_normalMatrix; uniform vec2 u_resolution; uniform vec3 u_camera; uniform float u_cameraDistance; varying vec4 v_position;
            void main() {
                vec4 world = u_modelMatrix * v_position, clip = u_projectionMatrix * u_viewMatrix * world;
                gl_FragColor = vec4(distance(clip.xy / clip.w, 2. * gl_FragCoord.xy / u_resolution - 1.) < 1e-3,
                    distance(u_inverseViewMatrix * u_inverseProjectionMatrix * clip, world) < 1e-3,
                    distance(u_normalMatrix * (u_camera - vec3(.1, .2, 0)), vec3(0, 0, u_cameraDistance)) < 1e-3, 1);
            }
            """)
        for camera in ["2,1,3", "0.1,4,0"] {
            let scene = try folder.scene(on: "knot") {
                $0.options.settings = [("u_camera", camera), ("camera_target", "0.1,0.2,0")]
            }
            #expect(try Set(scene.render(at(0, 48, 32)).picture.colours) == [[0, 0, 0, 1], [1, 1, 1, 1]])
        }
    }

    static let textured = """
        varying vec2 v_texcoord;
        #ifdef MATERIAL_BASECOLORMAP
        uniform sampler2D MATERIAL_BASECOLORMAP;
        void main() { gl_FragColor = vec4(step(.5, texture2D(MATERIAL_BASECOLORMAP, v_texcoord).rgb), 1); }
        #else
        void main() { gl_FragColor = MATERIAL_BASECOLOR; }
        #endif
        """
    static let texturedSquare =
        "mtllib a.mtl\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl m\nf 1/1 2/2 3/3 4/4\n"

    @Test(arguments: ["a.obj", "a.gltf", "a.glb"]) func aTextureIsTheRightWayUp(name: String) throws {
        let folder = try Self.folder(
            Self.textured,
            [
                "a.obj": Self.texturedSquare, "a.mtl": "newmtl m\nmap_Kd maps\\my map.png\n",
                "a.gltf": ModelFiles.gltf(
                    buffer: #""uri": "a%20b.bin", "byteLength": 104"#, image: #""uri": "maps/my%20map.png""#),
            ])
        try folder.write(Picture.quadrants.png(), to: "maps/my map.png")
        try folder.write(ModelFiles.gltfBuffer, to: "a b.bin")
        try folder.write(ModelFiles.glb(png: Picture.quadrants.png()), to: "a.glb")
        let picture = try folder.scene(on: name).render(Self.frame).picture
        #expect([(22, 22), (42, 22), (22, 42), (42, 42)].map(picture.rgba) == [red, green, blue, white])
    }

    @Test func aMissingTextureIsNamedAndWatchedFor() throws {
        let folder = try Self.folder(
            Self.textured, ["a.obj": Self.texturedSquare, "a.mtl": "newmtl m\nKd 0 0 1\nmap_Kd gone.png\n"])
        let scene = try folder.scene(on: "a.obj")
        #expect(scene.warnings.map(\.code) == [.missingTexture] && scene.warnings[0].message.contains("gone.png"))
        #expect(try scene.render(Self.frame).picture.rgba(32, 32) == blue)
        #expect(Set(scene.files.dependencies.keys).isSuperset(of: ["a.obj", "a.mtl", "gone.png"].map { folder[$0] }))
        try folder.replace("a.mtl", with: "newmtl m\nKd 1 0 0\n")
        #expect(try folder.scene(on: "a.obj").render(Self.frame).picture.rgba(32, 32) == red)
    }

    @Test func eachMaterialAndEachNamedPartHasItsMacros() throws {
        let model =
            "mtllib a.mtl\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\no low\nusemtl r\nf 1 2 3\no high-up\nusemtl g\nf 1 3 4\n"
        let files = ["a.obj": model, "a.mtl": "newmtl r\nKd 1 0 0\nnewmtl g\nKd 0 1 0\n"]
        let byName =
            "void main() {\n#if defined(MODEL_NAME_HIGH_UP) && defined(MATERIAL_NAME_G)\ngl_FragColor = vec4(0, 1, 0, 1);\n#else\ngl_FragColor = vec4(1, 0, 0, 1);\n#endif\n}"
        for shader in [Self.textured, byName] {
            let picture = try Self.folder(shader, files).scene(on: "a.obj").render(Self.frame).picture
            #expect([(42, 42), (22, 22)].map(picture.rgba) == [red, green])
        }
    }

    @Test func aConfinedModelCannotReadOutside() throws {
        let folder = try Folder([
            "in/a.frag": Self.textured, "in/a.obj": Self.texturedSquare.replacing("a.mtl", with: "../a.mtl"),
            "a.mtl": "newmtl m\n",
        ])
        #expect(try folder.twinshade("check in/a.frag --model in/a.obj").status == 0)
        #expect(try folder.twinshade("check in/a.frag --model in/a.obj --confine").errors.contains("[outside-folder]"))
    }

    static let pointShaders = [
        "a.frag": "void main() { gl_FragColor = vec4(gl_PointCoord, 0, 1); }",
        "a.vert":
            "uniform mat4 u_modelViewProjectionMatrix; attribute vec4 a_position; void main() { gl_Position = u_modelViewProjectionMatrix * a_position; gl_PointSize = 5.3 + 3. * a_position.x; }",
        "a.obj": ModelFiles.scatter(lines: false),
    ]

    @Test func theEngineDrawsPointsLinesAndSamplesAsTheDriverDoes() throws {
        let lines = try Self.folder(ModelFiles.coloursShader, ["a.obj": ModelFiles.scatter(lines: true)])
        let (points, dots) = (
            try Folder(Self.pointShaders),
            try Self.folder(ModelFiles.coloursShader, ["a.obj": ModelFiles.scatter(lines: false)])
        )
        let solid = try Self.folder(ModelFiles.normalsShader)
        let scenes = try [
            lines.scene(on: "a.obj"), lines.scene(on: "a.obj") { $0.options.settings = [("u_camera", "0,0.1,0.3")] },
            points.scene(on: "a.obj"), dots.scene(on: "a.obj"),
            solid.scene(on: "knot") { $0.options.isMultisampled = true },
        ]
        for (index, scene) in scenes.enumerated() {
            let result = try scene.compare(at(0, 160, 90))
            #expect(result.verdict == .ok && Self.covered(result.screen.cpu) >= 55, "\(index): \(result.summary)")
        }
    }

    @Test func aFaultOnAMultisampledModelIsCaught() throws {
        let scene = try Self.folder(ModelFiles.normalsShader.replacing("0.5 *", with: "0.50 *")).scene(on: "torus") {
            $0.options.isMultisampled = true
        }
        #expect(
            try withGPU { try scene.compare(Self.frame, on: FaultyDriver($0, reading: "0.50", as: "0.45")) }.verdict
                == .mismatch)
    }

    @Test(arguments: [Device.gpu, .cpu]) func multisamplingGivesEdgesInQuarters(device: Device) throws {
        let folder = try Self.folder("void main() { gl_FragColor = vec4(1); }")
        for (isMultisampled, levels) in [(false, [0, 4]), (true, [0, 1, 2, 3, 4])] {
            let picture = try folder.scene(on: "sphere") { $0.options.isMultisampled = isMultisampled }.render(
                Self.frame, on: device
            ).picture
            #expect(Set(picture.colours.map { Int(($0.x * 4).rounded()) }) == Set(levels))
        }
        try folder.replace(
            "a.frag", with: "#version 330\ncentroid in vec3 v_normal; out vec4 o; void main() { o = v_normal.xyzz; }")
        #expect(
            failure {
                try folder.scene(on: "sphere") { $0.options.isMultisampled = true }.render(Self.frame, on: .cpu)
            }?.code == .cpuUnsupported)
    }

    @Test func aScenesPassDrawsAModelWithDepth() throws {
        let folder = try Self.folder(
            ModelFiles.normalsShader,
            [
                "scene.json":
                    #"{"version": 1, "passes": [{"fragment": "a.frag", "mesh": "a.obj", "clear": "\#("#000000")"}]}"#,
                "a.obj": ModelFiles.square + "v -1 -1 -1\nv 1 -1 -1\nv 0 1 -1\nf 7 6 5\n",
            ])
        #expect(try scene(folder.path).render(Self.frame).picture.rgba(32, 32) == Self.facing)
        try folder.twinshade("render . --model torus --size 64x64 --camera 0,3,0 -o a.png")
        #expect(try folder.picture("a.png").rgba(32, 32) == black && Self.covered(folder.picture("a.png")) > 500)
    }

    @Test func lintFixTraceAndTestWorkOnAModel() throws {
        let folder = try Self.folder(
            "varying vec3 v_normal;\nvoid main() { gl_FragColor = vec4(vec3(pow(v_normal.x, 2.5)), 1); }\n",
            [
                "twinshade-tests.json":
                    #"{"version": 1, "cases": [{"scene": "a.frag", "model": "a.obj", "size": "32x32"}]}"#
            ])
        let options = " a.frag --model sphere --size 32x32"
        #expect(try folder.twinshade("lint" + options).errors.contains("[pow-negative-base]"))
        #expect(try folder.twinshade("trace" + options + " --pixel 16,16").output.contains("v_normal = vec3(0.0"))
        #expect(
            try folder.twinshade("fix" + options + " --write").status == 0
                && folder.twinshade("lint" + options).status == 0)
        try folder.replace("a.frag", with: ModelFiles.normalsShader)
        #expect(try folder.twinshade("test . --update").status == 0 && folder.twinshade("test .").status == 0)
        try folder.replace("a.obj", with: ModelFiles.square.replacing(" 3 4", with: " 3"))
        #expect(try folder.twinshade("test .").status == 1)
    }

    @Test func aModelAloneIsShownAndWhatHasNoPlaceForOneSaysSo() throws {
        let folder = try Self.folder("void mainImage(out vec4 o, vec2 p) { o = vec4(1); }")
        #expect(try folder.twinshade("info a.obj --json").json["model"]?["triangles"]?.number == 2)
        for line in ["a.frag --model a.obj", "julia --model a.obj"] {
            #expect(try folder.twinshade("check " + line).errors.contains("no place for a model"))
        }
        #expect(try folder.twinshade("check studio --model a.fbx").errors.contains("[unknown-mesh]"))
        #expect(try folder.twinshade("export studio --to metal -o out").errors.contains("[cannot-export]"))
        #expect(try FileDrop.request(dropping: folder["a.obj"], on: scene("studio"))?.options.model == folder["a.obj"])
        #expect(try FileDrop.request(dropping: folder["a.obj"], on: scene("julia")) == nil)
    }

    @Test func thePointerOrbitsZoomsAndPans() throws {
        var editor = ParameterEditor(try scene("studio", set: ["u_camera": "0,0,4"]))
        func isAt(_ name: String, _ point: [Double]) -> Bool {
            zip(editor[name], point).allSatisfy { abs($0 - $1) < 1e-4 }
        }
        let size = PixelSize(100, 100)
        editor.drag(by: [0.5, 0], size: size)
        #expect(isAt("u_camera", [-4, 0, 0]))
        editor.zoom(by: 2, about: .zero, size: size)
        editor.rightDrag(by: [0.25, 0.5], size: size)
        #expect(isAt("u_camera", [-2, 1, -0.5]) && isAt("camera_target", [0, 1, -0.5]))
        editor = ParameterEditor(try scene("mirror-cube"))
        editor.drag(by: [0.5, 0], size: size)
        editor.zoom(by: 2, about: .zero, size: size)
        #expect(isAt("yaw", [0.5 + .pi / 2]) && isAt("eye_distance", [200]))
    }

    @Test func theStudioAgreesWithItsReference() throws {
        let moved = try scene(
            "studio",
            set: [
                "camera_turn": "130", "camera_target": "0.2,0,0", "u_light": "5,4,1", "metal": "0.2",
                "camera_fov": "40",
            ])
        #expect(try moved.compareWithReference(at(0, 160, 90)).verdict == .ok)
        #expect(
            try scene("studio").reference(for: at(0, 160, 90)[0]).judge(moved.render(at(0, 160, 90)).picture).counts
                .verdict == .mismatch)
    }

    @Test func everyShowcaseAgreesWithItsReference() throws {
        #expect(
            SceneNames.showcase.map(\.name).sorted() == SceneNames.builtInNames.sorted()
                && SceneNames.showcase[0].name == "studio")
        for request in SceneNames.showcase where request.preset != nil {
            let result = try Scene(request).compareWithReference(at(0, 48, 27))
            #expect(
                result.verdict <= .sensitive && result.screen.counts[.ok] > 900, "\(request.name): \(result.summary)")
        }
    }
}

import CPUBackend
import TestSupport
import Testing

/// The engine's compute shaders, held to answers worked out here and to the driver.
@Suite struct ComputeTests {
    static func values(_ folder: Folder, on device: Device = .cpu) throws -> [Int] {
        try scene(folder.path).tables(["result"], at: computeFrame, on: device)[0]["word"]!.map(Int.init)
    }

    /// It refuses a struct with a row-major matrix in an assignment, and `imageLoad` or `imageSize` of a parameter.
    static func unlessNVIDIARefuses(_ isAffected: Bool, _ body: () throws -> Void) rethrows {
        try withKnownIssue("NVIDIA's compiler refuses this valid shader", body) {
            isAffected && gpuIsNVIDIAs
        } matching: { issue in
            (issue.error as? Diagnostic)?.code == .driverCompile
        }
    }

    /// In one batch with other groups, in a part of one, and in several.
    @Test(arguments: [1, 7, 64, 200, 300, 1024]) func aBarrierWaitsForTheWholeGroup(size: Int) throws {
        let code = """
            shared uint part[\(size)];
            void main() {
                part[i] = g;
                for (uint gap = 1u; gap < \(size)u; gap *= 2u) {
                    barrier();
                    uint other = i >= gap ? part[i - gap] : 0u;
                    barrier();
                    part[i] += other;
                }
                if (i == \(size - 1)u) values[gl_WorkGroupID.x] = part[i];
            }
            """
        let folder = try computeFolder(code, size: size, groups: 41)
        #expect(
            try Array(Self.values(folder).prefix(42)) == (0..<41).map { ($0 * size..<($0 + 1) * size).reduce(0, +) } + [
                0
            ])
        #expect(try scene(folder.path).lint(computeFrame).findings.isEmpty)
    }

    /// However the threads fall: tickets go out in order, and of racing writes the last group's stays.
    @Test func theResultIsThatOfOneThread() throws {
        let tickets =
            "void main() { uint t = atomicAdd(values[0], 1u); if (g % 257u == 0u) values[1u + g / 257u] = t; }"
        let racing = "void main() { if (i == 0u) values[0] = values[0] * 3u + gl_WorkGroupID.x; }"
        for _ in 0..<4 {
            #expect(
                try Self.values(computeFolder(tickets, size: 256, groups: 200)).prefix(200) == [51200]
                    + (0..<199).map { 257 * $0 })
            #expect(
                try Self.values(computeFolder(racing, size: 256, groups: 200))[0]
                    == (0..<200).reduce(0) { ($0 * 3 + $1) % (1 << 32) })
        }
    }

    @Test func aGroupMayWaitForAnEarlierOne() throws {
        let code = """
            void main() { uint k = gl_WorkGroupID.x, sum = 1u;
                if (k > 0u) { do sum = atomicOr(values[k - 1u], 0u); while (sum == 0u); }
                atomicExchange(values[k], sum + k); }
            """
        #expect(try Self.values(computeFolder(code, size: 1, groups: 50))[49] == 1 + 49 * 50 / 2)
    }

    @Test func anEndlessLoopAroundABarrierIsNamed() throws {
        let folder = try computeFolder(
            "uniform uint zero; void main() { uint n = i;\nwhile (zero == 0u) { n = n * n + (n >> 3u) ^ (n << 2u); n = n * n + (n >> 3u) ^ (n << 2u); barrier(); } values[i] = n; }",
            size: 1)
        let error = failure { try Self.values(folder) }
        #expect(error?.code == .endlessLoop && error?.place?.line == 5)
    }

    @Test(arguments: [
        "void main() { atomicAdd(values[0], g); atomicMax(values[1], g); atomicXor(values[2], g * g); atomicOr(values[3], 1u << (g % 9u)); }",
        "buffer spare { int a, b; }; void main() { atomicMin(a, 9 - int(g)); atomicMax(b, int(g) - 300); if (g == 0u) values[0] = 1u; }",
        "void main() { atomicCompSwap(values[g], 0u, g + 2u); atomicCompSwap(values[g], 0u, 1u); atomicAnd(values[g], 126u); }",
        "layout(binding = 2, offset = 8) uniform atomic_uint spare; layout(binding = 2) uniform atomic_uint more[2];\nvoid main() { atomicCounterIncrement(spare); atomicCounterDecrement(more[1]); values[g] = 5u; }",
        "struct S { vec3 a; mat2x3 m; double d; bool b; ivec2 n[2]; }; layout(std140, row_major) buffer spare { S s[3]; float rest[]; };\nvoid main() { if (g < 3u) { s[g] = S(vec3(g), mat2x3(1, 2, 3, 4, 5, 6), 1.0lf / (g + 3), true, ivec2[](ivec2(-1), ivec2(g))); s[g].m[1][g] += 8.; values[g] = uint(s[g].m[1].y) + rest.length(); } }",
        "struct S { dvec2 d; bool b; mat2 m; }; shared S s[64]; void main() { s[i] = S(dvec2(i) / 7, i > 9u, mat2(i)); barrier(); S t = s[63u - i]; values[g] = unpackDouble2x32(t.d.y).y + uint(t.b) + uint(t.m[1][1]); }",
        "void main() { int e; double m = frexp(packDouble2x32(uvec2(g, 0x7A000000u + (g << 18u))), e); values[g] = uint(e) + unpackDouble2x32(m).x; }",
        "void main() { float f = 16777216. + float(g & 1u); values[g] = uint(double(f) - 16777215.0lf); }",
        "layout(r32ui) uniform uimage2D tally; void main() { imageAtomicAdd(tally, ivec2(g % 5u, g % 19u), g); values[g] = imageSize(tally).y + imageLoad(tally, ivec2(-1, 3)).x; }",
        "struct S { bool b; uint u; }; buffer spare { S s[]; }; void main() { s[g] = S(g > 3u, g); values[g] = uint(s[g] == S(true, g)) + 2u * uint(S(true, g) != s[g]); }",
        "layout(r32ui) uniform uimage2D tally; uint alpha(uimage2D from, int x) { return imageLoad(from, ivec2(x, 0)).a; }\nvoid main() { values[g] = alpha(tally, int(g) - 3); }",
        "void main() { values[g] = gl_NumWorkGroups.x + 10u * gl_WorkGroupSize.x + gl_WorkGroupID.x + gl_LocalInvocationID.x; }",
    ])
    func theDriverWritesTheSameWords(code: String) throws {
        let folder = try computeFolder(code, groups: 4)
        let loaded = try scene(folder.path)
        try Self.unlessNVIDIARefuses(code.contains("row_major") || code.contains("uimage2D from")) {
            let result = try loaded.compare(computeFrame)
            #expect(
                result.verdict == .ok && result.findings.isEmpty && result.storage.allSatisfy(\.isAllOK),
                "\(result.summary)")
            let words = try Self.values(folder)
            #expect(try words == Self.values(folder, on: .gpu) && words.contains { $0 != 0 })
        }
    }

    @Test(arguments: TexelFormat.allCases.filter { !$0.hasFineFractions && $0 != .depth && $0 != .srgba8 })
    func eachFormatIsStoredDrawnAndSampled(format: TexelFormat) throws {
        let prefix = format.scalar == .float ? "" : format.scalar == .int ? "i" : "u"
        // Beyond what a float holds exactly, where the format has room.
        let base = format.isInteger ? format.channelBits == 32 ? "0x1234567" : "100" : "0"
        let texel =
            "\(prefix)vec4(\(base)) + \(prefix)vec4(p.x, p.y, 1, p.x + p.y) \(format.isInteger ? "" : "/ 8.") \(format.scalar == .int ? "* -40" : "")"
        let files: KeyValuePairs = [
            "scene.json": """
            {"version": 1, "images": {"a": {"format": "\(format)"}, "b": {"format": "\(format)"}},
             "passes": [{"compute": "a.comp", "groups": [4, 4]}, {"fragment": "b.frag", "target": "b"}, {"fragment": "show.frag"}]}
            """,
            "a.comp":
                "layout(local_size_x = 1) in; layout(\(format)) uniform \(prefix)image2D a; void main() { ivec2 p = ivec2(gl_GlobalInvocationID); imageStore(a, p, \(texel)); }",
            "b.frag":
                "#version 450\nlayout(\(format)) readonly uniform \(prefix)image2D a; out \(prefix)vec4 o; void main() { o = imageLoad(a, ivec2(gl_FragCoord)); }",
            "show.frag":
                "#version 450\nuniform \(prefix)sampler2D b; out vec4 o; void main() { ivec2 p = ivec2(gl_FragCoord); o = step(abs(vec4(texture(b, gl_FragCoord.xy / 4.) - (\(texel)))), vec4(0.003)); }",
        ]
        try withScene(files) { scene in
            let result = try scene.compare(at(0, 4, 4))
            #expect(result.verdict == .ok && result.storage.allSatisfy(\.isAllOK), "\(result.summary)")
            let kept = (0..<4).map { $0 < format.channels ? UInt8(255) : 0 }
            #expect(try scene.render(at(0, 4, 4), on: .cpu).picture.rgba(2, 1) == kept)
        }
    }

    @Test(arguments: [Device.cpu, .gpu]) func volumesCubesAndArraysOfImagesAndBlocks(device: Device) throws {
        let files: KeyValuePairs = [
            "scene.json": """
            {"version": 1, "buffers": {"p": {"bytes": 4}, "q": {"bytes": 4}},
             "images": {"v": {"shape": "3d", "size": [2, 3, 4], "format": "r32f"}, "c": {"shape": "cube", "size": 2}, "x": {}, "y": {}},
             "passes": [{"compute": "a.comp", "groups": [2, 3, 6], "images": {"two[0]": "x", "two[1]": "y"}, "buffers": {"B[0]": "p", "B[1]": "q"}},
                        {"fragment": "show.frag", "reads": {"two[0]": {"from": "x"}, "two[1]": {"from": "y"}}}]}
            """,
            "a.comp": """
            layout(local_size_x = 1) in; layout(r32f) uniform image3D v; layout(rgba8) uniform imageCube c;
            layout(rgba8) uniform image2D two[2]; buffer B { uint n; } b[2];
            void put(writeonly image3D to, ivec3 p) { imageStore(to, p, vec4(p.z + imageSize(to).z) / 10.); }
            void main() { ivec3 p = ivec3(gl_GlobalInvocationID); put(v, p); imageStore(c, p, vec4(p.z) / 5.);
                if (p.z == 0) imageStore(two[p.x], ivec2(0, p.y), vec4(p.x)); atomicAdd(b[p.x].n, 1 + p.x); }
            """,
            "show.frag": """
            #version 450
            uniform sampler3D v; uniform samplerCube c; uniform sampler2D two[2]; uniform int k = 1; buffer q { uint n; }; out vec4 o;
            void main() { o = vec4(texelFetch(v, ivec3(1, 2, 2), 0).x, texture(c, vec3(0, 1, 0)).x, texelFetch(two[k], ivec2(0), 0).x, n / 255.); }
            """,
        ]
        try Self.unlessNVIDIARefuses(device == .gpu) {
            let pixel = try withScene(files) { try $0.render(at(), on: device).picture.rgba(0, 0) }
            #expect(pixel == [153, 102, 255, 36])
        }
    }

    @Test(arguments: [Device.cpu, .gpu]) func aBufferGivesTheWorkGroups(device: Device) throws {
        let files: KeyValuePairs = [
            "scene.json": """
            {"version": 1, "buffers": {"plan": {"bytes": 16}},
             "passes": [{"compute": "plan.comp", "groups": 1}, {"compute": "paint.comp", "groups": {"buffer": "plan", "offset": 4}}]}
            """,
            "plan.comp":
                "layout(local_size_x = 1) in; buffer plan { uvec4 n; }; void main() { n = uvec4(9, 3, 2, 1); }",
            "paint.comp":
                "layout(local_size_x = 1) in; writeonly uniform image2D screen; void main() { imageStore(screen, ivec2(gl_WorkGroupID), vec4(1)); }",
        ]
        try withScene(files) { scene in
            let picture = try scene.render(at(), on: device).picture
            #expect(picture.colours.count { $0 == .one } == 6)
            #expect(try [scene.compare(at()).verdict, scene.lint(at()).verdict] == [.ok, .ok])
        }
    }

    @Test(arguments: [Device.cpu, .gpu]) func eachOutputGoesToItsTarget(device: Device) throws {
        let files: KeyValuePairs = [
            "scene.json": """
            {"version": 1, "images": {"a": {}, "b": {"format": "rg16f"}, "c": {"format": "r32i"}},
             "passes": [{"fragment": "three.frag", "target": ["a", "b", "c"], "clear": [0, 1, 0, 1]}, {"fragment": "show.frag"}]}
            """,
            "three.frag": """
            #version 450
            layout(location = 2) out int n; layout(location = 1) out vec2 v; layout(location = 0) out vec4 o;
            void main() { if (gl_FragCoord.x > 4.) discard; n = -51; v = vec2(0, .4); o = vec4(1); }
            """,
            "show.frag":
                "#version 450\nuniform sampler2D a, b; uniform isampler2D c; out vec4 o; void main() { ivec2 p = ivec2(gl_FragCoord); o = vec4(texelFetch(a, p, 0).x, texelFetch(b, p, 0).y, texelFetch(c, p, 0).x / -255., 1); }",
        ]
        try withScene(files) { scene in
            let picture = try scene.render(at(), on: device).picture
            #expect(picture.rgba(0, 0) == [255, 102, 51, 255] && picture.rgba(7, 0) == green)
            #expect(
                try scene.compare(at()).storage.map(\.summary) == [
                    "'b' after pass 'three': 64 ok", "'c' after pass 'three': 64 ok",
                ])
        }
        let second =
            "#version 330\nlayout(location = 1) out vec4 extra; layout(location = 0) out vec4 o;\nvoid main() { extra = vec4(0, 0, 1, 1); o = vec4(1, 0, 0, 1); }"
        #expect(try withScene(["a.frag": second]) { try $0.render(at(), on: device).picture.rgba(0, 0) } == red)
    }

    /// Not the helpers beyond the 7x5 frame, nor the fragments that an early test has failed.
    @Test(arguments: [Device.cpu, .gpu]) func drawsWriteToBuffers(device: Device) throws {
        let files: KeyValuePairs = [
            "scene.json": """
            {"version": 1, "buffers": {"counts": {"bytes": 16}}, "images": {"z": {"format": "depth"}},
             "passes": [{"vertex": "a.vert", "fragment": "a.frag", "instances": 3, "depth": {"image": "z"}}]}
            """,
            "a.vert":
                "#version 450\nin vec4 a_position; buffer counts { uint n[4]; }; void main() { atomicMax(n[2], gl_InstanceID); gl_Position = vec4(a_position.xy, .1 * gl_InstanceID, 1); }",
            "a.frag": """
            #version 450
            layout(early_fragment_tests) in; buffer counts { uint n[4]; }; out vec4 o;
            void main() { atomicAdd(n[0], 1u); o = vec4(dFdx(gl_FragCoord.x)); if (gl_FragCoord.x < 2.) atomicAdd(n[1], 1u); }
            """,
        ]
        #expect(
            try withScene(files) { try $0.tables(["counts"], at: at(0, 7, 5), on: device)[0]["word"] } == [
                35, 10, 2, 0,
            ])
    }

    @Test(arguments: [
        "textureQueryLod(t, uv * 3.).xyxy / 8.", "textureGatherOffset(t, uv, ivec2(gl_FragCoord.xy) % 3, 1)",
        "textureGatherOffsets(t, uv, ivec2[](ivec2(0, 7), ivec2(-5, 2), ivec2(3), ivec2(6, -7)))",
        "vec4(interpolateAtOffset(uv, vec2(.25, -.5)), interpolateAtCentroid(uv))",
    ])
    func rarerLookupsAgreeWithTheDriver(expression: String) throws {
        let files: KeyValuePairs = [
            "scene.json": """
            {"version": 1, "images": {"t": {"size": 50}}, "passes": [{"fragment": "t.frag", "target": "t"},
             {"vertex": "a.vert", "fragment": "a.frag", "reads": {"t": {"filter": "mipmap"}}}]}
            """,
            "t.frag": "void main() { gl_FragColor = fract(gl_FragCoord.xyxy * vec4(.13, .17, .19, .23)); }",
            "a.vert":
                "#version 450\nin vec4 a_position; out vec2 uv; void main() { uv = a_position.xy * .4 + .513; gl_Position = a_position; }",
            "a.frag":
                "#version 450\nuniform sampler2D t; in vec2 uv; out vec4 o; void main() { o = \(expression) + 0. * texture(t, uv); }",
        ]
        let result = try withScene(files) { try $0.compare(at()) }
        #expect(
            result.screen.counts[.mismatch] == 0 && result.screen.counts[.undefined] == 0
                && result.screen.cpu.colours.contains { $0.x > 0.1 })
    }

    @Test(arguments: [
        (#""images": {"a": {"format": "r32f"}}"#, #""groups": 1"#, "type-mismatch"),
        (#""images": {"b": {}}"#, #""groups": 1"#, "unknown-image"),
        (#""images": {"a": {}}"#, #""groups": 1, "images": {"aa": "a"}"#, "unknown-uniform"),
        (#""images": {"a": {}}"#, #""groups": {"buffer": "none"}"#, "unknown-buffer"),
        (
            #""images": {"a": {}}, "buffers": {"n": {"bytes": 12}}"#, #""groups": {"buffer": "n", "offset": 4}"#,
            "bad-size"
        ),
    ])
    func aWrongBindingIsRefused(resources: String, keys: String, code: String) {
        let files: KeyValuePairs = [
            "scene.json":
                #"{"version": 1, \#(resources), "passes": [{"compute": "a.comp", \#(keys)}, {"fragment": "a.frag"}]}"#,
            "a.comp":
                "layout(local_size_x = 1) in; layout(rgba8) uniform image2D a; void main() { imageStore(a, ivec2(0), vec4(1)); }",
            "a.frag": "void main() { gl_FragColor = vec4(1); }",
        ]
        #expect(refusal(files) == "scene.json:1 \(code)")
    }

    @Test func aBlockThatIsMisspeltOrTooMuchSharedMemoryGetsAWarning() throws {
        let folder = try computeFolder("shared uint t[9000]; void main() { t[i] = i; values[i] = t[i]; }")
        try folder.replace(
            "scene.json",
            with: folder.text("scene.json").replacing(#""groups""#, with: #""buffers": {"reslt": "spare"}, "groups""#))
        #expect(try scene(folder.path).imported.warnings.map(\.code) == [.targetLimit, .unknownBuffer])
    }

    @Test func anImageOfIntegersCanBeShown() throws {
        let shown = try withGPU { gpu in
            let (integers, colours) = (ResourceID(), ResourceID())
            try gpu.createImage(integers, layout: ImageLayout(size: PixelSize(2, 2), format: .rg16ui))
            try gpu.createImage(colours, layout: ImageLayout(size: PixelSize(2, 2)))
            gpu.clear(integers, to: TexelFormat.rg16ui.texel(of: [500, 100, 0, 0]))
            gpu.convert(integers, into: colours)
            return gpu.readImage(colours)
        }
        #expect(shown.rgba(1, 1).prefix(3) == [255, 51, 0])
    }

    @Test(arguments: [("swarm", 0.1), ("deep-zoom", 0), ("tilt-shift", 0.4)])
    func builtInScenesLintCleanAndMatchTheirReferences(name: String, time: Double) throws {
        let loaded = try scene(name)
        let moment = at(time, 48, 27)
        let linted = try loaded.lint(moment)
        #expect(linted.verdict == .ok && linted.findings.isEmpty)
        let judged = try loaded.reference(for: moment[0]).judge(loaded.render(moment, on: .cpu).picture)
        #expect(judged.counts[.mismatch] == 0 && judged.counts[.ok] > 1250)
        #expect(try loaded.compare(moment).verdict < .undefined)
    }
}

import SceneModel

/// glslViewer's two ways to spread a picture's opaque pixels over the rest. Each has a step that the author may replace.
extension PlainDialect {
    private static let pyramidLevels = 12

    /// The membrane kernels of Farbman, Fattal and Lischinski's convolution pyramids.
    private static let pyramidStep = """
        uniform sampler2D u_pyramidTex0, u_pyramidTex1; uniform bool u_pyramidUpscaling; uniform vec2 u_resolution;
        vec4 convolved(sampler2D image, vec3 kernel, float stride) {
            vec4 sum = vec4(0.0);
            for (int i = 0; i < 25; i++) {
                ivec2 tap = ivec2(i % 5, i / 5) - 2;
                // The nudge settles a tap on the edge between two texels.
                vec2 at = (gl_FragCoord.xy + stride * vec2(tap)) / u_resolution;
                bool isInside = min(at.x, at.y) > 0.0 && max(at.x, at.y) < 1.0;
                if (isInside) sum += kernel[abs(tap.x)] * kernel[abs(tap.y)] * textureLod(image, at + 1e-6, 0.0);
            }
            return sum;
        }
        void main() {
            const vec3 h = vec3(1.0334, 0.6836, 0.1507), g = vec3(0.7753, 0.0312, 0.0);
            vec4 sum = u_pyramidUpscaling
                ? convolved(u_pyramidTex0, g, 1.0) + 0.027 * convolved(u_pyramidTex1, h, 2.0) : convolved(u_pyramidTex0, h, 0.5);
            gl_FragColor = sum.a == 0.0 ? sum : vec4(sum.rgb / sum.a, 1.0);
        }
        """

    /// Jump flooding. A seed holds its own position in red and green.
    private static let floodStep = """
        uniform sampler2D u_floodSrc; uniform int u_floodIndex, u_floodTotal; uniform vec2 u_resolution;
        void main() {
            float jump = float(1 << u_floodTotal - u_floodIndex - 1), least = 1e7;
            gl_FragColor = vec4(0.0);
            for (int i = 0; i < 9; i++) {
                vec4 seed = textureLod(u_floodSrc, (gl_FragCoord.xy + jump * vec2(i / 3 - 1, i % 3 - 1)) / u_resolution, 0.0);
                float gap = distance(seed.xy, gl_FragCoord.xy / u_resolution);
                if (seed.xy == vec2(0.0) || gap > least) continue;
                least = gap;
                gl_FragColor = seed;
            }
        }
        """

    private func step(replacedUnder macros: [String], orElse text: String) throws -> Shader {
        try macros.first(where: tested.contains).map(screenShader)
            ?? importer.compile(hostText: text, stage: .fragment, file: source.name)
    }

    /// Before version 3.1 their macros began with `CONVOLUTION_`.
    func addPyramids() throws {
        for prefix in ["PYRAMID_", "CONVOLUTION_PYRAMID_"] {
            for number in try numbers(after: prefix) where importer.graph.image("u_pyramid\(number)") == nil {
                let seeds = try screenShader(defining: "\(prefix)\(number)")
                let step = try step(
                    replacedUnder: ["PYRAMID_ALGORITHM", "CONVOLUTION_PYRAMID_ALGORITHM"], orElse: Self.pyramidStep)
                try addPyramid(floatImage(named: "u_pyramid\(number)"), seeds: seeds, step: step)
            }
        }
    }

    /// The graph has every level that the largest frame could need. Those that this one does not need are skipped.
    private func addPyramid(_ result: ImageResource, seeds: Shader, step: Shader) throws {
        let sides = [result.width, result.height].map { Expression.apply(.floor, [$0]) }
        let depth = Expression.apply(
            .clamp,
            [.apply(.floor, [.apply(.log2, [.apply(.min, sides)])]) - 1, 1, .number(Double(Self.pyramidLevels))])
        func name(_ way: String, _ level: Int) -> String {
            way == "up" && level == 0 ? result.name : "\(result.name) \(way) \(level)"
        }
        let nearest = Sampling(filter: .nearest)
        func addLevel(_ way: String, _ level: Int) {
            var image = result
            image.name = name(way, level)
            (image.width, image.height) = (
                sides[0] / .number(Double(1 << level)), sides[1] / .number(Double(1 << level))
            )
            add(image, read: nearest)
        }
        func addStep(
            at level: Int, into target: String, coarser: String?, when relation: Expression.Operation, levels: Int
        ) throws {
            try addPass(target, step, into: target)
            let last = passes.count - 1
            passes[last].condition = .apply(relation, [depth, .number(Double(levels))])
            passes[last].reads["u_pyramidTex0"] = Read(
                .thisFrame(name("down", level)), level == 0 ? Sampling(wrap: .repeat) : nearest)
            passes[last].reads["u_pyramidTex1"] = Read(
                coarser.map(Read.Source.thisFrame) ?? .input(importer.blankInput()), nearest)
            passes[last].uniforms = [
                "u_pyramidDepth": .computed([.number(Double(level))]), "u_pyramidTotalDepth": .computed([depth]),
                "u_pyramidUpscaling": .computed([coarser == nil ? 0 : 1]),
                "u_pixel": .computed([1 / .host(.targetWidth), 1 / .host(.targetHeight)]),
            ]
        }
        addLevel("down", 0)
        try addPass(name("down", 0), seeds, into: name("down", 0))
        for level in 0..<Self.pyramidLevels {
            addLevel("down", level + 1)
            try addStep(at: level, into: name("down", level + 1), coarser: nil, when: .greater, levels: level)
        }
        for level in (0..<Self.pyramidLevels).reversed() {
            addLevel("up", level)
            try addStep(
                at: level, into: name("up", level), coarser: name("down", level + 1), when: .equal, levels: level + 1)
            guard level + 1 < Self.pyramidLevels else { continue }
            try addStep(
                at: level, into: name("up", level), coarser: name("up", level + 1), when: .greater, levels: level + 1)
        }
    }

    func addFloods() throws {
        for number in try numbers(after: "FLOOD_") {
            let seeds = try screenShader(defining: "FLOOD_\(number)")
            let image = floatImage(named: "u_flood\(number)")
            add(image)
            try addPass(image.name + " seeds", seeds, into: image.name)
            try addPass(image.name, step(replacedUnder: ["FLOOD_ALGORITHM"], orElse: Self.floodStep), into: image.name)
            let rounds =
                Expression.apply(.ceil, [.apply(.log2, [.apply(.max, (0..<2).map { .extent(image.name, axis: $0) })])])
                + 1
            let last = passes.count - 1
            passes[last].repeats = rounds
            passes[last].reads["u_floodSrc"] = Read(.thisFrame(image.name), Sampling(wrap: .repeat))
            passes[last].uniforms = ["u_floodIndex": .host(.index), "u_floodTotal": .computed([rounds])]
        }
    }
}

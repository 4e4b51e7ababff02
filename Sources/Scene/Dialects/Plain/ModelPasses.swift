import Diagnostics
import Models
import SceneModel

/// The passes that draw a model with a plain shader, as glslViewer orders them: the shadow map, the scene's buffers,
/// the background, the floor and then each part.
struct ModelPasses {
    private typealias Shaded = (
        part: Model.Part, macros: [String: String], vertex: Shader?, later: [Shader], fragment: Shader
    )

    private static let sky = """
        uniform samplerCube u_cubeMap; uniform mat4 u_inverseViewMatrix, u_inverseProjectionMatrix; in vec4 v_position;
        void main() {
            vec3 toward = mat3(u_inverseViewMatrix) * (u_inverseProjectionMatrix * vec4(v_position.xy, 0.0, 1.0)).xyz;
            gl_FragColor = vec4(pow(max(texture(u_cubeMap, toward).rgb, 0.0), vec3(1.0 / 2.2)), 1.0);
        }
        """

    private let dialect: PlainDialect
    private let model: Model
    private let partners: Partners
    private let shadowSide: Double
    private var floor: Shaded?
    private var parts: [Shaded] = []
    private var importer: Importer { dialect.importer }

    /// Compiles the main passes, which tells what else the shader asks for.
    init(_ dialect: PlainDialect, drawing name: String, with partners: Partners) throws {
        let (importer, source) = (dialect.importer, dialect.source)
        self.dialect = dialect
        model = try importer.loadModel(name)
        self.partners = partners
        shadowSide = importer.options.defines["LIGHT_SHADOWMAP_SIZE"].flatMap(Double.init) ?? 2048
        dialect.macros.merge(["LIGHT_SHADOWMAP": "u_lightShadowMap", "LIGHT_SHADOWMAP_SIZE": "\(shadowSide)"]) { $1 }
        let pieces = try importer.parts(of: model, for: [source] + partners.files)
        parts = try importer.compileEach(of: pieces) { [self] in try shaded($0, with: $0.macros) }
        // A test of FLOOR may lie in a branch that the model does not take.
        let conditions = source.directiveLines.filter { ["ifdef", "ifndef", "if", "elif"].contains($0[text: 0]) }
        guard dialect.tested.contains("FLOOR") || conditions.contains(where: { $0.mentions("FLOOR") }),
            let view = importer.view
        else { return }
        let part = view.floor
        let macros = [
            "FLOOR": "1", "FLOOR_SUBD": "0", "FLOOR_AREA": "\(Float(10 * view.radius))",
            "FLOOR_HEIGHT": "(\(Float(model.least.y)))",
        ]
        floor = try shaded(part, with: part.macros.merging(macros) { $1 })
    }

    private func shaded(_ part: Model.Part, with macros: [String: String]) throws -> Shaded {
        (
            part, macros, try partners.vertex.map { try dialect.compile($0, as: .vertex, with: macros) },
            try partners.later.map { try dialect.compile($1, as: $0, with: macros) },
            try dialect.compile(dialect.source, as: .fragment, with: macros)
        )
    }

    /// `later` is a shader that will run after these.
    func add(into target: String, before later: Shader?) throws {
        let all = (floor.map { [$0] } ?? []) + parts
        let background = dialect.tested.contains("BACKGROUND") ? try dialect.screenShader(defining: "BACKGROUND") : nil
        let buffers = try dialect.numbers(after: "SCENE_BUFFER_").map { number in
            (
                number,
                try all.map { try shaded($0.part, with: $0.macros.merging(["SCENE_BUFFER_\(number)": "1"]) { $1 }) }
            )
        }
        var shaders = dialect.passes.flatMap(\.program.shaders) + [background, later].compactMap(\.self)
        shaders += (all + buffers.flatMap(\.1)).flatMap { [$0.vertex, $0.fragment].compactMap(\.self) }
        let sampled = Set(shaders.flatMap(\.interface.samplers).filter(\.isUsed).map(\.name))
        if sampled.contains("u_lightShadowMap") { try addShadowMap() }
        if sampled.contains("u_sceneNormal") {
            try addBuffer("u_sceneNormal", of: all.map { try replacingFragment(of: $0, by: normalShader) })
        }
        if sampled.contains("u_scenePosition") {
            try addBuffer("u_scenePosition", of: all.map { try replacingFragment(of: $0, by: positionShader) })
        }
        for (number, shaded) in buffers { try addBuffer("u_sceneBuffer\(number)", of: shaded, blend: .sourceAlpha) }

        // The screen stays opaque.
        let blend: Blend = target == Graph.screen ? .alpha : .sourceAlpha
        let first = dialect.passes.count
        if let background {
            try dialect.addPass("background", background, into: target, blend: blend)
        } else if dialect.hasEnvironment {
            try addSky(into: target)
        }
        dialect.add(ImageResource("u_sceneDepth", format: .depth), read: Sampling(filter: .nearest))
        try draw(all, as: "main", into: target, depth: "u_sceneDepth", blend: blend)
        dialect.passes[first].changeDrawing { $0.clear = target == Graph.screen ? [0, 0, 0, 1] : .zero }
    }

    private func addSky(into target: String) throws {
        var isShown = Parameter("show_environment", type: ValueType(.bool), default: [1])
        isShown.summary = "Draw the surroundings behind the model"
        importer.graph.parameters.append(isShown)
        try dialect.addPass(
            "environment", importer.compile(hostText: Self.sky, stage: .fragment, file: dialect.source.name),
            into: target)
        // It clears the target even when it draws nothing.
        dialect.passes[dialect.passes.count - 1].changeDrawing { $0.instances = .parameter(isShown.name, component: 0) }
    }

    /// Depths go into a colour image, which every driver can filter and `compare` can judge.
    private func addShadowMap() throws {
        var image = ImageResource("u_lightShadowMap", format: .r32f)
        (image.width, image.height) = (.number(shadowSide), .number(shadowSide))
        dialect.add(image, read: Sampling())
        (image.name, image.format) = (Naming.hostPrefix + "shadow_depth", .depth)
        dialect.add(image)
        let first = dialect.passes.count
        let casters = try parts.map {
            try replacingFragment(of: $0) { _ in "void main() { gl_FragColor = vec4(gl_FragCoord.z); }" }
        }
        try draw(casters, as: "u_lightShadowMap", into: "u_lightShadowMap", depth: image.name)
        dialect.passes[first].changeDrawing { $0.clear = .one }
        for (index, caster) in zip(first..., casters) {
            let isDoubleSided: Bool = caster.part.material?.isDoubleSided == true
            dialect.passes[index].changeDrawing { $0.state.cull = isDoubleSided ? .none : .back }
            importer.bindView(to: &dialect.passes[index], fromLight: true)
        }
    }

    private func addBuffer(_ name: String, of shaded: [Shaded], blend: Blend = .replace) throws {
        let depth = Naming.hostPrefix + "buffer_depth"
        if importer.graph.image(depth) == nil { dialect.add(ImageResource(depth, format: .depth)) }
        dialect.add(ImageResource(name, format: .rgba32f), read: Sampling(filter: .nearest))
        let first = dialect.passes.count
        try draw(shaded, as: name, into: name, depth: depth, blend: blend)
        dialect.passes[first].changeDrawing { $0.clear = .zero }
    }

    private func draw(
        _ shaded: [Shaded], as name: String, into target: String, depth: String, blend: Blend = .replace
    ) throws {
        for (index, (part, macros, vertex, later, fragment)) in shaded.enumerated() {
            var drawing = Drawing(target: target, geometry: .indexed(part.mesh))
            drawing.depthTarget = depth
            drawing.clearsDepth = index == 0
            drawing.state.blend = blend
            drawing.state.cull = part.cull
            if partners.drawsSky { (drawing.state.depthTest, drawing.state.cull) = (.lessOrEqual, .none) }
            let label =
                macros["FLOOR"] != nil ? "floor" : parts.count == 1 ? nil : "part \(index + parts.count - shaded.count)"
            let isSolid: Bool = blend == .replace
            let program: Program = try importer.program(
                for: fragment, vertex: vertex, later: later, drawing: part, isSolid: isSolid)
            drawing.fit(to: program)
            let drawings: [(ending: String, drawing: Drawing)] =
                part.isTransparent && !isSolid
                ? importer.transparentDrawings(of: part, in: model, replacing: drawing) : [("", drawing)]
            for (ending, drawing) in drawings {
                var pass = Pass(
                    (label.map { "\(name), \($0)" } ?? name) + ending, program: program, work: .draw(drawing))
                try importer.bindMaps(of: part, in: model, to: &pass)
                dialect.passes.append(pass)
            }
        }
    }

    private func replacingFragment(of shaded: Shaded, by text: (Shaded) throws -> String) throws -> Shaded {
        var changed = shaded
        changed.fragment = try importer.compile(hostText: text(shaded), stage: .fragment, file: dialect.source.name)
        return changed
    }

    /// The author's vertex shader must have the varying, and may give it fewer components.
    private func declaration(of name: String, in vertex: Shader?, for buffer: String) throws -> String {
        guard let vertex else { return "in vec4 \(name);" }
        guard let output = vertex.interface.outputs.first(where: { $0.name == name && $0.type.rows >= 3 }) else {
            throw Diagnostic(
                .unknownVarying, "\(buffer) is made from '\(name)', which this shader does not write",
                at: vertex.source.place)
        }
        return "in \(output.type) \(name);"
    }

    /// In the camera's space, with a material's normal map.
    private func normalShader(_ shaded: Shaded) throws -> String {
        var (head, normal) = (try declaration(of: "v_normal", in: shaded.vertex, for: "u_sceneNormal"), "v_normal.xyz")
        let hasFrame =
            shaded.vertex.map {
                Set($0.interface.outputs.map(\.name)).isSuperset(of: ["v_tangentToWorld", "v_texcoord"])
            } ?? true
        if let map = shaded.macros["MATERIAL_NORMALMAP"], shaded.part.attributes.contains(.tangent), hasFrame {
            head = "uniform sampler2D \(map); in mat3 v_tangentToWorld; in vec2 v_texcoord;"
            let scale: String = shaded.macros["MATERIAL_NORMALMAP_SCALE"].map { " * " + $0 } ?? ""
            normal = "v_tangentToWorld * ((2.0 * texture(\(map), v_texcoord).xyz - 1.0)\(scale))"
        }
        return
            "\(head) uniform mat3 u_normalMatrix; void main() { gl_FragColor = vec4(u_normalMatrix * (\(normal)), 1.0); }"
    }

    private func positionShader(_ shaded: Shaded) throws -> String {
        let (name, toWorld) = shaded.vertex == nil ? ("v_worldPosition", "") : ("v_position", "u_modelMatrix *")
        return try declaration(of: name, in: shaded.vertex, for: "u_scenePosition")
            + "uniform mat4 u_viewMatrix, u_modelMatrix; void main() { gl_FragColor = u_viewMatrix * \(toWorld) vec4(\(name).xyz, 1.0); }"
    }
}

import Diagnostics
import SceneLoading
import SceneModel

/// A scene that SwiftUI can draw: one fragment shader over the whole frame, with at most two pictures.
struct SwiftUIScene {
    /// Names that the Swift and the Metal have their own use for.
    private static let ownNames =
        ["position", "colour", "layer", "image", "stacked", "size", "scale", "extent0", "extent1"]
        + HostArgument.allCases.map(\.rawValue)

    let pass: Pass
    let shader: Shader
    /// A modifier puts its view in place of the first.
    let pictures: [Input]
    let uniforms: UniformStruct
    /// Those that the shader depends on, in the order of its arguments.
    let hostArguments: [HostArgument]
    let parameters: [ParameterArgument]

    init(_ scene: Scene) throws {
        try ExportedScene(scene).requireExportable()
        let graph = scene.graph.graph
        guard graph.passes.count == 1 else {
            let names = graph.passes.map(\.name).joined(separator: ", ")
            throw Self.refusal("several passes (\(names))", at: graph.passes[1].place)
        }
        let pass = graph.passes[0]
        try Self.requireFullScreen(pass, in: graph)
        self.pass = pass
        shader = pass.program[.fragment]!
        pictures = try Self.pictures(of: pass, in: graph)
        uniforms = UniformStruct(pass.program)
        let variables = uniforms.members.flatMap { member -> [Expression] in
            switch pass.uniforms[member.uniform.name]! {
            case .parameter(let name): [.parameter(name, component: 0)]
            case .computed(let parts): parts.flatMap(\.variables)
            }
        }
        var hosts: Set<HostArgument?> = []
        var names: Set<String> = []
        for variable in variables {
            if case .host(let value) = variable { hosts.insert(HostArgument(carrying: value)) }
            if case .parameter(let name, _) = variable { names.insert(name) }
        }
        hostArguments = HostArgument.allCases.filter(hosts.contains)
        let tracks = try ExportedScene(scene).sampledTracks()
        var swiftScope = NameScope(avoiding: SwiftProperty.isReserved)
        var metalScope = NameScope(taken: Self.ownNames, avoiding: MetalNames.isReserved)
        parameters = graph.parameters.filter { names.contains($0.name) }.map { parameter in
            let name = parameter.name.lowerCamelCased(or: "value")
            return ParameterArgument(
                parameter: parameter, value: Array(scene.parameters[parameter.name]!.prefix(parameter.type.components)),
                track: tracks[parameter.name], swiftName: swiftScope.claim(name), metalName: metalScope.claim(name))
        }
    }

    static func refusal(_ what: String, at place: SourcePlace?) -> Diagnostic {
        Diagnostic(.cannotExport, "a SwiftUI shader cannot have \(what); try --to metal", at: place)
    }

    private static func requireFullScreen(_ pass: Pass, in graph: Graph) throws {
        let drawing = pass.drawing!
        let readsItself = pass.usedReads.contains { if case .input = $0.read.source { false } else { true } }
        if readsItself || graph.image(Graph.screen)!.isKept { throw refusal("feedback", at: pass.place) }
        guard pass.program.passThrough != nil else {
            throw refusal("a vertex shader", at: pass.program[.vertex]?.source.place)
        }
        guard case .fullScreen = drawing.geometry, drawing.instances == .number(1) else {
            throw refusal("a mesh or instances", at: pass.place)
        }
        guard drawing.state == DrawState(), drawing.depthTarget == nil else {
            throw refusal("blending, culling, depth or stencil", at: pass.place)
        }
        guard pass.schedule == .frame, pass.condition == .number(1), pass.repeats == .number(1) else {
            throw refusal("a pass with a schedule, a condition or repeats", at: pass.place)
        }
    }

    private static func pictures(of pass: Pass, in graph: Graph) throws -> [Input] {
        let place = pass.place ?? pass.program[.fragment]?.source.place
        if let array = pass.usedReads.first(where: { $0.sampler.contains("[") }) {
            throw refusal("an array of samplers ('\(array.sampler)')", at: place)
        }
        let inputs = graph.inputs.filter { input in pass.usedReads.contains { $0.read.source.name == input.name } }
        for input in inputs {
            let place = input.place ?? place
            if input.shape != .flat { throw refusal("a \(input.shape.rawValue) texture ('\(input.name)')", at: place) }
            if input.source == .keyboard { throw refusal("the keyboard ('\(input.name)')", at: place) }
            if input.soundPath != nil || input.source == .standIn(.music) {
                throw refusal("sound ('\(input.name)')", at: place)
            }
        }
        guard inputs.count <= 2 else {
            let names = inputs.map(\.name).joined(separator: ", ")
            throw refusal("more than two pictures, a view and an image (\(names))", at: inputs[2].place ?? place)
        }
        return inputs
    }
}

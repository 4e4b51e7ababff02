// GLSL to SPIR-V through glslang, and what a shader declares, with no GL. This target knows no dialect.
import CWorker
import Diagnostics
import SceneModel
import Synchronization

package enum ShaderCompiler {
    /// Recent results, so that a reload compiles only what changed.
    private static let recent = Mutex<
        [(stage: ShaderStage, text: String, spirv: [UInt32], interface: ShaderInterface)]
    >([])

    /// Starts the slow part of the first compile, and returns at once.
    package static func prepare() { cworker_prepare() }

    /// Throws the first error, which carries the others.
    package static func compile(_ source: ShaderSource) throws -> Shader {
        if let known = recent.withLock({ $0.last { $0.stage == source.stage && $0.text == source.text } }) {
            return Shader(source: source, spirv: known.spirv, interface: known.interface)
        }
        if let limit = source.tree.errors.first(where: { $0.diagnostic.code == .tooDeep }) { throw limit.diagnostic }
        switch try Glslang.compile(source) {
        case .rejected(let complaints): throw CompileErrors.explain(complaints, in: source)
        case .compiled(let spirv):
            let interface = try placing(at: source.place) { try Module(spirv).interface() }.ordered(as: source)
            recent.withLock { $0 = $0.suffix(31) + [(source.stage, source.text, spirv, interface)] }
            return Shader(source: source, spirv: spirv, interface: interface)
        }
    }
}

extension ShaderInterface {
    /// glslang lists uniforms as they are first used, and controls should come as they are declared.
    /// It also makes up a location for each input and output that has none.
    fileprivate func ordered(as source: ShaderSource) -> ShaderInterface {
        let declared = source.model.globals(qualifiedBy: "uniform").map(\.name)
        let positions = Dictionary(zip(declared, 0...)) { first, _ in first }
        let keys = uniforms.map { positions[Naming.variable(in: $0.name)] ?? 0 }
        var ordered = self
        ordered.uniforms = uniforms.indices.sorted { (keys[$0], $0) < (keys[$1], $1) }.map { uniforms[$0] }
        let hidden = source.formatsOfPassedImages
        for (index, image) in images.enumerated() where image.format == nil {
            ordered.images[index].format = hidden[String(image.name.prefix { $0 != "[" })]?.format
        }
        let locatedInputs: Set<String> = source.locatedVariables(qualifiedBy: "in")
        for index in inputs.indices where !locatedInputs.contains(Naming.variable(in: inputs[index].name)) {
            ordered.inputs[index].location = nil
        }
        let locatedOutputs: Set<String> = source.locatedVariables(qualifiedBy: "out")
        for index in outputs.indices where !locatedOutputs.contains(Naming.variable(in: outputs[index].name)) {
            ordered.outputs[index].location = nil
        }
        if !source.model.tree.nodes(.assignment).contains(where: {
            $0.left?.tokens.contains { $0.text == "gl_ClipDistance" } == true
        }) {
            ordered.clipDistances = 0
        }
        return ordered
    }
}

extension ShaderSource {
    /// The names of the variables and blocks whose author has given them a location.
    fileprivate func locatedVariables(qualifiedBy word: String) -> Set<String> {
        let located = tree.root.children.filter { declaration in
            declaration.isQualified(by: word)
                && declaration.qualifiers.contains { $0.tokens.contains { $0.text == "location" } }
        }
        return Set(located.flatMap { [$0.text] + $0.children.map(\.text) })
    }
}

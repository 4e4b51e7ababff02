import Diagnostics
import SceneModel
import ShaderCompiler

/// A pass's vertex and fragment shader as two Metal functions that agree on their uniforms, textures and varyings.
struct MetalProgram {
    static let uniformBuffer = 0
    static let vertexBuffer = 1
    /// A Metal function may have this many samplers.
    private static let mostSamplers = 16

    /// Where a member lies in the buffer, in bytes.
    struct Placement {
        let offset: Int
        let arrayStride: Int?
        let columnStride: Int?
    }

    let uniforms: UniformStruct
    private(set) var placements: [Placement] = []
    /// The samplers' names, in the order of their indices.
    let samplers: [String]
    private(set) var functions: [(stage: ShaderStage, name: String, text: String)] = []

    private var varyings: [String: Int] = [:]
    private var nextLocation = 0

    init(_ pass: Pass, name: String) throws {
        uniforms = UniformStruct(pass.program)
        samplers = pass.usedReads.map(\.sampler)
        guard samplers.count <= Self.mostSamplers else {
            throw Diagnostic(
                .cannotExport, "pass '\(pass.name)' has \(samplers.count) samplers; Metal allows \(Self.mostSamplers)")
        }
        let block = "layout(std140) uniform \(UniformStruct.typeName) \(uniforms.body) \(UniformStruct.variable);"
        for shader in [pass.program[.vertex], pass.program[.fragment]].compactMap(\.self) {
            let plain = try shader.source.preparedForMetal().withOneOutput(shader.interface)
            let source = try uniforms.applied(to: plain, head: uniforms.members.isEmpty ? "" : block)
            var translator = try MetalTranslator(source)
            for variable in translator.module.globals where !translator.module.isBuiltIn(variable) {
                bind(variable, of: source.stage, in: &translator)
            }
            let function = "\(name)_\(source.stage.rawValue)"
            functions.append((source.stage, function, try translator.metal(entry: function)))
        }
    }

    /// Rounded up to the struct's alignment.
    var uniformBytes: Int {
        guard let last = placements.last, let type = uniforms.members.last?.uniform.type else { return 0 }
        let element = last.columnStride.map { $0 * type.columns } ?? 4 * type.rows
        let end = last.offset + (last.arrayStride.map { $0 * (type.arrayLength ?? 1) } ?? element)
        return (end + 15) / 16 * 16
    }

    private mutating func bind(_ variable: Module.Variable, of stage: ShaderStage, in translator: inout MetalTranslator)
    {
        let module = translator.module
        let name = module.linkName(of: variable)
        switch (variable.storage, stage) {
        case (SpvStorageClassUniform, _) where name == UniformStruct.typeName:
            translator.bindings[variable.id] = Self.uniformBuffer
            placements = Self.placements(in: variable.type, of: module)
        case (SpvStorageClassUniformConstant, _):
            let first = module.leaves(of: variable.type, named: name).first?.name
            translator.bindings[variable.id] = samplers.firstIndex { $0 == first }
        case (SpvStorageClassInput, .vertex): translator.locations[variable.id] = Mesh.attributes.firstIndex(of: name)
        case (SpvStorageClassOutput, .fragment): translator.locations[variable.id] = 0
        case (SpvStorageClassInput, _), (SpvStorageClassOutput, _):
            // GL links varyings by name and Metal by location, which glslang chose for each stage alone.
            if varyings[name] == nil {
                varyings[name] = nextLocation
                for case (_, .value(let type)) in module.leaves(of: variable.type, named: name) {
                    nextLocation += type.columns * (type.arrayLength ?? 1)
                }
            }
            translator.locations[variable.id] = varyings[name]
        default: break
        }
    }

    private static func placements(in block: Module.ID, of module: Module) -> [Placement] {
        guard case .structure(let members) = module.types[block] else { return [] }
        return members.enumerated().map { index, type in
            Placement(
                offset: Int(module.decoration(SpvDecorationOffset, of: block, member: index) ?? 0),
                arrayStride: module.decoration(SpvDecorationArrayStride, of: type).map(Int.init),
                columnStride: module.decoration(SpvDecorationMatrixStride, of: block, member: index).map(Int.init))
        }
    }
}

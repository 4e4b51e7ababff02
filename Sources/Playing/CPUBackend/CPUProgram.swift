import SceneModel
import ShaderVM

/// A program's shaders as register code, translated when first wanted for each purpose.
final class CPUProgram {
    private struct Key: Hashable {
        let stage: ShaderStage
        let purpose: Executable.Purpose
        let arithmetic: Arithmetic?
        let withoutMipmaps: Set<String>
        let written: Set<String>
    }

    let program: Program
    private var executables: [Key: Executable] = [:]

    let isExact: Bool
    /// No GPU's doubles are modelled.
    private(set) lazy var usesDoubles: Bool = program.shaders.contains { shader in
        shader.source.tree.allNodes.contains { shader.source.model.type(of: $0).element.value?.scalar == .double }
    }

    init(_ program: Program) {
        self.program = program
        isExact = program.isExact
    }

    func executable(_ stage: ShaderStage, for purpose: Executable.Purpose, bindings: Bindings, memory: BoundMemory)
        throws -> Executable
    {
        // Nothing in an exact program is undefined but what it does with memory, and its arithmetic rounds in one way.
        let isPlain = isExact && !purpose.showsValues && (purpose != .checking || memory.isEmpty)
        let key = Key(
            stage: stage, purpose: isPlain ? .drawing : purpose, arithmetic: bindings.model?.arithmetic,
            withoutMipmaps: Set(bindings.textures.filter { !$1.texture.usesGradients }.keys),
            written: memory.writtenNames)
        if let known = executables[key] { return known }
        let made = try Executable(
            program[stage]!, for: key.purpose, as: bindings.model, withoutMipmaps: key.withoutMipmaps,
            written: key.written)
        executables[key] = made
        return made
    }
}

/// Lets back ends that play the same scene share its register code and its kernels.
package final class CPUPrograms {
    private var programs: [[ShaderSource]: CPUProgram] = [:]

    package init() {}

    func program(for program: Program) -> CPUProgram {
        let sources = program.shaders.map(\.source)
        if programs[sources] == nil { programs[sources] = CPUProgram(program) }
        return programs[sources]!
    }
}

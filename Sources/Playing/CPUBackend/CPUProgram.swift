import SceneModel
import ShaderVM

/// A program's shaders as register code, translated when first wanted for each purpose.
final class CPUProgram {
    private struct Key: Hashable {
        let stage: ShaderStage
        let purpose: Executable.Purpose
        let withoutMipmaps: Set<String>
        let written: Set<String>
    }

    let program: Program
    private var executables: [Key: Executable] = [:]

    let isExact: Bool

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
            stage: stage, purpose: isPlain ? .drawing : purpose,
            withoutMipmaps: Set(bindings.textures.filter { !$1.texture.usesGradients }.keys),
            written: memory.writtenNames)
        if let known = executables[key] { return known }
        let made = try Executable(
            program[stage]!, for: key.purpose, withoutMipmaps: key.withoutMipmaps, written: key.written)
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

import LaneCode
import SceneModel
import ShaderVM

/// A program's shaders as register code, translated when first wanted for each purpose.
final class CPUProgram {
    private struct Key: Hashable {
        let purpose: Executable.Purpose
        let withoutMipmaps: Set<String>
    }

    let program: Program
    private var executables: [Key: (vertex: Executable, fragment: Executable)] = [:]

    let isExact: Bool

    init(_ program: Program) {
        self.program = program
        isExact = program.isExact
    }

    var file: String { program.shaders[program.shaders.count - 1].source.file }

    func executables(for purpose: Executable.Purpose, bindings: Bindings) throws -> (
        vertex: Executable, fragment: Executable
    ) {
        let key = Key(
            purpose: purpose, withoutMipmaps: Set(bindings.textures.filter { !$1.texture.usesGradients }.keys))
        if let known = executables[key] { return known }
        func executable(_ stage: ShaderStage) throws -> Executable {
            try Executable(program[stage]!, for: purpose, withoutMipmaps: key.withoutMipmaps)
        }
        let made = (try executable(.vertex), try executable(.fragment))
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

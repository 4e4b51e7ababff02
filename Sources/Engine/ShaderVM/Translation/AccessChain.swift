import ShaderCompiler
import ShaderIR

/// What a SPIR-V pointer points to.
struct AccessChain {
    enum Space {
        /// `offset` is a variable's number, or an index into the table.
        case variable, table
        /// A block, a storage image or a shared variable. `offset` is in bytes.
        case memory
        /// An array of blocks.
        case blocks
        /// `Naming.unsetMarker`.
        case unset
        case unsupported
    }

    var space: Space
    var type: Module.ID
    var offset = 0
    /// Added to `offset` at run time.
    var index = noValue
    /// As the author would write it. Empty for the compiler's temporaries, and for a block with no name of its own.
    var name = ""
    /// The memory that it points into, or the sampler or image that it leads to.
    var choices: [Choice] = []
    var matrix = Module.MatrixLayout()
    /// In memory: true where an index was out of range.
    var isOutside = noValue
    /// In memory: what each `…` of the name stands for.
    var indices: [Value] = []
    /// If this is a component, the whole vector, which is what a trace shows.
    var vector: (offset: Int, type: Module.ID, name: String)?
    /// For a debugger: its number for the variable that this points into, and the `offset` of the whole.
    var followed: (variable: Int, start: Int)?
}

/// A sampler, an image or a block by name. An index that is known only at run time gives several, each with its test.
struct Choice {
    var name: String
    var test = noValue
}

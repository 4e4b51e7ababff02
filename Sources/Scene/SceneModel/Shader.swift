@_exported import GLSLRewrites
@_exported import GLSLSemantics
@_exported import GLSLSyntax

/// What a shader declares. Structs are flattened to GL's names, such as `lights[1].colour`.
package struct ShaderInterface: Sendable {
    package struct Variable: Sendable {
        package var name: String
        package var type: ValueType
        /// Whether any function mentions it.
        package var isUsed: Bool
        package var initialValue: [Double]?
        /// Of an input or an output, if its author gave one.
        package var location: Int?
        package var component = 0
        /// The uniform block that it is a member of, as GL names it.
        package var block: String?
        /// Whether it is an output with `index = 1`, which blending takes as a second colour.
        package var isSecondColour = false

        package init(name: String, type: ValueType, isUsed: Bool, initialValue: [Double]? = nil) {
            self.name = name
            self.type = type
            self.isUsed = isUsed
            self.initialValue = initialValue
        }
    }

    /// A storage block, or the atomic counters of one binding, which go by the first one's name.
    package struct Block: Sendable {
        package let name: String
        package let shape: MemoryShape
        package let isWritten: Bool
        package let counterBinding: Int?

        package init(name: String, shape: MemoryShape, isWritten: Bool, counterBinding: Int? = nil) {
            self.name = name
            self.shape = shape
            self.isWritten = isWritten
            self.counterBinding = counterBinding
        }
    }

    package struct StorageImage: Sendable {
        package var name = ""
        package let shape: ImageShape
        package let scalar: ValueType.Scalar
        /// One that is only written need not have any.
        package var format: TexelFormat?
        package var isWritten = false

        package init(shape: ImageShape, scalar: ValueType.Scalar, format: TexelFormat?) {
            self.shape = shape
            self.scalar = scalar
            self.format = format
        }
    }

    package struct Sampler: Sendable {
        package var name = ""
        package let shape: ImageShape
        package let scalar: ValueType.Scalar
        package var isShadow = false
        package var isMultisampled = false
        package var isUsed = false

        package init(shape: ImageShape, scalar: ValueType.Scalar) {
            self.shape = shape
            self.scalar = scalar
        }
    }

    /// What the layout qualifiers of a geometry or a tessellation shader say.
    package struct PrimitiveLayout: Sendable {
        package enum Domain: Sendable { case triangles, quads, isolines }
        package enum Spacing: Sendable { case equal, fractionalEven, fractionalOdd }

        /// Of the primitives that a geometry shader takes, and of those that it makes.
        package var inputCorners = 0
        package var outputCorners = 0
        /// The most that a geometry shader emits, or those of a control shader's patch.
        package var outputVertices = 0
        package var invocations = 1
        package var domain = Domain.triangles
        package var spacing = Spacing.equal
        package var isClockwise = false
        package var makesPoints = false

        package init() {}

        /// Of what the tessellator makes.
        package var tessellatedCorners: Int { makesPoints ? 1 : domain == .isolines ? 2 : 3 }
    }

    package var uniforms: [Variable] = []
    package var samplers: [Sampler] = []
    /// Only those that are used.
    package var blocks: [Block] = []
    package var images: [StorageImage] = []
    /// Of the shared variables that it uses, with no padding.
    package var sharedBytes = 0
    /// Where there is one for each vertex of a primitive, these are as for a single vertex.
    package var inputs: [Variable] = []
    package var outputs: [Variable] = []
    package var primitives = PrimitiveLayout()
    /// Whether it writes `gl_Layer`.
    package var choosesLayer = false
    /// How many of `gl_ClipDistance` it writes.
    package var clipDistances = 0
    /// What makes the shader slow for a driver to compile: its SPIR-V instructions once every call is inlined, and
    /// the longest array that it writes at a computed index, with the token that does so.
    package var inlinedInstructions = 0
    package var longestWrittenArray: (length: Int, token: Int) = (0, 0)

    package init() {}

    /// The output of a fragment shader that goes to the first target.
    package var colourOutput: Variable? {
        let free = outputs.filter { $0.location == nil }
        return outputs.first { $0.location == 0 && !$0.isSecondColour } ?? free.first(where: \.isUsed) ?? free.first
    }

    /// The target that an output goes to, or its first element if it is an array.
    package func location(ofOutput name: String) -> Int? {
        name == colourOutput?.name ? 0 : outputs.first { $0.name == name && !$0.isSecondColour }?.location
    }

    /// The output that feeds an input of the next stage: the one at its location, or else the one of its name.
    package func output(feeding input: Variable) -> Variable? {
        let member = input.name.drop { $0 != "." }
        let located = outputs.first {
            $0.location == input.location && $0.component == input.component && $0.name.drop { $0 != "." } == member
        }
        return (input.location == nil ? nil : located) ?? outputs.first { $0.name == input.name }
    }
}

/// A shader that compiles.
package struct Shader: Sendable {
    package let source: ShaderSource
    package let spirv: [UInt32]
    package let interface: ShaderInterface

    package init(source: ShaderSource, spirv: [UInt32], interface: ShaderInterface) {
        self.source = source
        self.spirv = spirv
        self.interface = interface
    }
}

/// The shaders of a draw in the order of their stages, or one compute shader.
package struct Program: Sendable {
    package let shaders: [Shader]
    /// Set if the vertex shader only passes the mesh through.
    package var passThrough: PassThrough?
    /// Its graph's, once a player has loaded it.
    package var arithmetic: Arithmetic?

    package init(_ shaders: Shader...) { self.shaders = shaders }
    package init(_ shaders: [Shader]) { self.shaders = shaders }

    package subscript(stage: ShaderStage) -> Shader? { shaders.first { $0.source.stage == stage } }

    /// The shader whose vertices are rasterised.
    package var lastBeforeFragments: Shader? { shaders.last { $0.source.stage != .fragment } }

    /// With this shader in place of the one of its stage.
    package func replacing(_ shader: Shader) -> Program {
        var changed = Program(shaders.map { $0.source.stage == shader.source.stage ? shader : $0 })
        changed.passThrough = passThrough
        return changed
    }

    /// Each once, though two stages declare it.
    package var uniforms: [ShaderInterface.Variable] {
        var merged: [ShaderInterface.Variable] = []
        var indices: [String: Int] = [:]
        for uniform in shaders.flatMap(\.interface.uniforms) {
            if let index = indices[uniform.name] {
                if uniform.isUsed { merged[index].isUsed = true }
            } else {
                indices[uniform.name] = merged.count
                merged.append(uniform)
            }
        }
        return merged
    }

    package var isExact: Bool { shaders.contains(where: \.source.isExact) }
    package var samplers: [ShaderInterface.Sampler] { shaders.flatMap(\.interface.samplers) }
    package var blocks: [ShaderInterface.Block] { shaders.flatMap(\.interface.blocks) }
    package var images: [ShaderInterface.StorageImage] { shaders.flatMap(\.interface.images) }
    package var writesMemory: Bool { blocks.contains(where: \.isWritten) || images.contains(where: \.isWritten) }
}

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
        /// Of a fragment shader's output, if its author gave one.
        package var location: Int?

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

    package typealias Sampler = (name: String, shape: ImageShape, scalar: ValueType.Scalar, isUsed: Bool)

    package var uniforms: [Variable] = []
    package var samplers: [Sampler] = []
    /// Only those that are used.
    package var blocks: [Block] = []
    package var images: [StorageImage] = []
    /// Of the shared variables that it uses, with no padding.
    package var sharedBytes = 0
    package var inputs: [Variable] = []
    package var outputs: [Variable] = []
    /// What makes the shader slow for a driver to compile: its SPIR-V instructions once every call is inlined, and
    /// the longest array that it writes at a computed index, with the token that does so.
    package var inlinedInstructions = 0
    package var longestWrittenArray: (length: Int, token: Int) = (0, 0)

    package init() {}

    /// The output of a fragment shader that goes to the first target.
    package var colourOutput: Variable? {
        let free = outputs.filter { $0.location == nil }
        return outputs.first { $0.location == 0 } ?? free.first(where: \.isUsed) ?? free.first
    }

    /// The target that an output goes to, or its first element if it is an array.
    package func location(ofOutput name: String) -> Int? {
        name == colourOutput?.name ? 0 : outputs.first { $0.name == name }?.location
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

/// A vertex and a fragment shader, or one compute shader.
package struct Program: Sendable {
    package let shaders: [Shader]
    /// Set if the vertex shader only passes the mesh through.
    package var passThrough: PassThrough?
    /// Its graph's, once a player has loaded it.
    package var arithmetic: Arithmetic?

    package init(_ shaders: Shader...) { self.shaders = shaders }
    package init(_ shaders: [Shader]) { self.shaders = shaders }

    package subscript(stage: ShaderStage) -> Shader? { shaders.first { $0.source.stage == stage } }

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

extension Naming {
    /// The variable that a path starts from: `lights` for `lights[1].colour`.
    package static func variable(in path: String) -> String { String(path.prefix { $0 != "." && $0 != "[" }) }
}

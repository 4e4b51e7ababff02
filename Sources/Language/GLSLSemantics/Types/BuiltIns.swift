import Synchronization

/// The functions and variables of GLSL 4.50 (chapters 7 and 8), with the older names of its lookups.
package enum BuiltIns {
    /// Each row is `names: result parameters | result parameters`. F, D, I, U and B are floats, doubles, ints, uints and
    /// bools, of one to four components that agree within an overload. N is any of the first four, and n its scalar.
    /// R is F or D, and r its scalar. M is any matrix, and Q a square one.
    private static let rows = """
        radians degrees sin cos tan asin acos sinh cosh tanh asinh acosh atanh exp log exp2 log2: F F
        dFdx dFdy fwidth dFdxFine dFdyFine fwidthFine dFdxCoarse dFdyCoarse fwidthCoarse interpolateAtCentroid: F F
        atan: F F | F F F
        pow: F F F
        sqrt inversesqrt floor trunc round roundEven ceil fract normalize: R R
        abs sign: R R | I I
        mod: R R R | R R r
        modf reflect: R R R
        min max: N N N | N N n
        clamp: N N N N | N N n n
        mix: R R R R | R R R r | N N N B | B B B B
        step: R R R | R r R
        smoothstep: R R R R | R r r R
        isnan isinf: B R
        fma faceforward: R R R R
        frexp ldexp: R R I
        floatBitsToInt: I F
        floatBitsToUint: U F
        intBitsToFloat: F I
        uintBitsToFloat: F U
        packUnorm2x16 packSnorm2x16 packHalf2x16: uint vec2
        packUnorm4x8 packSnorm4x8: uint vec4
        unpackUnorm2x16 unpackSnorm2x16 unpackHalf2x16: vec2 uint
        unpackUnorm4x8 unpackSnorm4x8: vec4 uint
        packDouble2x32: double uvec2
        unpackDouble2x32: uvec2 double
        length: r R
        distance dot: r R R
        cross: vec3 vec3 vec3 | dvec3 dvec3 dvec3
        refract: R R R r
        matrixCompMult: M M M
        determinant: float Q
        inverse: Q Q
        lessThan lessThanEqual greaterThan greaterThanEqual: B N N
        equal notEqual: B N N | B B B
        any all: bool B
        not: B B
        uaddCarry usubBorrow: U U U U
        umulExtended: void U U U U
        imulExtended: void I I I I
        bitfieldExtract: I I int int | U U int int
        bitfieldInsert: I I I int int | U U U int int
        bitfieldReverse: I I | U U
        bitCount findLSB findMSB: I I | I U
        interpolateAtSample: F F int
        interpolateAtOffset: F F vec2
        noise1: float F
        noise2: vec2 F
        noise3: vec3 F
        noise4: vec4 F
        atomicAdd atomicMin atomicMax atomicAnd atomicOr atomicXor atomicExchange: int int int | uint uint uint
        atomicCompSwap: int int int int | uint uint uint uint
        atomicCounter atomicCounterIncrement atomicCounterDecrement: uint atomic_uint
        barrier memoryBarrier memoryBarrierAtomicCounter memoryBarrierBuffer memoryBarrierShared: void
        memoryBarrierImage groupMemoryBarrier: void
        imageLoad: ? ? ? | ? ? ? ?
        imageStore: void ? ? ? | void ? ? ? ?
        imageSize imageSamples textureSamples: ? ?
        imageAtomicAdd imageAtomicMin imageAtomicMax imageAtomicAnd imageAtomicOr imageAtomicXor: ? ? ? ?
        imageAtomicExchange: ? ? ? ?
        imageAtomicCompSwap: ? ? ? ? ?
        """

    /// For the three shapes of image that a scene has. S is the sampler, P its position, X its position in texels,
    /// H its position with a divisor, and Z its size. A cube has no X and no H.
    private static let lookupRows = """
        texture: vec4 S P | vec4 S P float
        textureLod: vec4 S P float
        textureGrad: vec4 S P P P
        textureOffset: vec4 S P X | vec4 S P X float
        textureLodOffset: vec4 S P float X
        textureGradOffset: vec4 S P P P X
        textureProj: vec4 S H | vec4 S H float
        textureProjLod: vec4 S H float
        textureProjGrad: vec4 S H P P
        textureProjOffset: vec4 S H X | vec4 S H X float
        textureProjLodOffset: vec4 S H float X
        textureProjGradOffset: vec4 S H P P X
        texelFetch: vec4 S X int
        texelFetchOffset: vec4 S X int X
        textureGather: vec4 S P | vec4 S P int
        textureGatherOffset textureGatherOffsets: vec4 S P ? | vec4 S P ? int
        textureSize: Z S int
        textureQueryLod: vec2 S P
        textureQueryLevels: int S
        """

    /// The samplers whose lookups are checked. A lookup in any other has an unknown type.
    static let checkedSamplers: Set<String> = ["sampler2D", "samplerCube", "sampler3D"]

    /// Such as `texture2DLod`, each with its name in 4.50.
    package static let olderLookups: [String: String] = {
        var names: [String: String] = [:]
        for shape in ["2D", "3D", "Cube"] {
            for kind in ["", "Proj", "Lod", "ProjLod", "Grad", "ProjGrad"] {
                for vendor in ["", "EXT", "ARB"] { names["texture\(shape)\(kind)\(vendor)"] = "texture\(kind)" }
            }
        }
        return names
    }()

    private static let variables: [String: String] = [
        "gl_FragCoord": "vec4", "gl_FragColor": "vec4", "gl_FragDepth": "float", "gl_FrontFacing": "bool",
        "gl_PointCoord": "vec2", "gl_SamplePosition": "vec2", "gl_SampleID": "int", "gl_PrimitiveID": "int",
        "gl_HelperInvocation": "bool", "gl_Position": "vec4", "gl_PointSize": "float", "gl_VertexID": "int",
        "gl_InstanceID": "int", "gl_NumWorkGroups": "uvec3", "gl_WorkGroupSize": "uvec3", "gl_WorkGroupID": "uvec3",
        "gl_LocalInvocationID": "uvec3", "gl_GlobalInvocationID": "uvec3", "gl_LocalInvocationIndex": "uint",
    ]

    /// Of the functions and the common variables.
    package static var names: [String] { (Array(forms.keys) + variables.keys).sorted() }

    /// Every name that begins with `gl_` is the language's.
    package static func type(ofVariable name: String) -> GLSLType? {
        name.hasPrefix("gl_") ? variables[name].flatMap(GLSLType.init(builtIn:)) ?? .unknown : nil
    }

    /// Empty for a name that is not a built-in function's.
    package static func overloads(of written: String) -> [Signature] {
        let name = olderLookups[written] ?? written
        if let known = expanded.withLock({ $0[name] }) { return known }
        let signatures = forms[name]?.flatMap(expand) ?? matrixOverloads(of: name)
        if !signatures.isEmpty { expanded.withLock { $0[name] = signatures } }
        return signatures
    }

    private static let expanded = Mutex<[String: [Signature]]>([:])

    private static let forms: [String: [Substring]] = {
        var forms: [String: [Substring]] = [:]
        for row in (rows + "\n" + lookupRows).utf8.split(separator: UInt8(ascii: "\n")) {
            let sides = row.split(separator: UInt8(ascii: ":"))
            let overloads = sides[1].split(separator: UInt8(ascii: "|")).map(Substring.init)
            for name in sides[0].split(separator: UInt8(ascii: " ")) { forms[String(Substring(name))] = overloads }
        }
        return forms
    }()

    private static func expand(_ form: Substring) -> [Signature] {
        let words = form.split(separator: " ").map(String.init)
        return meanings(of: words).compactMap { meaning in
            let types = words.compactMap { word in
                word == "?" ? .unknown : meaning[word].map(GLSLType.value) ?? GLSLType(builtIn: word)
            }
            return types.count == words.count ? Signature(result: types[0], parameters: Array(types.dropFirst())) : nil
        } + lookups(words)
    }

    /// Each way to read the letters of a form.
    private static func meanings(of words: [String]) -> [[String: ValueType]] {
        if words.contains("M") { return matrices.map { ["M": $0] } }
        if words.contains("Q") { return matrices.filter { $0.rows == $0.columns }.map { ["Q": $0] } }
        guard words.contains(where: { "FDIUBNR".contains($0) }) else { return [[:]] }
        let scalars: [ValueType.Scalar] =
            words.contains("N") ? [.float, .int, .uint, .double] : words.contains("R") ? [.float, .double] : [.float]
        return scalars.flatMap { scalar in
            (1...4).map { rows in
                let kinds: [String: ValueType.Scalar] = [
                    "F": .float, "D": .double, "I": .int, "U": .uint, "B": .bool, "N": scalar, "R": scalar,
                ]
                var meaning = kinds.mapValues { ValueType($0, rows: rows) }
                meaning["n"] = ValueType(scalar)
                meaning["r"] = ValueType(scalar)
                return meaning
            }
        }
    }

    private static func lookups(_ words: [String]) -> [Signature] {
        guard words.contains("S") else { return [] }
        let shapes = [
            ["S": "sampler2D", "P": "vec2", "X": "ivec2", "H": "vec3", "Z": "ivec2"],
            ["S": "sampler2D", "P": "vec2", "X": "ivec2", "H": "vec4", "Z": "ivec2"],
            ["S": "samplerCube", "P": "vec3", "Z": "ivec2"],
            ["S": "sampler3D", "P": "vec3", "X": "ivec3", "H": "vec4", "Z": "ivec3"],
        ]
        return shapes.compactMap { shape in
            let types = words.compactMap { $0 == "?" ? .unknown : GLSLType(builtIn: shape[$0] ?? $0) }
            return types.count == words.count ? Signature(result: types[0], parameters: Array(types.dropFirst())) : nil
        }
    }

    private static let matrices = (2...4).flatMap { columns in
        (2...4).map { ValueType(.float, rows: $0, columns: columns) }
    }

    /// The two functions whose result has another shape than their arguments.
    private static func matrixOverloads(of name: String) -> [Signature] {
        guard name == "transpose" || name == "outerProduct" else { return [] }
        return matrices.map { result in
            let parameters =
                name == "transpose"
                ? [ValueType(.float, rows: result.columns, columns: result.rows)]
                : [ValueType.vector(result.rows), .vector(result.columns)]
            return Signature(result: .value(result), parameters: parameters.map(GLSLType.value))
        }
    }
}

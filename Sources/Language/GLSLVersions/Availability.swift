import GLSLSemantics
import GLSLSyntax

/// The first versions of desktop GLSL and of GLSL ES that have something, and the extensions that bring it to earlier ones.
struct Availability: Sendable {
    static let never = Int.max

    var desktop: Int
    var es: Int
    var extensions: [String] = []
    /// It is in the first versions, and left GLSL ES with 3.00 and the core profile with 4.20.
    var isRemoved = false

    static let removed = Availability(desktop: 110, es: 100, isRemoved: true)
    static let arraysAsValues = Availability(desktop: 120, es: 300)
    static let integers = Availability(desktop: 130, es: 300, extensions: ["GL_EXT_gpu_shader4"])
    static let doubles = Availability(desktop: 400, es: never, extensions: ["GL_ARB_gpu_shader_fp64"])
    static let cLike = Availability(desktop: 420, es: never, extensions: ["GL_ARB_shading_language_420pack"])
    static let arraysOfArrays = Availability(desktop: 430, es: 310, extensions: ["GL_ARB_arrays_of_arrays"])
    static let compute = Availability(desktop: 430, es: 310, extensions: ["GL_ARB_compute_shader"])

    /// Each row is `desktop es extensions…: names`, with `-` for never.
    private static func table(_ rows: String) -> [String: Availability] {
        var table: [String: Availability] = [:]
        for row in rows.split(separator: "\n") {
            let sides = row.split(separator: ":").map { $0.split(separator: " ").map(String.init) }
            let availability = Availability(
                desktop: Int(sides[0][0]) ?? never, es: Int(sides[0][1]) ?? never,
                extensions: sides[0].dropFirst(2).map { "GL_" + $0 })
            for name in sides[1] { table[name] = availability }
        }
        return table
    }

    /// Those that the first versions have are left out.
    static let functions = table(
        """
        110 300 OES_standard_derivatives: dFdx dFdy fwidth
        110 -: noise1 noise2 noise3 noise4
        120 300: transpose outerProduct
        130 300: sinh cosh tanh asinh acosh atanh trunc round roundEven modf isnan isinf
        130 300: texture textureProj textureLod textureOffset texelFetch texelFetchOffset textureProjOffset textureSize
        130 300: textureLodOffset textureProjLod textureProjLodOffset textureGrad textureGradOffset textureProjGrad
        130 300: textureProjGradOffset
        140 300: inverse
        150 300: determinant
        330 300 ARB_shader_bit_encoding ARB_gpu_shader5: floatBitsToInt floatBitsToUint intBitsToFloat uintBitsToFloat
        400 300 ARB_shading_language_packing: packUnorm2x16 unpackUnorm2x16
        420 300 ARB_shading_language_packing: packSnorm2x16 unpackSnorm2x16 packHalf2x16 unpackHalf2x16
        400 310 ARB_shading_language_packing ARB_gpu_shader5: packUnorm4x8 unpackUnorm4x8 packSnorm4x8 unpackSnorm4x8
        400 310 ARB_gpu_shader5: frexp ldexp bitfieldExtract bitfieldInsert bitfieldReverse bitCount findLSB findMSB
        400 310 ARB_gpu_shader5: uaddCarry usubBorrow umulExtended imulExtended
        400 310 ARB_gpu_shader5 ARB_texture_gather: textureGather textureGatherOffset
        400 320 ARB_gpu_shader5: fma textureGatherOffsets interpolateAtCentroid interpolateAtSample interpolateAtOffset
        400 - ARB_gpu_shader_fp64: packDouble2x32 unpackDouble2x32
        400 - ARB_texture_query_lod: textureQueryLod
        420 310 ARB_shader_image_load_store: imageLoad imageStore imageSize memoryBarrier
        430 310 ARB_compute_shader: barrier groupMemoryBarrier memoryBarrierShared memoryBarrierBuffer memoryBarrierImage
        430 310 ARB_compute_shader: atomicAdd atomicMin atomicMax atomicAnd atomicOr atomicXor atomicExchange atomicCompSwap
        430 - ARB_texture_query_levels: textureQueryLevels
        450 - ARB_derivative_control: dFdxFine dFdyFine fwidthFine dFdxCoarse dFdyCoarse fwidthCoarse
        """)

    static let variables = table(
        """
        110 300: gl_FragDepth
        - - EXT_frag_depth: gl_FragDepthEXT
        130 300: gl_VertexID
        140 300: gl_InstanceID
        130 -: gl_ClipDistance
        150 320: gl_PrimitiveID
        400 320 ARB_sample_shading: gl_SampleID gl_SamplePosition gl_NumSamples gl_SampleMask gl_SampleMaskIn
        430 320: gl_Layer
        450 310: gl_HelperInvocation
        """)

    static let qualifiers = table(
        """
        120 100: invariant
        120 300: centroid
        130 100: highp mediump lowp
        130 300: flat smooth
        130 -: noperspective
        140 300 ARB_explicit_attrib_location ARB_uniform_buffer_object: layout
        400 320 ARB_gpu_shader5: precise sample
        420 310 ARB_shader_image_load_store: coherent volatile restrict readonly writeonly
        430 310 ARB_shader_storage_buffer_object ARB_compute_shader: buffer shared
        """)

    static let layouts = table(
        """
        150 - ARB_fragment_coord_conventions: origin_upper_left pixel_center_integer
        420 310 ARB_shading_language_420pack: binding
        420 310 ARB_shader_image_load_store: early_fragment_tests
        430 310 ARB_shader_storage_buffer_object: std430
        """)

    private static let samplers = table(
        """
        110 100: sampler2D samplerCube
        110 300 OES_texture_3D: sampler3D sampler2DShadow
        110 -: sampler1D sampler1DShadow
        130 300: samplerCubeShadow sampler2DArray sampler2DArrayShadow isampler2D isampler3D isamplerCube isampler2DArray
        130 300: usampler2D usampler3D usamplerCube usampler2DArray
        140 - ARB_texture_rectangle: sampler2DRect
        """)

    /// Nil for a name that is no built-in type's.
    init?(ofType name: String) {
        switch GLSLType(builtIn: name) {
        case .value(let type) where type.scalar == .double: self = .doubles
        case .value(let type) where type.scalar == .uint: self = .integers
        case .value where name.contains("x"): self.init(desktop: 120, es: 300)
        case .opaque: self = Self.samplers[name] ?? Availability(desktop: 150, es: 310)
        default: return nil
        }
    }

    init(desktop: Int, es: Int, extensions: [String] = [], isRemoved: Bool = false) {
        self.desktop = desktop
        self.es = es
        self.extensions = extensions
        self.isRemoved = isRemoved
    }
}

extension GLSLVersion {
    private static func words(_ text: String) -> Set<String> {
        Set(text.split(whereSeparator: \.isWhitespace).map(String.init))
    }

    private static let alwaysReserved = words(
        """
        asm class union enum typedef template this goto inline noinline volatile public static extern external interface
        long short half fixed unsigned input output hvec2 hvec3 hvec4 fvec2 fvec3 fvec4 sizeof cast namespace using
        double dvec2 dvec3 dvec4 sampler1D sampler3D sampler2DRect
        """)
    private static let reservedInES100 = words("packed flat superp highp mediump lowp precision invariant")
    private static let reservedSince130 = words(
        """
        common partition active filter superp flat smooth noperspective centroid layout highp mediump lowp precision
        invariant uint uvec2 uvec3 uvec4 image1D image2D image3D imageCube
        """)
    private static let reservedSince400 = words("patch sample subroutine")
    private static let reservedSince420 = words("coherent restrict readonly writeonly resource")

    /// Whether nothing may have this name.
    func reserves(_ name: String) -> Bool {
        if Self.alwaysReserved.contains(name) { return true }
        if self == .es100 { return Self.reservedInES100.contains(name) }
        return (number >= 130 && Self.reservedSince130.contains(name))
            || ((isES || number >= 400) && Self.reservedSince400.contains(name))
            || ((isES || number >= 420) && Self.reservedSince420.contains(name))
            || (number >= (isES ? 310 : 430) && ["buffer", "shared"].contains(name))
    }
}

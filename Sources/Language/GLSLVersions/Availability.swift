import GLSLSemantics
import GLSLSyntax

/// When the parts of GLSL came. Those of built-in functions are in their rows.
extension Availability {
    static let removed = Self(110, 100, isRemoved: true)
    static let arraysAsValues = Self(120, 300)
    static let integers = Self(130, 300, "EXT_gpu_shader4")
    static let cLike = Self(420, nil, "ARB_shading_language_420pack")
    static let arraysOfArrays = Self(430, 310, "ARB_arrays_of_arrays")

    /// Each row is `desktop es extensions…: names`, with `-` for never. What the first versions have is left out.
    private static func table(_ rows: String) -> [String: Availability] {
        var table: [String: Availability] = [:]
        for row in rows.split(separator: "\n") {
            let sides = row.split(separator: ":").map { $0.split(separator: " ").map(String.init) }
            var availability = Availability(Int(sides[0][0]), Int(sides[0][1]))
            availability.extensions = sides[0].dropFirst(2).map { "GL_" + $0 }
            for name in sides[1] { table[name] = availability }
        }
        return table
    }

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
        440 - ARB_enhanced_layouts: component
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
        case .value where name.contains("x"): self = Availability(120, 300)
        case .opaque: self = Self.samplers[name] ?? Availability(150, 310)
        default: return nil
        }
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

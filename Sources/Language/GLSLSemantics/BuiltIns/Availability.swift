/// The first versions of desktop GLSL and of GLSL ES that have something, and the extensions that bring it to earlier ones.
package struct Availability: Sendable {
    /// Nil for never.
    package let desktop, es: Int?
    package var extensions: [String]
    /// It is in the first versions, and left GLSL ES with 3.00 and the core profile with 4.20.
    package var isRemoved = false

    /// Extensions go without their `GL_`.
    package init(_ desktop: Int?, _ es: Int?, _ extensions: String..., isRemoved: Bool = false) {
        self.desktop = desktop
        self.es = es
        self.extensions = extensions.map { "GL_" + $0 }
        self.isRemoved = isRemoved
    }

    package static let always = Self(0, 0)
    package static let doubles = Self(400, nil, "ARB_gpu_shader_fp64")
    package static let compute = Self(430, 310, "ARB_compute_shader")
    static let glsl130 = Self(130, 300)
    static let derivatives = Self(110, 300, "OES_standard_derivatives")
    static let derivativeControl = Self(450, nil, "ARB_derivative_control")
    static let bitCasts = Self(330, 300, "ARB_shader_bit_encoding", "ARB_gpu_shader5")
    static let bytePacking = Self(400, 310, "ARB_shading_language_packing", "ARB_gpu_shader5")
    static let gathers = Self(400, 310, "ARB_gpu_shader5", "ARB_texture_gather")
    static let counters = Self(420, 310, "ARB_shader_atomic_counters")
    static func packing(_ desktop: Int) -> Self { Self(desktop, 300, "ARB_shading_language_packing") }
    static func shader5(es: Int) -> Self { Self(400, es, "ARB_gpu_shader5") }
    static func images(es: Int) -> Self { Self(420, es, "ARB_shader_image_load_store", "OES_shader_image_atomic") }
}

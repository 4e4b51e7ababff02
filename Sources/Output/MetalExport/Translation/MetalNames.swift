import SceneModel

/// The names that GLSL leaves to an author, and that C++, Metal's library or SPIRV-Cross's output has a use for.
enum MetalNames {
    private static let keywords = """
        alignas alignof and and_eq asm auto bitand bitor catch char char16_t char32_t class compl concept const_cast \
        constexpr decltype delete dynamic_cast enum explicit export extern final friend goto inline long mutable \
        namespace new noexcept not not_eq nullptr operator or or_eq override private protected public register \
        reinterpret_cast requires short signed sizeof static static_assert static_cast template this thread_local throw \
        try typedef typeid typename typeof union unsigned using virtual volatile wchar_t xor xor_eq bool break case \
        const continue default do double else false float for if int return struct switch true void while in out main \
        kernel vertex fragment compute constant device thread threadgroup threadgroup_imageblock ray_data object_data \
        char8_t consteval constinit co_await co_return co_yield restrict
        """
    private static let types = """
        metal simd fast precise access array array_ref atomic vec matrix packed_vec sampler texture texture1d texture2d \
        texture3d texturecube depth2d component bias level gradient2d gradient3d gradientcube min_lod_clamp address \
        filter mip_filter coord mesh tensor size_t ptrdiff_t numeric_limits SwiftUI texture1d_array texture2d_array \
        texture2d_ms texturecube_array depth2d_array depthcube simd_is_helper_thread
        """
    private static let functions = """
        abs absdiff acos acosh addsat all any as_type asin asinh assert atan atan2 atanh ceil clamp clz copysign cos cosh \
        cospi cross ctz degrees determinant dfdx dfdy discard_fragment distance distance_squared divide dot exp exp10 \
        exp2 extract_bits fabs faceforward fdim floor fma fmax fmax3 fmedian3 fmin fmin3 fmod fract frexp fwidth hadd \
        ilogb insert_bits isfinite isinf isnan isnormal ldexp length length_squared log log10 log2 max max3 median3 min \
        min3 mix mod modf mulhi nextafter normalize popcount pow powr radians reflect refract reverse_bits rint rotate \
        round rsqrt saturate select sign signbit sin sincos sinh sinpi smoothstep sqrt step subsat tan tanh tanpi \
        transpose trunc
        """
    private static let macros = "NULL NAN INFINITY MAXFLOAT MAXHALF MAXBFLOAT offsetof"
    private static let prefixes = [
        "M_", "FLT_", "DBL_", "HALF_", "BFLT_", "HUGE_", "FP_", "METAL_", "TARGET_", "CHAR_", "SCHAR_", "UCHAR_",
        "SHRT_",
        "USHRT_", "INT_", "UINT_", "LONG_", "ULONG_", "LLONG_", "ULLONG_", "SIZE_", "ATOMIC_", "pack_", "unpack_",
    ]

    private static let reserved: Set<String> = {
        var names = Set([keywords, types, functions, macros].flatMap { $0.split(separator: " ").map(String.init) })
        for scalar in ["bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float"]
            + ["bfloat", "double"]
        {
            names.insert(scalar)
            for rows in 2...4 {
                names.formUnion(["\(scalar)\(rows)", "packed_\(scalar)\(rows)"])
                names.formUnion((2...4).map { "\(scalar)\($0)x\(rows)" })
            }
        }
        names.formUnion([8, 16, 32, 64].flatMap { ["int\($0)_t", "uint\($0)_t"] })
        return names
    }()

    static func isReserved(_ name: String) -> Bool {
        guard !name.hasSuffix("_") else { return false }
        // C++ keeps these for its compiler, which has `_Bool` and `_Atomic` among its keywords.
        let isCompilers = name.hasPrefix("_") && name.dropFirst().first?.isUppercase == true
        // SPIRV-Cross names a texture's sampler so.
        let isSamplers = name.hasSuffix("Smplr")
        return reserved.contains(name) || prefixes.contains(where: name.hasPrefix) || isCompilers || isSamplers
    }

    /// For a variable or a member, which hides whatever the library has of that name. SPIRV-Cross sees to it that this
    /// clashes with none of the author's other names.
    static func safe(_ name: String) -> String { isReserved(name) ? name + "_" : name }

    /// For a function or a struct. Those stand beside every name in Metal's library, which grows with each release,
    /// and none of whose names ends in an underscore.
    static func global(_ name: String) -> String {
        name.hasPrefix(Naming.hostPrefix) || name.hasPrefix("gl_") || name.hasSuffix("_") ? name : name + "_"
    }
}

extension ValueType {
    /// Of one element, if it is an array.
    var metalName: String { scalar.rawValue + (columns > 1 ? "\(columns)x\(rows)" : rows > 1 ? "\(rows)" : "") }

    var element: ValueType { ValueType(scalar, rows: rows, columns: columns) }
}

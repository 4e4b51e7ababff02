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
        kernel vertex fragment compute constant device thread threadgroup threadgroup_imageblock ray_data object_data
        """
    private static let types = """
        metal simd fast precise access array array_ref atomic vec matrix packed_vec sampler texture texture1d texture2d \
        texture3d texturecube depth2d component bias level gradient2d gradient3d gradientcube min_lod_clamp address \
        filter mip_filter coord mesh tensor size_t ptrdiff_t numeric_limits SwiftUI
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
    private static let macros = "NULL NAN INFINITY MAXFLOAT MAXHALF"
    private static let macroPrefixes = [
        "M_", "FLT_", "DBL_", "HALF_", "BFLT_", "HUGE_", "FP_", "METAL_", "TARGET_", "CHAR_", "SCHAR_", "UCHAR_",
        "SHRT_",
        "USHRT_", "INT_", "UINT_", "LONG_", "ULONG_",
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
        reserved.contains(name) || (macroPrefixes.contains(where: name.hasPrefix) && !name.hasSuffix("_"))
    }

    /// SPIRV-Cross sees to it that this clashes with none of the author's other names.
    static func safe(_ name: String) -> String { isReserved(name) ? name + "_" : name }
}

extension ValueType {
    /// Of one element, if it is an array.
    var metalName: String { scalar.rawValue + (columns > 1 ? "\(columns)x\(rows)" : rows > 1 ? "\(rows)" : "") }

    var element: ValueType { ValueType(scalar, rows: rows, columns: columns) }
}

import SceneModel

/// Functions that stand in for a driver's own. Each returns the name to call.
extension Helpers {
    mutating func addRounding(of type: ValueType) -> String {
        add(
            "roundedTo", type.description, "\(type) value, int bits",
            "return intBitsToFloat((floatBitsToInt(value) + (0x400000 >> bits)) & -(0x800000 >> bits));",
            comment: "Drops the last bits of a float, in which GPUs differ.")
    }

    mutating func addBilinearFilter() -> String {
        add(
            "textureBilinear", "vec4", "sampler2D image, vec2 point, float level",
            """
            vec2 texels = vec2(textureSize(image, int(level))), at = point * texels - 0.5, share = fract(at);
            vec2 low = (floor(at) + 0.5) / texels, high = low + 1.0 / texels;
            vec4 below = mix(textureLod(image, low, level), textureLod(image, vec2(high.x, low.y), level), share.x);
            vec4 above = mix(textureLod(image, vec2(low.x, high.y), level), textureLod(image, high, level), share.x);
            return mix(below, above, share.y);
            """,
            comment: "Filters in floats. Drivers' own filters round to 8 bits, each in its own way.")
    }

    /// It takes the arguments of this call of `texture` or `textureLod`.
    mutating func addLookup(for call: SyntaxNode, isMipmapped: Bool) -> String {
        let bilinear = addBilinearFilter()
        let hasThird = call.childCount > 2
        guard isMipmapped else {
            let parameters = "sampler2D image, vec2 point" + (hasThird ? ", float unused" : "")
            return add("textureLinear", "vec4", parameters, "return \(bilinear)(image, point, 0.0);")
        }
        let trilinear = add(
            "textureTrilinear", "vec4", "sampler2D image, vec2 point, float level",
            """
            ivec2 size = textureSize(image, 0);
            level = clamp(level, 0.0, floor(log2(float(max(size.x, size.y)) + 0.5)));
            return mix(\(bilinear)(image, point, floor(level)), \(bilinear)(image, point, ceil(level)), fract(level));
            """)
        guard call.text == "texture" else { return trilinear }
        return add(
            "textureMipmapped", "vec4", "sampler2D image, vec2 point" + (hasThird ? ", float bias" : ""),
            """
            vec2 texels = vec2(textureSize(image, 0));
            float footprint = max(length(dFdx(point) * texels), length(dFdy(point) * texels));
            return \(trilinear)(image, point, log2(max(footprint, 1e-9))\(hasThird ? " + bias" : ""));
            """)
    }

    /// For `sin`, `cos`, `asin` or `acos`.
    mutating func addPolynomial(for function: String, of type: ValueType) -> String {
        let (name, result, parameter) = (function + "Precise", type.description, "\(type) x")
        switch function {
        case "sin":
            // π is split in two, so that the first product is exact.
            return add(
                name, result, parameter,
                """
                \(type) halves = floor(x * 0.31830989 + 0.5), a = x - halves * 3.140625 - halves * 9.6765359e-4, s = a * a;
                a *= 1.0 - s * (0.16666667 - s * (8.3333333e-3 - s * (1.984127e-4 - s * (2.7557319e-6 - s * 2.5052108e-8))));
                return a * (1.0 - 4.0 * fract(0.5 * halves));
                """, comment: "Good to about seven digits. A driver's own may have three or four.")
        case "cos": return add(name, result, parameter, "return \(addPolynomial(for: "sin", of: type))(1.5707963 - x);")
        case "acos":
            // The coefficients are those of Abramowitz and Stegun's formula 4.4.46.
            return add(
                name, result, parameter,
                """
                \(type) a = min(abs(x), 1.0), p = 0.030891881 - a * (0.0170881256 - a * (0.0066700901 - a * 0.0012624911));
                p = 1.570796305 - a * (0.2145988016 - a * (0.0889789874 - a * (0.0501743046 - a * p)));
                return 1.5707963 + sign(x) * (sqrt(1.0 - a) * p - 1.5707963);
                """, comment: "Good to about seven places. A driver's own may have three or four.")
        default: return add(name, result, parameter, "return 1.5707963 - \(addPolynomial(for: "acos", of: type))(x);")
        }
    }
}

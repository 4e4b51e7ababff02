import Diagnostics
import GLSLSemantics

/// A line about each of the language's functions and variables.
enum BuiltInManual {
    /// Each row is `names(parameters): summary`.
    private static let rows = """
        radians(degrees): Degrees as radians.
        degrees(radians): Radians as degrees.
        sin cos tan(angle): Of an angle in radians. Drivers differ for large angles.
        asin acos(x): An angle in radians. Undefined unless -1 <= x <= 1.
        atan(y, x): The angle of a slope, or of the point (x, y). Undefined at the origin.
        sinh cosh asinh(x): A hyperbolic function.
        tanh(x): The hyperbolic tangent. Some drivers give NaN beyond 44.
        acosh(x): The inverse of cosh. Undefined if x < 1.
        atanh(x): The inverse of tanh. Undefined unless -1 < x < 1.
        pow(x, y): x to the power y. Undefined if x < 0, or if x is 0 and y <= 0.
        exp(x): e to the power x.
        exp2(x): 2 to the power x.
        log log2(x): A logarithm. Undefined if x <= 0.
        sqrt(x): The square root. Undefined if x < 0.
        inversesqrt(x): 1 / sqrt(x). Undefined if x <= 0.
        abs(x): x without its sign.
        sign(x): -1, 0 or 1.
        floor(x): The whole number at or below x.
        ceil(x): The whole number at or above x.
        trunc(x): x without its fraction.
        round(x): The nearest whole number. A half may go either way.
        roundEven(x): The nearest whole number. A half goes to the even one.
        fract(x): x - floor(x).
        mod(x, y): x - y * floor(x / y).
        modf(x, whole): The fraction of x. The whole part goes into the second argument.
        min(x, y): The lesser.
        max(x, y): The greater.
        clamp(x, least, greatest): x, kept within two bounds. Undefined if they are the wrong way round.
        mix(x, y, a): x where a is 0, and y where it is 1.
        step(edge, x): 0 if x < edge, and otherwise 1.
        smoothstep(edge0, edge1, x): Rises smoothly from 0 to 1 between two edges. Undefined unless edge0 < edge1.
        isnan isinf(x): A compiler that assumes finite numbers may make this false.
        fma(a, b, c): a * b + c.
        frexp(x, exponent): The significand of x, from 0.5 to 1. The power of two goes into the second argument.
        ldexp(x, exponent): x times a power of two.
        floatBitsToInt floatBitsToUint(x): The bits of a float.
        intBitsToFloat uintBitsToFloat(bits): The float that has these bits. A subnormal may become 0.
        packUnorm2x16 packSnorm2x16 packHalf2x16 packUnorm4x8 packSnorm4x8 packDouble2x32(v): The components, packed with the first lowest.
        unpackUnorm2x16 unpackSnorm2x16 unpackHalf2x16 unpackUnorm4x8 unpackSnorm4x8 unpackDouble2x32(bits): The components, from the lowest bits up.
        length(v): The length of a vector.
        distance(a, b): length(a - b).
        dot(a, b): The sum of the components' products.
        cross(a, b): The vector at right angles to both.
        normalize(v): v with a length of 1. Undefined for a zero vector.
        faceforward(normal, incident, reference): The normal, turned to face against the incident direction.
        reflect(incident, normal): The direction after a bounce. The normal must have a length of 1.
        refract(incident, normal, eta): The direction after bending by a ratio of indices, or zero if it is all reflected.
        matrixCompMult(a, b): The products of matching elements.
        outerProduct(column, row): The matrix that is their product.
        transpose(m): Rows as columns.
        determinant(m): Of a square matrix.
        inverse(m): Undefined if the matrix is singular.
        lessThan lessThanEqual greaterThan greaterThanEqual equal notEqual(a, b): Compares component by component.
        any(v): Whether some component is true.
        all(v): Whether every component is true.
        not(v): Each component's opposite.
        bitfieldExtract(value, offset, bits): Some bits of a word, moved to its low end.
        bitfieldInsert(base, insert, offset, bits): A word with some bits replaced.
        bitfieldReverse(value): The bits in the other order.
        bitCount(value): How many bits are set.
        findLSB findMSB(value): The position of the lowest or highest significant bit, or -1.
        dFdx dFdy dFdxFine dFdyFine dFdxCoarse dFdyCoarse(p): The change from one pixel to the next. Undefined where neighbours take other branches.
        fwidth fwidthFine fwidthCoarse(p): abs(dFdx(p)) + abs(dFdy(p)).
        texture textureProj(image, position, bias): A filtered lookup. Its level is undefined where neighbours take other branches.
        textureLod textureProjLod(image, position, level): A filtered lookup at a given level.
        textureGrad textureProjGrad(image, position, dx, dy): A filtered lookup with given derivatives.
        textureOffset(image, position, offset, bias): A filtered lookup, moved by whole texels.
        texelFetch(image, texel, level): One texel, unfiltered. Undefined outside the image.
        textureGather(image, position, channel): One channel of the four nearest texels.
        textureSize(image, level): In texels.
        imageLoad(image, texel): One texel of a storage image.
        imageStore(image, texel, value): Writes one texel of a storage image.
        imageSize(image): In texels.
        atomicAdd atomicMin atomicMax atomicAnd atomicOr atomicXor atomicExchange(memory, value): Changes a word in one step, and returns what it was.
        atomicCompSwap(memory, expected, value): Replaces a word if it is as expected, and returns what it was.
        barrier(): Waits for the whole work group, all of which must get here.
        gl_FragCoord(): This pixel's centre, from the bottom left; its depth; and 1 / w.
        gl_FragColor(): The colour that this pixel gets.
        gl_FragDepth(): The depth that this pixel gets.
        gl_FrontFacing(): Whether the triangle faces the camera.
        gl_PointCoord(): The position within a point, from 0 to 1.
        gl_Position(): This vertex in clip space.
        gl_PointSize(): In pixels.
        gl_VertexID(): This vertex's number.
        gl_InstanceID(): This instance's number.
        gl_GlobalInvocationID(): This invocation's position in the whole dispatch.
        gl_LocalInvocationID gl_LocalInvocationIndex(): This invocation's position in its work group.
        gl_WorkGroupID(): The work group's position in the dispatch.
        """

    private static let entries: [String: (parameters: [String], summary: String)] = {
        let named = rows.split(separator: "\n").flatMap { row in
            let (head, summary) = String(row).splitting(at: ":")!
            let (names, parameters) = String(head.dropLast()).splitting(at: "(")!
            return names.split(separator: " ").map {
                (String($0), (parameters.split(separator: ",").map(\.trimmed), summary.trimmed))
            }
        }
        return Dictionary(uniqueKeysWithValues: named)
    }()

    static func summary(of name: String) -> String { entries[BuiltIn(named: name)?.rawValue ?? name]?.summary ?? "" }

    static func description(of name: String, as signature: Signature) -> Description {
        let names = entries[BuiltIn(named: name)?.rawValue ?? name]?.parameters ?? []
        let parameters = signature.parameters.enumerated().map { index, type in
            ((type == .unknown ? "" : "\(type) ") + (index < names.count ? names[index] : "x\(index)"))
        }
        let result = signature.result == .unknown ? "" : "\(signature.result) "
        return Description(
            code: "\(result)\(name)(\(parameters.joined(separator: ", ")))", text: summary(of: name),
            parameters: parameters)
    }
}

import Glibc

/// The functions of GLSL 4.50 (chapter 8). `row` says all that is known of each, so no other code goes by its spelling.
package enum BuiltIn: String, CaseIterable, Sendable {
    case radians, degrees, sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh
    case pow, exp, log, exp2, log2, sqrt, inversesqrt
    case abs, sign, floor, trunc, round, roundEven, ceil, fract, mod, modf, min, max, clamp, mix, step, smoothstep
    case isnan, isinf, fma, frexp, ldexp, floatBitsToInt, floatBitsToUint, intBitsToFloat, uintBitsToFloat
    case packUnorm2x16, packSnorm2x16, packHalf2x16, packUnorm4x8, packSnorm4x8, packDouble2x32
    case unpackUnorm2x16, unpackSnorm2x16, unpackHalf2x16, unpackUnorm4x8, unpackSnorm4x8, unpackDouble2x32
    case length, distance, dot, cross, normalize, faceforward, reflect, refract
    case matrixCompMult, outerProduct, transpose, determinant, inverse
    case lessThan, lessThanEqual, greaterThan, greaterThanEqual, equal, notEqual, any, all, not
    case uaddCarry, usubBorrow, umulExtended, imulExtended
    case bitfieldExtract, bitfieldInsert, bitfieldReverse, bitCount, findLSB, findMSB
    case texture, textureLod, textureGrad, textureOffset, textureLodOffset, textureGradOffset
    case textureProj, textureProjLod, textureProjGrad, textureProjOffset, textureProjLodOffset, textureProjGradOffset
    case texelFetch, texelFetchOffset, textureGather, textureGatherOffset, textureGatherOffsets
    case textureSize, textureQueryLod, textureQueryLevels, textureSamples
    case dFdx, dFdy, fwidth, dFdxFine, dFdyFine, fwidthFine, dFdxCoarse, dFdyCoarse, fwidthCoarse
    case interpolateAtCentroid, interpolateAtSample, interpolateAtOffset, noise1, noise2, noise3, noise4
    case atomicAdd, atomicMin, atomicMax, atomicAnd, atomicOr, atomicXor, atomicExchange, atomicCompSwap
    case atomicCounter, atomicCounterIncrement, atomicCounterDecrement, imageLoad, imageStore, imageSize, imageSamples
    case imageAtomicAdd, imageAtomicMin, imageAtomicMax, imageAtomicAnd, imageAtomicOr, imageAtomicXor
    case imageAtomicExchange, imageAtomicCompSwap
    case barrier, memoryBarrier, memoryBarrierAtomicCounter, memoryBarrierBuffer, memoryBarrierShared
    case memoryBarrierImage, groupMemoryBarrier

    package var row: Row {
        switch self {
        case .radians: Row("F F") { $0[0] * .pi / 180 }
        case .degrees: Row("F F") { $0[0] * 180 / .pi }
        case .sin: Row("F F") { Glibc.sin($0[0]) }
        case .cos: Row("F F") { Glibc.cos($0[0]) }
        case .tan: Row("F F") { Glibc.tan($0[0]) }
        case .asin: Row("F F", unless: [.beyondOne]) { Glibc.asin($0[0]) }
        case .acos: Row("F F", unless: [.beyondOne]) { Glibc.acos($0[0]) }
        case .atan: Row("F F | F F F", unless: [.atOrigin]) { atan2($0[0], $0.count > 1 ? $0[1] : 1) }
        case .sinh, .cosh, .asinh: Row("F F", since: .glsl130)
        case .tanh: Row("F F", since: .glsl130, unless: [.overflowsTanh])
        case .acosh: Row("F F", since: .glsl130, unless: [Restriction(.hyperbolicDomain, .less(.x, 1))])
        case .atanh: Row("F F", since: .glsl130, unless: [Restriction(.hyperbolicDomain, .atMost(1, .magnitude))])
        case .pow: Row("F F F", unless: [.negativeBase, .zeroBase]) { Glibc.pow($0[0], $0[1]) }
        case .exp: Row("F F") { Glibc.exp($0[0]) }
        case .exp2: Row("F F") { Glibc.exp2($0[0]) }
        case .log: Row("F F", unless: [Restriction(.logDomain, .atMost(.x, 0))]) { Glibc.log($0[0]) }
        case .log2: Row("F F", unless: [Restriction(.logDomain, .atMost(.x, 0))]) { Glibc.log2($0[0]) }
        case .sqrt: Row("R R", unless: [Restriction(.sqrtNegative, .less(.x, 0))]) { $0[0].squareRoot() }
        case .inversesqrt:
            Row("R R", unless: [Restriction(.inversesqrtDomain, .atMost(.x, 0))]) { 1 / $0[0].squareRoot() }

        case .abs: Row("R R | I I", .selection) { $0[0].magnitude }
        case .sign: Row("R R | I I", .selection) { $0[0] > 0 ? 1 : $0[0] < 0 ? -1 : 0 }
        case .floor: Row("R R", .selection) { $0[0].rounded(.down) }
        case .ceil: Row("R R", .selection) { $0[0].rounded(.up) }
        case .min: Row("N N N | N N n", .selection) { Swift.min($0[0], $0[1]) }
        case .max: Row("N N N | N N n", .selection) { Swift.max($0[0], $0[1]) }
        case .clamp:
            Row("N N N N | N N n n", .selection, unless: [.reversedBounds]) {
                Swift.min(Swift.max($0[0], $0[1]), $0[2])
            }
        case .step: Row("R R R | R r R", .selection) { $0[1] < $0[0] ? 0 : 1 }
        case .trunc: Row("R R", since: .glsl130) { $0[0].rounded(.towardZero) }
        case .round: Row("R R", since: .glsl130, unless: [.halfway]) { $0[0].rounded() }
        case .roundEven: Row("R R", since: .glsl130) { $0[0].rounded(.toNearestOrEven) }
        case .fract: Row("R R") { $0[0] - $0[0].rounded(.down) }
        case .mod: Row("R R R | R R r") { $0[0] - $0[1] * ($0[0] / $0[1]).rounded(.down) }
        case .modf: Row("R R out:R", since: .glsl130)
        case .mix: Row("R R R R | R R R r | N N N B | B B B B")
        case .smoothstep: Row("R R R R | R r r R", unless: [.equalEdges, .reversedEdges])
        case .isnan, .isinf: Row("B R", since: .glsl130)
        case .fma: Row("R R R R", since: .shader5(es: 320))
        case .frexp: Row("R R out:I", since: .shader5(es: 310))
        case .ldexp: Row("R R I", since: .shader5(es: 310))

        case .floatBitsToInt: Row("I F", .bitCast, since: .bitCasts)
        case .floatBitsToUint: Row("U F", .bitCast, since: .bitCasts)
        case .intBitsToFloat: Row("F I", .bitCast, since: .bitCasts, unless: [.subnormal])
        case .uintBitsToFloat: Row("F U", .bitCast, since: .bitCasts, unless: [.subnormal])
        case .packUnorm2x16: Row("uint vec2", .packing, since: .packing(400))
        case .unpackUnorm2x16: Row("vec2 uint", .packing, since: .packing(400))
        case .packSnorm2x16, .packHalf2x16: Row("uint vec2", .packing, since: .packing(420))
        case .unpackSnorm2x16, .unpackHalf2x16: Row("vec2 uint", .packing, since: .packing(420))
        case .packUnorm4x8, .packSnorm4x8: Row("uint vec4", .packing, since: .bytePacking)
        case .unpackUnorm4x8, .unpackSnorm4x8: Row("vec4 uint", .packing, since: .bytePacking)
        case .packDouble2x32: Row("double uvec2", .packing, since: .doubles)
        case .unpackDouble2x32: Row("uvec2 double", .packing, since: .doubles)

        case .length: Row("r R")
        case .distance, .dot: Row("r R R")
        case .cross: Row("vec3 vec3 vec3 | dvec3 dvec3 dvec3")
        case .normalize: Row("R R", unless: [.zeroLength])
        case .faceforward: Row("R R R R")
        case .reflect: Row("R R R")
        case .refract: Row("R R R r")
        case .matrixCompMult: Row("M M M")
        case .outerProduct: Row("M column row", since: Availability(120, 300))
        case .transpose: Row("M transposed", since: Availability(120, 300))
        case .determinant: Row("float Q", since: Availability(150, 300))
        case .inverse: Row("Q Q", since: Availability(140, 300))

        case .lessThan, .lessThanEqual, .greaterThan, .greaterThanEqual: Row("B N N", .comparison)
        case .equal, .notEqual: Row("B N N | B B B", .comparison)
        case .any, .all: Row("bool B", .logic)
        case .not: Row("B B", .logic)
        case .uaddCarry, .usubBorrow: Row("U U U out:U", since: .shader5(es: 310))
        case .umulExtended: Row("void U U out:U out:U", since: .shader5(es: 310))
        case .imulExtended: Row("void I I out:I out:I", since: .shader5(es: 310))
        case .bitfieldExtract: Row("I I int int | U U int int", since: .shader5(es: 310))
        case .bitfieldInsert: Row("I I I int int | U U U int int", since: .shader5(es: 310))
        case .bitfieldReverse: Row("I I | U U", since: .shader5(es: 310))
        case .bitCount, .findLSB, .findMSB: Row("I I | I U", since: .shader5(es: 310))

        case .texture: .lookup("vec4 S P | vec4 S P float", .implicit)
        case .textureLod: .lookup("vec4 S P float", .explicit)
        case .textureGrad: .lookup("vec4 S P P P", .gradients)
        case .textureOffset: .lookup("vec4 S P const:X | vec4 S P const:X float", .implicit)
        case .textureLodOffset: .lookup("vec4 S P float const:X", .explicit)
        case .textureGradOffset: .lookup("vec4 S P P P const:X", .gradients)
        case .textureProj: .lookup("vec4 S H | vec4 S H float", .implicit, projecting: .texture)
        case .textureProjLod: .lookup("vec4 S H float", .explicit, projecting: .textureLod)
        case .textureProjGrad: .lookup("vec4 S H P P", .gradients, projecting: .textureGrad)
        case .textureProjOffset:
            .lookup("vec4 S H const:X | vec4 S H const:X float", .implicit, projecting: .textureOffset)
        case .textureProjLodOffset: .lookup("vec4 S H float const:X", .explicit, projecting: .textureLodOffset)
        case .textureProjGradOffset: .lookup("vec4 S H P P const:X", .gradients, projecting: .textureGradOffset)
        case .texelFetch: .lookup("vec4 S X int", .fetch)
        case .texelFetchOffset: .lookup("vec4 S X int const:X", .fetch)
        case .textureGather: Row("vec4 W P | vec4 W P const:int", .lookup(.gather), since: .gathers)
        case .textureGatherOffset: Row("vec4 W P X | vec4 W P X const:int", .lookup(.gather), since: .gathers)
        case .textureGatherOffsets:
            Row("vec4 W P const:? | vec4 W P const:? const:int", .lookup(.gather), since: .shader5(es: 320))
        case .textureQueryLod: Row("vec2 S P", .lookup(.query), since: Availability(400, nil, "ARB_texture_query_lod"))
        case .textureSize: Row("Z S int", .size, since: .glsl130)
        case .textureQueryLevels: Row("int S", .size, since: Availability(430, nil, "ARB_texture_query_levels"))
        case .textureSamples, .imageSamples:
            Row("int ?", .size, since: Availability(450, nil, "ARB_shader_texture_image_samples"))

        case .dFdx, .dFdy, .fwidth: Row("F F", .derivative(self), since: .derivatives)
        case .dFdxFine, .dFdxCoarse: Row("F F", .derivative(.dFdx), since: .derivativeControl)
        case .dFdyFine, .dFdyCoarse: Row("F F", .derivative(.dFdy), since: .derivativeControl)
        case .fwidthFine, .fwidthCoarse: Row("F F", .derivative(.fwidth), since: .derivativeControl)
        case .interpolateAtCentroid: Row("F F", .interpolation, since: .shader5(es: 320))
        case .interpolateAtSample: Row("F F int", .interpolation, since: .shader5(es: 320))
        case .interpolateAtOffset: Row("F F vec2", .interpolation, since: .shader5(es: 320))
        case .noise1: Row("float F", .noise, since: Availability(110, nil))
        case .noise2: Row("vec2 F", .noise, since: Availability(110, nil))
        case .noise3: Row("vec3 F", .noise, since: Availability(110, nil))
        case .noise4: Row("vec4 F", .noise, since: Availability(110, nil))

        case .atomicAdd, .atomicMin, .atomicMax, .atomicAnd, .atomicOr, .atomicXor, .atomicExchange:
            Row("int inout:int int | uint inout:uint uint", .atomic, since: .compute)
        case .atomicCompSwap: Row("int inout:int int int | uint inout:uint uint uint", .atomic, since: .compute)
        case .atomicCounter: Row("uint atomic_uint", .memory, since: .counters)
        case .atomicCounterIncrement, .atomicCounterDecrement: Row("uint inout:atomic_uint", .atomic, since: .counters)
        case .imageLoad: Row("G J X", .memory, since: .images(es: 310))
        case .imageStore: Row("void inout:J X G", .memory, since: .images(es: 310))
        case .imageSize: Row("Z J", .size, since: .images(es: 310))
        case .imageAtomicAdd, .imageAtomicMin, .imageAtomicMax, .imageAtomicAnd, .imageAtomicOr, .imageAtomicXor,
            .imageAtomicExchange:
            Row("g inout:J X g", .atomic, since: .images(es: 320))
        case .imageAtomicCompSwap: Row("g inout:J X g g", .atomic, since: .images(es: 320))
        case .memoryBarrier: Row("void", .barrier, since: .images(es: 310))
        case .barrier, .groupMemoryBarrier, .memoryBarrierShared, .memoryBarrierBuffer, .memoryBarrierImage,
            .memoryBarrierAtomicCounter:
            Row("void", .barrier, since: .compute)
        }
    }
}

import Diagnostics
import SceneModel

/// What a lookup must know of its sampler, as an `ivec3`: the filter, the wrap, and the bits of each of the image's
/// channels. The first two are constants, so a compiler drops the code for the others. A function that takes a sampler
/// is given its state too.
struct SamplerStates {
    /// The samplers whose lookups are written out, each with the one of its shape that has no layers and no shadow.
    private static let basicTypes: [String: String] = [
        "sampler2D": "sampler2D", "sampler3D": "sampler3D", "samplerCube": "samplerCube", "sampler2DArray": "sampler2D",
        "sampler2DShadow": "sampler2D", "sampler2DArrayShadow": "sampler2D", "samplerCubeShadow": "samplerCube",
    ]

    private let reads: [(sampler: String, read: Read)]
    private let graph: Graph
    /// Whether a sampler needs extras.glsl.
    private let hasExtras: Bool

    init(of pass: Pass, in graph: Graph) throws {
        self.graph = graph
        reads = pass.reads.sorted { $0.key < $1.key }.map { ($0, $1) }
        let samplers: [ShaderInterface.Sampler] = pass.program.samplers
        hasExtras =
            reads.contains { !$1.sampling.isBasic || graph.image($1.source.name)?.levels != nil }
            || samplers.contains { $0.shape == .array || $0.isShadow }
        for sampler in samplers where sampler.isUsed && sampler.scalar == .float {
            let image: ImageResource? = pass.reads[sampler.name].flatMap { graph.image($0.source.name) }
            let hasSRGBMipmaps: Bool =
                image?.format == .srgba8 && image?.levels == nil && pass.reads[sampler.name]?.sampling.filter == .mipmap
            guard hasSRGBMipmaps || ![.flat, .cube, .volume, .array].contains(sampler.shape) else { continue }
            let what: String = hasSRGBMipmaps ? "mipmaps in sRGB" : sampler.shape.rawValue + " samplers"
            throw Diagnostic(
                .unsupported, "exact shading has no \(what), such as '\(Naming.authorsName(sampler.name))'")
        }
    }

    static func basicType(of type: GLSLType) -> GLSLType? { basicTypes[type.description].map(GLSLType.opaque) }
    static func isSampler(_ type: GLSLType) -> Bool { basicType(of: type) != nil }
    static func parameterName(for sampler: String) -> String { Naming.exactPrefix + "state_" + sampler }
    private static func uniformName(_ index: Int) -> String { Naming.exactPrefix + "bits\(index)" }

    var declarations: String { reads.indices.map { "uniform int \(Self.uniformName($0));" }.joined() }
    private var hasVerticalWraps: Bool { hasExtras || reads.contains { $0.read.sampling.verticalWrap != nil } }

    /// What `lookups.glsl` must be able to do: choose a level, take derivatives for that, and wrap each way differently.
    func macros(in stage: ShaderStage) -> [String: String] {
        let hasMipmaps = reads.contains { $0.read.sampling.filter == .mipmap }
        let hasDetail: Bool = hasMipmaps || reads.contains(where: \.read.sampling.extras.magnifiesOtherwise)
        let needs = [
            "MIPMAPS": hasMipmaps, "GRADIENTS": hasDetail && stage == .fragment, "VERTICAL_WRAPS": hasVerticalWraps,
            "EXTRAS": hasExtras,
        ]
        return needs.compactMapValues { $0 ? "1" : nil }.merging(hasExtras ? tables : [:]) { $1 }
    }

    /// Those of extras.glsl. A last row serves a sampler that has no image.
    private var tables: [String: String] {
        func table(_ type: String, _ row: (Sampling) -> [Float]) -> String {
            (reads.map(\.read.sampling) + [Sampling()]).map {
                "\(type)(\(row($0).map(\.description).joined(separator: ", ")))"
            }.joined(separator: ", ")
        }
        let borders: String = table("vec4") { sampling in
            let values: [Float] = (0..<4).map { sampling.extras.border[$0] } + [0, 1]
            return sampling.swizzle.map { values[Sampling.Channel.allCases.firstIndex(of: $0) ?? 0] }
        }
        let modes: String = table("ivec3") { sampling in
            let passing: Float? = sampling.extras.comparison.map { test in
                zip([-1, 0, 1], [1, 2, 4]).reduce(8) { $0 + (test.holds($1.0, 0) ? $1.1 : 0) }
            }
            return [
                sampling.extras.magnifiesOtherwise ? 1 : 0, sampling.extras.takesNearestLevel ? 1 : 0, passing ?? 0,
            ]
        }
        let details: String = table("vec3") {
            [$0.extras.detailBias, $0.extras.detailRange.lowerBound, $0.extras.detailRange.upperBound]
        }
        return ["BORDERS": borders, "MODES": modes, "DETAILS": details]
    }

    var uniforms: [String: UniformSource] {
        let pairs = reads.enumerated().map { index, entry in
            (Self.uniformName(index), UniformSource.computed([graph.linearBits(of: entry.read.source.name)]))
        }
        return Dictionary(uniqueKeysWithValues: pairs)
    }

    /// The GLSL for the state of the sampler that an expression names.
    func state(of expression: SyntaxNode, in model: SemanticModel) throws -> String {
        let path = expression.tokens.map(\.text).filter { $0 != "(" && $0 != ")" }.joined()
        if expression.rootName.flatMap(model.symbol)?.kind == .parameter {
            if path == expression.rootName?.text { return Self.parameterName(for: path) }
        } else if let index = reads.firstIndex(where: { $0.sampler == path }) {
            let sampling = reads[index].read.sampling
            let filters: [Sampling.Filter: Int] = [.nearest: 0, .linear: 1, .mipmap: sampling.hasSharpLevels ? 3 : 2]
            let filter: Int = filters[sampling.filter] ?? 0
            let wraps: [Int] = sampling.wraps.map {
                [Sampling.Wrap.clamp: 0, .repeat: 1, .mirror: 2, .border: 3][$0] ?? 0
            }
            let wrap: Int =
                hasVerticalWraps ? wraps[0] | wraps[1] << 2 | wraps[2] << 4 | (hasExtras ? index << 6 : 0) : wraps[0]
            return "ivec3(\(filter), \(wrap), \(Self.uniformName(index)))"
        } else if path == expression.rootName?.text {
            // It has no image, so only a function that is never called can read it.
            return "ivec3(0)"
        }
        throw Diagnostic(
            .unsupported, "exact shading cannot follow a sampler that is chosen at run time or passed in a struct",
            at: expression.place)
    }
}

extension Graph {
    /// The bits to which a shader may round an image's channels. The steps of sRGB are not even, so there it must not.
    func linearBits(of name: String) -> Expression { image(name)?.format == .srgba8 ? 32 : .channelBits(name) }
}

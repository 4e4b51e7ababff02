import Diagnostics
import SceneModel

/// What a lookup must know of its sampler, as an `ivec3`: the filter, the wrap, and the bits of each of the image's
/// channels. The first two are constants, so a compiler drops the code for the others. A function that takes a sampler
/// is given its state too.
struct SamplerStates {
    private static let types = ["sampler2D", "sampler3D", "samplerCube"].map(GLSLType.opaque)

    private let reads: [(sampler: String, read: Read)]

    init(_ reads: [String: Read]) { self.reads = reads.sorted { $0.key < $1.key }.map { ($0, $1) } }

    static func isSampler(_ type: GLSLType) -> Bool { types.contains(type) }
    static func parameterName(for sampler: String) -> String { Naming.exactPrefix + "state_" + sampler }
    private static func uniformName(_ index: Int) -> String { Naming.exactPrefix + "bits\(index)" }

    var declarations: String { reads.indices.map { "uniform int \(Self.uniformName($0));" }.joined() }
    private var hasVerticalWraps: Bool { reads.contains { $0.read.sampling.verticalWrap != nil } }

    /// What `lookups.glsl` must be able to do: choose a level, take derivatives for that, and wrap each way differently.
    func macros(in stage: ShaderStage) -> [String: String] {
        let hasMipmaps = reads.contains { $0.read.sampling.filter == .mipmap }
        let needs = [
            "MIPMAPS": hasMipmaps, "GRADIENTS": hasMipmaps && stage == .fragment, "VERTICAL_WRAPS": hasVerticalWraps,
        ]
        return needs.compactMapValues { $0 ? "1" : nil }
    }

    var uniforms: [String: UniformSource] {
        let pairs = reads.enumerated().map { index, entry in
            (Self.uniformName(index), UniformSource.computed([.channelBits(entry.read.source.name)]))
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
            let wraps: [Int] = sampling.wraps.map { [Sampling.Wrap.clamp: 0, .repeat: 1, .mirror: 2][$0] ?? 0 }
            let wrap: Int = hasVerticalWraps ? wraps[0] + 4 * wraps[1] : wraps[0]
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

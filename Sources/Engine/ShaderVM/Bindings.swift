import LaneCode

/// What a draw or a dispatch gives its shaders.
package struct Bindings {
    package var uniforms: [String: [Double]] = [:]
    package var textures: [String: any TextureUnit] = [:]
    /// By the name of a block or a storage image. Two names may share one.
    package var storage: [String: Storage] = [:]
    package var order = InvocationOrder.rising
    /// For messages.
    package var pass = ""
    package var isDouble = false
    package var rounding = RoundingModel.exact
    /// The GPU whose arithmetic to use. A trial of other rounding has none.
    package var model: GPUModel?
    /// `rounding` then moves only what the rasteriser does, and leaves the shader alone.
    package var isExact = false
    /// The second half of each batch repeats the first, and only that half rounds by `rounding`.
    package var pairsLanes = false
    /// Where occurrences go, for an executable that checks.
    package var log: HazardLog?
    /// The draw's number in that log.
    package var draw = 0
    /// Where the counts of work go, if they are wanted.
    package var costs: CostLog?
    /// Where the range of each value goes, for an executable for debugging.
    package var survey: ValueSurvey?
    package var jit = JITPolicy.fromEnvironment
    /// Called on the drawing threads, for each batch that was not interpreted.
    package var didRunKernel: (@Sendable () -> Void)?

    package init() {}

    package var writesMemory: Bool { storage.values.contains(where: \.isWritten) }

    /// The uniform that holds a storage image's width, height and layers.
    package static func size(of image: String) -> String { image + "#size" }
    /// The texture that holds the high 16 bits of an integer sampler's. Its own holds the low.
    package static func highBits(of sampler: String) -> String { sampler + "#high" }
}

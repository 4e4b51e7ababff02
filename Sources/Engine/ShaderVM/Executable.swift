// Runs vertex and fragment shaders on the CPU: SPIR-V to register code, then a batch of lanes at a time.
// This target knows nothing of triangles, images or graphs.
import Diagnostics
import LaneCode
import SceneModel

/// A shader as register code.
package final class Executable: Sendable {
    package enum Purpose: Hashable, Sendable {
        case drawing
        /// Every operation stands alone, so that each can round differently.
        case rounding
        /// As `rounding`, but rewritten as GPUs' compilers do: products fused with sums, and `mix` with one product.
        case contracting
        /// Follows undefined results.
        case checking
        /// As `checking`, and shows every assignment.
        case tracing

        /// For a trial of other rounding.
        package init(trial: Int) {
            self = DriverVariation.contraction.isTaken(in: UInt32(trial)) ? .contracting : .rounding
        }

        var checksHazards: Bool { self == .checking || self == .tracing }
    }

    package typealias Port = Metadata.Port

    let source: ShaderSource
    let purpose: Purpose
    let metadata: Metadata
    let code: [Instruction]
    let prologueLength: Int
    let slotCount: Int
    let levels: Int
    /// Only those that the shader reads.
    package let inputs: [(port: Port, slot: Int32)]
    package let outputs: [(port: Port, slot: Int32)]

    package init(_ shader: Shader, for purpose: Purpose) throws {
        let translator = try Translator(shader, for: purpose)
        try translator.translate()
        let assembler = Assembler(
            StoreForwarding(translator.builder), fuses: purpose == .drawing || purpose == .contracting)
        guard assembler.slotCount <= Limits.engineScalars else {
            throw translator.refusal("a shader that holds more than \(Limits.engineScalars) numbers at once")
        }
        let metadata = translator.builder.metadata
        (source, self.purpose, self.metadata) = (shader.source, purpose, metadata)
        (code, prologueLength, slotCount, levels) = (
            assembler.code, assembler.prologueLength, Int(assembler.slotCount), assembler.levels
        )
        inputs = assembler.inputSlots.sorted { $0.key < $1.key }.map { (metadata.inputs[Int($0)], $1) }
        outputs = assembler.outputSlots.sorted { $0.key < $1.key }.map { (metadata.outputs[Int($0)], $1) }
    }
}

/// One lane's texture lookup.
package struct TextureRequest {
    package enum Mode: Equatable {
        /// The level comes from the gradients, and `level` is a bias.
        case gradients
        case level, fetch
        /// Answered as width, height, depth and the number of levels.
        case size
        case gather(channel: Int)
    }

    package var mode: Mode
    package var coordinate: SIMD3<Float>
    package var level: Float
    package var gradientX: SIMD3<Float>
    package var gradientY: SIMD3<Float>
    package var offset: SIMD3<Int32>
    /// As `Batch.trial`.
    package var trial: UInt32
}

package struct TextureAnswer {
    package var colour = SIMD4<Float>.zero
    package var taint = SIMD4<UInt32>.zero
    /// A fetch outside the image.
    package var isOutside = false

    package init() {}
}

package protocol TextureUnit: AnyObject {
    /// Whether a lookup's gradients can change its answer.
    var usesGradients: Bool { get }
    func answer(_ request: TextureRequest) -> TextureAnswer
}

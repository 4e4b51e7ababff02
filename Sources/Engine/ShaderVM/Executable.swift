// Runs shaders on the CPU: SPIR-V to register code, then a batch of lanes at a time.
// This target knows nothing of triangles, images or graphs.
import Diagnostics
import LaneCode
import LaneJIT
import SceneModel
import ShaderCompiler
import ShaderIR
import Synchronization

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
        /// As `checking`, and shows every statement, load and store.
        case debugging

        /// For a trial of other rounding.
        package init(_ rounding: RoundingModel) { self = rounding.contracts ? .contracting : .rounding }

        package var showsValues: Bool { self == .tracing || self == .debugging }
        var checksHazards: Bool { self == .checking || showsValues }
    }

    /// What the layout qualifiers of `gl_FragCoord` ask for (GLSL 4.50, section 4.4.1.3).
    package struct FragCoordLayout: Sendable {
        package let hasUpperLeftOrigin: Bool
        package let hasIntegerCentres: Bool
    }

    package typealias Port = Metadata.Port
    /// `offset` is its first entry in the table.
    typealias Uniform = (name: String, type: ValueType, offset: Int)

    let marked: MarkedShader
    let purpose: Purpose
    let metadata: Metadata
    let uniforms: [Uniform]
    let notes: [TraceNote]
    let debugInfo: DebugInfo?
    let usesDoubles: Bool
    let code: RegisterCode
    /// Nil if it touches no memory that may change.
    let memoryUse: MemoryUse?
    package let workGroupSize: SIMD3<Int>
    /// Whether depth and stencil are tested before the shader runs.
    package let testsEarly: Bool
    let tiers = Tiers()
    /// Otherwise only its straight stretches can be compiled.
    let canBeOneKernel: Bool
    /// The steps after which a batch is suspected of never ending. Few shaders take as many as it starts with, and a
    /// whole batch of them takes only a moment.
    let budget = Atomic(300_000)
    /// The same for a shader that touches memory, whose steps are far slower.
    let firstLook = Atomic(50_000)
    /// Kept for a `LoopWatch`, if it touches memory and has a loop.
    let loopingProgram: ScalarProgram?
    /// Whether the jobs of a dispatch have been seen to depend on each other, so that threads would only waste time.
    let jobsOverlap = Atomic(false)
    /// Whether a lane reads others in its quad.
    package let needsQuads: Bool
    package let fragCoordLayout: FragCoordLayout
    /// Only those that the shader reads.
    package let inputs: [(port: Port, slot: Int32)]
    package let outputs: [(port: Port, slot: Int32)]

    /// The samplers `withoutMipmaps` need no gradients, so none are computed for them. `written` are the blocks that
    /// share a buffer with one that is written.
    package init(
        _ shader: Shader, for purpose: Purpose, as model: GPUModel? = nil, withoutMipmaps: Set<String> = [],
        written: Set<String> = []
    )
        throws
    {
        let translator = try Translator(shader, for: purpose, as: model)
        translator.samplersWithoutMipmaps = withoutMipmaps
        translator.writtenBlocks.formUnion(written)
        let program = try Self.program(from: translator)
        var assembled = Assembler(program, fuses: purpose == .drawing || purpose == .contracting).assembled
        assembled.specialFunctions = model?.specialFunctions
        code = assembled
        guard code.slotCount <= Limits.engineScalars else {
            throw translator.refusal("a shader that holds more than \(Limits.engineScalars) numbers at once")
        }
        canBeOneKernel = KernelPlan.canCompile(code)
        marked = translator.marked
        self.purpose = purpose
        metadata = program.metadata
        uniforms = translator.uniforms
        notes = translator.notes
        debugInfo = translator.debug?.info
        usesDoubles = translator.usesDoubles
        needsQuads = program.nodes.contains { $0.op.effect == .needsNeighbours }
        memoryUse = MemoryUse(program, shapes: translator.shapes)
        loopingProgram = memoryUse != nil && program.nodes.contains { $0.op == .beginLoop } ? program : nil
        workGroupSize = translator.module.workGroupSize
        let module: Module = translator.module
        testsEarly = module.operand(of: SpvExecutionModeEarlyFragmentTests) != nil
        fragCoordLayout = FragCoordLayout(
            hasUpperLeftOrigin: module.operand(of: SpvExecutionModeOriginUpperLeft) != nil,
            hasIntegerCentres: module.operand(of: SpvExecutionModePixelCenterInteger) != nil)
        inputs = code.inputSlots.sorted { $0.key < $1.key }.map { (program.metadata.inputs[Int($0)], $1) }
        outputs = code.outputSlots.sorted { $0.key < $1.key }.map { (program.metadata.outputs[Int($0)], $1) }
    }

    /// The optimised IR from which an executable is assembled.
    package static func program(of shader: Shader, for purpose: Purpose) throws -> ScalarProgram {
        try program(from: Translator(shader, for: purpose))
    }

    private static func program(from translator: Translator) throws -> ScalarProgram {
        try translator.translate()
        #if DEBUG
            try translator.builder.program.verify()
        #endif
        let translated: ScalarProgram = translator.builder.program
        let program = (translator.model?.compiler.compiled(translated) ?? translated).optimised()
        #if DEBUG
            try program.verify()
        #endif
        return program
    }

    var invocationsPerGroup: Int { workGroupSize.x * workGroupSize.y * workGroupSize.z }

    /// The one that spans refer to.
    var source: ShaderSource { marked.shader.source }

    func node(ofInstruction index: Int) -> SyntaxNode? { source.node(ofSpan: code.origins[index].span) }
    /// An occurrence at an instruction, placed in the author's own code.
    func occurrence(
        of hazard: Hazard, at instruction: Int, about subject: Hazard.Subject = .unnamed, operands: [String] = []
    ) -> HazardOccurrence {
        var occurrence = HazardOccurrence(
            hazard: hazard, place: place(ofInstruction: instruction),
            message: hazard.message(about: subject, operands: operands), subject: subject,
            operation: code.instructions[instruction].op, source: marked.original)
        marked.locate(&occurrence, at: node(ofInstruction: instruction))
        return occurrence
    }

    /// The taint of an input at a vertex that its patch lacks.
    package func taint(beyondPatchOf corners: Int, pass: String, in log: HazardLog) -> UInt32 {
        let read: SyntaxNode? = source.model.tree.nodes(.index).first { node in
            let symbol: Symbol? = node.operand.flatMap(source.model.symbol)
            return node.operand?.text == "gl_in" || symbol?.isQualified(by: "in") == true
        }
        var occurrence = HazardOccurrence(
            hazard: .indexOutOfRange, place: read?.place ?? source.place,
            message: "an input is read beyond the \(corners) vertices of its patch", subject: .unnamed,
            operation: .select,
            source: source)
        occurrence.pass = pass
        occurrence.cure = "raise \"patch_vertices\", or test the index against gl_PatchVerticesIn"
        return log.bit(for: occurrence)
    }

    /// Where an instruction is written, and then each call that it was inlined through.
    func callStack(ofInstruction index: Int) -> [SyntaxNode] {
        let origin = code.origins[index]
        return ([origin.span] + metadata.callChain(from: origin.call).map(\.span)).compactMap(source.node(ofSpan:))
    }

    func place(ofInstruction index: Int) -> SourcePlace { source.place(ofSpan: code.origins[index].span) }
}

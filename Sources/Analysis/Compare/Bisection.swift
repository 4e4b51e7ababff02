import CPUBackend
import Diagnostics
import SceneModel
import ShaderCompiler
import ShaderVM

/// Finds the first expression to which a GPU and the engine give different values at one pixel.
///
/// The shader is rewritten to report every value that it computes: on the GPU into a buffer, and on the engine to a trace.
struct Bisection {
    struct Difference {
        let node: SyntaxNode
        let gpu: Double
        let engine: Double
        /// The largest relative difference among the values before it.
        let earlierError: Double
    }

    private struct Step {
        let node: Int
        let value: Double

        init(node: UInt32, kind: UInt32, bits: UInt32) {
            let scalar: ValueType.Scalar = kind == 0 ? .float : kind == 1 ? .int : .uint
            self.node = Int(node)
            value = scalar.value(of: bits)
        }
    }

    private static let mostSteps = 200_000
    /// A relative difference above this is more than an operation's own rounding.
    private static let visibleError = 0x1p-9
    private static let block = "ts_Steps"
    private static let watched = "step_of_bisection"

    let job: DrawJob
    let pixel: Int
    let gpu: any Backend

    /// Nil if all the values agree, as when a compiler rearranges only what nobody watches.
    func firstDifference() throws -> Difference? {
        guard let source = job.shaders[.fragment]?.source else { return nil }
        let theirs = try stepsOnGPU(source)
        let ours = try stepsOnEngine(source)
        var earlierError = 0.0
        // With exact shading no difference is too small.
        let limit = job.isExact ? 0 : Self.visibleError
        for (a, b) in zip(theirs, ours) {
            guard a.node == b.node else { return nil }
            if a.value == b.value || (a.value.isNaN && b.value.isNaN) { continue }
            let error = abs(a.value - b.value) / max(abs(a.value), abs(b.value), 1)
            guard error <= limit else {
                return Difference(node: source.tree[a.node], gpu: a.value, engine: b.value, earlierError: earlierError)
            }
            earlierError = max(earlierError, error)
        }
        return nil
    }

    /// Passes the result of each of the author's calls and operators through a probe. `record` is the body of
    /// `void ts_record(int node, int kind, uint bits)`. The kinds are float, int and uint.
    private func program(_ source: ShaderSource, declarations: String, record: String) throws -> Program {
        let isConstant = source.model.nodesNeededAsConstants()
        let probed = source.rewritten { rewrite in
            rewrite.declare("\(declarations) void ts_record(int node, int kind, uint bits) { \(record) }")
            for node in source.tree.allNodes
            where [.call, .binary, .assignment].contains(node.kind) && !isConstant[node.id] {
                guard node.operator != .comma, node.operator != .assign, let type = source.model.type(of: node).value,
                    type.columns == 1, type.scalar != .double, !node.keyToken.span.file.isHostText,
                    node.statement?.isQualified(by: "const") != true
                else { continue }
                let kind = type.scalar == .float ? "0, floatBitsToUint" : type.scalar == .int ? "1, uint" : "2, uint"
                let records = (0..<type.rows).map {
                    "ts_record(node, \(kind)(value\(type.rows == 1 ? "" : "[\($0)]")));"
                }
                rewrite.add(
                    function: "\(type) ts_probe_\(type)(\(type) value, int node) { \(records.joined()) return value; }")
                rewrite.edits.wrap(node, "ts_probe_\(type)(", ", \(node.id))")
            }
        }
        let fragment = try ShaderCompiler.compile(probed)
        return Program(job.shaders.shaders.dropLast() + [fragment])
    }

    private func stepsOnEngine(_ source: ShaderSource) throws -> [Step] {
        let program = try program(
            source, declarations: "", record: "uvec3 \(Self.watched) = uvec3(node, kind, bits);")
        let trace = try job.replacing(program).trace(
            pixel: pixel, Trace.Request(watching: Self.watched, upTo: Self.mostSteps))
        return (trace?.watched ?? []).map {
            Step(node: UInt32($0.values[0]), kind: UInt32($0.values[1]), bits: UInt32($0.values[2]))
        }
    }

    private func stepsOnGPU(_ source: ShaderSource) throws -> [Step] {
        guard var draw = job.command.draw else { return [] }
        let here = "ivec2(gl_FragCoord.xy) == ivec2(\(pixel % job.size.width), \(pixel / job.size.width))"
        let probed = try program(
            source,
            declarations: "layout(std430) buffer \(Self.block) { uvec4 ts_steps[]; }; int ts_step_count = 0;",
            record:
                "if (\(here) && ts_step_count < \(Self.mostSteps)) ts_steps[ts_step_count] = uvec4(node, kind, bits, 1); ts_step_count++;"
        )
        var command = job.command
        let buffer = ResourceID()
        command.program = ResourceID()
        command.buffers[Self.block] = buffer
        draw.target = ResourceID()
        draw.depthTarget = nil
        draw.moreTargets = []
        (draw.face, draw.level, draw.isLayered) = (0, 0, false)
        command.work = .draw(draw)
        defer { [command.program, buffer, draw.target].forEach(gpu.release) }
        try gpu.load(probed, as: command.program)
        try gpu.createImage(draw.target, layout: ImageLayout(size: job.size))
        try gpu.createBuffer(buffer, bytes: [UInt8](repeating: 0, count: 16 * Self.mostSteps))
        try gpu.execute(command)
        return gpu.readBuffer(buffer).withUnsafeBytes { bytes in
            let entries = (0..<Self.mostSteps).lazy.map {
                bytes.loadUnaligned(fromByteOffset: 16 * $0, as: SIMD4<UInt32>.self)
            }
            return entries.prefix { $0.w == 1 }.map { Step(node: $0.x, kind: $0.y, bits: $0.z) }
        }
    }
}

extension Bisection.Difference {
    var message: String {
        let before =
            earlierError == 0
            ? "all that comes before it agrees" : "what comes before it agrees to \(earlierError.significant(1))"
        return
            "\(node.quotation ?? "this") is the first expression that differs: \(gpu.significant(9)) on the GPU and \(engine.significant(9)) on the engine; \(before)"
    }
}

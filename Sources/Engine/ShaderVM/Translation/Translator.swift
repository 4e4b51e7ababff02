import Diagnostics
import SceneModel
import ShaderCompiler
import ShaderIR

/// Turns glslang's structured SPIR-V into nodes, inlining every call and splitting every value into scalars.
/// This file walks control flow; its extensions translate the instructions in between.
final class Translator {
    typealias ID = Module.ID

    let module: Module
    let shader: Shader
    let marked: MarkedShader
    let builder: Builder
    /// Nil for the engine's own arithmetic.
    let model: GPUModel?
    /// Non-nil when a trace is wanted: the calls and loops around the current instruction.
    var scopes: [TraceScope]?
    private(set) var notes: [TraceNote] = []
    /// Non-nil when the shader is to be debugged.
    var debug: DebugState?
    var uniforms: [Executable.Uniform] = []
    var usesDoubles = false
    var samplersWithoutMipmaps: Set<String> = []
    /// The blocks whose buffers may change during the run, under this name or another.
    var writtenBlocks: Set<String>
    /// For each entry of `Metadata.buffers` but an image: what messages call it, and its parts.
    var shapes: [Int: (name: String, shape: MemoryShape)] = [:]
    /// Floats are then rounded one by one, because a run with doubles holds every real in float64.
    private(set) lazy var mixesPrecisions =
        shader.source.stage == .compute && module.types.keys.contains { numeric($0)?.scalar == .double }

    /// GLSL has no recursion, so an id has one meaning at a time however often its function is inlined.
    var values: [ID: (scalars: [Value], type: ID)] = [:]
    var pointers: [ID: AccessChain] = [:]
    /// Samplers and storage images.
    var samplers: [ID: [Choice]] = [:]
    var scalarKinds: [ID: [Bool]] = [:]
    var constantTables: [ID: Int] = [:]
    /// Of a geometry shader.
    var emission: Emission?

    private struct Frame {
        let function: Module.Function
        let returnLabel: Int32
        let result: Int32
        /// The blocks that a branch reaches by leaving a loop's body, a loop or a switch.
        var exits: [ID: Int32] = [:]
        var loopDepth = 0
        var phis: [ID: Int32] = [:]
    }

    private var frames: [Frame] = []
    private var depth = 0
    private var discarded: Int32 = 0

    init(_ shader: Shader, for purpose: Executable.Purpose, as model: GPUModel? = nil) throws {
        self.model = model
        marked = MarkedShader(shader, marksHazards: purpose.checksHazards, for: model)
        self.shader = marked.shader
        module = try Module(marked.shader)
        builder = Builder(
            checksHazards: purpose.checksHazards, contracts: purpose == .contracting, isForModel: model != nil)
        scopes = purpose == .tracing ? [] : nil
        debug = purpose == .debugging ? DebugState(info: DebugInfo(marked.shader.source)) : nil
        writtenBlocks = Set(shader.interface.blocks.filter(\.isWritten).map(\.name))
    }

    func translate() throws {
        discarded = builder.declare([false], values: [builder.word(0)])
        var outputs: [Output] = try declareGlobals()
        if shader.source.stage == .geometry { outputs = prepareEmission(of: outputs) }
        if scopes != nil { try showInputs() }
        try noteInputs()
        if shader.source.stage == .tessControl {
            try runInvocationsOfPatch()
        } else {
            _ = try call(module.entryPoint, returning: [])
        }
        leaveCall(giving: [], of: 0, to: (0, nil))
        for (port, variable) in outputs { builder.output(builder.load(variable), to: port) }
        let port = Metadata.Port(name: Metadata.Port.discarded, component: 0, isReal: false)
        builder.output(builder.load(discarded), to: port)
    }

    var arithmetic: Arithmetic { model?.arithmetic ?? .engine }

    func refusal(_ what: String) -> Diagnostic {
        Diagnostic(
            .cpuUnsupported, "the CPU engine cannot run \(what)", at: shader.source.place(ofSpan: builder.span))
    }

    func name(ofFunction id: ID) -> String {
        Naming.authorsName(String((module.names[id] ?? "").prefix { $0 != "(" }))
    }

    /// The function's parameters have been bound already.
    func call(_ id: ID, returning kinds: [Bool]) throws -> [Value] {
        let function = module.functions[id]!
        let result = builder.declare(
            kinds, unsetCheck: builder.check(.missingReturn, of: .function(name(ofFunction: id))))
        try run(function, from: function.entry, until: nil, result: result)
        return builder.load(count: kinds.count, from: result)
    }

    func run(_ function: Module.Function, from start: ID, until stop: ID?, result: Int32) throws {
        try builder.block { label in
            frames.append(Frame(function: function, returnLabel: label, result: result))
            defer { frames.removeLast() }
            try walk(from: start, until: stop)
        }
    }

    private var frame: Frame {
        get { frames[frames.count - 1] }
        _modify { yield &frames[frames.count - 1] }
    }

    /// Translates blocks until control reaches `stop`, or leaves by an exit.
    private func walk(from start: ID, until stop: ID?) throws {
        depth += 1
        defer { depth -= 1 }
        guard depth < Limits.engineNesting, builder.program.nodes.count < Limits.engineOperations else {
            throw refusal(
                "a shader this large: it is over \(Limits.engineOperations) operations or \(Limits.engineNesting) levels once inlined"
            )
        }
        var next: ID? = start
        while let label = next, label != stop {
            if let exit = frame.exits[label] { return builder.exit(exit) }
            let block = frame.function.blocks[label] ?? []
            let merge = block.last { $0.op == SpvOpSelectionMerge || $0.op == SpvOpLoopMerge }
            for instruction in block.dropLast(merge == nil ? 1 : 2) {
                if instruction.span != 0 { builder.span = instruction.span }
                noteStatement(of: instruction)
                if instruction.op == SpvOpPhi {
                    define(
                        instruction,
                        builder.load(count: kinds(of: instruction[0]).count, from: frame.phis[instruction[1]]!))
                } else {
                    try translate(instruction)
                }
            }
            guard let last = block.last else { return }
            if last.span != 0 { builder.span = last.span }
            noteStatement(of: last)
            next = try leave(label, by: last, merge: merge)
        }
    }

    /// Translates a block's last instruction, with any construct that it opens. Returns where control goes on.
    private func leave(_ label: ID, by x: Module.Instruction, merge: Module.Instruction?) throws -> ID? {
        switch x.op {
        case SpvOpBranch:
            guard let merge else {
                try feedPhis(of: x[0], from: label)
                return x[0]
            }
            try loop(header: label, body: x[0], continuing: merge[1], merge: merge[0])
            return merge[0]
        case SpvOpBranchConditional:
            let condition = try value(x[0])[0]
            guard let merge else {
                // A loop's own test, whose false side leaves it.
                try builder.branch(builder.not(condition)) { try walk(from: x[2], until: nil) }
                return x[1]
            }
            try feedPhis(of: merge[0], from: label)
            try builder.branch(
                condition, then: { try walk(from: x[1], until: merge[0]) },
                otherwise: x[2] == merge[0] ? nil : { try self.walk(from: x[2], until: merge[0]) })
            return merge[0]
        case SpvOpSwitch:
            try choose(x, merge: merge![0])
            return merge![0]
        case SpvOpReturnValue:
            // glslang ends a function that has no last return by returning something unset.
            let isMissing =
                module.constants[x[0]]?.op == SpvOpUndef || values[x[0]] == nil && module.constants[x[0]] == nil
            if !isMissing { builder.store(try value(x[0]), from: frame.result) }
            builder.exit(frame.returnLabel)
        case SpvOpReturn, SpvOpUnreachable: builder.exit(frame.returnLabel)
        case SpvOpKill, SpvOpTerminateInvocation:
            note("discard", type: nil, [])
            builder.store(builder.word(-1), in: discarded)
            guard keepsDiscardedPixels else {
                builder.exit(frames[0].returnLabel)
                break
            }
            try builder.branch(builder.emit(.isQuadWhole)) { builder.exit(frames[0].returnLabel) }
        default: throw refusal("SPIR-V instruction \(x.op.rawValue)")
        }
        return nil
    }

    /// Only a derivative could tell. A pixel stops anyway in a loop, or if the discard may be all that keeps it out of an
    /// endless one.
    private var keepsDiscardedPixels: Bool {
        guard model?.keepsDiscardedPixels == true, frames.allSatisfy({ $0.loopDepth == 0 }), writtenBlocks.isEmpty,
            shader.interface.images.isEmpty
        else { return false }
        let code: SemanticModel = shader.source.model
        let areLoopsCounted = code.tree.allNodes.allSatisfy {
            !$0.kind.isLoop || ($0.loopStep?.operator == .increment && code.constants[$0.condition?.right] != nil)
        }
        let hasMipmaps = shader.interface.samplers.contains { !samplersWithoutMipmaps.contains($0.name) }
        return areLoopsCounted
            && code.tree.nodes(.call).contains {
                code.builtIn(calledBy: $0)?.takesDerivatives(withMipmaps: hasMipmaps) == true
            }
    }

    private func loop(header: ID, body: ID, continuing: ID, merge: ID) throws {
        frame.loopDepth += 1
        defer { frame.loopDepth -= 1 }
        try builder.block { end in
            frame.exits[merge] = end
            defer { frame.exits[merge] = nil }
            try builder.loop {
                scopes?.append(TraceScope(id: builder.program.nodes.count, span: builder.span, function: nil))
                defer { scopes?.removeLast() }
                note("", type: nil, [])
                debug?.statement = nil
                try builder.block { next in
                    frame.exits[continuing] = next
                    defer { frame.exits[continuing] = nil }
                    try walk(from: body, until: continuing)
                }
                try walk(from: continuing, until: header)
            }
        }
    }

    /// Each case is entered by the lanes that match it or an earlier one, and have not left by a break.
    private func choose(_ x: Module.Instruction, merge: ID) throws {
        let selector = try value(x[0])[0]
        let cases = stride(from: 2, to: x.words.count, by: 2).map {
            (label: x[$0 + 1], test: builder.emit(.wordEqual, selector, builder.word(Int(x[$0]))))
        }
        let isDefault = builder.not(cases.reduce(builder.word(0)) { builder.emit(.logicalOr, $0, $1.test) })
        // glslang numbers the cases' blocks in source order.
        let labels = Set(cases.map(\.label) + [x[1]]).subtracting([merge]).sorted()
        try builder.block { end in
            frame.exits[merge] = end
            defer { frame.exits[merge] = nil }
            var isEntered = builder.word(0)
            for (index, label) in labels.enumerated() {
                for (target, test) in cases + [(x[1], isDefault)] where target == label {
                    isEntered = builder.emit(.logicalOr, isEntered, test)
                }
                try builder.branch(isEntered) { try walk(from: label, until: labels.dropFirst(index + 1).first) }
            }
        }
    }

    /// glslang makes a phi only for `&&` and `||`, and the edge from the test always comes first.
    private func feedPhis(of target: ID, from label: ID) throws {
        for phi in frame.function.blocks[target]?.prefix(while: { $0.op == SpvOpPhi }) ?? [] {
            guard let edge = stride(from: 2, to: phi.words.count, by: 2).first(where: { phi[$0 + 1] == label }) else {
                continue
            }
            let scalars = try value(phi[edge])
            if let first = frame.phis[phi[1]] {
                builder.store(scalars, from: first)
            } else {
                frame.phis[phi[1]] = builder.declare(kinds(of: phi[0]), values: scalars)
            }
        }
    }

    /// The names of the varyings or attributes that the shader uses.
    var usedInputs: Set<String> { Set(shader.interface.inputs.filter(\.isUsed).map { Naming.variable(in: $0.name) }) }

    /// Shows those to a trace, each at its declaration.
    private func showInputs() throws {
        let declared = shader.source.model.globals(qualifiedBy: "in")
        let used = usedInputs
        let inputs = module.globals.filter {
            $0.storage == SpvStorageClassInput && used.contains(module.linkName(of: $0))
        }
        for symbol in declared {
            guard let input = inputs.first(where: { module.names[$0.id] == symbol.name }) else { continue }
            builder.span = symbol.node.id + 1
            show(try load(pointers[input.id]!), as: module.authorsName(of: input.id), type: input.type)
        }
        builder.span = 0
    }

    /// Shows values to a trace. An empty name marks a loop's turn.
    func note(_ name: String, type: ValueType?, _ scalars: [Value], at indices: [Value] = [], isPartial: Bool = false) {
        guard let scopes else { return }
        notes.append(
            TraceNote(
                name: name, type: type, span: builder.span, scopes: scopes, isPartial: isPartial, indices: indices.count
            ))
        builder.note(name, showing: scalars.isEmpty ? [] : indices + scalars)
    }
}

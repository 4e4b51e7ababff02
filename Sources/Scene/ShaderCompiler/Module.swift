@_exported import CWorker
import Diagnostics
import SceneModel

/// A SPIR-V module from glslang, indexed by id.
package struct Module {
    package typealias ID = UInt32

    package struct Instruction {
        package let op: SpvOp
        /// The words after the opcode.
        package let words: ArraySlice<UInt32>
        /// As glslang counts: `Glslang.token(onLine:)` takes it.
        let line: Int
        /// What `ShaderSource.place(ofSpan:)` takes; 0 if unknown.
        package fileprivate(set) var span = 0

        /// Zero, which is no id, past the end.
        package subscript(index: Int) -> UInt32 { index < words.count ? words[words.startIndex + index] : 0 }
        package func words(from index: Int) -> [UInt32] { Array(words.dropFirst(index)) }

        func string(at index: Int) -> String {
            words.dropFirst(index).withUnsafeBytes { String(decoding: $0.prefix { $0 != 0 }, as: UTF8.self) }
        }
    }

    package enum DataType {
        case void
        /// Scalars, vectors and matrices. `element` is a vector's scalar or a matrix's column.
        case numeric(ValueType, element: ID?)
        /// The length of a runtime array is nil.
        case array(element: ID, length: Int?)
        case structure([ID])
        case pointer(SpvStorageClass, to: ID)
        case sampler(ShaderInterface.Sampler)
        case image(ShaderInterface.StorageImage)
        case unsupported(String)
    }

    package struct Function {
        package var parameters: [ID] = []
        package var entry: ID = 0
        package var blocks: [ID: [Instruction]] = [:]
        /// In a tessellation control shader, a block is split at each barrier. These are the parts after them.
        package var blocksAfterBarriers: [ID] = []
    }

    package struct Variable {
        package let id: ID
        package let storage: SpvStorageClass
        /// What it points to.
        package let type: ID
        package let initializer: ID?
    }

    private struct Decorated: Hashable {
        let id: ID
        let member: Int?
        let decoration: UInt32
    }

    package private(set) var entryPoint: ID = 0
    package private(set) var types: [ID: DataType] = [:]
    /// The instruction that defines each constant.
    package private(set) var constants: [ID: Instruction] = [:]
    package private(set) var globals: [Variable] = []
    package private(set) var functions: [ID: Function] = [:]
    package private(set) var names: [ID: String] = [:]
    package private(set) var stage = ShaderStage.fragment
    /// Each with its first operand, or 0.
    private var executionModes: [UInt32: Int] = [:]
    package private(set) var workGroupSize = SIMD3<Int>.one
    /// For each type and constant, about how many scalars it has. It stops growing far above any limit.
    private(set) var sizes: [ID: Int] = [:]
    private var memberNames: [SIMD2<UInt32>: String] = [:]
    private var decorations: [Decorated: UInt32] = [:]

    /// With a span on each instruction.
    package init(_ shader: Shader) throws { try self.init(shader.spirv, matcher: SpanMatcher(shader.source)) }

    package init(_ words: [UInt32]) throws { try self.init(words, matcher: nil) }

    private init(_ words: [UInt32], matcher: SpanMatcher?) throws {
        var matcher = matcher
        var index = 5
        var line = 0
        var function: (id: ID, body: Function)?
        var block: ID = 0
        var spareID: ID = words.count > 3 ? words[3] : 0
        while index < words.count {
            let length = Int(words[index] >> 16)
            guard length > 0, index + length <= words.count else {
                throw Diagnostic(.badSPIRV, "the SPIR-V is cut off")
            }
            var instruction = Instruction(
                op: SpvOp(words[index] & 0xFFFF), words: words[index + 1..<index + length], line: line)
            index += length
            switch instruction.op {
            case SpvOpLine: line = Int(instruction[1])
            case SpvOpFunction: function = (instruction[1], Function())
            case SpvOpFunctionParameter: function?.body.parameters.append(instruction[1])
            case SpvOpFunctionEnd:
                if let function { functions[function.id] = function.body }
                function = nil
            case SpvOpLabel:
                block = instruction[0]
                if function?.body.entry == 0 { function?.body.entry = block }
            case SpvOpControlBarrier where stage == .tessControl:
                let branch = Instruction(op: SpvOpBranch, words: [spareID], line: line)
                function?.body.blocks[block, default: []].append(branch)
                function?.body.blocksAfterBarriers.append(spareID)
                block = spareID
                spareID += 1
            default:
                if function == nil {
                    try declare(instruction)
                } else {
                    let member = matcher == nil ? nil : memberOfNamelessBlock(in: instruction)
                    instruction.span =
                        matcher?.node(for: instruction, names: names, member: member).map { $0.id + 1 } ?? 0
                    function?.body.blocks[block, default: []].append(instruction)
                }
            }
        }
        guard functions[entryPoint] != nil else { throw Diagnostic(.badSPIRV, "the SPIR-V has no entry point") }
    }

    /// Of all the functions, in no order.
    var instructions: [Instruction] { functions.values.flatMap { $0.blocks.values.joined() } }

    private func memberOfNamelessBlock(in x: Instruction) -> String? {
        guard x.op == SpvOpAccessChain, names[x[2]] == "", let block = globals.first(where: { $0.id == x[2] }),
            let member = constants[x[3]]
        else { return nil }
        return name(ofMember: Int(member[2]), in: block.type)
    }

    /// The decoration's first operand, or 0 if it has none; nil if it is absent.
    package func decoration(_ decoration: SpvDecoration, of id: ID, member: Int? = nil) -> UInt32? {
        decorations[Decorated(id: id, member: member, decoration: decoration.rawValue)]
    }

    /// Nil if the shader does not have the mode.
    package func operand(of mode: SpvExecutionMode) -> Int? { executionModes[mode.rawValue] }

    /// A variable's name as its author wrote it. Empty for one that glslang or Twinshade made.
    package func authorsName(of id: ID) -> String {
        let name = names[id] ?? ""
        let isMade = ["param", "indexable", "dummyReturn"].contains(name) || Naming.isHostName(name)
        return isMade && name != Naming.colourOutput ? "" : Naming.authorsName(name)
    }

    package func name(ofMember member: Int, in type: ID) -> String { memberNames[[type, UInt32(member)]] ?? "" }

    package func pointee(of pointer: ID) -> ID {
        if case .pointer(_, let type) = types[pointer] { type } else { pointer }
    }

    /// The scalars of a constant, in order. A double holds every 32-bit value exactly.
    package func scalars(ofConstant id: ID) -> [Double]? {
        guard let constant = constants[id] else { return nil }
        switch (constant.op, types[constant[0]]) {
        case (SpvOpConstantTrue, _): return [1]
        case (SpvOpConstantFalse, _): return [0]
        case (SpvOpConstantComposite, _): return constant.words(from: 2).flatMap { scalars(ofConstant: $0) ?? [] }
        case (SpvOpConstant, .numeric(let type, _)):
            guard type.scalar == .double else { return [type.scalar.value(of: constant[2])] }
            return [Double(bitPattern: UInt64(constant[3]) << 32 | UInt64(constant[2]))]
        default: return nil
        }
    }

    /// Each id is defined once, and from ids before it, so that nothing can contain itself.
    private mutating func define(_ id: ID, from parts: [ID], times count: Int = 1) throws {
        guard sizes[id] == nil, case let known = parts.compactMap({ sizes[$0] }), known.count == parts.count else {
            throw Diagnostic(.badSPIRV, "the SPIR-V defines an id twice, or uses one too early")
        }
        sizes[id] = min(max(1, known.reduce(0, +)), 1 << 30) * min(max(1, count), 1 << 30)
        sizes[id] = min(sizes[id]!, 1 << 30)
    }

    private mutating func declare(_ x: Instruction) throws {
        switch x.op {
        case SpvOpEntryPoint:
            entryPoint = x[1]
            // SPIR-V numbers its execution models in the order of the pipeline.
            stage = ShaderStage.allCases[min(Int(x[0]), ShaderStage.allCases.count - 1)]
        case SpvOpExecutionMode:
            executionModes[x[1]] = Int(x[2])
            if x[1] == SpvExecutionModeLocalSize.rawValue { workGroupSize = SIMD3(Int(x[2]), Int(x[3]), Int(x[4])) }
        case SpvOpName: names[x[0]] = x.string(at: 1)
        case SpvOpMemberName: memberNames[[x[0], x[1]]] = x.string(at: 2)
        case SpvOpDecorate:
            decorations[Decorated(id: x[0], member: nil, decoration: x[1])] = x.words(from: 2).first ?? 0
        case SpvOpMemberDecorate:
            decorations[Decorated(id: x[0], member: Int(x[1]), decoration: x[2])] = x.words(from: 3).first ?? 0
        case SpvOpConstant, SpvOpConstantTrue, SpvOpConstantFalse, SpvOpConstantComposite, SpvOpConstantNull,
            SpvOpUndef:
            try define(x[1], from: x.op == SpvOpConstantComposite ? x.words(from: 2) : [])
            constants[x[1]] = x
        case SpvOpVariable:
            globals.append(
                Variable(
                    id: x[1], storage: SpvStorageClass(x[2]), type: pointee(of: x[0]),
                    initializer: x.words(from: 3).first))
        default:
            guard let type = type(declaredBy: x) else { return }
            switch type {
            case .numeric(let value, _): try define(x[0], from: [], times: value.components)
            case .array(let element, let length): try define(x[0], from: [element], times: length ?? 1)
            case .structure(let members): try define(x[0], from: members)
            default: try define(x[0], from: [])
            }
            types[x[0]] = type
        }
    }

    private func type(declaredBy x: Instruction) -> DataType? {
        switch x.op {
        case SpvOpTypeVoid: return .void
        case SpvOpTypeBool: return .numeric(ValueType(.bool), element: nil)
        case SpvOpTypeInt:
            return x[1] == 32
                ? .numeric(ValueType(x[2] == 1 ? .int : .uint), element: nil) : .unsupported("\(x[1])-bit integers")
        case SpvOpTypeFloat:
            return x[1] == 16
                ? .unsupported("16-bit floats") : .numeric(ValueType(x[1] == 64 ? .double : .float), element: nil)
        case SpvOpTypeVector, SpvOpTypeMatrix:
            guard case .numeric(var type, _) = types[x[1]] else { return types[x[1]] }
            guard (2...4).contains(x[2]) else { return .unsupported("vectors of \(x[2])") }
            if x.op == SpvOpTypeVector { type.rows = Int(x[2]) } else { type.columns = Int(x[2]) }
            return .numeric(type, element: x[1])
        case SpvOpTypeArray:
            return .array(element: x[1], length: max(1, Int(exactly: scalars(ofConstant: x[2])?.first ?? 1) ?? 1))
        case SpvOpTypeRuntimeArray: return .array(element: x[1], length: nil)
        case SpvOpTypeStruct: return .structure(x.words(from: 1))
        case SpvOpTypePointer: return .pointer(SpvStorageClass(x[1]), to: x[2])
        case SpvOpTypeSampledImage: return types[x[1]]
        case SpvOpTypeImage: return imageType(x)
        default: return nil
        }
    }

    private func imageType(_ x: Instruction) -> DataType {
        let isStorage = x[6] == 2
        let kind = isStorage ? "images" : "samplers"
        guard case .numeric(let texel, _) = types[x[1]] else { return .unsupported("\(kind) of this type") }
        let isArray = x[4] == 1
        let isMultisampled = x[5] == 1
        let shapes: [UInt32: ImageShape] = [
            SpvDim1D.rawValue: isArray ? .lineArray : .line, SpvDim2D.rawValue: isArray ? .array : .flat,
            SpvDim3D.rawValue: .volume, SpvDimCube.rawValue: isArray ? .cubeArray : .cube,
            SpvDimRect.rawValue: .rectangle,
        ]
        guard let shape = shapes[x[2]] else { return .unsupported("buffer \(kind)") }
        if isMultisampled, isArray || isStorage { return .unsupported("these multisample \(kind)") }
        guard isStorage else {
            var sampler = ShaderInterface.Sampler(shape: shape, scalar: texel.scalar)
            sampler.isShadow = x[3] == 1
            sampler.isMultisampled = isMultisampled
            return .sampler(sampler)
        }
        if shape == .lineArray || shape == .cubeArray { return .unsupported("\(shape.rawValue) images") }
        let format = Self.formats.first { $0.0.rawValue == x[7] }?.1
        guard format != nil || x[7] == SpvImageFormatUnknown.rawValue else {
            return .unsupported("packed, snorm and 16-bit unorm formats")
        }
        return .image(.init(shape: shape, scalar: texel.scalar, format: format))
    }

    private static let formats: [(SpvImageFormat, TexelFormat)] = [
        (SpvImageFormatR8, .r8), (SpvImageFormatRg8, .rg8), (SpvImageFormatRgba8, .rgba8), (SpvImageFormatR16f, .r16f),
        (SpvImageFormatRg16f, .rg16f), (SpvImageFormatRgba16f, .rgba16f), (SpvImageFormatR32f, .r32f),
        (SpvImageFormatRg32f, .rg32f), (SpvImageFormatRgba32f, .rgba32f), (SpvImageFormatR8i, .r8i),
        (SpvImageFormatRg8i, .rg8i), (SpvImageFormatRgba8i, .rgba8i), (SpvImageFormatR16i, .r16i),
        (SpvImageFormatRg16i, .rg16i), (SpvImageFormatRgba16i, .rgba16i), (SpvImageFormatR32i, .r32i),
        (SpvImageFormatRg32i, .rg32i), (SpvImageFormatRgba32i, .rgba32i), (SpvImageFormatR8ui, .r8ui),
        (SpvImageFormatRg8ui, .rg8ui), (SpvImageFormatRgba8ui, .rgba8ui), (SpvImageFormatR16ui, .r16ui),
        (SpvImageFormatRg16ui, .rg16ui), (SpvImageFormatRgba16ui, .rgba16ui), (SpvImageFormatR32ui, .r32ui),
        (SpvImageFormatRg32ui, .rg32ui), (SpvImageFormatRgba32ui, .rgba32ui),
    ]
}

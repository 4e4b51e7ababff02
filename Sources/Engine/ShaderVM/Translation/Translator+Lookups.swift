import SceneModel
import ShaderCompiler
import ShaderIR

/// Texture lookups.
extension Translator {
    /// The arguments of a lookup, laid out as `SampleSlots` says.
    private struct Arguments {
        var slots: [Value]

        mutating func put(_ scalars: some Collection<Value>, at start: Int) {
            slots.replaceSubrange(start..<start + scalars.count, with: scalars)
        }
    }

    func lookUp(_ x: Module.Instruction, in name: String) throws -> [Value] {
        let b = builder
        guard let sampler = shader.interface.samplers.first(where: { $0.name == name }) else {
            throw refusal("this kind of sampler")
        }
        var lookup = Metadata.Lookup(sampler: name, mode: .size)
        var arguments = Arguments(slots: Array(repeating: b.real(0), count: SampleSlots.count))
        let count = kinds(of: x[0]).count
        if x.op == SpvOpImageQuerySizeLod || x.op == SpvOpImageQueryLevels {
            if x.op == SpvOpImageQuerySizeLod { arguments.put(try reals(x[3]), at: SampleSlots.level) }
            return answer(lookup, arguments, channels: x.op == SpvOpImageQueryLevels ? 3..<4 : 0..<count).map {
                b.emit(.toInt, $0)
            }
        }
        var coordinate = try reals(x[3])
        let axes = sampler.shape == .flat ? 2 : 3
        if x.op == SpvOpImageSampleProjImplicitLod || x.op == SpvOpImageSampleProjExplicitLod {
            coordinate = coordinate.prefix(axes).map { b.divide($0, coordinate[axes]) }
        }
        arguments.put(coordinate.prefix(axes), at: SampleSlots.coordinate)

        var operands = x.words(from: x.op == SpvOpImageGather ? 5 : 4)[...]
        let flags = operands.popFirst() ?? 0
        switch x.op {
        case SpvOpImageFetch: lookup.mode = .fetch
        case SpvOpImageGather: lookup.mode = .gather(channel: Int(module.scalars(ofConstant: x[4])?.first ?? 0) & 3)
        case SpvOpImageQueryLod: lookup.mode = .detail
        default:
            lookup.mode =
                flags & SpvImageOperandsLodMask.rawValue != 0 || samplersWithoutMipmaps.contains(name)
                ? .level : .gradients
        }
        if flags & (SpvImageOperandsBiasMask.rawValue | SpvImageOperandsLodMask.rawValue) != 0 {
            arguments.put(try reals(operands.removeFirst()), at: SampleSlots.level)
        }
        for (start, axis) in [(SampleSlots.gradientX, Derivative.Axis.x), (SampleSlots.gradientY, .y)] {
            if flags & SpvImageOperandsGradMask.rawValue != 0 {
                arguments.put(try value(operands.removeFirst()), at: start)
            } else if [.gradients, .detail].contains(lookup.mode), shader.source.stage == .fragment {
                lookup.isPerQuad = model != nil
                let kind = Derivative(along: axis, lookup.isPerQuad ? .coarse : .either)
                arguments.put(coordinate.prefix(axes).map { derivative(of: $0, kind) }, at: start)
            }
        }
        if lookup.mode == .detail { return answer(lookup, arguments, channels: 0..<count) }
        guard let id = operands.first else { return self.texel(lookup, arguments, of: sampler) }
        guard let offsets = module.scalars(ofConstant: id) else {
            arguments.put(shifted(coordinate, by: try reals(id), in: name), at: SampleSlots.coordinate)
            return self.texel(lookup, arguments, of: sampler)
        }
        func texel(at offset: ArraySlice<Double>) -> [Value] {
            for (axis, texels) in offset.enumerated() { lookup.offset[axis] = Int32(texels) }
            return self.texel(lookup, arguments, of: sampler)
        }
        guard flags & SpvImageOperandsConstOffsetsMask.rawValue != 0 else { return texel(at: offsets[...]) }
        // `textureGatherOffsets` takes the bottom left texel of each of four gathers.
        return (0..<4).map { texel(at: offsets[2 * $0..<2 * $0 + 2])[3] }
    }

    private func reals(_ id: ID) throws -> [Value] {
        try zip(value(id), kinds(of: type(of: id))).map { $1 ? $0 : builder.emit(.fromInt, $0) }
    }

    /// Only a gather may have an offset that varies, and it reads the first level.
    private func shifted(_ coordinate: [Value], by texels: [Value], in sampler: String) -> [Value] {
        let zeros = Arguments(slots: Array(repeating: builder.real(0), count: SampleSlots.count))
        let size = answer(Metadata.Lookup(sampler: sampler, mode: .size), zeros, channels: 0..<texels.count)
        return texels.indices.map { builder.add(coordinate[$0], builder.divide(texels[$0], size[$0])) }
    }

    /// An image of integers is bound as two of floats, which hold the low and the high 16 bits.
    private func texel(_ lookup: Metadata.Lookup, _ arguments: Arguments, of sampler: ShaderInterface.Sampler)
        -> [Value]
    {
        let low = answer(lookup, arguments, channels: 0..<4)
        guard sampler.scalar != .float else { return low }
        var second = lookup
        second.sampler = Bindings.highBits(of: lookup.sampler)
        return zip(low, answer(second, arguments, channels: 0..<4)).map { low, high in
            builder.emit(
                .or, builder.emit(.toInt, low), builder.emit(.shiftLeft, builder.emit(.toInt, high), builder.word(16)))
        }
    }

    private func answer(_ lookup: Metadata.Lookup, _ arguments: Arguments, channels: Range<Int>) -> [Value] {
        let first = builder.declare(arguments.slots.map { _ in true }, values: arguments.slots)
        builder.indexed(.sample, first, payload: .lookup(Int32(builder.metadata.lookups.count)))
        builder.metadata.lookups.append(lookup)
        return channels.map { builder.load(first + Int32(SampleSlots.colour + $0)) }
    }
}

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

    func isLookup(_ x: Module.Instruction) -> Bool {
        guard x.op == SpvOpImageQuerySize else {
            return (SpvOpImageSampleImplicitLod.rawValue...SpvOpImageDrefGather.rawValue).contains(x.op.rawValue)
                || (SpvOpImageQuerySizeLod.rawValue...SpvOpImageQuerySamples.rawValue).contains(x.op.rawValue)
        }
        return shader.interface.samplers.contains { $0.name == samplers[x[2]]?.first?.name }
    }

    func lookUp(_ x: Module.Instruction, in name: String) throws -> [Value] {
        let b = builder
        guard let sampler = shader.interface.samplers.first(where: { $0.name == name }) else {
            throw refusal("this kind of sampler")
        }
        var lookup = Metadata.Lookup(sampler: name, mode: .size)
        var arguments = Arguments(slots: Array(repeating: b.real(0), count: SampleSlots.count))
        let count = kinds(of: x[0]).count
        if x.op == SpvOpImageQuerySamples { return [b.word(ImageLayout.samples)] }
        if [SpvOpImageQuerySizeLod, SpvOpImageQuerySize, SpvOpImageQueryLevels].contains(x.op) {
            if x.op == SpvOpImageQuerySizeLod { arguments.put(try reals(x[3]), at: SampleSlots.level) }
            var size: [Value] = answer(lookup, arguments, channels: 0..<4).map { b.emit(.toInt, $0) }
            if x.op == SpvOpImageQueryLevels { return [size[3]] }
            if sampler.shape == .cubeArray { size[2] = b.emit(.uintDivide, size[2], b.word(6)) }
            return sampler.shape == .lineArray ? [size[0], size[2]] : Array(size.prefix(count))
        }
        var coordinate = try reals(x[3])
        var reference: [Value] = sampler.isShadow && x.op != SpvOpImageQueryLod ? try reals(x[4]) : []
        let axes: Int = sampler.shape.axes
        if (SpvOpImageSampleProjImplicitLod.rawValue...SpvOpImageSampleProjDrefExplicitLod.rawValue).contains(
            x.op.rawValue)
        {
            reference = reference.map { b.divide($0, coordinate[axes]) }
            coordinate = coordinate.prefix(axes).map { b.divide($0, coordinate[axes]) }
        }
        arguments.put(coordinate.prefix(axes), at: SampleSlots.coordinate)
        arguments.put(reference, at: SampleSlots.reference)
        // A line is an image of one row. A fetch names a layer, or a sample, as it does a slice.
        let slice: Int = SampleSlots.coordinate + 2
        if axes == 1, x.op != SpvOpImageFetch { arguments.put([b.real(0.5)], at: SampleSlots.coordinate + 1) }
        if sampler.shape.isArray {
            arguments.put(coordinate.dropFirst(axes).prefix(1), at: x.op == SpvOpImageFetch ? slice : SampleSlots.layer)
        }

        var operands = x.words(from: x.op == SpvOpImageGather || !reference.isEmpty ? 5 : 4)[...]
        let flags = operands.popFirst() ?? 0
        switch x.op {
        case SpvOpImageFetch: lookup.mode = .fetch
        case SpvOpImageGather: lookup.mode = .gather(channel: Int(module.scalars(ofConstant: x[4])?.first ?? 0) & 3)
        case SpvOpImageDrefGather: lookup.mode = .gather(channel: 0)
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
        func texel(at offset: ArraySlice<Double> = []) -> [Value] {
            for (axis, texels) in offset.enumerated() { lookup.offset[axis] = Int32(texels) }
            return Array(self.texel(lookup, arguments, of: sampler).prefix(count))
        }
        if flags & SpvImageOperandsSampleMask.rawValue != 0 {
            arguments.put(try reals(operands.removeLast()), at: slice)
        }
        guard let id = operands.first else { return texel() }
        guard let offsets = module.scalars(ofConstant: id) else {
            arguments.put(shifted(coordinate, by: try reals(id), in: sampler), at: SampleSlots.coordinate)
            return texel()
        }
        guard flags & SpvImageOperandsConstOffsetsMask.rawValue != 0 else { return texel(at: offsets[...]) }
        // `textureGatherOffsets` takes the bottom left texel of each of four gathers.
        return (0..<4).map { texel(at: offsets[2 * $0..<2 * $0 + 2])[3] }
    }

    private func reals(_ id: ID) throws -> [Value] {
        try zip(value(id), kinds(of: type(of: id))).map { $1 ? $0 : builder.emit(.fromInt, $0) }
    }

    /// Only a gather may have an offset that varies, and it reads the first level.
    private func shifted(_ coordinate: [Value], by texels: [Value], in sampler: ShaderInterface.Sampler) -> [Value] {
        if sampler.shape == .rectangle { return zip(coordinate, texels).map(builder.add) }
        let zeros = Arguments(slots: Array(repeating: builder.real(0), count: SampleSlots.count))
        let size = answer(Metadata.Lookup(sampler: sampler.name, mode: .size), zeros, channels: 0..<texels.count)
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

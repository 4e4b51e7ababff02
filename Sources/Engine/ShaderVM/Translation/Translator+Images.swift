import SceneModel
import ShaderCompiler
import ShaderIR

/// Storage images. Whatever its format, one is memory with four words to a texel.
extension Translator {
    /// Its size is a uniform.
    func declareImage(_ name: String) {
        builder.metadata.buffers.append(.init(name))
        uniforms.append((Bindings.size(of: name), ValueType(.uint, rows: 3), builder.metadata.table.count))
        builder.metadata.table += [0, 0, 0]
    }

    func accessImage(_ x: Module.Instruction) throws {
        switch x.op {
        case SpvOpImageQuerySize:
            define(x, Array(try size(ofImage: samplers[x[2]] ?? []).prefix(kinds(of: x[0]).count)))
        case SpvOpImageRead:
            let pointer = try texel(of: samplers[x[2]] ?? [], at: x[3], type: x[0])
            var channels = try loadMemory(pointer)
            // Outside the image too, drivers give 1 for an alpha that the format lacks.
            if let format = shader.interface.images.first(where: { $0.name == pointer.choices.first?.name })?.format,
                format.channels < 4, channels.count == 4
            {
                channels[3] = builder.constant(1, isReal: !format.isInteger)
            }
            define(x, channels)
        case SpvOpImageWrite:
            let pointer = try texel(of: samplers[x[0]] ?? [], at: x[1], type: type(of: x[2]))
            try storeMemory(value(x[2]), through: pointer)
            if scopes != nil { show(try value(x[2]), as: pointer.name, type: pointer.type, at: pointer.indices) }
        default: pointers[x[1]] = try texel(of: pointers[x[2]]?.choices ?? [], at: x[3], type: module.pointee(of: x[0]))
        }
    }

    private func size(ofImage choices: [Choice]) throws -> [Value] {
        try choosing(among: choices, giving: [false, false, false]) { name in
            guard let size = uniforms.first(where: { $0.name == Bindings.size(of: name) }) else {
                throw refusal("the image '\(name)'")
            }
            return (0..<3).map {
                builder.emit(.broadcast, payload: .tableEntry(Int32(size.offset + $0)), isReal: false)
            }
        }
    }

    /// GL defines an access outside the image, so that is no hazard.
    private func texel(of image: [Choice], at position: ID, type: ID) throws -> AccessChain {
        let axes = Array(zip(try value(position), try size(ofImage: image)))
        let number = axes.reversed().dropFirst().reduce(axes[axes.count - 1].0) {
            builder.emit(.wordAdd, builder.emit(.wordMultiply, $0, $1.1), $1.0)
        }
        let isInside = axes.map { builder.emit(.uintLess, $0, $1) }
        var pointer = AccessChain(space: .memory, type: type, choices: image)
        pointer.indices = axes.map(\.0)
        pointer.name =
            Naming.authorsName(image.first?.name ?? "") + "[\(axes.map { _ in "…" }.joined(separator: ", "))]"
        pointer.index = builder.emit(.shiftLeft, number, builder.word(4))
        pointer.isOutside = builder.not(isInside.dropFirst().reduce(isInside[0]) { builder.emit(.and, $0, $1) })
        return pointer
    }
}

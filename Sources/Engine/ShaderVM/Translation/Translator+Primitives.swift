import SceneModel
import ShaderCompiler
import ShaderIR

/// The vertices that a geometry shader has emitted so far.
struct Emission {
    /// The shader's own, which each vertex is a copy of.
    let outputs: [Translator.Output]
    /// The first variable of an array that has, for each vertex, its strip's number and then its outputs.
    let vertices: Int32
    let count: Int32
    let strip: Int32

    var stride: Int { outputs.count + 1 }
}

/// Geometry and tessellation control shaders. One lane makes all the vertices of a primitive or a patch.
extension Translator {
    /// Returns what the host reads in place of `outputs`.
    func prepareEmission(of outputs: [Output]) -> [Output] {
        let strip = Metadata.Port(name: Metadata.Port.strip, component: 0, isReal: false)
        let ports: [Metadata.Port] = (0..<max(1, shader.interface.primitives.outputVertices)).flatMap { vertex in
            ([strip] + outputs.map(\.port)).map { port in
                var port: Metadata.Port = port
                port.vertex = vertex
                return port
            }
        }
        let zeros: [Value] = ports.map { builder.constant(0, isReal: $0.isReal) }
        let made = Emission(
            outputs: outputs, vertices: builder.declare(ports.map(\.isReal), values: zeros),
            count: builder.declare([false], values: [builder.word(0)]),
            strip: builder.declare([false], values: [builder.word(0)]))
        emission = made
        let count = Metadata.Port(name: Metadata.Port.emitted, component: 0, isReal: false)
        return zip(ports, made.vertices...).map { ($0, $1) } + [(count, made.count)]
    }

    /// Only stream 0 is rasterised. As on drivers, a vertex beyond `max_vertices` is dropped, and outputs keep their values.
    func emit(_ x: Module.Instruction) throws {
        guard let emission, x.words.isEmpty || module.scalars(ofConstant: x[0]) == [0] else { return }
        func increment(_ variable: Int32) {
            builder.store(builder.emit(.wordAdd, builder.load(variable), builder.word(1)), in: variable)
        }
        guard x.op == SpvOpEmitVertex || x.op == SpvOpEmitStreamVertex else { return increment(emission.strip) }
        let count: Value = builder.load(emission.count)
        try builder.branch(builder.emit(.uintLess, count, builder.word(shader.interface.primitives.outputVertices))) {
            let start: Value = builder.emit(.wordMultiply, count, builder.word(emission.stride))
            for (source, destination) in zip([emission.strip] + emission.outputs.map(\.variable), emission.vertices...)
            {
                builder.indexed(.scatter, destination, start, builder.load(source))
            }
            increment(emission.count)
        }
    }

    /// Runs each invocation up to the first barrier, then each up to the next, and so on. They share their outputs.
    func runInvocationsOfPatch() throws {
        let main: Module.Function = module.functions[module.entryPoint]!
        let shared: [ID: AccessChain] = pointers
        var states: [(values: [ID: (scalars: [Value], type: ID)], pointers: [ID: AccessChain])] = []
        for invocation in 0..<shader.interface.primitives.outputVertices {
            pointers = shared
            for global in module.globals where global.storage == SpvStorageClassPrivate {
                pointers[global.id] = try declarePrivate(global)
            }
            for global in module.globals where module.names[global.id] == "gl_InvocationID" {
                pointers[global.id] = try variable(global.id, type: global.type, values: [builder.word(invocation)])
            }
            states.append((values, pointers))
        }
        let starts: [ID] = [main.entry] + main.blocksAfterBarriers
        for (phase, start) in starts.enumerated() {
            for invocation in states.indices {
                (values, pointers) = states[invocation]
                try run(main, from: start, until: starts.dropFirst(phase + 1).first, result: 0)
                states[invocation] = (values, pointers)
            }
        }
    }
}

import Diagnostics
import SceneModel
import ShaderCompiler

extension ExportedScene {
    /// Refuses what neither kind of export can do.
    func requireExportable() throws {
        if let buffer = scene.graph.buffers.first(where: { $0.provider != nil }) {
            throw Diagnostic(.cannotExport, "buffer '\(buffer.name)' comes from a provider, which only Twinshade has")
        }
        for pass in scene.graph.passes {
            guard pass.drawing != nil else {
                throw Diagnostic(
                    .cannotExport, "compute passes, such as '\(pass.name)', are not exported", at: pass.place)
            }
            for shader in pass.program.shaders {
                if let block = shader.interface.blocks.first?.name {
                    throw Diagnostic(
                        .cannotExport,
                        "storage buffers and other blocks in buffers, such as '\(block)', are not exported",
                        at: pass.place)
                }
                try shader.refuseTooManyCalls()
                try shader.refuseDoubles()
            }
        }
        if let what = GraphFeature.allCases.compactMap({ $0.use(in: scene.graph.graph) }).first {
            throw Diagnostic(.cannotExport, "\(what) are not exported")
        }
    }
}

extension Shader {
    /// SPIRV-Cross follows every chain of calls, and marks each function to be inlined.
    fileprivate func refuseTooManyCalls() throws {
        guard interface.inlinedInstructions > Limits.driverInstructions else { return }
        throw Diagnostic(
            .tooLarge,
            "the Metal inlines every call, and this shader then has over \(Limits.driverInstructions) instructions; "
                + "call large functions from a loop instead of many times", at: source.place)
    }

    fileprivate func refuseDoubles() throws {
        let hasDoubles = try Module(spirv).types.values.contains { type in
            if case .numeric(let value, _) = type { value.scalar == .double } else { false }
        }
        guard hasDoubles else { return }
        let first = source.tree.allNodes.first { node in
            let type = node.kind == .typeName ? ValueType(glsl: node.text) : source.model.type(of: node).value
            return type?.scalar == .double
        }
        throw Diagnostic(.cannotExport, "Metal has no doubles; use float", at: first?.place ?? source.place)
    }
}

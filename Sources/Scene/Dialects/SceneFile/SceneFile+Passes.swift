import Diagnostics
import JSON
import Models
import Pixels
import Platform
import SceneModel

extension SceneFile {
    func addPass(_ json: JSON) throws {
        let common = ["name", "runs", "if", "repeat", "defines", "uniforms", "reads", "buffers", "images"]
        let drawing = [
            "fragment", "vertex", "target", "mesh", "instances", "clear", "blend", "cull", "writes_colour", "depth",
            "stencil",
        ]
        try json.allow(keys: common + (json["compute"] == nil ? drawing : ["compute", "groups"]))
        guard let model = try model(of: json) else { return try addPass(json, drawing: nil) }
        let shaders = try [json["vertex"], json["fragment"]].compactMap(\.self).map(text)
        for (index, part) in try importer.parts(of: model, for: shaders).enumerated() {
            try addPass(json, drawing: (model, part, index))
        }
    }

    private func addPass(_ json: JSON, drawing piece: (model: Model, part: Model.Part, index: Int)?) throws {
        let defines = (piece?.part.macros ?? [:]).merging(try json["defines"].map(ImportOptions.defines) ?? [:]) { $1 }
        func shader(_ stage: ShaderStage) throws -> Shader {
            let source = try text(named: json.required(stage.rawValue))
            return try importer.compile(importer.preprocess(source, defines: defines), stage: stage, file: source.name)
        }
        let name =
            try json["name"]?.asString() ?? Path.stem(of: (json["compute"] ?? json.required("fragment")).asString())
        var pass: Pass
        var drawings: [(ending: String, drawing: Drawing)] = []
        if json["compute"] != nil {
            pass = Pass(
                name, program: Program(try shader(.compute)),
                work: try dispatch(json.required("groups")))
        } else if let (model, part, index) = piece {
            var drawing = try self.drawing(json, geometry: .indexed(part.mesh))
            if index > 0 { drawing.clear = nil }
            drawing.depthTarget = drawing.depthTarget ?? depthImage(for: drawing.target)
            if json["cull"] == nil { drawing.state.cull = part.cull }
            // Any other image may hold data, which blending would spoil.
            if part.isTransparent, json["blend"] == nil, drawing.targets == [Graph.screen] {
                drawing.state.blend = .alpha
            }
            if part.isTransparent, drawing.state.blend != .replace {
                drawings = importer.transparentDrawings(of: part, in: model, replacing: drawing)
            }
            let program = try importer.program(
                for: shader(.fragment), vertex: json["vertex"].map { _ in try shader(.vertex) }, drawing: part,
                isSolid: drawings.isEmpty && json["blend"] == nil)
            pass = Pass(index == 0 ? name : "\(name), part \(index)", program: program, work: .draw(drawing))
        } else {
            let geometry = try json["mesh"].map(geometry) ?? (json["vertex"] == nil ? .fullScreen : .quad)
            let program =
                json["vertex"] == nil
                ? try importer.program(for: shader(.fragment))
                : try Program(shader(.vertex), shader(.fragment))
            pass = Pass(name, program: program, work: .draw(try drawing(json, geometry: geometry)))
        }
        pass.place = json.place
        pass.schedule = try json["runs"]?.asCase(.unknownSchedule) ?? .frame
        if let condition = json["if"] { pass.condition = try expression(condition) }
        if let repeats = json["repeat"] { pass.repeats = try expression(repeats) }
        try bind(&pass, json)
        if let (model, part, _) = piece { try importer.bindMaps(of: part, in: model, to: &pass) }
        importer.bindView(to: &pass)
        guard !drawings.isEmpty else { return try add(pass) }
        for (ending, drawing) in drawings {
            var side: Pass = pass
            side.name += ending
            side.work = .draw(drawing)
            if let writes = try json["depth"]?["write"]?.asBool() {
                side.changeDrawing { $0.state.writesDepth = writes }
            }
            try add(side)
        }
    }

    private func add(_ pass: Pass) throws {
        try importer.add(pass) {
            importer.values[$0.name].map { .computed([$0]) } ?? PlainDialect.hostUniform($0, reads: pass.reads)
        }
    }

    private func dispatch(_ groups: JSON) throws -> Pass.Work {
        if let counts = groups.array, !(1...3).contains(counts.count) {
            importer.warn(
                .badValue, "work groups have one to three counts; any more are ignored, and any missing are 1",
                at: groups.place)
        }
        guard groups.members != nil else { return .compute(groups: try expressions(groups)) }
        try groups.allow(keys: ["buffer", "offset"])
        return .indirect(
            buffer: try groups.required("buffer").asString(), offset: try groups["offset"].map(expression) ?? .number(0)
        )
    }

    private func bind(_ pass: inout Pass, _ json: JSON) throws {
        for (name, value) in try members(json["uniforms"]) {
            let declared = pass.program.uniforms
            guard let uniform = declared.first(where: { $0.name == name }) else {
                throw Diagnostic.unknown(.unknownUniform, name, among: declared.map(\.name), at: value.place)
            }
            if let parameter = value.string.flatMap(importer.graph.parameter) {
                pass.uniforms[name] = .parameter(parameter.name)
                continue
            }
            let parts = try expressions(value)
            guard parts.count == uniform.type.components else {
                throw value.mistake(
                    "\(uniform.type) \(name) takes \(uniform.type.components) values, not \(parts.count)")
            }
            pass.uniforms[name] = .computed(parts)
        }
        let samplers = pass.program.samplers.map(\.name)
        for (name, value) in try members(json["reads"]) where !samplers.map(Naming.authorsName).contains(name) {
            throw Diagnostic.unknown(.unknownSampler, name, among: samplers, at: value.place)
        }
        for sampler in pass.program.samplers {
            let name = Naming.authorsName(sampler.name)
            pass.reads[sampler.name] = try read(json["reads"]?[name], from: name, isInteger: sampler.scalar != .float)
        }
        for block in pass.program.blocks.map(\.name) {
            pass.buffers[block] =
                try json["buffers"]?[Naming.authorsName(block)]?.asString() ?? Naming.authorsName(block)
        }
        let spelt = pass.program.shaders.lazy.flatMap(\.source.tree.tokens).map { Naming.authorsName($0.text) }
        for (name, value) in try members(json["buffers"]) where !spelt.contains(String(name.prefix { $0 != "[" })) {
            importer.warn(
                .unknownBuffer, "no shader of this pass has a block '\(name)', so this binds nothing", at: value.place)
        }
        let declared = pass.program.shaders.flatMap { $0.source.model.globals(qualifiedBy: "uniform") }.map {
            Naming.authorsName($0.name)
        }
        for (name, value) in try members(json["images"]) where !declared.contains(String(name.prefix { $0 != "[" })) {
            throw Diagnostic.unknown(.unknownUniform, name, among: pass.program.images.map(\.name), at: value.place)
        }
        for image in pass.program.images.map(\.name) {
            pass.images[image] = try json["images"]?[Naming.authorsName(image)]?.asString() ?? Naming.authorsName(image)
        }
    }

    /// Nil if the file says nothing and no input or image has the sampler's name.
    private func read(_ json: JSON?, from sampler: String, isInteger: Bool) throws -> Read? {
        try json?.allow(keys: ["from", "last_frame", "filter", "wrap"])
        let name = try json?["from"]?.asString() ?? sampler
        let isDepth = importer.graph.image(name)?.format == .depth
        let sampling = Sampling(
            filter: try json?["filter"]?.asCase(.unknownFilter) ?? (isInteger || isDepth ? .nearest : .linear),
            wrap: try json?["wrap"]?.asCase(.unknownWrap) ?? .clamp)
        if let json, isInteger || isDepth, sampling.filter != .nearest {
            throw json.mistake("\(isDepth ? "depths" : "integers") cannot be filtered; the filter is \"nearest\"")
        }
        if importer.graph.input(name) != nil { return Read(.input(name), sampling) }
        if importer.graph.image(name) != nil {
            return Read(try json?["last_frame"]?.asBool() == true ? .lastFrame(name) : .thisFrame(name), sampling)
        }
        guard let json else { return nil }
        throw Diagnostic.unknown(
            .unknownInput, name, among: importer.graph.inputs.map(\.name) + importer.graph.images.map(\.name),
            at: json.place)
    }

    private func drawing(_ json: JSON, geometry: Drawing.Geometry) throws -> Drawing {
        let targets = try json["target"]?.asList().map { try $0.asString() } ?? [Graph.screen]
        guard let first = targets.first else { throw json.mistake("the list of targets is empty") }
        var drawing = Drawing(target: first, geometry: geometry)
        drawing.moreTargets = Array(targets.dropFirst())
        if let instances = json["instances"] { drawing.instances = try expression(instances) }
        if let clear = json["clear"] {
            let parts = try placing(at: clear.place) {
                try Parameter("clear", type: .vector(4)).parse(clear.written)
            }
            drawing.clear = Colour(parts.map(Float.init))
        }
        drawing.state.blend = try json["blend"]?.asCase(.unknownBlend) ?? .replace
        drawing.state.cull = try json["cull"]?.asCase(.unknownCull) ?? DrawState.Cull.none
        drawing.state.writesColour = try json["writes_colour"]?.asBool() ?? true
        if let depth = json["depth"] {
            try depth.allow(keys: ["image", "test", "write"])
            drawing.depthTarget = try depth.required("image").asString()
            drawing.state.depthTest = try depth["test"]?.asCase(.unknownTest) ?? .less
            drawing.state.writesDepth = try depth["write"]?.asBool() ?? true
        }
        if let stencil = json["stencil"] {
            try stencil.allow(keys: ["test", "value", "write"])
            guard drawing.depthTarget != nil else {
                throw stencil.mistake("the stencil lives in the depth image: add \"depth\"")
            }
            if let value = stencil["value"] {
                guard value.number.map({ UInt8(exactly: $0) != nil }) ?? true else {
                    throw stencil.mistake("a stencil value is from 0 to 255")
                }
                drawing.stencilValue = try expression(value)
            }
            drawing.state.stencilTest = try stencil["test"]?.asCase(.unknownTest) ?? .always
            drawing.state.stencilWrite = try stencil["write"]?.asCase(.unknownStencilWrite) ?? .keep
        }
        return drawing
    }

    private func geometry(_ json: JSON) throws -> Drawing.Geometry {
        switch json.string {
        case "full-screen": return .fullScreen
        case "quad": return .quad
        case "cube": return .cube
        case let name?:
            throw Diagnostic.unknown(
                .unknownMesh, name, among: ["full-screen", "quad", "cube"] + Shape.allCases.map(\.rawValue),
                at: json.place)
        case nil:
            try json.allow(keys: ["columns", "rows"])
            return .grid(columns: try expression(json.required("columns")), rows: try expression(json.required("rows")))
        }
    }
}

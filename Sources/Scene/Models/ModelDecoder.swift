import Diagnostics
import Platform
import SceneModel

/// Makes a model of what assimp has read from an OBJ, PLY or STL file. The layout is at the top of assimp.c.
struct ModelDecoder {
    let answer: WorkerAnswer
    let reader: ModelReader

    /// glslViewer turns Wavefront's v to count from the top, as glTF's does.
    private var countsFromTop: Bool { reader.format == "obj" }

    func model() throws -> Model {
        if let complaint = answer.text().lines.first(where: { $0.contains("out-of-range") }) {
            throw Diagnostic.damagedModel(String(complaint).splitting(at: ":")?.after.trimmed ?? "")
        }
        let materials: [MappedMaterial?] = try (0..<answer.count()).map(material)
        var parts: [Model.Part] = []
        var primitives: Int = 0
        for _ in 0..<answer.count() {
            let name: String = answer.text()
            let number: Int = answer.count()
            let mapped: MappedMaterial? = number < materials.count ? materials[number] : nil
            let material: Material? = mapped?.material
            let mappings: [TexcoordMapping] = mapped?.mappings ?? [TexcoordMapping()]
            let vertices: VertexArrays = try vertices(mappedBy: mappings[0])
            let moreTexcoords: [[SIMD2<Float>]] = mappings.dropFirst().map { mapping in
                (0..<vertices.count).map { mapping.applied(to: vertices.texcoord($0)) }
            }
            let attributes: Model.Attributes = vertices.attributes
            var lists: [[UInt32]] = (0..<3).map { _ in Array(answer.blob().bindMemory(to: UInt32.self)) }
            if lists.allSatisfy(\.isEmpty) { lists[0] = Array(0..<UInt32(vertices.count)) }
            for (primitive, indices) in zip([Mesh.Primitive.points, .lines, .triangles], lists) where !indices.isEmpty {
                primitives += indices.count / primitive.corners
                guard primitives <= Limits.modelPrimitives else { throw Diagnostic.largeModel(primitives) }
                // Each facet of an STL file has a normal of its own.
                let isFaceted: Bool = reader.format == "stl" && attributes.contains(.normal)
                var builder = try MeshBuilder(
                    primitive, corners: indices, vertexCount: vertices.count, attributes: attributes,
                    moreTexcoords: moreTexcoords, sharesVertices: primitive != .points && !isFaceted
                ) { vertices[$0] }
                if reader.hasFlatFaces, primitive == .triangles, !attributes.contains(.normal) {
                    builder.computeFlatNormals()
                }
                builder.completeAttributes(for: material, countingVFromTop: countsFromTop)
                parts.append(
                    Model.Part(
                        name: name, mesh: builder.mesh, material: material,
                        attributes: builder.attributes.union(reader.format == "obj" ? .white : [])))
            }
        }
        guard !parts.isEmpty else { throw Diagnostic.emptyModel }
        var model = Model(name: reader.path, parts: parts)
        model.hasUprightTextures = !countsFromTop
        return model
    }

    private func vertices(mappedBy mapping: TexcoordMapping) throws -> VertexArrays {
        let arrays: [UnsafeBufferPointer<Float>] = (0..<4).map { _ in answer.blob().bindMemory(to: Float.self) }
        guard arrays[0].allSatisfy(\.isFinite) else { throw Diagnostic.infinitePosition }
        return VertexArrays(
            positions: arrays[0], normals: arrays[1], colours: arrays[2], texcoords: arrays[3], flipsV: countsFromTop,
            mapping: mapping)
    }

    /// Nil for one that assimp has made up.
    private func material(_ number: Int) throws -> MappedMaterial? {
        // These are values of aiPropertyTypeInfo and aiTextureMapMode.
        let floatType: Int = 1
        let stringType: Int = 3
        let integerType: Int = 4
        let clampMode: Float = 1
        var material = Material(number: number)
        var written: [Material.Map: String] = [:]
        var clamped: Set<Material.Map> = []
        for _ in 0..<answer.count() {
            let key: String = answer.text()
            let map: Material.Map? = Material.Map(rawValue: answer.count())
            let type: Int = answer.count()
            let data: UnsafeRawBufferPointer = answer.blob()
            let numbers: [Float] =
                type == integerType
                ? data.bindMemory(to: Int32.self).map(Float.init)
                : type == floatType ? Array(data.bindMemory(to: Float.self)) : []
            // A string is its length, its bytes and a zero.
            let words: String = type == stringType ? String(systemBytes: Array(data.dropFirst(4).dropLast())) : ""
            if key == "?mat.name" { material.name = words }
            if let value = Material.Value(rawValue: key), !numbers.isEmpty, numbers.allSatisfy(\.isFinite) {
                material.values[value] = numbers
            }
            guard let map else { continue }
            if key == "$tex.file" { written[map] = words.trimmed }
            if key == "$tex.mapmodeu", numbers == [clampMode] { clamped.insert(map) }
        }
        if ["ply", "stl"].contains(reader.format) || material.name == "DefaultMaterial" { material.values = [:] }
        if let opacity = material.values[.opacity]?.first, opacity < 1 { material.alpha = .blend }
        // Exporters name the colour's own map here to say that its alpha counts, which it does anyway.
        material.hasSeparateOpacityMap = written[.opacity].map { $0 != written[.baseColour] } ?? false
        if material.hasSeparateOpacityMap { material.alpha = .blend }
        var mapped = MappedMaterial(material)
        for map in Material.Map.allCases {
            guard let name = written[map] else { continue }
            var texture = Material.Texture(source: .file(path(ofTexture: name, in: material)))
            if clamped.contains(map) { texture.sampling.wrap = .clamp }
            let mapping: TexcoordMapping? = reader.definitions[material.name]?.mapping(ofTexture: name)
            try mapped.add(texture, as: map, mappedBy: mapping ?? TexcoordMapping())
        }
        return material.values.isEmpty && written.isEmpty ? nil : mapped
    }

    /// A .mtl file names a texture from its own folder, though some exporters start from the model's.
    private func path(ofTexture name: String, in material: Material) -> String {
        let namers: [String] = [reader.definitions[material.name]?.path ?? reader.path, reader.path]
        let paths: [String] = namers.map { reader.files.resolve(name, from: $0) }
        return paths.first(where: reader.files.exists) ?? paths[0]
    }
}

/// A mesh's attributes as assimp holds them. Colours have four floats and the rest three; an absent one is empty.
private struct VertexArrays {
    let positions, normals, colours, texcoords: UnsafeBufferPointer<Float>
    let flipsV: Bool
    let mapping: TexcoordMapping

    var count: Int { positions.count / 3 }

    var attributes: Model.Attributes {
        let present: [(Model.Attributes, Bool)] = [
            (.normal, normals.contains { $0 != 0 }), (.texcoord, !texcoords.isEmpty), (.colour, !colours.isEmpty),
        ]
        return Model.Attributes(present.filter(\.1).map(\.0))
    }

    /// Before any mapping.
    @inline(__always) func texcoord(_ index: Int) -> SIMD4<Float> {
        let v: Float = texcoords.isEmpty ? 0 : texcoords[3 * index + 1]
        return SIMD4(texcoords.isEmpty ? 0 : texcoords[3 * index], flipsV ? 1 - v : v, 0, 1)
    }

    @inline(__always) subscript(index: Int) -> Mesh.Vertex {
        func vector(_ array: UnsafeBufferPointer<Float>) -> SIMD3<Float> {
            array.isEmpty ? .zero : SIMD3(array[3 * index], array[3 * index + 1], array[3 * index + 2])
        }
        var vertex = Mesh.Vertex(vector(positions), uv: mapping.applied(to: texcoord(index)), normal: vector(normals))
        if !colours.isEmpty { vertex.colour = SIMD4(colours[4 * index..<4 * index + 4]) }
        return vertex
    }
}

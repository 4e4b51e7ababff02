import Diagnostics
import Platform
import SceneModel

/// Makes a model of the worker's answer, whose layout is at the top of assimp.c.
final class ModelDecoder {
    private var rest: UnsafeRawBufferPointer
    private let path: String
    private let files: SourceFiles
    private let format: String

    init(_ bytes: UnsafeRawBufferPointer, path: String, files: SourceFiles) {
        rest = bytes
        self.path = path
        self.files = files
        format = Path.fileExtension(of: path)
    }

    /// glTF counts v from the top, and glslViewer turns Wavefront's to match. assimp gives each from the bottom.
    private var countsFromTop: Bool { ["glb", "gltf", "obj"].contains(format) }

    func model() throws -> Model {
        if let complaint = text().lines.first(where: { $0.contains("out-of-range") }) {
            throw Diagnostic.damagedModel(String(complaint).splitting(at: ":")?.after.trimmed ?? "")
        }
        let textures = (0..<count()).map { _ in Array(blob()) }
        let materials = (0..<count()).map { material($0, textures: textures) }
        var (parts, primitives): ([Model.Part], Int) = ([], 0)
        for _ in 0..<count() {
            let name = text()
            let number = count()
            let vertices = try vertices()
            var lists = (0..<3).map { _ in blob().bindMemory(to: UInt32.self) }.map(Array.init)
            if lists.allSatisfy(\.isEmpty) { lists[0] = Array(0..<UInt32(vertices.count)) }
            for (primitive, indices) in zip([Mesh.Primitive.points, .lines, .triangles], lists) where !indices.isEmpty {
                primitives += indices.count / primitive.corners
                guard primitives <= Limits.modelPrimitives else { throw Diagnostic.largeModel(primitives) }
                guard indices.allSatisfy({ $0 < vertices.count }) else {
                    throw Diagnostic.damagedModel("a face names a vertex that is not there")
                }
                // Each facet of an STL file has a normal of its own.
                let isFaceted = format == "stl" && vertices.attributes.contains(.normal)
                var builder = try MeshBuilder(
                    primitive, corners: indices, of: vertices, sharesVertices: primitive != .points && !isFaceted)
                builder.completeAttributes()
                parts.append(
                    Model.Part(
                        name: name, mesh: builder.mesh, material: number < materials.count ? materials[number] : nil,
                        attributes: builder.attributes.union(format == "obj" ? .white : [])))
            }
        }
        guard !parts.isEmpty else { throw Diagnostic(.badModel, "there is nothing to draw in this model") }
        var model = Model(name: path, parts: parts)
        model.hasUprightTextures = !countsFromTop
        return model
    }

    private func count() -> Int { Int(take(4).load(as: UInt32.self)) }

    private func blob() -> UnsafeRawBufferPointer {
        let length = count()
        return UnsafeRawBufferPointer(rebasing: take((length + 3) & ~3).prefix(length))
    }

    private func text() -> String { String(systemBytes: Array(blob())) }

    private func take(_ count: Int) -> UnsafeRawBufferPointer {
        defer { rest = UnsafeRawBufferPointer(rebasing: rest[count...]) }
        return UnsafeRawBufferPointer(rebasing: rest[..<count])
    }

    private func vertices() throws -> VertexArrays {
        let arrays = (0..<6).map { _ in blob().bindMemory(to: Float.self) }
        guard arrays[0].allSatisfy(\.isFinite) else {
            throw Diagnostic.damagedModel("a position is not a finite number")
        }
        return VertexArrays(
            positions: arrays[0], normals: arrays[1], tangents: arrays[2], bitangents: arrays[3], colours: arrays[4],
            texcoords: arrays[5], flipsV: countsFromTop)
    }

    /// Nil for one that assimp has made up.
    private func material(_ number: Int, textures: [[UInt8]]) -> Material? {
        // aiPropertyTypeInfo's.
        let (float, string, integer) = (1, 3, 4)
        var material = Material(number: number)
        for _ in 0..<count() {
            let key = text()
            let map = Material.Map(rawValue: count())
            let type = count()
            let data = blob()
            let numbers =
                type == integer
                ? data.bindMemory(to: Int32.self).map(Float.init)
                : type == float ? Array(data.bindMemory(to: Float.self)) : []
            // A string is its length, its bytes and a zero.
            let words = type == string ? String(systemBytes: Array(data.dropFirst(4).dropLast())) : ""
            if key == "?mat.name" { material.name = words }
            if let value = Material.Value(rawValue: key), !numbers.isEmpty, numbers.allSatisfy(\.isFinite) {
                material.values[value] = numbers
            }
            guard let map else { continue }
            if key.hasSuffix(".scale") || key.hasSuffix(".strength") {
                material.strengths[map] = numbers.first(where: \.isFinite)
            }
            guard key == "$tex.file" else { continue }
            if words.hasPrefix("*"), let index = Int(words.dropFirst()), textures.indices.contains(index) {
                material.maps[map] = .embedded("\(path)#texture\(index)", bytes: textures[index])
            } else {
                material.maps[map] = .file(
                    files.resolve(words, inModel: path))
            }
        }
        // assimp lists glTF's one map of roughness and metal under three names.
        if ModelFile.isGLTF(path) {
            material.maps[.roughnessAndMetallic] =
                material.maps.removeValue(forKey: .roughness) ?? material.maps[.roughnessAndMetallic]
            material.maps[.metallic] = nil
        }
        if format == "ply" || format == "stl" || material.name == "DefaultMaterial" { material.values = [:] }
        return material.values.isEmpty && material.maps.isEmpty ? nil : material
    }
}

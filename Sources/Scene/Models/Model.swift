// Models: glTF files, other files through assimp, and built-in shapes. This target knows no dialect and no back end.
import Diagnostics
import Platform
import SceneModel

/// Meshes with their materials, in the coordinates of the whole.
package struct Model: Sendable {
    package struct Part: Sendable {
        package var name: String
        package var mesh: IndexedMesh
        /// Nil if the file gives it none.
        package var material: Material?
        /// The attributes that mean something. The others have values that do no harm.
        package var attributes: Attributes

        package init(name: String, mesh: IndexedMesh, material: Material? = nil, attributes: Attributes) {
            self.name = name
            self.mesh = mesh
            self.material = material
            self.attributes = attributes
        }

        package var isTransparent: Bool { material?.alpha == .blend }
        package var cull: DrawState.Cull { material?.isDoubleSided == false ? .back : .none }

        /// Of the box around it.
        package var middle: SIMD3<Double> {
            let box = Model.box(around: [self])
            return (box.least + box.greatest) / 2
        }
    }

    package struct Attributes: OptionSet, Hashable, Sendable {
        package let rawValue: UInt8

        package init(rawValue: UInt8) { self.rawValue = rawValue }

        package static let normal = Self(rawValue: 1)
        package static let texcoord = Self(rawValue: 2)
        package static let colour = Self(rawValue: 4)
        package static let tangent = Self(rawValue: 8)
        /// A vertex with no colour counts as white, as glslViewer has it for a Wavefront file.
        package static let white = Self(rawValue: 16)
        /// The colours are linear light, as glTF's are, rather than sRGB.
        package static let linearColour = Self(rawValue: 32)
    }

    /// Up to so many transparent parts are drawn one by one, and a side at a time. Each draw is a pass.
    private static let mostSortedParts: Int = 32

    package static let fileExtensions = ["glb", "gltf", "obj", "ply", "stl"]
    package static let adviceWhenTooLarge: String = "give it fewer vertices or smaller textures"

    /// A path, or the name of a shape.
    package let name: String
    /// The transparent ones are last.
    package private(set) var parts: [Part]
    /// The same, with those joined that differ only in name, unless they are among a few transparent ones.
    package private(set) var joinedParts: [Part]
    package let hasFewTransparentParts: Bool
    /// Whether a texture's top is at v = 1.
    package var hasUprightTextures = true
    package var warnings: [Diagnostic] = []
    /// The corners of the box around it.
    package let least: SIMD3<Double>, greatest: SIMD3<Double>

    package var middle: SIMD3<Double> { (least + greatest) / 2 }

    package static func isFile(_ name: String) -> Bool { fileExtensions.contains(Path.fileExtension(of: name)) }

    package mutating func removeMap(_ source: Input.Source) {
        func without(_ part: Part) -> Part {
            var part = part
            for (map, own) in part.material?.maps ?? [:] where own.source == source { part.material?.maps[map] = nil }
            return part
        }
        parts = parts.map(without)
        joinedParts = joinedParts.map(without)
    }

    /// Of its vertices, each kind of primitive that it has, and its materials.
    package var counts: [(count: Int, name: String)] {
        let primitives = [Mesh.Primitive.triangles, .lines, .points].map { kind in
            (
                parts.filter { $0.mesh.primitive == kind }.reduce(0) { $0 + Mesh.indexed($1.mesh).primitiveCount },
                kind.rawValue
            )
        }
        let all =
            [(parts.reduce(0) { $0 + $1.mesh.vertices.count }, "vertices")] + primitives + [
                (Set(parts.compactMap(\.material?.number)).count, "materials")
            ]
        return all.filter { $0.0 > 0 }
    }

    /// `name` is a file or a built-in shape.
    package static func load(_ name: String, files: SourceFiles) throws -> Model {
        if let shape = Shape(rawValue: name) { return shape.model }
        guard isFile(name) else {
            let (endings, shapes) = (fileExtensions.map { "." + $0 }, Shape.allCases.map(\.rawValue))
            throw Diagnostic(
                .unknownMesh,
                "'\(name)' must end in one of \(endings.joined(separator: ", ")), or be one of \(shapes.joined(separator: ", "))"
            )
        }
        return try placing(at: SourcePlace(name)) { try ModelReader.read(name, files: files) }
    }

    init(name: String, parts: [Part]) {
        self.name = name
        let solid: [Part] = parts.filter { !$0.isTransparent }
        let transparent: [Part] = parts.filter(\.isTransparent)
        self.parts = solid + transparent
        hasFewTransparentParts = transparent.count <= Self.mostSortedParts
        joinedParts = Self.joined(solid) + (hasFewTransparentParts ? transparent : Self.joined(transparent))
        let box = Self.box(around: parts)
        least = box.least
        greatest = box.greatest
    }

    private static func box(around parts: [Part]) -> (least: SIMD3<Double>, greatest: SIMD3<Double>) {
        var low = SIMD4<Float>(repeating: .infinity)
        var high = SIMD4<Float>(repeating: -.infinity)
        for part in parts {
            for vertex in part.mesh.vertices {
                low = pointwiseMin(low, vertex.position)
                high = pointwiseMax(high, vertex.position)
            }
        }
        return (SIMD3(low.xyz), SIMD3(high.xyz))
    }

    private static func joined(_ parts: [Part]) -> [Part] {
        struct Kind: Hashable {
            let material: Int?
            let attributes: Attributes
            let primitive: Mesh.Primitive
        }
        let kinds = parts.map {
            Kind(material: $0.material?.number, attributes: $0.attributes, primitive: $0.mesh.primitive)
        }
        let groups = Dictionary(grouping: parts.indices) { kinds[$0] }
        return kinds.uniqued.map { kind in
            let group = groups[kind]!.map { parts[$0] }
            guard group.count > 1 else { return group[0] }
            var vertices: [Mesh.Vertex] = []
            var indices: [UInt32] = []
            vertices.reserveCapacity(group.reduce(0) { $0 + $1.mesh.vertices.count })
            for mesh in group.map(\.mesh) {
                indices += mesh.indices.map { $0 + UInt32(vertices.count) }
                vertices += mesh.vertices
            }
            var whole = group[0]
            let sets = whole.mesh.moreTexcoords.indices.map { set in group.flatMap { $0.mesh.moreTexcoords[set] } }
            whole.mesh = IndexedMesh(kind.primitive, vertices: vertices, indices: indices, moreTexcoords: sets)
            return whole
        }
    }
}

extension SIMD4<Float> {
    @inline(__always) var xyz: SIMD3<Float> { SIMD3(x, y, z) }
}

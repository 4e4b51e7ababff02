import Diagnostics
import SceneModel

/// A set of a mesh's texture coordinates, and how a map scales, turns and moves it.
struct TexcoordMapping: Equatable {
    var set: Int = 0
    /// What becomes of each axis.
    var u: SIMD2<Float> = [1, 0]
    var v: SIMD2<Float> = [0, 1]
    var offset: SIMD2<Float> = .zero

    @inline(__always) func applied(to texcoord: SIMD4<Float>) -> SIMD2<Float> {
        let turned: SIMD2<Float> = u * texcoord.x + v * texcoord.y
        return turned + offset
    }
}

/// A material, with the mappings that its maps' `texcoords` count through.
struct MappedMaterial {
    var material: Material
    private var used: [TexcoordMapping] = []

    init(_ material: Material) { self.material = material }

    /// There is at least one.
    var mappings: [TexcoordMapping] { used.isEmpty ? [TexcoordMapping()] : used }

    /// The first map's coordinates become the vertices' own.
    mutating func add(_ texture: Material.Texture, as map: Material.Map, mappedBy mapping: TexcoordMapping) throws {
        if !used.contains(mapping) { used.append(mapping) }
        guard used.count <= 1 + Mesh.texcoordAttributes.count else {
            throw Diagnostic(.tooLarge, "a material's maps lie in more than \(used.count - 1) different ways")
        }
        material.maps[map] = texture
        material.maps[map]?.texcoords = used.firstIndex(of: mapping) ?? 0
    }
}

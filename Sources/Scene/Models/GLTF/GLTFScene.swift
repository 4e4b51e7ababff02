import Diagnostics
import JSON
import SceneModel

/// Makes a model of a glTF file's default scene, as it stands before any animation.
struct GLTFScene {
    /// A mesh, and every place where the scene shows it in one pose.
    private struct Use {
        let name: String
        let primitives: [GLTFPrimitive]
        let pose: GLTFPrimitive.Pose
        var places: [Transform] = []
    }

    /// A vertex is held in its part, in the joined parts, and twice more on its way to a driver.
    private static let bytesForVertex: Int = 4 * MemoryLayout<Mesh.Vertex>.stride
    private static let bytesForPrimitive: Int = 4 * 3 * MemoryLayout<UInt32>.stride
    private static let bytesForPart: Int = 1024

    private let file: GLTFFile
    private let accessors: GLTFAccessors
    private let materials: GLTFMaterials
    /// The scene's nodes, with parents before their children.
    private var nodes: [(json: JSON, place: Transform)] = []
    /// By the numbers that the file gives its nodes.
    private var places: [Int: Transform] = [:]

    /// `origin` is taken from each position.
    static func model(readBy reader: ModelReader, origin: SIMD3<Double>) throws -> Model {
        do {
            return try GLTFScene(GLTFFile(readBy: reader), origin: origin).model()
        } catch let error as Diagnostic where [.badJSON, .badValue, .missingKey, .tooDeep].contains(error.code) {
            throw Diagnostic.damagedModel(error.message, at: error.place)
        }
    }

    private init(_ file: GLTFFile, origin: SIMD3<Double>) throws {
        self.file = file
        accessors = GLTFAccessors(of: file)
        materials = GLTFMaterials(of: file)
        var waiting: [(index: JSON, parent: Transform)] = try roots().reversed().map {
            ($0, Transform(translation: -origin))
        }
        while let (index, parent) = waiting.popLast() {
            let node: JSON = try file.item(index, of: "nodes")
            let place: Transform = try parent * Self.transform(of: node)
            guard places.updateValue(place, forKey: try index.asInt()) == nil else {
                throw index.mistake("node \(index.text()) has two parents, or is its own ancestor")
            }
            nodes.append((node, place))
            waiting += try node.list("children").reversed().map { ($0, place) }
        }
    }

    /// With no scene, every node that has no parent.
    private func roots() throws -> [JSON] {
        let chosen: JSON? = try file.root["scene"].map { try file.item($0, of: "scenes") }
        if let scene = try chosen ?? file.root.list("scenes").first { return try scene.list("nodes") }
        let all: [JSON] = try file.root.list("nodes")
        let children = Set(try all.flatMap { try $0.list("children") }.map { try $0.asInt() })
        return all.indices.filter { !children.contains($0) }.map { JSON(.number(Double($0))) }
    }

    private static func transform(of node: JSON) throws -> Transform {
        if node["matrix"] != nil {
            return Transform(matrix: try node.numbers("matrix", default: Array(repeating: 0, count: 16)))
        }
        return Transform(
            translation: SIMD3(try node.numbers("translation", default: [0, 0, 0])),
            rotation: SIMD4(try node.numbers("rotation", default: [0, 0, 0, 1])),
            scale: SIMD3(try node.numbers("scale", default: [1, 1, 1])))
    }

    private func model() throws -> Model {
        let uses: [Use] = try uses()
        try admit(uses)
        var parts: [Model.Part] = []
        for use in uses {
            for (number, primitive) in use.primitives.enumerated() where primitive.count > 0 {
                let mapped: MappedMaterial = try materials.material(primitive.material)
                let name: String = use.primitives.count > 1 ? "\(use.name)-\(number)" : use.name
                var own: MeshBuilder? = try primitive.builder(for: mapped, in: use.pose)
                for (copy, place) in use.places.enumerated() {
                    // The last takes the vertices themselves, which spares a copy.
                    guard var builder = copy == use.places.count - 1 ? own.take() : own else { continue }
                    builder.move(by: place)
                    let mesh: IndexedMesh = builder.mesh
                    guard mesh.vertices.allSatisfy({ ($0.position * 0).sum() == 0 }) else {
                        throw Diagnostic.infinitePosition
                    }
                    guard !mesh.indices.isEmpty else { continue }
                    parts.append(
                        Model.Part(name: name, mesh: mesh, material: mapped.material, attributes: builder.attributes))
                }
            }
        }
        guard !parts.isEmpty else { throw Diagnostic.emptyModel }
        var model = Model(name: file.reader.path, parts: parts)
        model.hasUprightTextures = false
        model.warnings = file.warnings
        return model
    }

    /// Refuses a scene that is too large with all its instances, before any of them is made.
    private func admit(_ uses: [Use]) throws {
        var total: Int = 0
        var bytes: Int = 0
        for use in uses {
            for primitive in use.primitives {
                total += primitive.count * use.places.count
                guard total <= Limits.modelPrimitives else { continue }
                let data: Int = Self.bytesForVertex * primitive.mostVertices + Self.bytesForPrimitive * primitive.count
                if primitive.count > 0 { bytes += (data + Self.bytesForPart) * use.places.count }
            }
            guard total <= Limits.modelPrimitives else { throw Diagnostic.largeModel(total) }
        }
        try file.reserve(bytes: bytes)
    }

    private func uses() throws -> [Use] {
        var uses: [Use] = []
        // For each mesh, the use that nodes with no pose of their own share.
        var shared: [Int: Int] = [:]
        var copies: Int = 0
        for (node, place) in nodes {
            guard let index = node["mesh"] else { continue }
            let number: Int = try index.asInt()
            let isPosed: Bool = node["skin"] != nil || node["weights"] != nil
            let slot: Int = isPosed ? uses.count : shared[number] ?? uses.count
            if !isPosed { shared[number] = slot }
            if slot == uses.count { uses.append(try use(ofMesh: index, by: node)) }
            // The joints alone place a skinned mesh.
            let isSkinned: Bool = !uses[slot].pose.joints.isEmpty
            let own: [Transform] = try isSkinned ? [Transform()] : instances(of: node).map { place * $0 }
            copies += own.count
            guard copies <= Limits.modelPrimitives else { throw Diagnostic.largeModel(copies) }
            uses[slot].places += own
        }
        return uses
    }

    private func use(ofMesh index: JSON, by node: JSON) throws -> Use {
        let mesh: JSON = try file.item(index, of: "meshes")
        let weights: [JSON] = try node["weights"]?.asArray() ?? mesh.list("weights")
        let pose = GLTFPrimitive.Pose(
            weights: try weights.map { Float(try $0.asNumber()) }, joints: try node["skin"].map(joints) ?? [])
        return Use(
            name: try mesh["name"]?.asString() ?? "meshes[\(index.text())]",
            primitives: try mesh.list("primitives").compactMap { try GLTFPrimitive($0, accessors: accessors) },
            pose: pose)
    }

    private func joints(ofSkin index: JSON) throws -> [Transform] {
        let skin: JSON = try file.item(index, of: "skins")
        let joints: [Transform] = try skin.list("joints").map { places[try $0.asInt()] ?? Transform() }
        try file.reserve(bytes: MemoryLayout<Transform>.stride * joints.count)
        guard let matrices = try skin["inverseBindMatrices"].map(accessors.values) else { return joints }
        guard matrices.width == 16, matrices.count >= joints.count else {
            throw skin.mistake("a skin needs a matrix for each joint")
        }
        return joints.enumerated().map { number, joint in
            joint * Transform(matrix: matrices.numbers[16 * number..<16 * number + 16].map(Double.init))
        }
    }

    /// Where a node's mesh lies within it: once, unless EXT_mesh_gpu_instancing says otherwise.
    private func instances(of node: JSON) throws -> [Transform] {
        guard let attributes = node.extension("EXT_mesh_gpu_instancing")?["attributes"],
            let count = try attributes.asMembers().map({ try accessors.count($0.value) }).min()
        else { return [Transform()] }
        guard count <= Limits.modelPrimitives else { throw Diagnostic.largeModel(count) }
        try file.reserve(bytes: 3 * MemoryLayout<Transform>.stride * count)
        let translations: GLTFValues? = try attributes["TRANSLATION"].map(accessors.values)
        let rotations: GLTFValues? = try attributes["ROTATION"].map(accessors.values)
        let scales: GLTFValues? = try attributes["SCALE"].map(accessors.values)
        return (0..<count).map { index in
            Transform(
                translation: SIMD3<Double>(translations?[index].xyz ?? .zero),
                rotation: SIMD4<Double>(rotations?[index] ?? [0, 0, 0, 1]),
                scale: SIMD3<Double>(scales?[index].xyz ?? .one))
        }
    }
}

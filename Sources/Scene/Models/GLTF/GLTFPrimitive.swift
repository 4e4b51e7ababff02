import Diagnostics
import JSON
import SceneModel

/// One primitive of a glTF mesh. Its sizes are known before any of its data is read.
struct GLTFPrimitive {
    /// The raw values are GL's.
    private enum Mode: Int { case points, lines, lineLoop, lineStrip, triangles, triangleStrip, triangleFan }

    /// What a node does to its mesh, besides moving it.
    struct Pose {
        /// Of the morph targets.
        var weights: [Float] = []
        /// For a skinned mesh: where each joint takes it.
        var joints: [Transform] = []
    }

    private let json: JSON
    private let attributes: JSON
    private let accessors: GLTFAccessors
    private let mode: Mode
    private let vertexCount: Int
    private let indexCount: Int

    /// Nil if it has no positions, in which case it is not drawn.
    init?(_ json: JSON, accessors: GLTFAccessors) throws {
        self.json = json
        self.accessors = accessors
        attributes = try json.required("attributes")
        guard let positions = attributes["POSITION"] else { return nil }
        guard let mode = Mode(rawValue: try json.size("mode", default: Mode.triangles.rawValue)) else {
            throw json.mistake("a primitive's mode must be from 0 to 6")
        }
        // Draco decodes a strip to separate triangles.
        self.mode = json.extension("KHR_draco_mesh_compression") == nil ? mode : .triangles
        vertexCount = try accessors.count(positions)
        indexCount = try json["indices"].map(accessors.count) ?? vertexCount
    }

    var material: JSON? { json["material"] }

    private var kind: Mesh.Primitive {
        mode == .points ? .points : mode.rawValue < Mode.triangles.rawValue ? .lines : .triangles
    }
    private var needsNormals: Bool { kind == .triangles && attributes["NORMAL"] == nil }

    /// Of its points, lines or triangles.
    var count: Int { count(forIndices: indexCount) }
    var mostVertices: Int { needsNormals ? 3 * count : min(vertexCount, indexCount) }

    private func count(forIndices indices: Int) -> Int {
        switch mode {
        case .points, .lines, .triangles: indices / kind.corners
        case .lineLoop: indices > 1 ? indices : 0
        case .lineStrip, .triangleStrip, .triangleFan: max(0, indices - kind.corners + 1)
        }
    }

    /// Strips, loops and fans become separate lines and triangles.
    private func corners(of indices: [UInt32]) -> [UInt32] {
        let numbers: Range<Int> = 0..<count(forIndices: indices.count)
        switch mode {
        case .points, .lines, .triangles: return Array(indices.prefix(numbers.count * kind.corners))
        case .lineLoop, .lineStrip: return numbers.flatMap { [indices[$0], indices[($0 + 1) % indices.count]] }
        case .triangleFan: return numbers.flatMap { [indices[$0 + 1], indices[$0 + 2], indices[0]] }
        case .triangleStrip:
            return numbers.flatMap { (first: Int) -> [UInt32] in
                let swap: Int = first % 2
                return [indices[first], indices[first + 1 + swap], indices[first + 2 - swap]]
            }
        }
    }

    /// In the mesh's own coordinates, or in the scene's if it is skinned.
    func builder(for mapped: MappedMaterial, in pose: Pose) throws -> MeshBuilder {
        let draco = try json.extension("KHR_draco_mesh_compression").map {
            try accessors.dracoMesh($0, accessors: attributes)
        }
        let count: Int = draco?.values["POSITION"]?.count ?? vertexCount
        func values(_ name: String) throws -> GLTFValues? {
            guard let stored = try draco?.values[name] ?? attributes[name].map(accessors.values) else { return nil }
            guard stored.count >= count else { throw attributes.mistake("\(name) has fewer elements than POSITION") }
            return try morphed(stored, named: name, by: pose.weights)
        }
        guard let positions = try values("POSITION") else { throw Diagnostic.emptyModel }
        let normals: GLTFValues? = try values("NORMAL")
        // Tangents mean nothing without the normals that they were made for.
        let tangents: GLTFValues? = try normals == nil ? nil : values("TANGENT")
        let colours: GLTFValues? = try values("COLOR_0")
        let sets: [[SIMD2<Float>]?] = try mapped.mappings.map { mapping in
            try values("TEXCOORD_\(mapping.set)").map { set in (0..<count).map { mapping.applied(to: set[$0]) } }
        }
        let texcoords: [SIMD2<Float>]? = sets[0]
        let skin = try GLTFSkin(joints: pose.joints, values: values)
        let present: [(Model.Attributes, Bool)] = [
            (.normal, normals != nil), (.tangent, tangents != nil), ([.colour, .linearColour], colours != nil),
            (.texcoord, sets.contains { $0 != nil }),
        ]
        let indices: [UInt32] = try draco?.indices ?? json["indices"].map(accessors.indices) ?? Array(0..<UInt32(count))
        let isOpaque: Bool = mapped.material.alpha == .opaque
        var builder = try MeshBuilder(
            kind, corners: corners(of: indices), vertexCount: count,
            attributes: Model.Attributes(present.filter(\.1).map(\.0)),
            moreTexcoords: sets.dropFirst().map { $0 ?? Array(repeating: .zero, count: count) },
            sharesVertices: json["indices"] == nil && kind != .points && !needsNormals
        ) { index in
            var vertex = Mesh.Vertex(positions[index].xyz, uv: texcoords?[index] ?? .zero)
            if let normals { vertex.normal = SIMD4(normals[index].xyz, 0) }
            if let tangent = tangents?[index] {
                vertex.tangent = SIMD4(tangent.xyz.unit ?? [1, 0, 0], tangent.w < 0 ? -1 : 1)
            }
            if let colours { vertex.colour = colours[index] }
            if isOpaque { vertex.colour.w = 1 }
            return skin?.transform(at: index).applied(to: vertex) ?? vertex
        }
        if needsNormals { builder.computeFlatNormals() }
        builder.completeAttributes(for: mapped.material, countingVFromTop: true)
        return builder
    }

    private func morphed(_ stored: GLTFValues, named name: String, by weights: [Float]) throws -> GLTFValues {
        var values: GLTFValues = stored
        for (target, weight) in zip(try json.list("targets"), weights) where weight != 0 {
            guard let change = try target[name].map(accessors.values) else { continue }
            for index in 0..<min(values.count, change.count) {
                for part in 0..<min(values.width, change.width) {
                    values.numbers[index * values.width + part] += weight * change.numbers[index * change.width + part]
                }
            }
        }
        return values
    }
}

/// Which joints move each vertex of a primitive, and how much.
private struct GLTFSkin {
    private let joints: [Transform]
    private var influences: [(joints: GLTFValues, weights: GLTFValues)] = []

    /// Nil if it is not skinned. `values` gives an attribute by name.
    init?(joints: [Transform], values: (String) throws -> GLTFValues?) throws {
        guard !joints.isEmpty else { return nil }
        self.joints = joints
        while let numbers = try values("JOINTS_\(influences.count)"),
            let weights = try values("WEIGHTS_\(influences.count)")
        {
            influences.append((numbers, weights))
        }
        if influences.isEmpty { return nil }
    }

    func transform(at vertex: Int) -> Transform {
        var sum: Transform = .zero
        var total: Double = 0
        for influence in influences {
            for part in 0..<min(influence.weights.width, 4) {
                let weight = Double(influence.weights[vertex][part])
                guard let joint = Int(exactly: influence.joints[vertex][part]), joints.indices.contains(joint) else {
                    continue
                }
                sum.add(joints[joint], weight: weight)
                total += weight
            }
        }
        guard total > 0 else { return joints[0] }
        // Quantised weights do not add up to exactly 1.
        var mean: Transform = .zero
        mean.add(sum, weight: 1 / total)
        return mean
    }
}

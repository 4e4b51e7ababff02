import CMeshOptimizer
import Models
import TestSupport
import Testing

/// The meshes that glTF files give.
@Suite struct GLTFFileTests {
    static func load(_ build: (inout GLTFWriter) throws -> Void) throws -> Model {
        var file = GLTFWriter()
        try build(&file)
        return try ModelFileTests.load("a.gltf", Array(file.text.utf8))
    }

    @Test func wholeNumbersAreNormalisedOnlyIfTheAccessorSaysSo() throws {
        let normalised = #""normalized": true"#
        let model = try Self.load { file in
            let attributes = [
                "POSITION": try file.accessor([-4, -4, 0, 4, -4, 0, 4, 4, 0, -4, 4, 0] as [Int16], width: 3),
                "NORMAL": try file.accessor(
                    Array(repeatElement([-128, 0, 0] as [Int8], count: 4).joined()), width: 3, normalised),
                "TEXCOORD_0": try file.accessor([UInt16](repeating: 13107, count: 8), width: 2, normalised),
                "COLOR_0": try file.accessor([UInt8](repeating: 51, count: 12), width: 3, normalised),
            ]
            try file.show(attributes: attributes, node: #""scale": [0.5, 0.5, 0.5]"#)
        }
        let vertex = model.parts[0].mesh.vertices[0]
        #expect(vertex.position == [-2, -2, 0, 1] && vertex.normal == [-1, 0, 0, 0])
        #expect(vertex.texcoord == [0.2, 0.2, 0, 1] && vertex.colour == [0.2, 0.2, 0.2, 1])
    }

    @Test func stridesAndSparseValuesAreFollowed() throws {
        let model = try Self.load { file in
            let view = try file.view([9, 0, 0, 0, 9, 1, 0, 0, 9, 1, 1, 0, 9, 0, 1, 0] as [Float], #""byteStride": 16"#)
            let sparse = """
                {"count": 1, "indices": {"bufferView": \(try file.view([2] as [UInt8])), "componentType": 5121},
                 "values": {"bufferView": \(try file.view([3, 4, 5] as [Float]))}}
                """
            let positions = try file.add(
                "accessors",
                #"{"bufferView": \#(view), "byteOffset": 4, "componentType": 5126, "type": "VEC3", "count": 4, "sparse": \#(sparse)}"#
            )
            try file.show(attributes: ["POSITION": positions])
        }
        #expect(model.least == .zero && model.greatest == [3, 4, 5])
    }

    @Test(
        arguments: [
            [0, 1, 2, 3], [0, 1, 2, 3], [0, 1, 1, 2, 2, 3, 3, 0], [0, 1, 1, 2, 2, 3], [0, 1, 2], [0, 1, 2, 1, 3, 2],
            [1, 2, 0, 2, 3, 0],
        ].enumerated().map { ($0, $1) } as [(Int, [UInt32])])
    func everyModeBecomesPointsLinesOrTriangles(mode: Int, corners: [UInt32]) throws {
        let model = try Self.load { file in
            let numbers = try file.accessor([1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 1, 1] as [Float], width: 3)
            try file.add(
                "meshes",
                #"{"primitives": [{"mode": \#(mode), "attributes": {"POSITION": \#(numbers), "NORMAL": \#(numbers)}}]}"#
            )
            try file.add("nodes", #"{"mesh": 0}"#)
        }
        #expect(model.parts[0].mesh.indices == corners)
        #expect(model.parts[0].mesh.primitive == (mode == 0 ? .points : mode < 4 ? .lines : .triangles))
    }

    @Test func missingNormalsAreFlat() throws {
        let mesh = try Self.load { file in
            let folded = try file.accessor([0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1] as [Float], width: 3)
            try file.show(attributes: ["POSITION": folded])
        }.parts[0].mesh
        let normals = mesh.indices.map { mesh.vertices[Int($0)].normal }
        #expect(normals == Array(repeating: [0, 0, 1, 0], count: 3) + Array(repeating: [1, 0, 0, 0], count: 3))
    }

    /// The second triangle's coordinates are the first's, mirrored in the edge that they share.
    @Test func bitangentsPointToTheTopOfANormalMapOnBothSidesOfAMirrorSeam() throws {
        let mesh = try Self.load { file in
            let attributes = [
                "POSITION": try file.accessor([0, 0, 0, 1, 0, 0, 0, 1, 0, -1, 0, 0] as [Float], width: 3),
                "TEXCOORD_1": try file.accessor([0, 1, 1, 1, 0, 0, 1, 1] as [Float], width: 2),
            ]
            let map = try file.texture(.quadrants)
            try file.show(
                material: """
                    "normalTexture": {"index": \(map), "texCoord": 1},
                    "pbrMetallicRoughness": {"baseColorTexture": {"index": \(map)}}
                    """, attributes: attributes)
        }.parts[0].mesh
        let tangents = mesh.indices.map { mesh.vertices[Int($0)].tangent }
        #expect(tangents == Array(repeating: [1, 0, 0, 1], count: 3) + Array(repeating: [-1, 0, 0, -1], count: 3))
    }

    @Test func aMirroredNodeKeepsItsFrontFacesAndItsBitangents() throws {
        let mesh = try Self.load { try $0.show(node: #""scale": [-1, 1, 1]"#) }.parts[0].mesh
        #expect(mesh.indices == [0, 2, 1, 0, 3, 2])
        #expect(mesh.vertices.allSatisfy { $0.normal == [0, 0, 1, 0] && $0.tangent == [-1, 0, 0, -1] })
    }

    @Test func morphWeightsJointsAndInstancesPlaceAMesh() throws {
        let morphed = try Self.load { file in
            let change = try file.accessor([Float](repeating: 2, count: 12), width: 3)
            try file.square(primitive: #""targets": [{"POSITION": \#(change)}]"#)
            try file.add("nodes", #"{"mesh": 0, "weights": [0.5]}"#)
        }
        #expect(morphed.least == [0, 0, 1] && morphed.greatest == [2, 2, 1])
        let skinned = try Self.load { file in
            let attributes = [
                "JOINTS_0": try file.accessor((0..<16).map { UInt8($0 % 2) }, width: 4),
                "WEIGHTS_0": try file.accessor([Float](repeating: 0.25, count: 16), width: 4),
            ]
            try file.show(attributes: attributes, node: #""skin": 0, "translation": [9, 9, 9]"#)
            let joints = try [0, 4].map { try file.add("nodes", #"{"translation": [0, 0, \#($0)]}"#) }
            try file.add("skins", #"{"joints": \#(joints)}"#)
        }
        #expect(skinned.least == [-1, -1, 2] && skinned.greatest == [1, 1, 2])
        let repeated = try Self.load { file in
            let places = try file.accessor([0, 0, 0, 5, 0, 0] as [Float], width: 3)
            try file.show(
                node: #""extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": \#(places)}}}"#)
        }
        #expect(repeated.parts.count == 2 && repeated.greatest == [6, 1, 0])
    }

    @Test func meshoptIsExpanded() throws {
        // The filter's numbers are a mantissa of 24 bits, under a power of two.
        let corners: [Int32] = [0, 0, 0, 3, 0, 0, 3, 1, 0, 0, 1, 0].map { $0 | 1 << 24 }
        var packed = [UInt8](repeating: 0, count: meshopt_encodeVertexBufferBound(4, 12))
        let length = meshopt_encodeVertexBuffer(&packed, packed.count, corners, 4, 12)
        func load(length: Int) throws -> Model {
            try Self.load { file in
                let compression = """
                    {"buffer": \(try file.buffer(packed)), "byteLength": \(length), "byteStride": 12, "count": 4,
                     "mode": "ATTRIBUTES", "filter": "EXPONENTIAL"}
                    """
                let empty = try file.add("buffers", #"{"byteLength": 48}"#)
                try file.add(
                    "bufferViews",
                    #"{"buffer": \#(empty), "byteLength": 48, "extensions": {"EXT_meshopt_compression": \#(compression)}}"#
                )
                try file.add("accessors", #"{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4}"#)
                try file.add("extensionsRequired", #""EXT_meshopt_compression""#)
                try file.show(attributes: ["POSITION": 0])
            }
        }
        #expect(try load(length: length).greatest == [6, 2, 0])
        #expect(failure { try load(length: length - 3) }?.code == .badModel)
    }

    @Test func dracoIsDecoded() throws {
        // The square from −1 to 1, as draco_encoder writes it.
        let packed = bytes(
            ofBase64:
                "RFJBQ08CAgEBAAAABAIAAgAAAR//AREB/wAAAQAJAwAAAgEBAQADAwEwARADACiCmAAAAAAA/wcAAAAAgL8AAIC/AAAAAAAAAEAL")
        func load(_ packed: [UInt8]) throws -> Model {
            try Self.load { file in
                let view = try file.view(packed)
                try file.add("accessors", #"{"componentType": 5126, "type": "VEC3", "count": 4}"#)
                try file.square(
                    attributes: ["POSITION": 0],
                    primitive:
                        #""extensions": {"KHR_draco_mesh_compression": {"bufferView": \#(view), "attributes": {"POSITION": 0}}}"#
                )
                try file.add("nodes", #"{"mesh": 0}"#)
            }
        }
        let model = try load(packed)
        #expect(model.least == [-1, -1, 0] && model.greatest == [1, 1, 0] && model.parts[0].mesh.indices.count == 6)
        #expect(failure { try load(packed.dropLast(20)) }?.code == .badModel)
    }

    @Test func onlyARequiredExtensionThatIsLackingIsRefused() throws {
        func load(listing list: String) throws -> Model {
            try Self.load { file in
                try file.show()
                try file.add(list, #""KHR_texture_basisu""#)
            }
        }
        let error = failure { try load(listing: "extensionsRequired") }
        #expect(error?.code == .unsupported && error?.message.contains("KHR_texture_basisu") == true)
        #expect(try load(listing: "extensionsUsed").warnings.isEmpty)
    }

    @Test(arguments: [["version": "1.0"], ["version": "2.1", "minVersion": "2.1"]] as [JSON])
    func anotherVersionIsNamed(asset: JSON) throws {
        let error = failure {
            try Self.load { file in
                try file.show()
                file.root["asset"] = asset
            }
        }
        #expect(error?.code == .badModel && error?.message.contains("glTF version") == true)
    }

    @Test func instancesAreCountedBeforeAnyIsMade() throws {
        let error = failure {
            try Self.load { file in
                try file.add("accessors", #"{"componentType": 5126, "type": "VEC3", "count": 3000000}"#)
                try file.add("meshes", #"{"primitives": [{"attributes": {"POSITION": 0}}]}"#)
                for _ in 0..<100 { try file.add("nodes", #"{"mesh": 0}"#) }
            }
        }
        #expect(error?.code == .tooLarge && error?.message.contains("100000000") == true)
    }

    @Test(arguments: [
        #""children": [0]"#, #""children": [7]"#, #""mesh": -1"#, #""scale": [1, 1]"#, #""scale": [1e300, 1, 1]"#,
        #""skin": 0"#,
    ])
    func aDamagedNodeIsRefused(members: String) throws {
        let error = failure {
            try Self.load { file in
                try file.show(node: members)
                try file.add("scenes", #"{"nodes": [0]}"#)
            }
        }
        #expect(error?.code == .badModel)
    }
}

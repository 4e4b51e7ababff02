import Models
import TestSupport
import Testing

@Suite struct ModelFileTests {
    static func load(_ name: String, _ bytes: [UInt8], beside others: [String: String] = [:]) throws -> Model {
        let folder = try Folder(others)
        try folder.write(bytes, to: name)
        return try Model.load(folder[name], files: SourceFiles())
    }

    static func load(obj text: String, beside others: [String: String] = [:]) throws -> Model {
        try load("a.obj", Array(text.utf8), beside: others)
    }

    @Test(arguments: ModelFiles.squares.keys.sorted()) func everyFormatGivesTheSquare(name: String) throws {
        let model = try Self.load(name, ModelFiles.squares[name]!)
        #expect(model.least == [-1, -1, 0] && model.greatest == [1, 1, 0])
        let mesh = model.parts[0].mesh
        #expect(
            mesh.vertices.count == (name.hasSuffix("stl") ? 6 : 4) && mesh.indices.count == 6
                && mesh.vertices.allSatisfy { $0.normal == [0, 0, 1, 0] })
    }

    /// An OBJ that is cut between two lines, or two corners of a face, is a smaller model.
    @Test(arguments: ModelFiles.squares.keys.filter { $0 != "a.obj" }.sorted()) func aCutOffFileIsRefused(name: String)
        throws
    {
        let whole = ModelFiles.squares[name]!
        for length in stride(from: whole.count - 5, through: 0, by: -(whole.count / 9)) {
            #expect(failure { try Self.load(name, Array(whole[..<length])) }?.code == .badModel, "\(length) bytes")
        }
    }

    @Test(arguments: ["v 1 2", "f 1 2", "f 1/1 2/1 3", "f 1 2 9\n", "v nan 0 0\nf 1 2 5\n"])
    func aDamagedOBJIsRefused(ending: String) throws {
        #expect(failure { try Self.load(obj: "vt 0 0\n" + ModelFiles.square + ending) }?.code == .badModel)
    }

    @Test(arguments: ModelFiles.squares.keys.sorted()) func flippedBytesGiveAModelOrAMessage(name: String) throws {
        var random = SeededRandom()
        for _ in 0..<12 {
            var bytes = ModelFiles.squares[name]!
            for _ in 0..<2 {
                bytes[Int.random(in: bytes.indices, using: &random)] = .random(in: 0...255, using: &random)
            }
            let error = failure { try Self.load(name, bytes) }
            #expect(
                error.map { [.badModel, .notText, .tooLarge].contains($0.code) } ?? true, "\(error?.message ?? "")")
        }
    }

    @Test func aHugeCountIsRefusedUnread() throws {
        let text = String(decoding: ModelFiles.squares["text.ply"]!, as: UTF8.self).replacing(
            "face 1", with: "face 10000001")
        #expect(failure { try Self.load("a.ply", Array(text.utf8)) }?.code == .tooLarge)
    }

    @Test func windowsTextReadsAlike() throws {
        for name in ["a.obj", "text.ply", "text.stl"] {
            let text =
                "\u{FEFF}" + String(decoding: ModelFiles.squares[name]!, as: UTF8.self).replacing("\n", with: "\r\n")
            for bytes in [Array(text.utf8), Array(text.utf16).withUnsafeBytes(Array.init)] {
                let mesh = try Self.load(name, bytes).parts[0].mesh
                #expect(mesh.indices.map { mesh.vertices[Int($0)].position.x } == [-1, 1, 1, -1, 1, -1], "\(name)")
            }
        }
    }

    static func ply(faces declaration: String, _ faces: String) -> [UInt8] {
        let header = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
        return Array("\(header)element \(declaration)\nend_header\n-1 -1 0\n1 -1 0\n1 1 0\n-1 1 0\n\(faces)\n".utf8)
    }

    @Test func facesKeepTheirColours() throws {
        let channels = ["red", "green", "blue"].map { "\nproperty uchar \($0)" }.joined()
        let file = Self.ply(
            faces: "face 2\nproperty list uchar int vertex_indices" + channels, "3 0 1 2 255 0 0\n3 0 2 3 0 255 0")
        let mesh = try Self.load("a.ply", file).parts[0].mesh
        #expect(mesh.indices.map { mesh.vertices[Int($0)].colour.x } == [1, 1, 1, 0, 0, 0])
    }

    @Test func aHeaderLineThatCannotBeReadIsNamed() {
        let file = Self.ply(faces: "face 1\nproperty list\u{1B}[0m uchar int vertex_indices", "3 0 1 2")
        #expect(failure { try Self.load("a.ply", file) }?.message.contains("line 8") == true)
    }

    @Test func shortFormsOfAMaterialAreRead() throws {
        let square = "vt 0.5 1\n" + ModelFiles.square.replacing("1 2 3 4", with: "1/1 2/1 3/1 4/1")
        let part = try Self.load(
            obj: "mtllib a.mtl b c.mtl\nusemtl m\n" + square,
            beside: [
                "a.mtl": "newmtl n\n", "b c.mtl": "newmtl m\nKd 0.5\nmap_Kd -s 2 3 -o 0.25 d e.png\nmap_d f.png\n",
            ]
        ).parts[0]
        #expect(part.material?.values[.baseColour] == [0.5, 0.5, 0.5] && part.isTransparent)
        #expect(part.material?.maps[.baseColour]?.source.description.hasSuffix("/d e.png") == true)
        #expect(part.mesh.vertices.allSatisfy { $0.texcoord == [1.25, -2, 0, 1] })
    }

    @Test(arguments: [("s off", 6), ("s 1", 4), ("", 4)])
    func smoothingCanBeTurnedOff(statement: String, vertices: Int) throws {
        let roof = "v 0 1 0\nv 0 1 1\nv 1 0 0\nv -1 0 0\n\(statement)\nf 1 2 3\nf 2 1 4\n"
        #expect(try Self.load(obj: roof).parts[0].mesh.vertices.count == vertices)
    }

    static var oddSquares: [String: [UInt8]] {
        let squares = ModelFiles.squares
        var lineEndFirst = squares["binary.ply"]!
        lineEndFirst[lineEndFirst.firstRange(of: "end_header\n".utf8)!.upperBound] = 10
        return [
            "indented.obj": Array(ModelFiles.square.replacing("\n", with: "\n \t").utf8),
            "comments.obj": Array((ModelFiles.square.replacing("\n", with: " # 1/2\n") + "# 3/4").utf8),
            "bare-point.obj": Array("v -1 -1 0\nv 1 -1 .0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n".utf8),
            "strip.ply": ply(faces: "tristrips 1\nproperty list int int vertex_indices", "5 0 1 3 2 -1"),
            "faces-first.ply": Array(
                """
                ply\nformat binary_big_endian 1.0\nelement face 1\nproperty list uchar uchar vertex_indices
                element vertex 4\nproperty char x\nproperty char y\nproperty char z\nend_header\n
                """.utf8) + [4, 0, 1, 2, 3, 255, 255, 0, 1, 255, 0, 1, 1, 0, 255, 1, 0],
            "padded.stl": squares["binary.stl"]! + [0, 0],
            "capitals.stl": Array(String(decoding: squares["text.stl"]!, as: UTF8.self).uppercased().utf8),
            "line-end-first.ply": lineEndFirst,
        ]
    }

    @Test(arguments: oddSquares.keys.sorted()) func anOddButValidFileGivesTheSquare(name: String) throws {
        let model = try Self.load(name, Self.oddSquares[name]!)
        #expect(abs(model.least.x + 1) < 1e-5 && model.greatest == [1, 1, 0] && model.parts[0].mesh.indices.count == 6)
    }

    /// A float cannot tell these corners apart.
    @Test func aSurveyKeepsItsShape() throws {
        let corners: [[Double]] = [[0, 0, 0], [0.1, 0, 0], [0, 0.1, 0]].map { [$0[0] + 5e5, $0[1] + 54e5, 300] }
        func lines(_ keyword: String) -> String { corners.map { "\(keyword)\($0[0]) \($0[1]) \($0[2])\n" }.joined() }
        func ply(_ format: String) -> [UInt8] {
            let properties = ["x", "y", "z"].map { "property double \($0)\n" }.joined()
            return Array("ply\nformat \(format) 1.0\nelement vertex 3\n\(properties)end_header\n".utf8)
        }
        let words = corners.joined().map(\.bitPattern)
        let files: [String: [UInt8]] = [
            "a.obj": Array((lines("v ") + "f 1 2 3\n").utf8),
            "a.stl": Array(
                "solid\nfacet normal 0 0 1\nouter loop\n\(lines("vertex "))endloop\nendfacet\nendsolid\n".utf8),
            "text.ply": ply("ascii") + lines("").utf8,
            "little.ply": ply("binary_little_endian") + words.withUnsafeBytes(Array.init),
            "big.ply": ply("binary_big_endian") + words.map(\.bigEndian).withUnsafeBytes(Array.init),
            "a.glb": ModelFiles.glb(nodes: #"{"mesh": 0, "scale": [0.05, 0.05, 1], "translation": [5e5, 54e5, 300]}"#),
        ]
        for (name, bytes) in files {
            let model = try Self.load(name, bytes)
            #expect(((model.greatest - model.least) * 1e5).rounded(.toNearestOrEven) == [1e4, 1e4, 0], "\(name)")
        }
    }

    @Test func aTextureIsFoundFromItsLibrary() throws {
        let library = "newmtl Paint #2\n  map_Kd -clamp on a.png\n  d 0.5\n"
        let model = try Self.load(
            obj: "mtllib sub/a.mtl\nusemtl Paint #2\n" + ModelFiles.square,
            beside: ["sub/a.mtl": library, "sub/a.png": "", "a.png": ""])
        let map = try #require(model.parts[0].material?.maps[.baseColour])
        #expect(map.source.description.hasSuffix("sub/a.png") && map.sampling.wrap == .clamp)
        #expect(model.parts[0].isTransparent)
    }

    /// (0.5, 1) becomes (1.25, 3.5), which is −2.5 from the top.
    @Test func aWavefrontMapIsScaledAndMoved() throws {
        let library = "newmtl m\nmap_Kd -s 2 3 1 -o 0.25 0.5 0 a.png\nmap_Ke b.png\n"
        let mesh = try Self.load(
            obj: "mtllib a.mtl\nusemtl m\nvt 0.5 1\n" + ModelFiles.square.replacing("1 2 3 4", with: "1/1 2/1 3/1 4/1"),
            beside: ["a.mtl": library]
        ).parts[0].mesh
        #expect(mesh.vertices.allSatisfy { $0.texcoord == [1.25, -2.5, 0, 1] })
        #expect(mesh.moreTexcoords == [Array(repeating: [0.5, 0], count: 4)])
    }

    @Test func nodesMoveTheirMeshes() throws {
        let nodes = """
            {"translation": [10, 0, 0], "children": [1, 2]}, {"mesh": 0, "scale": [2, 3, 1]},
            {"mesh": 0, "translation": [5, 0, 0], "rotation": [0, 0.70710678, 0, 0.70710678]}
            """
        let model = try Self.load("a.glb", ModelFiles.glb(nodes: nodes))
        #expect(
            (model.least * 1000).rounded(.toNearestOrEven) == [8000, -3000, -1000] && abs(model.greatest.x - 15) < 1e-5)
        #expect(model.parts.count == 2 && model.joinedParts.count == 1)
        #expect(
            Set(model.joinedParts[0].mesh.vertices.map { $0.normal.rounded(.toNearestOrEven) + 0 }) == [
                [0, 0, 1, 0], [1, 0, 0, 0],
            ])
    }

    @Test func aMissingCompanionIsNamed() throws {
        let gltf = ModelFiles.gltf(buffer: #""uri": "data.bin", "byteLength": 104"#)
        let error = failure { try Self.load("a.gltf", Array(gltf.utf8)) }
        #expect(error?.code == .missingFile && error?.message.contains("data.bin") == true)
        #expect(
            try Self.load(obj: "mtllib gone.mtl\n" + ModelFiles.square).warnings.first?.message.hasSuffix("gone.mtl")
                == true)
    }

    @Test func normalsAreSmoothAndTangentsFollowU() throws {
        let roof = try Self.load(obj: "v 0 1 0\nv 0 1 1\nv 1 0 0\nv -1 0 0\nf 1 2 3\nf 2 1 4\n")
        #expect(
            roof.parts[0].mesh.vertices.filter { $0.position.y == 1 }.map(\.normal) == [[0, 1, 0, 0], [0, 1, 0, 0]])
        let turned = try Self.load(obj: "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 0 1\nvt 1 0\nf 1/1 2/2 3/3\n").parts[0]
        #expect(
            turned.attributes.contains(.tangent) && turned.mesh.vertices.allSatisfy { $0.tangent == [0, 1, 0, -1] })
    }

    @Test(arguments: Shape.allCases.filter { $0 != .points }) func aShapeFacesWhereItsNormalsPoint(shape: Shape) throws
    {
        let mesh = try Model.load(shape.rawValue, files: SourceFiles()).parts[0].mesh
        let leans = stride(from: 0, to: mesh.indices.count, by: 3).map { first -> Float in
            let corners = (0..<3).map { mesh.vertices[Int(mesh.indices[first + $0])] }
            let (p, q, n) = (
                corners[1].position - corners[0].position, corners[2].position - corners[0].position, corners[0].normal
            )
            return (n * SIMD4(p.y * q.z - p.z * q.y, p.z * q.x - p.x * q.z, p.x * q.y - p.y * q.x, 0)).sum()
        }
        #expect(leans.min()! > -1e-7 && leans.max()! > 1e-5)
    }
}

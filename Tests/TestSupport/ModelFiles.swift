import Harness

/// Small models, written out in each format.
package enum ModelFiles {
    /// Exactly 0.5 lies between two bytes, and drivers round it either way.
    package static let normalsShader =
        "varying vec3 v_normal; void main() { gl_FragColor = vec4(128. / 255. + 0.5 * v_normal, 1); }"
    package static let coloursShader = "varying vec4 v_color; void main() { gl_FragColor = v_color; }"

    /// From −1 to 1 in x and y, facing +z.
    package static let square = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n"
    private static let corners: [Float] = [-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0]
    private static let triangles: [UInt32] = [0, 1, 2, 0, 2, 3]

    private static func bytes<T>(_ values: [T]) -> [UInt8] { values.withUnsafeBytes(Array.init) }

    private static func plyHeader(_ format: String) -> String {
        "ply\nformat \(format) 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
            + "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
    }

    /// That square, by the name of a file.
    package static var squares: [String: [UInt8]] {
        let facets = [triangles[..<3], triangles[3...]].map { $0.map { Array(corners[3 * Int($0)..<3 * Int($0) + 3]) } }
        let written = facets.map { facet in
            "facet normal 0 0 1\nouter loop\n" + facet.map { "vertex \($0[0]) \($0[1]) \($0[2])\n" }.joined()
                + "endloop\nendfacet\n"
        }
        let packed: [UInt8] = facets.flatMap { facet -> [UInt8] in bytes([0, 0, 1] + facet.flatMap(\.self)) + [0, 0] }
        let solid: [UInt8] = Array("solid".utf8) + Array(repeating: 32, count: 75)
        return [
            "a.obj": Array(square.utf8),
            "text.ply": Array((plyHeader("ascii") + "-1 -1 0\n1 -1 0\n1 1 0\n-1 1 0\n4 0 1 2 3\n").utf8),
            "binary.ply": Array(plyHeader("binary_little_endian").utf8) + bytes(corners) + [4]
                + bytes([0, 1, 2, 3] as [UInt32]),
            "text.stl": Array(("solid a\n" + written.joined() + "endsolid a\n").utf8),
            "binary.stl": solid + bytes([2] as [UInt32]) + packed,
            "a.glb": glb(),
        ]
    }

    /// With the top left of a texture at the square's.
    package static var gltfBuffer: [UInt8] {
        bytes(corners) + bytes([0, 1, 1, 1, 1, 0, 0, 0] as [Float]) + bytes(triangles)
    }

    /// `buffer` and `image` are the members of those objects.
    package static func gltf(nodes: String = #"{"mesh": 0}"#, buffer: String, image: String? = nil, imageBytes: Int = 1)
        -> String
    {
        let texture = image.map { #""textures": [{"source": 0}], "images": [{\#($0)}],"# } ?? ""
        return """
            {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [\(nodes)], \(texture)
             "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2, "material": 0}]}],
             "materials": [{"name": "Wet paint", "pbrMetallicRoughness": {"baseColorFactor": [0, 1, 0, 1], "roughnessFactor": 0.2
                \(image == nil ? "" : #", "baseColorTexture": {"index": 0}"#)}}],
             "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
                {"bufferView": 0, "byteOffset": 48, "componentType": 5126, "count": 4, "type": "VEC2"},
                {"bufferView": 0, "byteOffset": 80, "componentType": 5125, "count": 6, "type": "SCALAR"}],
             "bufferViews": [{"buffer": 0, "byteLength": 104}, {"buffer": 0, "byteOffset": 104, "byteLength": \(imageBytes)}],
             "buffers": [{\(buffer)}]}
            """
    }

    package static func glb(nodes: String = #"{"mesh": 0}"#, png: [UInt8]? = nil) -> [UInt8] {
        func chunk(_ name: String, _ body: [UInt8], padding: UInt8) -> [UInt8] {
            let padded = body + Array(repeating: padding, count: -body.count & 3)
            return bytes([UInt32(padded.count)]) + name.utf8 + padded
        }
        let data = gltfBuffer + (png ?? [])
        let json = gltf(
            nodes: nodes, buffer: #""byteLength": \#(data.count)"#,
            image: png.map { _ in #""bufferView": 1, "mimeType": "image/png""# },
            imageBytes: png?.count ?? 1)
        let chunks = chunk("JSON", Array(json.utf8), padding: 32) + chunk("BIN\0", data, padding: 0)
        return Array("glTF".utf8) + bytes([2, UInt32(12 + chunks.count)]) + chunks
    }

    /// Coloured points in no order, joined in pairs if they are to be `lines`.
    package static func scatter(lines: Bool) -> String {
        let points = (1...60).map { index in
            "v "
                + [7919, 6007, 3001, 11, 37, 71].enumerated().map { axis, step in
                    let share = Double(index * index * step % 997) / 997
                    return "\(axis < 3 ? 2 * share - 1 : share)"
                }.joined(separator: " ")
        }
        return (points + (lines ? (0..<30).map { "l \(2 * $0 + 1) \(2 * $0 + 2)" } : [])).joined(separator: "\n") + "\n"
    }
}

extension Folder {
    package func write(_ bytes: [UInt8], to name: String) throws { try Files.write(bytes, to: self[name]) }

    /// The shader `a.frag` on a model, with what a command line could add.
    package func scene(on model: String, changing change: (inout SceneRequest) -> Void = { _ in }) throws -> Scene {
        var request = SceneRequest(self["a.frag"])
        request.options.model = model.contains(".") ? self[model] : model
        change(&request)
        return try Scene(request)
    }
}

/// Builds a glTF file from arrays and pieces of JSON. Each call that adds something returns its index.
package struct GLTFWriter {
    package var root: JSON = ["asset": ["version": "2.0"] as JSON]

    package init() {}

    package var text: String { root.text() }

    @discardableResult
    package mutating func add(_ list: String, _ item: String) throws -> Int {
        let items: [JSON] = root[list]?.array ?? []
        root[list] = JSON(.array(items + [try JSON(parsing: item, at: SourcePlace(list))]))
        return items.count
    }

    package mutating func buffer<Number>(_ numbers: [Number]) throws -> Int {
        let bytes: [UInt8] = numbers.withUnsafeBytes(Array.init)
        return try add("buffers", #"{"byteLength": \#(bytes.count), "uri": "data:;base64,\#(base64(bytes))"}"#)
    }

    /// `more` is further members.
    package mutating func view<Number>(_ numbers: [Number], _ more: String = "") throws -> Int {
        let length: Int = MemoryLayout<Number>.size * numbers.count
        return try add("bufferViews", #"{"buffer": \#(buffer(numbers)), "byteLength": \#(length), \#(more)}"#)
    }

    package mutating func accessor<Number>(_ numbers: [Number], width: Int, _ more: String = "") throws -> Int {
        let codes: [String: Int] = ["Int8": 5120, "UInt8": 5121, "Int16": 5122, "UInt16": 5123, "UInt32": 5125]
        let type: String = [1: "SCALAR", 16: "MAT4"][width] ?? "VEC\(width)"
        return try add(
            "accessors",
            """
            {"bufferView": \(view(numbers)), "componentType": \(codes["\(Number.self)"] ?? 5126), "type": "\(type)",
             "count": \(numbers.count / width), \(more)}
            """)
    }

    package mutating func texture(_ picture: Picture, sampler: String = #""magFilter": 9728"#) throws -> Int {
        let image: Int = try add("images", #"{"uri": "data:image/png;base64,\#(base64(picture.png()))"}"#)
        return try add("textures", #"{"source": \#(image), "sampler": \#(add("samplers", "{\(sampler)}"))}"#)
    }

    /// A mesh from −1 to 1 that faces +z, with the top left of a texture at its own. `attributes` add to its own, or
    /// replace them, and `primitive` is further members.
    @discardableResult
    package mutating func square(material: String = "", attributes: [String: Int] = [:], primitive: String = "") throws
        -> Int
    {
        let own: [String: Int] = [
            "POSITION": try accessor([-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0] as [Float], width: 3),
            "TEXCOORD_0": try accessor([0, 1, 1, 1, 1, 0, 0, 0] as [Float], width: 2),
        ]
        let members: String = own.merging(attributes) { $1 }.map { "\"\($0)\": \($1)" }.joined(separator: ", ")
        return try add(
            "meshes",
            """
            {"primitives": [{"attributes": {\(members)}, "indices": \(accessor([0, 1, 2, 0, 2, 3] as [UInt8], width: 1)),
                "material": \(add("materials", "{\(material)}")), \(primitive)}]}
            """)
    }

    /// A square in a node of its own.
    package mutating func show(material: String = "", attributes: [String: Int] = [:], node: String = "") throws {
        try add("nodes", #"{"mesh": \#(square(material: material, attributes: attributes)), \#(node)}"#)
    }
}

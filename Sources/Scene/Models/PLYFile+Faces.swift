import Diagnostics

/// assimp draws one triangle of a strip, passes over the colours of faces, and wants the vertices first.
extension PLYFile {
    private static let channels: [String] = ["red", "green", "blue", "alpha"]

    private func properties(of name: String) -> [Property] { elements.first { $0.name == name }?.properties ?? [] }

    /// None if the vertices have colours of their own.
    private var faceColours: [Property] {
        guard !properties(of: "vertex").contains(where: { $0.name == "red" }) else { return [] }
        return properties(of: "face").filter { Self.channels.contains($0.name) }
    }

    var hasUnusualFaces: Bool {
        let names: [String] = elements.filter { $0.count > 0 }.map(\.name)
        guard let vertices = names.firstIndex(of: "vertex") else { return false }
        return names.contains("tristrips") || names[..<vertices].contains("face") || !faceColours.isEmpty
    }

    /// The same model as text: vertices, and then faces that hold nothing but their corners.
    func withPlainFaces() throws -> [UInt8] {
        var vertices: [String] = []
        var faces: [(corners: [Int], colour: String)] = []
        let colours: [Property] = faceColours
        var position: Int = bodyStart
        for (name, count, properties) in elements where !properties.isEmpty {
            for _ in 0..<count {
                let item = try properties.map { (property: $0, numbers: try numbers(of: $0, at: &position)) }
                let list = item.first { $0.property.lengthBytes != nil }?.numbers.map { Int($0) ?? .max } ?? []
                let single = item.filter { $0.property.lengthBytes == nil }
                let colour = single.filter { value in colours.contains { $0.name == value.property.name } }
                switch name {
                case "vertex": vertices.append(single.flatMap(\.numbers).joined(separator: " "))
                case "face": faces.append((list, colour.flatMap(\.numbers).joined(separator: " ")))
                case "tristrips": faces += Self.triangles(ofStrips: list).map { ($0, "") }
                default: break
                }
            }
        }
        guard faces.allSatisfy({ $0.corners.allSatisfy(vertices.indices.contains) }) else {
            throw Diagnostic.damagedModel("a face names a vertex that is not there")
        }
        if !colours.isEmpty {
            // Each face gets vertices of its own, to hold its colour.
            let shared: [String] = exchange(&vertices, with: [])
            for (index, face) in faces.enumerated() {
                faces[index].corners = face.corners.indices.map { vertices.count + $0 }
                vertices += face.corners.map { shared[$0] + " " + face.colour }
            }
        }
        let declared: [Property] = properties(of: "vertex").filter { $0.lengthBytes == nil } + colours
        var lines: [String] = ["ply", "format ascii 1.0", "element vertex \(vertices.count)"]
        lines += declared.map { "property \($0.type) \($0.name)" }
        lines += ["element face \(faces.count)", "property list int int vertex_indices", "end_header"] + vertices
        lines += faces.map { ([$0.corners.count] + $0.corners).map(String.init).joined(separator: " ") }
        return Array(lines.joined(separator: "\n").utf8)
    }

    /// −1 ends a strip. Every second triangle is turned over, so that all face one way.
    private static func triangles(ofStrips indices: [Int]) -> [[Int]] {
        indices.split(separator: -1).map(Array.init).flatMap { strip in
            strip.indices.dropLast(2).map { [strip[$0 + $0 % 2], strip[$0 + 1 - $0 % 2], strip[$0 + 2]] }
        }
    }

    /// A property's value, or those of its list, as text.
    private func numbers(of property: Property, at position: inout Int) throws -> [String] {
        func next(_ size: Int) throws -> ArraySlice<UInt8> {
            guard let range = take(size, at: &position) else { throw Diagnostic.damagedModel("it ends early") }
            return bytes[range]
        }
        let count: UInt64 = try property.lengthBytes.map { word(try next($0)) } ?? 1
        var numbers: [String] = []
        for _ in 0..<count { numbers.append(text(of: try next(property.valueBytes), type: property.type)) }
        return numbers
    }

    private func text(of value: ArraySlice<UInt8>, type: String) -> String {
        guard format != .ascii else { return String(decoding: value, as: UTF8.self) }
        let bits: UInt64 = word(value)
        let unusedBits: Int = 64 - 8 * value.count
        switch type {
        case "float", "float32": return Float(bitPattern: UInt32(bits)).description
        case "double", "float64": return Double(bitPattern: bits).description
        default: return type.hasPrefix("u") ? "\(bits)" : "\(Int64(bitPattern: bits << unusedBits) >> unusedBits)"
        }
    }
}

/// The GLSL types that a Swift value stands for, which choose among a function's overloads.
/// A type of the user's own stands for the struct of its name.
func typeNames(of value: any ShaderValue) -> [String] {
    if let scalar = scalarType(type(of: value)) { return [scalar.name] }
    if let vector = value as? any SIMD { return vectorName(of: vector).map { [$0] } ?? [] }
    guard let elements = value as? [any ShaderValue], let first = elements.first else { return ["\(type(of: value))"] }
    let names: [String] = typeNames(of: first)
    let arrays: [String] = names.map { "\($0)[\(elements.count)]" }
    if first is Bool { return ["bvec\(elements.count)"] + arrays }
    return names.filter { $0.hasPrefix("vec") }.map { "mat\(elements.count)x\($0.suffix(1))" } + arrays
}

private func vectorName<Vector: SIMD>(of vector: Vector) -> String? {
    scalarType(Vector.Scalar.self).map { "\($0.prefix)vec\(Vector.scalarCount)" }
}

/// A `Double` is a `float` with more bits for the reference.
private func scalarType(_ type: Any.Type) -> (name: String, prefix: String)? {
    if type is any BinaryFloatingPoint.Type { return ("float", "") }
    if type is any SignedInteger.Type { return ("int", "i") }
    if type is any UnsignedInteger.Type { return ("uint", "u") }
    return type is Bool.Type ? ("bool", "b") : nil
}

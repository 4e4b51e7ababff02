import CWorker
import JSON

/// The elements of an accessor, as floats.
struct GLTFValues {
    /// The numbers in each element.
    let width: Int
    var numbers: [Float]

    var count: Int { numbers.count / width }

    /// The components that it lacks are those of (0, 0, 0, 1).
    @inline(__always) subscript(index: Int) -> SIMD4<Float> {
        let first: Int = index * width
        return SIMD4(
            numbers[first], width > 1 ? numbers[first + 1] : 0, width > 2 ? numbers[first + 2] : 0,
            width > 3 ? numbers[first + 3] : 1)
    }
}

/// Reads accessors of every type, with their strides and sparse replacements, and meshes that Draco has compressed.
final class GLTFAccessors {
    /// The raw values are GL's.
    private enum Component: Int {
        case byte = 5120
        case unsignedByte, short, unsignedShort
        case unsignedInt = 5125
        case float

        init(of holder: JSON) throws {
            let code: JSON = try holder.required("componentType")
            guard let known = Component(rawValue: try code.asInt()) else {
                throw code.mistake("there is no component type \(code.text())")
            }
            self = known
        }

        /// The value that stands for 1, if the accessor is normalised.
        var unit: Float? { [.byte: 127, .unsignedByte: 255, .short: 32767, .unsignedShort: 65535][self] }
        var isUnsigned: Bool { [.unsignedByte, .unsignedShort, .unsignedInt].contains(self) }
    }

    /// Where numbers lie in a buffer view.
    private struct Layout {
        let holder: JSON
        let component: Component
        let count: Int
        let width: Int
    }

    private static let widths: [String: Int] = ["SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16]

    private let file: GLTFFile
    /// Primitives often share their vertices.
    private var known: [Int: GLTFValues] = [:]

    init(of file: GLTFFile) { self.file = file }

    func count(_ index: JSON) throws -> Int { try file.item(index, of: "accessors").size("count") }

    func values(_ index: JSON) throws -> GLTFValues {
        let number: Int = try index.asInt()
        if let values = known[number] { return values }
        let accessor: JSON = try file.item(index, of: "accessors")
        let type: JSON = try accessor.required("type")
        guard let width = Self.widths[try type.asString()] else {
            throw type.mistake("an accessor of type \(type.text()) has no use here")
        }
        let numbers: [Float] = try numbers(of: accessor, width: width) { Float($0) }
        let values: GLTFValues = try normalised(GLTFValues(width: width, numbers: numbers), as: accessor)
        known[number] = values
        return values
    }

    func indices(_ index: JSON) throws -> [UInt32] {
        let accessor: JSON = try file.item(index, of: "accessors")
        guard try Component(of: accessor).isUnsigned else { throw accessor.mistake("indices must be unsigned") }
        return try numbers(of: accessor, width: 1) { UInt32($0) }
    }

    /// `compression` is the extension's object. `accessors` are the primitive's, by the names of its attributes.
    func dracoMesh(_ compression: JSON, accessors: JSON) throws -> (indices: [UInt32], values: [String: GLTFValues]) {
        let packed = Array(try file.view(compression.required("bufferView")))
        return try Worker.run(CWORKER_DRACO, on: "mesh") { _ in
            packed
        } decoding: { answer in
            let indices = Array(answer.blob().bindMemory(to: UInt32.self))
            var decoded: [Int: GLTFValues] = [:]
            for _ in 0..<answer.count() {
                let id: Int = answer.count()
                let width: Int = max(1, answer.count())
                decoded[id] = GLTFValues(width: width, numbers: Array(answer.blob().bindMemory(to: Float.self)))
            }
            var values: [String: GLTFValues] = [:]
            for (name, id) in try compression.required("attributes").asMembers() {
                guard let raw = decoded[try id.asInt()] else { throw id.mistake("the Draco mesh lacks \(name)") }
                guard let index = accessors[name] else { continue }
                values[name] = try normalised(raw, as: file.item(index, of: "accessors"))
            }
            return (indices, values)
        }
    }

    private func normalised(_ values: GLTFValues, as accessor: JSON) throws -> GLTFValues {
        guard try accessor["normalized"]?.asBool() == true, let unit = try Component(of: accessor).unit else {
            return values
        }
        return GLTFValues(width: values.width, numbers: values.numbers.map { max($0 / unit, -1) })
    }

    @inline(__always) private func numbers<Number: AdditiveArithmetic>(
        of accessor: JSON, width: Int, convert: (Double) -> Number
    ) throws -> [Number] {
        let component = try Component(of: accessor)
        let count: Int = try accessor.size("count")
        var numbers: [Number]
        if accessor["bufferView"] != nil {
            numbers = try read(Layout(holder: accessor, component: component, count: count, width: width), convert)
        } else {
            try file.reserve(bytes: 4 * count * width)
            numbers = Array(repeating: .zero, count: count * width)
        }
        guard let sparse = accessor["sparse"] else { return numbers }
        let changes: Int = try sparse.size("count")
        let holder: JSON = try sparse.required("indices")
        let kind = try Component(of: holder)
        guard kind.isUnsigned else { throw holder.mistake("indices must be unsigned") }
        let places: [Int] = try read(Layout(holder: holder, component: kind, count: changes, width: 1)) { Int($0) }
        let values: [Number] = try read(
            Layout(holder: sparse.required("values"), component: component, count: changes, width: width), convert)
        for (change, place) in places.enumerated() {
            guard place < count else { throw holder.mistake("a sparse index lies beyond its accessor") }
            for part in 0..<width { numbers[place * width + part] = values[change * width + part] }
        }
        return numbers
    }

    @inline(__always) private func read<Number>(_ layout: Layout, _ convert: (Double) -> Number) throws -> [Number] {
        switch layout.component {
        case .byte: try read(layout, stored: Int8.self) { convert(Double($0)) }
        case .unsignedByte: try read(layout, stored: UInt8.self) { convert(Double($0)) }
        case .short: try read(layout, stored: Int16.self) { convert(Double($0)) }
        case .unsignedShort: try read(layout, stored: UInt16.self) { convert(Double($0)) }
        case .unsignedInt: try read(layout, stored: UInt32.self) { convert(Double($0)) }
        case .float: try read(layout, stored: Float.self) { convert(Double($0)) }
        }
    }

    private func read<Stored: BitwiseCopyable, Number>(
        _ layout: Layout, stored: Stored.Type, convert: (Stored) -> Number
    ) throws -> [Number] {
        let size: Int = MemoryLayout<Stored>.size
        let index: JSON = try layout.holder.required("bufferView")
        let bytes: ArraySlice<UInt8> = try file.view(index)
        let offset: Int = try layout.holder.size("byteOffset", default: 0)
        let written: Int = try file.item(index, of: "bufferViews").size("byteStride", default: 0)
        let stride: Int = written == 0 ? size * layout.width : written
        guard layout.count == 0 || offset + stride * (layout.count - 1) + size * layout.width <= bytes.count else {
            throw layout.holder.mistake("an accessor runs past the end of its buffer view")
        }
        try file.reserve(bytes: MemoryLayout<Number>.stride * layout.count * layout.width)
        return bytes.withUnsafeBytes { raw in
            var numbers: [Number] = []
            numbers.reserveCapacity(layout.count * layout.width)
            for element in 0..<layout.count {
                for part in 0..<layout.width {
                    let place: Int = offset + element * stride + part * size
                    numbers.append(convert(raw.loadUnaligned(fromByteOffset: place, as: Stored.self)))
                }
            }
            return numbers
        }
    }
}

import Diagnostics
import Numbers

/// A buffer of storage or of vertices. It starts with its contents and then zeros, or as its provider fills it.
package struct BufferResource: Sendable {
    /// A number in each element. Columns lie one after another from the element's start.
    package typealias Column = (name: String, type: ValueType.Scalar)

    package var name: String
    package var count: Expression
    /// Bytes from one element to the next.
    package var stride: Int
    /// Empty if the scene does not say what the buffer holds.
    package var columns: [Column] = []
    package var contents: [UInt8] = []
    /// If not, it starts again in each frame.
    package var isKept = true
    package private(set) var provider: (any ProviderSource)?

    package init(_ name: String, count: Expression, stride: Int) {
        (self.name, self.count, self.stride) = (name, count, stride)
    }

    package init(_ name: String, provider: any ProviderSource) {
        self.init(name, count: .number(0), stride: provider.stride)
        (self.provider, columns) = (provider, provider.columns)
    }

    /// A buffer with no columns reads as 32-bit words.
    package func table(of bytes: [UInt8]) -> Table {
        let (columns, stride) = columns.isEmpty ? ([("word", .uint)], 4) : (columns, stride)
        var values: [Double] = []
        bytes.withUnsafeBytes { raw in
            for row in 0..<raw.count / stride {
                var offset = row * stride
                for column in columns {
                    switch column.type {
                    case .float: values.append(Double(raw.loadUnaligned(fromByteOffset: offset, as: Float.self)))
                    case .double: values.append(raw.loadUnaligned(fromByteOffset: offset, as: Double.self))
                    case .int: values.append(Double(raw.loadUnaligned(fromByteOffset: offset, as: Int32.self)))
                    case .uint, .bool: values.append(Double(raw.loadUnaligned(fromByteOffset: offset, as: UInt32.self)))
                    }
                    offset += column.type.bytes
                }
            }
        }
        return Table(columns: columns.map(\.name), values: values)
    }
}

extension ValueType.Scalar {
    package var bytes: Int { self == .double ? 8 : 4 }
}

extension Diagnostic {
    package static func smallBuffer(_ bytes: Int, for block: String, needing least: Int) -> Diagnostic {
        Diagnostic(.badSize, "the block '\(block)' needs \(least) bytes, and its buffer has \(bytes)")
    }
}

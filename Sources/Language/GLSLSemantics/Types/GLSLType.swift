/// The type of a variable or an expression.
package enum GLSLType: Hashable, Sendable, CustomStringConvertible {
    /// After a mistake, or for what the checker does not model. It fits wherever any type would.
    case unknown
    case void
    /// A scalar, a vector or a matrix.
    case value(ValueType)
    /// A sampler, an image or an atomic counter, by its name.
    case opaque(String)
    /// A structure or an interface block, by its symbol's number.
    case structure(id: Int, name: String)
    /// The length is nil where it is left out, or is a constant that `Constants` cannot work out.
    indirect case array(of: GLSLType, length: Int?)

    package static let bool = value(ValueType(.bool))
    package static let int = value(ValueType(.int))

    /// A type that the language itself names.
    package init?(builtIn name: String) {
        if let type = ValueType(glsl: name) {
            self = .value(type)
        } else if name == "void" {
            self = .void
        } else if Self.opaqueNames.contains(name) {
            self = .opaque(name)
        } else {
            return nil
        }
    }

    private static let opaqueNames: Set<String> = {
        let shapes = [
            "1D", "2D", "3D", "Cube", "2DRect", "1DArray", "2DArray", "CubeArray", "Buffer", "2DMS", "2DMSArray",
        ]
        let kinds = ["sampler", "isampler", "usampler", "image", "iimage", "uimage"]
        let shadows = ["1D", "2D", "Cube", "2DRect", "1DArray", "2DArray", "CubeArray"].map { "sampler\($0)Shadow" }
        return Set(kinds.flatMap { kind in shapes.map { kind + $0 } } + shadows + ["atomic_uint"])
    }()

    package var value: ValueType? { if case .value(let type) = self { type } else { nil } }

    /// How many elements, columns or components an index chooses among, if that is known.
    package var indexCount: Int? {
        if case .array(_, let length) = self { return length }
        return value.map { $0.columns > 1 ? $0.columns : $0.rows }
    }

    /// Itself, without any array around it.
    package var element: GLSLType { if case .array(let inner, _) = self { inner.element } else { self } }

    package var description: String {
        switch self {
        case .unknown: return "?"
        case .void: return "void"
        case .value(let type): return type.description
        case .opaque(let name), .structure(_, let name): return name
        case .array(let element, let length):
            let inner = element.description
            let name = inner.prefix { $0 != "[" }
            return "\(name)[\(length.map(String.init) ?? "")]\(inner.dropFirst(name.count))"
        }
    }

    /// What an implicit conversion costs, from 0 for none; nil if there is no such conversion (GLSL 4.50, section 6.1).
    package func costOfConverting(to other: GLSLType) -> Int? {
        switch (self, other) {
        case (.unknown, _), (_, .unknown): return 0
        case (.value(let from), .value(let to)):
            guard from.rows == to.rows, from.columns == to.columns else { return nil }
            return from.scalar.costOfConverting(to: to.scalar)
        case (.array(let from, let fromLength), .array(let to, let toLength)):
            return fromLength == nil || toLength == nil || fromLength == toLength ? from.costOfConverting(to: to) : nil
        default: return self == other ? 0 : nil
        }
    }

    package func converts(to other: GLSLType) -> Bool { costOfConverting(to: other) != nil }
}

extension ValueType.Scalar {
    fileprivate func costOfConverting(to other: Self) -> Int? {
        switch (self, other) {
        case _ where self == other: 0
        case (.float, .double): 1
        case (.int, .uint), (.int, .float), (.uint, .float): 2
        case (.int, .double), (.uint, .double): 3
        default: nil
        }
    }

    /// The type that both operands of an operator are converted to.
    func unified(with other: Self) -> Self? {
        costOfConverting(to: other) != nil ? other : other.costOfConverting(to: self) != nil ? self : nil
    }
}

/// What a node says besides its operands. The numbers, apart from labels, are indices into `Metadata`.
package enum Payload: Hashable, Sendable {
    case empty
    case derivative(Derivative)
    /// An entry of the table whose value is known while translating.
    case constant(Int32)
    /// An entry that the host fills, or the first of an array.
    case tableEntry(Int32)
    case buffer(Int32)
    case atomic(AtomicOperation, buffer: Int32)
    case lookup(Int32)
    /// The if, block or loop that a control node belongs to, or leaves.
    case label(Int32)
    case check(Int32)
    case note(Int32, component: Int32)
    /// On a division by a constant.
    case constantDivisor
    /// On the `atan2` that stands for an asin or an acos.
    case inverseSine
    /// As a modelled GPU's own unit computes it. A `multiplyAdd` is fused, a `divide` is the reciprocal of `b`, and a root,
    /// a wave, `exp2` and `log2` come from its tables.
    case native
    case input(port: Int32)
    case output(port: Int32)

    package enum Kind: Sendable {
        case empty, derivative, constant, tableEntry, buffer, lookup, label, check, note, constantDivisor, inverseSine
        case input, output, atomic, native
    }

    var kind: Kind {
        switch self {
        case .empty: .empty
        case .derivative: .derivative
        case .constant: .constant
        case .tableEntry: .tableEntry
        case .buffer: .buffer
        case .atomic: .atomic
        case .lookup: .lookup
        case .label: .label
        case .check: .check
        case .note: .note
        case .constantDivisor: .constantDivisor
        case .inverseSine: .inverseSine
        case .native: .native
        case .input: .input
        case .output: .output
        }
    }
}

package struct Derivative: Hashable, Sendable {
    package enum Axis: Sendable { case x, y }
    /// With `either`, the implementation may choose.
    package enum Control: Sendable { case either, fine, coarse }

    package let axis: Axis
    package let control: Control

    package init(along axis: Axis, _ control: Control = .either) {
        self.axis = axis
        self.control = control
    }
}

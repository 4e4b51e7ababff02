import ShaderIR

/// The tables of a GPU's special function unit, which interpolates each function by a parabola (Oberman and Siu, 2005).
/// `TableFunctions.swift` reads them.
@usableFromInline package struct SpecialFunctions: Sendable {
    /// It lives as long as the process, because compiled code holds its address.
    @usableFromInline package struct Table: @unchecked Sendable {
        /// A row's second word holds its slope above this many bits of its curve.
        @inlinable package static var curveBits: Int32 { 13 }

        /// Each column has this many spare words at either end, so that a vector may be loaded from around any row.
        package static let margin = 16

        /// Of each row: its base, and its slope with its curve.
        @usableFromInline package let bases: UnsafePointer<Int32>
        @usableFromInline package let shapes: UnsafePointer<Int32>
        @usableFromInline package let bias: Int32
        package let rowCount: Int

        /// Commas part the rows. Each is a base, a slope and a curve.
        package init(bias: Int32, _ text: String) {
            let rows: [[Int32]] = text.split(separator: ",").map {
                $0.split(whereSeparator: \.isWhitespace).compactMap { Int32($0) }
            }
            func column(_ word: ([Int32]) -> Int32) -> UnsafePointer<Int32> {
                let spare = [Int32](repeating: 0, count: Self.margin)
                let words: [Int32] = spare + rows.map(word) + spare
                let memory = UnsafeMutablePointer<Int32>.allocate(capacity: words.count)
                memory.initialize(from: words, count: words.count)
                return UnsafePointer(memory + Self.margin)
            }
            bases = column { $0[0] }
            shapes = column { $0[1] << Self.curveBits | $0[2] & (1 << Self.curveBits - 1) }
            self.bias = bias
            rowCount = rows.count
        }
    }

    package let reciprocal: Table, inverseRoot: Table, squareRoot: Table, exp2: Table, log2: Table, sine: Table

    package init(reciprocal: Table, inverseRoot: Table, squareRoot: Table, exp2: Table, log2: Table, sine: Table) {
        self.reciprocal = reciprocal
        self.inverseRoot = inverseRoot
        self.squareRoot = squareRoot
        self.exp2 = exp2
        self.log2 = log2
        self.sine = sine
    }

    package func table(for op: Opcode) -> Table {
        switch op {
        case .divide: reciprocal
        case .squareRoot: squareRoot
        case .inverseRoot: inverseRoot
        case .exp2: exp2
        case .log2: log2
        case .sine, .cosine: sine
        default: preconditionFailure("\(op) has no table")
        }
    }
}

import SceneModel

/// A 4×4 matrix of expressions, by column. Zeros and ones are folded away as it is multiplied.
struct Matrix {
    typealias Vector = [Expression]

    let components: [Expression]

    init(columns: [Vector]) { components = Array(columns.joined()) }

    /// The derived value of this name.
    init(named name: String) { components = Vector(named: name, count: 16) }

    /// The columns of its upper left 3×3, and its translation.
    init(_ x: Vector, _ y: Vector, _ z: Vector, moving offset: Vector) {
        self.init(columns: [x + [0], y + [0], z + [0], offset + [1]])
    }

    init(scaling factors: Vector, moving offset: Vector) {
        self.init([factors[0], 0, 0], [0, factors[1], 0], [0, 0, factors[2]], moving: offset)
    }

    subscript(column: Int) -> Vector { Array(components[4 * column..<4 * column + 4]) }

    var upperLeft: Vector { (0..<3).flatMap { self[$0].prefix(3) } }

    /// For one that only turns and moves.
    var rigidInverse: Matrix {
        let axes = (0..<3).map { Array(self[$0].prefix(3)) }
        let rows = (0..<3).map { row in axes.map { $0[row] } }
        return Matrix(rows[0], rows[1], rows[2], moving: axes.map { 0 - $0.dot(self[3]) })
    }

    static func * (a: Matrix, b: Matrix) -> Matrix {
        Matrix(columns: (0..<4).map { column in (0..<4).map { row in (0..<4).map { a[$0][row] }.dot(b[column]) } })
    }
}

extension [Expression] {
    /// The components of a parameter or a derived value.
    init(named name: String, count: Int = 3) { self = (0..<count).map { .parameter(name, component: $0) } }

    func dot(_ other: Self) -> Expression {
        let terms = zip(self, other).filter { $0 != 0 && $1 != 0 }.map { $0 == 1 ? $1 : $1 == 1 ? $0 : $0 * $1 }
        return terms.dropFirst().reduce(terms.first ?? 0, +)
    }

    var length: Expression { .apply(.sqrt, [dot(self)]) }
}

import Synchronization

extension BuiltIn {
    package struct Row: Sendable {
        /// Overloads, as `result parameters | result parameters`. A parameter may begin `out:`, `inout:` or `const:`.
        ///
        /// - F, I, U and B are floats, ints, uints and bools, of one to four components that agree within an overload.
        /// - N is any kind of number, and R a float or a double. n and r are their scalars.
        /// - M is a matrix, with its `column`, `row` and `transposed`. Q is a square one.
        /// - S is a sampler, P a position in it, H one with a divisor, X one in texels, and Z its size. W is no volume.
        /// - J is a storage image, G its texel and g that texel's scalar. `?` is any type.
        let forms: String
        package let kind: Kind
        package let availability: Availability
        /// Where its result is undefined.
        package let restrictions: [Restriction]
        /// One component, from the same component of each argument. Nil if constants are not worked out through it.
        let value: (@Sendable ([Double]) -> Double)?
        /// For a lookup whose position has a divisor, the same lookup without.
        package private(set) var unprojected: BuiltIn?

        init(
            _ forms: String, _ kind: Kind = .arithmetic, since availability: Availability = .always,
            unless restrictions: [Restriction] = [], value: (@Sendable ([Double]) -> Double)? = nil
        ) {
            self.forms = forms
            self.kind = kind
            self.availability = availability
            self.restrictions = restrictions
            self.value = value
        }

        static func lookup(_ forms: String, _ level: Level, projecting plain: BuiltIn? = nil) -> Row {
            var row = Row(forms, .lookup(level), since: .glsl130)
            row.unprojected = plain
            return row
        }
    }

    package enum Kind: Equatable, Sendable {
        case arithmetic, comparison, logic, bitCast, packing
        /// It gives an argument or a whole number, and so adds no rounding error.
        case selection
        /// With the function that leaves the choice between fine and coarse to the driver.
        case derivative(BuiltIn)
        case lookup(Level)
        /// It asks for an image's dimensions, and reads no texel.
        case size
        case interpolation, noise, memory, atomic, barrier
    }

    /// How a lookup comes by its mip level.
    package enum Level: Sendable {
        /// From the derivatives of its position.
        case implicit
        case explicit, gradients
        /// It is given one, and reads a single texel.
        case fetch
        /// It reads four texels of the first level.
        case gather
        /// It only says which level an implicit lookup would read.
        case query
    }

    /// By its name in any version.
    package init?(named name: String) {
        guard let found = Self.byName[name] else { return nil }
        self = found
    }

    /// Such as `texture2DLod`, each with what it is in 4.50.
    package static let olderLookups: [String: BuiltIn] = {
        var names: [String: BuiltIn] = [:]
        for shape in ["1D", "2D", "3D", "Cube", "2DRect", "1DArray", "2DArray"] {
            for kind in ["", "Proj", "Lod", "ProjLod", "Grad", "ProjGrad"] {
                for vendor in ["", "EXT", "ARB"] {
                    names["texture\(shape)\(kind)\(vendor)"] = Self(rawValue: "texture\(kind)")
                }
            }
        }
        return names
    }()

    private static let byName = olderLookups.merging(allCases.map { ($0.rawValue, $0) }) { $1 }
    private static let expanded = Mutex<[BuiltIn: [Signature]]>([:])

    package var kind: Kind { row.kind }
    /// Nil unless it is a lookup.
    package var level: Level? { if case .lookup(let level) = kind { level } else { nil } }

    /// Whether a call with constant arguments is a constant expression (section 4.3.3).
    package var canBeConstant: Bool {
        [.arithmetic, .selection, .comparison, .logic, .bitCast, .packing].contains(kind)
    }

    /// Whether it reads the values of neighbouring pixels.
    package func takesDerivatives(withMipmaps hasMipmaps: Bool) -> Bool {
        if case .derivative = kind { return true }
        return level == .query || (level == .implicit && hasMipmaps)
    }

    /// For a sampler whose overloads are not listed. Nil if this takes no sampler.
    func result(withSampler name: String) -> GLSLType? {
        guard name.contains("sampler") else { return nil }
        if self == .textureSize {
            let axes: Int = name.contains("1D") || name.contains("Buffer") ? 1 : name.contains("3D") ? 3 : 2
            return .value(ValueType(.int, rows: axes + (name.contains("Array") ? 1 : 0)))
        }
        guard let level else { return kind == .size ? .int : nil }
        if level == .query { return .value(.vector(2)) }
        if name.hasSuffix("Shadow"), level != .gather { return .value(.float) }
        return .value(ValueType(name.hasPrefix("i") ? .int : name.hasPrefix("u") ? .uint : .float, rows: 4))
    }

    package var overloads: [Signature] {
        Self.expanded.withLock { known in
            if let overloads = known[self] { return overloads }
            let all = row.forms.split(separator: "|").flatMap(Signature.all(ofForm:))
            // Scalars have operators for these.
            let overloads =
                kind == .comparison || kind == .logic ? all.filter { $0.parameters[0].indexCount != 1 } : all
            known[self] = overloads
            return overloads
        }
    }
}

extension Signature {
    private typealias Meaning = [String: GLSLType]

    fileprivate static func all(ofForm form: Substring) -> [Signature] {
        let words = form.split(separator: " ").map { $0.split(separator: ":").map(String.init) }
        let names = words.compactMap(\.last)
        let passing = words.dropFirst().map { Passing(rawValue: $0[0]) ?? .in }
        return meanings(of: Set(names)).compactMap { meaning in
            let types = names.compactMap { $0 == "?" ? .unknown : meaning[$0] ?? GLSLType(builtIn: $0) }
            guard types.count == names.count else { return nil }
            return Signature(result: types[0], parameters: Array(types.dropFirst()), passing: passing)
        }
    }

    /// Each way to read the letters of a form.
    private static func meanings(of letters: Set<String>) -> [Meaning] {
        func named(_ names: [String: String]) -> Meaning { names.compactMapValues(GLSLType.init(builtIn:)) }
        if letters.contains("P") || letters.contains("S") {
            return [
                ["S": "sampler2D", "W": "sampler2D", "P": "vec2", "X": "ivec2", "H": "vec3", "Z": "ivec2"],
                ["S": "sampler2D", "W": "sampler2D", "P": "vec2", "X": "ivec2", "H": "vec4", "Z": "ivec2"],
                ["S": "samplerCube", "W": "samplerCube", "P": "vec3", "Z": "ivec2"],
                ["S": "sampler3D", "P": "vec3", "X": "ivec3", "H": "vec4", "Z": "ivec3"],
            ].map(named)
        }
        if letters.contains("J") {
            return [("", "float"), ("i", "int"), ("u", "uint")].flatMap { prefix, scalar in
                [("2D", "ivec2", "ivec2"), ("3D", "ivec3", "ivec3"), ("Cube", "ivec3", "ivec2")].map {
                    shape, position, size in
                    named(["J": prefix + "image" + shape, "G": prefix + "vec4", "g": scalar, "X": position, "Z": size])
                }
            }
        }
        if letters.contains("Q") {
            return ValueType.matrices.filter { $0.rows == $0.columns }.map { ["Q": .value($0)] }
        }
        if letters.contains("M") {
            return ValueType.matrices.map { matrix in
                [
                    "M": matrix, "column": .vector(matrix.rows), "row": .vector(matrix.columns),
                    "transposed": matrix.transposed,
                ]
                .mapValues(GLSLType.value)
            }
        }
        guard !letters.isDisjoint(with: ["F", "I", "U", "B", "N", "R"]) else { return [[:]] }
        let scalars: [ValueType.Scalar] =
            letters.contains("N")
            ? [.float, .int, .uint, .double] : letters.contains("R") ? [.float, .double] : [.float]
        return scalars.flatMap { scalar in
            (1...4).map { rows in
                let kinds: [String: ValueType.Scalar] = [
                    "F": .float, "I": .int, "U": .uint, "B": .bool, "N": scalar, "R": scalar,
                ]
                let single = GLSLType.value(ValueType(scalar))
                return kinds.mapValues { .value(ValueType($0, rows: rows)) }.merging(["n": single, "r": single]) { $1 }
            }
        }
    }
}

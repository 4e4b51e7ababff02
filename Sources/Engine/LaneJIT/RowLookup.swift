import LaneCode

/// Reads a row of a table for each lane.
///
/// Neighbouring pixels mostly want neighbouring rows. Then one load and a permutation serve the vector, where a gather
/// would load for each lane.
final class RowLookup {
    private let columns: [UnsafePointer<Int32>]
    private let index: Signed
    private var names: [String]?

    init(_ table: SpecialFunctions.Table, at index: Signed) {
        columns = [table.bases, table.shapes]
        self.index = index
    }

    /// Writes the code when first asked, and gives the name of each column's words.
    func words(in out: FunctionWriter) -> [String] {
        if let names { return names }
        let type = out.vector(of: "i32")
        let rows: String = out.name(of: index.expression)
        let before = Int32(out.width / 2 - 1)
        let place: Signed = index &- index.inLane { _ in 0 } &+ Signed(before)
        let isNear: Truth = Word(bitPattern: place) < Word(UInt32(out.width))
        let areNear = out.value("icmp eq i32 \(out.bits(of: isNear)), \(1 << out.width - 1)")
        let (near, far, end) = (out.newLabel(), out.newLabel(), out.newLabel())
        out.line("br i1 \(areNear), label %\(near), label %\(far)\n\(near):")
        let first = out.value("extractelement \(type) \(rows), i64 0")
        let permuted: [String] = columns.map { column in
            let start = out.value("getelementptr i32, ptr \(Self.address(column - Int(before))), i32 \(first)")
            let window = out.value("load \(type), ptr \(start), align 4")
            let permute = "\(type) @llvm.x86." + (out.width == 8 ? "avx2.permd" : "avx512.permvar.si.512")
            out.declare("\(permute)(\(type), \(type))")
            return out.value("call \(permute)(\(type) \(window), \(out.typed(place.expression)))")
        }
        out.line("br label %\(end)\n\(far):")
        let gathered: [String] = columns.map { gather(from: Self.address($0), rows: rows, in: out) }
        out.line("br label %\(end)\n\(end):")
        let words: [String] = zip(permuted, gathered).map {
            out.value("phi \(type) [\($0), %\(near)], [\($1), %\(far)]")
        }
        names = words
        return words
    }

    /// With AVX2, LLVM would write its own gather out lane by lane, which takes it long.
    private func gather(from base: String, rows: String, in out: FunctionWriter) -> String {
        guard out.width == 8 else {
            return out.name(of: out.gather("i32", from: base, offsets: Word(expression: index.expression)))
        }
        let type = out.vector(of: "i32")
        let callee = "\(type) @llvm.x86.avx2.gather.d.d.256"
        out.declare("\(callee)(\(type), ptr, \(type), \(type), i8)")
        let all: String = out.typed(Signed(Int32(-1)).expression)
        return out.value("call \(callee)(\(type) zeroinitializer, ptr \(base), \(type) \(rows), \(all), i8 4)")
    }

    private static func address(_ words: UnsafePointer<Int32>) -> String {
        "inttoptr (i64 \(UInt(bitPattern: words)) to ptr)"
    }
}

extension SpecialFunctions.Table: RowSource {
    func row(_ index: Signed) -> (base: Signed, shape: Signed) {
        let lookup = RowLookup(self, at: index)
        return (Signed(form: .row(lookup, word: 0)), Signed(form: .row(lookup, word: 1)))
    }
}

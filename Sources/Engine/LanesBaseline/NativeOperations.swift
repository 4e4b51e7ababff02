import LaneCode
import ShaderIR

/// The operations of a modelled GPU, which has only float32.
extension Interpreter {
    @inline(never) func executeNative(_ x: Instruction) {
        switch x.op {
        case .multiplyAdd:
            let (result, a, b, c) = (floats(x.result), floats(x.a), floats(x.b), floats(x.c))
            // Without an instruction for it, the C library fuses, and rounds alike.
            for i in 0..<count { result[i] = c[i].addingProduct(a[i], b[i]) }
        case .divide: lookUp(Reciprocal.self, at: x.b, into: x.result)
        case .squareRoot: lookUp(SquareRoot.self, at: x.a, into: x.result)
        case .inverseRoot: lookUp(InverseRoot.self, at: x.a, into: x.result)
        case .sine: lookUp(Sine.self, at: x.a, into: x.result)
        case .cosine: lookUp(Cosine.self, at: x.a, into: x.result)
        case .exp2: lookUp(Exp2.self, at: x.a, into: x.result)
        case .log2: lookUp(Log2.self, at: x.a, into: x.result)
        default: preconditionFailure("not a native operation")
        }
    }

    @inline(__always) private func floats(_ slot: Int32) -> UnsafeMutablePointer<Float> { lanes(slot) }

    /// A loop that reads a table does not vectorise. So one loop finds the rows, one reads them, and one does the rest.
    @inline(never) private func lookUp<F: FixedOperation>(_: F.Type, at argument: Int32, into slot: Int32) {
        let table = batch.specialFunctions.unsafelyUnwrapped.table(for: F.op)
        let (x, result, count) = (floats(argument), floats(slot), count)
        let bias: Int32 = table.bias
        let bases = lanes(slot, as: Int32.self)
        // The first half of the scratch memory holds the mask.
        let shapes = UnsafeMutableRawPointer(batch.scratch + Lanes.count).assumingMemoryBound(to: Int32.self)
        for i in 0..<count { _ = TableFunction(rows: WantedRow(index: shapes + i), bias: 0).value(of: F.op, at: x[i]) }
        for i in 0..<count {
            let index = Int(shapes[i])
            bases[i] = table.bases[index]
            shapes[i] = table.shapes[index]
        }
        for i in 0..<count {
            let bits = UnsafeRawPointer(result + i).load(as: Int32.self)
            let function = TableFunction(rows: KnownRow(base: bits, shape: shapes[i]), bias: bias)
            result[i] = function.value(of: F.op, at: x[i])
        }
    }
}

/// Only notes which row is asked for.
private struct WantedRow: RowSource {
    let index: UnsafeMutablePointer<Int32>

    @inline(__always) func row(_ wanted: Int32) -> (base: Int32, shape: Int32) {
        index.pointee = wanted
        return (0, 0)
    }
}

private struct KnownRow: RowSource {
    let base: Int32, shape: Int32

    @inline(__always) func row(_: Int32) -> (base: Int32, shape: Int32) { (base, shape) }
}

/// An operation as a type, so that each gets loops of its own with no choice left in them.
private protocol FixedOperation { static var op: Opcode { get } }
private enum Reciprocal: FixedOperation { static var op: Opcode { .divide } }
private enum SquareRoot: FixedOperation { static var op: Opcode { .squareRoot } }
private enum InverseRoot: FixedOperation { static var op: Opcode { .inverseRoot } }
private enum Sine: FixedOperation { static var op: Opcode { .sine } }
private enum Cosine: FixedOperation { static var op: Opcode { .cosine } }
private enum Exp2: FixedOperation { static var op: Opcode { .exp2 } }
private enum Log2: FixedOperation { static var op: Opcode { .log2 } }

import LaneCode
import SceneModel

/// An index into a list of nodes: the value that the node computes.
typealias Value = Int32
let noValue: Value = -1

/// One step of a shader after inlining and scalarising. Control flow is nested markers in the same flat list.
///
/// Values are assigned once. Variables are numbered scalars that nodes load and store.
struct Node: Hashable {
    enum Kind: Hashable {
        case op(Opcode)
        case load
        /// Written by the host before each run, or read by it after.
        case input, output
    }

    var kind: Kind
    var isReal = false
    /// On a variable's first store, which may write all lanes because no lane has an older value to keep.
    var declares = false
    var a = noValue
    var b = noValue
    var c = noValue
    var variable: Int32 = -1
    /// For control flow, the label; otherwise the instruction's `extra`.
    var extra: Int32 = 0
    var component: Int32 = 0
    var line: Int32 = 0

    init(_ op: Opcode) { kind = .op(op) }
    init(kind: Kind) { self.kind = kind }

    var op: Opcode? { if case .op(let op) = kind { op } else { nil } }

    var writesVariable: Bool { op == .store || op == .scatter || op == .sample || op == .addTaint }

    var isControl: Bool {
        op.map { (Opcode.beginIf.rawValue...Opcode.endLoop.rawValue).contains($0.rawValue) } ?? false
    }
}

/// The scalars of one GLSL variable.
struct VariableGroup {
    var scalars: Range<Int32>
    /// Index into `Metadata.checks`: what to say when it is read while unset.
    var unsetCheck: Int32
    /// Indexed at run time, so that its slots must be adjacent and live and die together.
    var isPinned = false
}

/// What a shader's instructions refer to by number.
package struct Metadata {
    struct Check {
        var hazard: Hazard
        var name = ""
    }

    /// A scalar that passes between the host and the shader.
    package struct Port: Hashable {
        package enum Interpolation { case smooth, flat, linear }

        /// A varying's or attribute's name, a built-in's such as `gl_FragCoord`, or `colour` or `discarded`.
        package var name: String
        package var component: Int
        package var isReal: Bool
        package var interpolation = Interpolation.smooth

        package static let colour = "#colour"
        package static let discarded = "#discarded"
    }

    struct Lookup {
        var sampler: String
        var mode: TextureRequest.Mode
        var offset = SIMD3<Int32>.zero
    }

    var table: [Double] = []
    var uniforms: [(name: String, type: ValueType, offset: Int)] = []
    var buffers: [String] = []
    var checks: [Check] = []
    var lookups: [Lookup] = []
    var notes: [TraceNote] = []
    var inputs: [Port] = []
    var outputs: [Port] = []
    var usesDoubles = false
}

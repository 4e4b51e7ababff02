import CWorker
import SceneModel

/// What passes from one stage of a draw to the next.
extension Module {
    /// For an input or an output that has an element for each vertex of a primitive: the type of one, and their number.
    package func perVertex(_ variable: Variable) -> (type: ID, count: Int) {
        let isArrayed: Bool =
            variable.storage == SpvStorageClassInput
            ? stage.takesPrimitives : variable.storage == SpvStorageClassOutput && stage == .tessControl
        guard isArrayed, !isPerPatch(variable), case .array(let element, let length) = types[variable.type] else {
            return (variable.type, 1)
        }
        return (element, length ?? 1)
    }

    package func isPerPatch(_ variable: Variable) -> Bool {
        decoration(SpvDecorationPatch, of: variable.id) != nil
            || decoration(SpvDecorationPatch, of: innermost(of: variable.type), member: 0) != nil
    }

    /// By name. The block of built-in outputs has all its members, written or not.
    var builtInOutputs: [String: ValueType] {
        let outputs = globals.filter { $0.storage == SpvStorageClassOutput && isBuiltIn($0) }
        var found: [String: ValueType] = [:]
        for variable in outputs {
            let name: String = linkName(of: variable)
            for case (let name, .value(let type)) in leaves(
                of: perVertex(variable).type, named: name == "gl_PerVertex" ? "" : name)
            {
                found[name] = type
            }
        }
        return found
    }

    var primitiveLayout: ShaderInterface.PrimitiveLayout {
        func choice<T>(_ options: [(mode: SpvExecutionMode, value: T)]) -> T? {
            options.first { operand(of: $0.mode) != nil }?.value
        }
        var layout = ShaderInterface.PrimitiveLayout()
        layout.inputCorners =
            choice([
                (SpvExecutionModeInputPoints, 1), (SpvExecutionModeInputLines, 2), (SpvExecutionModeTriangles, 3),
                (SpvExecutionModeInputLinesAdjacency, 4), (SpvExecutionModeInputTrianglesAdjacency, 6),
            ]) ?? 0
        layout.outputCorners = choice([(SpvExecutionModeOutputPoints, 1), (SpvExecutionModeOutputLineStrip, 2)]) ?? 3
        layout.outputVertices = operand(of: SpvExecutionModeOutputVertices) ?? 0
        layout.invocations = max(1, operand(of: SpvExecutionModeInvocations) ?? 1)
        layout.domain = choice([(SpvExecutionModeQuads, .quads), (SpvExecutionModeIsolines, .isolines)]) ?? .triangles
        layout.spacing =
            choice([
                (SpvExecutionModeSpacingFractionalEven, .fractionalEven),
                (SpvExecutionModeSpacingFractionalOdd, .fractionalOdd),
            ]) ?? .equal
        layout.isClockwise = operand(of: SpvExecutionModeVertexOrderCw) != nil
        layout.makesPoints = operand(of: SpvExecutionModePointMode) != nil
        return layout
    }
}

import CGL
import SceneModel

func setGL(_ capability: Int32, _ isOn: Bool) { (isOn ? glEnable : glDisable)(GLenum(capability)) }

extension DrawState {
    /// GL promises no more.
    private static let mostClipDistances: Int32 = 8

    /// Sets every piece of state that a draw depends on, so that none leaks from one draw to the next.
    func apply(hasDepth: Bool, targets: Int = 1, clipDistances: Int = 0) {
        setGL(GL_CULL_FACE, cull != .none)
        glCullFace(GLenum(cull == .front ? GL_FRONT : GL_BACK))
        glFrontFace(GLenum(front == .clockwise ? GL_CW : GL_CCW))
        glPolygonMode(GLenum(GL_FRONT_AND_BACK), GLenum(fill == .solid ? GL_FILL : fill == .lines ? GL_LINE : GL_POINT))
        for index in 0..<Self.mostClipDistances { setGL(GL_CLIP_DISTANCE0 + index, index < clipDistances) }
        for target in 0..<targets { applyColour(of: target) }
        glBlendColor(blendColour.x, blendColour.y, blendColour.z, blendColour.w)
        setGL(GL_DEPTH_TEST, hasDepth)
        glDepthFunc(depthTest.function)
        glDepthMask(writesDepth ? 1 : 0)
        glDepthRangef(depthRange.x, depthRange.y)
        setGL(GL_DEPTH_CLAMP, clampsDepth)
        for kind in [GL_POLYGON_OFFSET_FILL, GL_POLYGON_OFFSET_LINE, GL_POLYGON_OFFSET_POINT] {
            setGL(kind, polygonOffset != .zero)
        }
        glPolygonOffset(polygonOffset.x, polygonOffset.y)
        setGL(GL_STENCIL_TEST, hasDepth)
        for (face, rule) in [(GLenum(GL_FRONT), stencil), (GLenum(GL_BACK), backStencil ?? stencil)] {
            glStencilFuncSeparate(face, rule.test.function, GLint(stencilValue), GLuint(rule.readMask))
            glStencilOpSeparate(face, rule.onFail.operation, rule.onDepthFail.operation, rule.write.operation)
            glStencilMaskSeparate(face, GLuint(rule.writeMask))
        }
    }

    private func applyColour(of target: Int) {
        let (index, blend, mask) = (GLuint(target), blend(of: target), colourMask(of: target))
        let (colour, alpha) = (blend.forColour, blend.forAlpha)
        (blend == .replace ? glDisablei : glEnablei)(GLenum(GL_BLEND), index)
        glBlendFuncSeparatei(
            index, colour.source.name, colour.destination.name, alpha.source.name, alpha.destination.name)
        glBlendEquationSeparatei(index, colour.equation.name, alpha.equation.name)
        glColorMaski(index, mask & 1, mask >> 1 & 1, mask >> 2 & 1, mask >> 3 & 1)
    }
}

extension DrawState.Test {
    package var function: GLenum {
        switch self {
        case .always: GLenum(GL_ALWAYS)
        case .never: GLenum(GL_NEVER)
        case .less: GLenum(GL_LESS)
        case .lessOrEqual: GLenum(GL_LEQUAL)
        case .equal: GLenum(GL_EQUAL)
        case .notEqual: GLenum(GL_NOTEQUAL)
        case .greater: GLenum(GL_GREATER)
        case .greaterOrEqual: GLenum(GL_GEQUAL)
        }
    }
}

extension DrawState.StencilWrite {
    package var operation: GLenum {
        switch self {
        case .keep: GLenum(GL_KEEP)
        case .replace: GLenum(GL_REPLACE)
        case .increment: GLenum(GL_INCR)
        case .invert: GLenum(GL_INVERT)
        case .zero: GLenum(GL_ZERO)
        case .decrement: GLenum(GL_DECR)
        case .incrementWrap: GLenum(GL_INCR_WRAP)
        case .decrementWrap: GLenum(GL_DECR_WRAP)
        }
    }
}

extension Blend.Factor {
    package var name: GLenum {
        switch self {
        case .zero: GLenum(GL_ZERO)
        case .one: GLenum(GL_ONE)
        case .sourceColour: GLenum(GL_SRC_COLOR)
        case .oneMinusSourceColour: GLenum(GL_ONE_MINUS_SRC_COLOR)
        case .sourceAlpha: GLenum(GL_SRC_ALPHA)
        case .oneMinusSourceAlpha: GLenum(GL_ONE_MINUS_SRC_ALPHA)
        case .destinationColour: GLenum(GL_DST_COLOR)
        case .oneMinusDestinationColour: GLenum(GL_ONE_MINUS_DST_COLOR)
        case .destinationAlpha: GLenum(GL_DST_ALPHA)
        case .oneMinusDestinationAlpha: GLenum(GL_ONE_MINUS_DST_ALPHA)
        case .constantColour: GLenum(GL_CONSTANT_COLOR)
        case .oneMinusConstantColour: GLenum(GL_ONE_MINUS_CONSTANT_COLOR)
        case .constantAlpha: GLenum(GL_CONSTANT_ALPHA)
        case .oneMinusConstantAlpha: GLenum(GL_ONE_MINUS_CONSTANT_ALPHA)
        case .secondColour: GLenum(GL_SRC1_COLOR)
        case .oneMinusSecondColour: GLenum(GL_ONE_MINUS_SRC1_COLOR)
        case .secondAlpha: GLenum(GL_SRC1_ALPHA)
        case .oneMinusSecondAlpha: GLenum(GL_ONE_MINUS_SRC1_ALPHA)
        case .saturatedAlpha: GLenum(GL_SRC_ALPHA_SATURATE)
        }
    }
}

extension Blend.Equation {
    package var name: GLenum {
        switch self {
        case .add: GLenum(GL_FUNC_ADD)
        case .subtract: GLenum(GL_FUNC_SUBTRACT)
        case .reverseSubtract: GLenum(GL_FUNC_REVERSE_SUBTRACT)
        case .min: GLenum(GL_MIN)
        case .max: GLenum(GL_MAX)
        }
    }
}
